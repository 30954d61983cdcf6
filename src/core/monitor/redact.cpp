#include "core/monitor/redact.h"

#include <algorithm>
#include <array>

#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::core::monitor {

namespace {

// The server has replaced the constants of these with parameters.
constexpr auto kQueryWords = std::to_array<std::string_view>(
    {"select", "insert", "update", "delete", "merge", "with", "values", "table"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

std::size_t length_of_comment(std::string_view text) {
  if (text.starts_with("--")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return 0;
  std::size_t at = 2;
  for (int depth = 1; depth > 0 && at < text.size();) {
    const int change = text.substr(at, 2) == "/*" ? 1 : text.substr(at, 2) == "*/" ? -1 : 0;
    depth += change;
    at += change != 0 ? 2 : 1;
  }
  return at;
}

std::size_t length_of_token(std::string_view text) {
  if (text.front() == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  if (!is_in_word(text.front())) return 1;
  return std::ranges::find_if_not(text, is_in_word) - text.begin();
}

}  // namespace

std::string without_literals(std::string_view statement) {
  std::string shown;
  std::string command;
  bool sets = false;
  while (!statement.empty()) {
    if (const std::size_t comment = length_of_comment(statement)) {
      statement.remove_prefix(comment);
      shown += ' ';
      continue;
    }
    const std::string_view token = statement.substr(0, length_of_token(statement));
    statement.remove_prefix(token.size());
    const std::string word = lowercase(token);
    if (command.empty() && is_in_word(token.front())) command = word;
    const bool is_parameter = word == "$" && !statement.empty() && is_digit(statement.front());
    const bool is_utility = !command.empty() && std::ranges::count(kQueryWords, command) == 0;
    // A setting's value, an option's and a password may be a bare word or a quoted name too.
    const bool value_follows = word == "=" || word == "password" || (sets && word == "to");
    const bool is_number = is_digit(token.front()) && !shown.ends_with('$');
    if (word == "'" || (word == "$" && !is_parameter) || (is_utility && is_number))
      return concat(trim(shown), " ...");
    shown += token;
    if (is_utility && value_follows) return concat(trim(shown), " ...");
    sets = sets || word == "set";
  }
  return std::string(trim(shown));
}

}  // namespace senzing_tune::core::monitor
