#include "core/advice.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::core {

namespace {

FrontEnd own_front_end = FrontEnd::kSql;

struct Names {
  std::string_view lead_in;
  std::string_view function;
  std::string_view command;  // empty where only the extension has the operation
};

Names names_of(Operation operation) {
  constexpr std::string_view kRows = "SELECT * FROM";
  static constexpr auto kNames = std::to_array<Names>({
      {kRows, "apply_v4_schema", "apply"},
      {kRows, "apply_covering_index", "apply"},
      {kRows, "apply_autovacuum_classes", "apply"},
      {"CALL", "swap_covering_index", "swap"},
      {"CALL", "rebuild_id_indexes", "rebuild"},
      {"CALL", "prepare_load", ""},
      {"CALL", "finish_load", "finish"},
      {"SELECT", "start_guard", "guard"},
      {kRows, "freeze_now", ""},
      {"SELECT", "clear_crashes", ""},
      {kRows, "diagnose", "diagnose"},
      {kRows, "forecast", "forecast"},
      {kRows, "recommend_settings", "settings"},
  });
  return kNames.at(static_cast<std::size_t>(operation));
}

bool is_run_by_command(Operation operation) {
  return is_command() && !names_of(operation).command.empty();
}

std::string as_option(std::string_view name) {
  return name == "schema_name" ? "--schema" : "--" + join(split(name, "_"), "-");
}

std::string quoted_for_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string as_command(const Call& call) {
  std::string line = concat("`senzing-tune ", names_of(call.operation).command);
  if (call.schema) line += " --schema=" + quoted_for_shell(*call.schema);
  for (const Argument& argument : call.arguments) line += " " + mention(argument);
  return line + "`";
}

std::string as_sql(const Call& call) {
  // Unlike start_guard(), this is there under every release's SQL.
  if (call.operation == Operation::kStartGuard)
    return "SET senzing_tune.start = on; LOAD 'senzing_tune';";
  const Names names = names_of(call.operation);
  std::vector<std::string> arguments;
  const bool schema_comes_first =
      call.operation != Operation::kPrepareLoad && call.operation != Operation::kFinishLoad;
  if (call.schema) {
    arguments.push_back(
        concat(schema_comes_first ? "" : "schema_name => ", quote_literal(*call.schema)));
  }
  for (const Argument& argument : call.arguments) {
    arguments.push_back(concat(argument.name, " => ",
                               argument.word.empty() ? "true" : quote_literal(argument.word)));
  }
  return concat(names.lead_in, " senzing_tune.", names.function, "(", join(arguments, ", "), ");");
}

std::string verb_for(const Runner& runner, const Reader& reader) {
  if (reader.may_be(runner)) return "run";
  return concat("ask ", runner.roles.empty() ? "" : concat("role \"", runner.roles[0], "\" or "),
                "a superuser to run");
}

}  // namespace

void set_front_end(FrontEnd front_end) { own_front_end = front_end; }
bool is_command() { return own_front_end == FrontEnd::kCommand; }

std::string mention(Operation operation) {
  return is_run_by_command(operation) ? as_command({operation})
                                      : concat("senzing_tune.", names_of(operation).function, "()");
}

std::string mention(const Argument& argument) {
  if (is_command())
    return concat(as_option(argument.name), argument.word.empty() ? "" : "=", argument.word);
  return concat(argument.name, argument.word.empty() ? "" : " => " + quote_literal(argument.word));
}

std::string mention_setting(std::string_view name) {
  return is_command() ? as_option(name) : concat("senzing_tune.", name);
}

std::string mention_views(const std::vector<std::string_view>& names) {
  if (is_command()) return mention(Operation::kDiagnose);
  return "senzing_tune." + join({names.begin(), names.end()}, " and senzing_tune.");
}

bool Reader::may_be(const Runner& runner) const {
  return is_superuser || std::ranges::any_of(runner.roles, [&](const std::string& role) {
           return runner.takes_members ? roles.contains(role) : role == name;
         });
}

Wording render(const Advice& advice, const Reader& reader) {
  if (advice.steps.empty()) return {advice.words};
  std::vector<std::string> commands;
  std::vector<std::string> statements;
  for (const Advice::Step& step : advice.steps) {
    const Call* call = std::get_if<Call>(&step);
    if (call != nullptr && is_run_by_command(call->operation)) {
      commands.push_back(as_command(*call));
    } else {
      statements.push_back(call != nullptr ? as_sql(*call) : std::get<std::string>(step));
    }
  }
  std::vector<std::string> clauses{advice.purpose, advice.place, verb_for(advice.runner, reader)};
  std::erase(clauses, "");
  std::string lead = join(clauses, ", ");
  if (lead == "run" && advice.words.empty() && commands.empty()) return {"", join(statements, " ")};
  lead.front() = static_cast<char>(std::toupper(lead.front()));
  if (!commands.empty()) {
    lead += concat(" ", join(commands, ", then "));
    lead += statements.empty() ? "." : concat(", and then ", clauses.back());
  }
  return {
      concat(advice.words, advice.words.empty() ? "" : " ", lead, statements.empty() ? "" : ": "),
      join(statements, " ")};
}

}  // namespace senzing_tune::core
