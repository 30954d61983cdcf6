#include "pg/preflight/boot_hba.h"

#include <cstdlib>
#include <memory>

#include "core/text.h"
#include "db/preflight/catalogs.h"
#include "pg/guc.h"
#include "pg/session.h"
#include "pg/transaction.h"
#include "shim/preflight/next_boot.h"

namespace senzing_tune::pg::preflight {
namespace {

using core::concat;
using Line = db::preflight::AuthenticationLine;
using Lines = std::vector<Line>;

// A relative path starts where the postmaster was run, so the one in use is the best guess.
std::string next_file(const NextConfiguration& next, const char* setting, const char* usual_name) {
  std::optional<std::string> file = next.text_of(setting);
  if (!file) {
    const char* from_environment = std::getenv("PGDATA");
    file = last_value(next.command_line, core::preflight::kConfigFolder)
               .value_or(from_environment != nullptr ? from_environment : ".") +
           "/" + usual_name;
  }
  return file->starts_with('/') ? std::filesystem::path(*file).lexically_normal().string()
                                : read_setting(setting).value();
}

bool is_about_a_file(const core::Error& error) {
  const std::string& state = error.sqlstate();
  const bool is_file_class = state.starts_with("58") || state.starts_with("F0") || state == "42809";
  const std::string& text = error.message().text;
  const bool is_about_the_view = text.find("pg_hba_file_rules") != std::string::npos ||
                                 text.find("pg_ident_file_mappings") != std::string::npos;
  return is_file_class || (state == core::sqlstate::kInsufficientPrivilege && !is_about_the_view);
}

using SwapFile = const char* (*)(const char*);

// Has one of the server's views parse that file. A file that it cannot open goes into `errors`.
Lines parse(Lines (*list)(db::Session&), SwapFile swap_file, const std::string& file,
            std::vector<std::string>& errors) {
  Lines lines;
  try {
    const std::unique_ptr<const char, SwapFile> put_back(swap_file(file.c_str()), swap_file);
    subtransaction([&] { lines = list(session()); });
  } catch (const core::Error& error) {
    if (!is_about_a_file(error)) throw;
    errors.push_back(concat(error.message().text, "."));
  }
  return lines;
}

std::string problem_in(const Line& line, const std::string& file) {
  return concat("Line ", line.line_number, " of ", line.file.value_or(file), ": ",
                line.error.value_or("it is not valid"), ".");
}

}  // namespace

core::preflight::Hba observe_hba(const NextConfiguration& next) {
  core::preflight::Hba hba{.file = next_file(next, "hba_file", "pg_hba.conf"),
                           .ident_file = next_file(next, "ident_file", "pg_ident.conf")};
  bool uses_maps = false;
  for (const Line& rule :
       parse(db::preflight::list_hba_rules, shim_swap_hba_file, hba.file, hba.errors)) {
    const std::string problem = problem_in(rule, hba.file);
    uses_maps = uses_maps || rule.uses_a_map;
    if (!rule.is_valid) {
      hba.errors.push_back(problem);
      continue;
    }
    ++hba.rules;
    // The view judges hostssl by the running server's ssl, which the restart may turn on.
    if (rule.error && !next.is_on("ssl")) hba.warnings.push_back(problem);
  }
  if (!uses_maps) return hba;
  for (const Line& map : parse(db::preflight::list_bad_ident_maps, shim_swap_ident_file,
                               hba.ident_file, hba.ident_errors))
    hba.ident_errors.push_back(problem_in(map, hba.ident_file));
  return hba;
}

}  // namespace senzing_tune::pg::preflight
