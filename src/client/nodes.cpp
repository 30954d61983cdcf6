#include <libpq-fe.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>

#include "client/engine_config.h"
#include "client/nodes.h"
#include "core/error.h"
#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::client {

namespace {

using core::concat;

// Any value but a secret's can be shown, in a node's name or an error.
void refuse_stray_password(std::string_view keyword, const std::string& value) {
  if (keyword.ends_with("password") || keyword.starts_with("oauth")) return;
  if (!may_hold_password(value)) return;
  throw core::Error(core::sqlstate::kInvalidParameterValue,
                    {concat("invalid connection string: the value of \"", keyword,
                            "\" holds a password or a URL"),
                     "", "Put spaces between the settings, and give each a value."});
}

// libpq takes these as they are, and the server would repeat them in its error.
void refuse_stray_password_in_variables() {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(PQconndefaults(),
                                                                               PQconninfoFree);
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    const char* value = option->envvar != nullptr ? std::getenv(option->envvar) : nullptr;
    if (value == nullptr || *option->dispchar == '*' || !may_hold_password(value)) continue;
    throw core::Error(core::sqlstate::kInvalidParameterValue,
                      {concat(option->envvar, " holds a password or a URL"), "",
                       "Give a connection string or a URL with -d."});
  }
}

Parameters parse_conninfo(const std::string& conninfo) {
  char* error = nullptr;
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(conninfo.c_str(), &error), PQconninfoFree);
  if (!options) {
    // What libpq quotes may be a part of the password.
    std::string cause = error != nullptr ? error : "out of memory";
    PQfreemem(error);
    cause = cause.starts_with("missing \"=\"") ? "a word is not followed by \"=\""
                                               : cause.substr(0, cause.find_first_of("\":\n"));
    throw core::Error(core::sqlstate::kInvalidParameterValue,
                      {concat("invalid connection string: ", core::trim(cause)), "",
                       "Put single quotes around a value that has spaces."});
  }
  Parameters parameters;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    refuse_stray_password(option->keyword, option->val);
    parameters[option->keyword] = option->val;
  }
  return parameters;
}

std::string name_of(Parameters given) {
  if (given.contains("service") && !given.contains("dbname")) return given["service"];
  const std::string host = given[given.contains("host") ? "host" : "hostaddr"];
  const std::string name = concat(given["dbname"], host.empty() ? "" : "@", host,
                                  given["port"].empty() ? "" : ":", given["port"]);
  return name.empty() ? "default" : name;
}

Node node_from(const std::string& conninfo) {
  const bool has_keywords = conninfo.find('=') != std::string::npos;
  const bool looks_like_url =
      is_url(conninfo) || (!has_keywords && conninfo.find(':') < conninfo.rfind('@') &&
                           conninfo.find('@') != std::string::npos);
  const Url url = looks_like_url ? parse_url(conninfo) : Url{conninfo};
  const Parameters parameters = looks_like_url || has_keywords ? parse_conninfo(url.for_libpq)
                                                               : Parameters{{"dbname", conninfo}};
  return {name_of(parameters), parameters, url.schema};
}

std::string read_config(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestEngineConfig + 1, '\0');
  if (file) file.read(text.data(), std::ssize(text));
  if (file.eof()) return text.substr(0, file.gcount());
  if (file) return text;
  const bool is_secret = path.find_first_of("{@=") != std::string::npos;
  throw core::Error(core::sqlstate::kInvalidParameterValue,
                    {concat("could not read the engine configuration",
                            is_secret ? "" : " \"" + path + "\"", ": ", std::strerror(errno)),
                     "", "--engine-config takes the name of a file."});
}

}  // namespace

bool may_hold_password(std::string_view text) {
  const std::string lower = core::lowercase(text);
  const std::size_t at = lower.rfind('@');
  return (at != std::string::npos && lower.find(':') < at) ||
         std::ranges::any_of(std::array{"password=", "password =", "pwd=", "://"},
                             [&lower](auto part) { return lower.find(part) != std::string::npos; });
}

std::vector<Node> find_nodes(const std::vector<std::string>& conninfos,
                             const std::optional<std::string>& engine_config) {
  refuse_stray_password_in_variables();
  std::vector<Node> nodes;
  const auto add = [&nodes](Node node) {
    if (std::ranges::none_of(nodes, [&node](const Node& other) {
          return other.parameters == node.parameters && other.schema == node.schema;
        }))
      nodes.push_back(std::move(node));
  };
  for (const std::string& conninfo : conninfos) add(node_from(conninfo));
  if (!nodes.empty()) return nodes;

  const char* variable = std::getenv("SENZING_ENGINE_CONFIGURATION_JSON");
  if (!engine_config && (variable == nullptr || *variable == '\0')) return {{"default"}};
  for (const EngineDatabase& database :
       parse_engine_config(engine_config ? read_config(*engine_config) : variable))
    add({database.name, parse_conninfo(database.url.for_libpq), database.url.schema});
  return nodes;
}

}  // namespace senzing_tune::client
