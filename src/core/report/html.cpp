#include "core/report/html.h"

#include <cstdint>
#include <optional>

#include "core/text.h"
#include "core/utf8.h"

namespace senzing_tune::core::report {
namespace {

std::string escaped(std::string_view text) {
  static constexpr std::string_view kHex = "0123456789abcdef";
  static constexpr std::string_view kSpecial = "&<>\"'";
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> character = printable_start(text);
    if (!character) {
      const auto byte = static_cast<unsigned char>(text.front());
      result += concat("\\x", kHex[byte / 16], kHex[byte % 16]);
    } else if (character->length > 1 || kSpecial.find(text.front()) != std::string_view::npos) {
      result += concat("&#", character->code, ";");
    } else {
      result += text.front();
    }
    text.remove_prefix(character ? character->length : 1);
  }
  return result;
}

}  // namespace

Html::Html(const std::string& text) : markup_(escaped(text)) {}

Html::Html(Literal tag, std::initializer_list<Attribute> attributes, const Html& content)
    : markup_(concat("<", tag.text())) {
  for (const Attribute& attribute : attributes) {
    markup_ += concat(" ", attribute.name.text(), "=\"", escaped(attribute.value), "\"");
  }
  markup_ += concat(">", content.markup_, "</", tag.text(), ">");
}

Html Html::markup(Literal literal) {
  Html html;
  html.markup_ = literal.text();
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

}  // namespace senzing_tune::core::report
