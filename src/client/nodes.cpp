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
#include "core/settings/request.h"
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

Node node_at(const std::string& name, const Url& url) {
  for (const std::string& option : url.options) {
    const std::string alone =
        concat("postgresql:///?", core::lowercase(core::trim(option)), "=true");
    PQconninfoOption* known = PQconninfoParse(alone.c_str(), nullptr);
    PQconninfoFree(known);
    if (known != nullptr) continue;
    throw core::Error(core::sqlstate::kInvalidParameterValue,
                      {concat("invalid connection URL: unknown option \"", option, "\""), "",
                       "It takes libpq's options, and schema, iam_auth and region."});
  }
  Node node{name, parse_conninfo(url.for_libpq), url.schema, url.uses_token};
  if (node.uses_token) node.parameters.erase("password");
  return node;
}

Node node_from(const std::string& conninfo, const Parameters& options) {
  const bool has_keywords = conninfo.find('=') != std::string::npos;
  const bool looks_like_url =
      is_url(conninfo) || (!has_keywords && conninfo.find(':') < conninfo.rfind('@') &&
                           conninfo.find('@') != std::string::npos);
  Node node = looks_like_url || has_keywords
                  ? node_at("", looks_like_url ? parse_url(conninfo) : Url{conninfo})
                  : Node{.parameters = {{"dbname", conninfo}}};
  // As in psql, the connection string's own values win.
  node.parameters.insert(options.begin(), options.end());
  node.name = name_of(node.parameters);
  return node;
}

std::vector<Node> nodes_in(const std::string& config) {
  std::vector<Node> nodes;
  for (const EngineDatabase& database : parse_engine_config(config))
    nodes.push_back(node_at(database.name, database.url));
  return nodes;
}

bool is_same(const Node& one, const Node& other) {
  return one.parameters == other.parameters && one.schema == other.schema;
}

std::vector<Node> nodes_in_variables() {
  constexpr std::array kVariables{"SENZING_ENGINE_CONFIGURATION_JSON",
                                  "SENZING_TOOLS_ENGINE_CONFIGURATION_JSON"};
  std::vector<Node> nodes;
  for (const char* name : kVariables) {
    const char* config = std::getenv(name);
    if (config == nullptr || *config == '\0') continue;
    const std::vector<Node> found = nodes_in(config);
    if (!nodes.empty() && !std::ranges::equal(nodes, found, is_same)) {
      throw core::Error(core::sqlstate::kInvalidParameterValue,
                        {concat(kVariables[0], " and ", kVariables[1], " name different databases"),
                         "", "Unset one, or use --engine-config."});
    }
    nodes = found;
  }
  return nodes;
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

std::vector<Node> find_nodes(const Where& where) {
  refuse_stray_password_in_variables();
  for (const auto& [keyword, value] : where.options) refuse_stray_password(keyword, value);
  std::vector<Node> found;
  found.reserve(where.conninfos.size());
  for (const std::string& conninfo : where.conninfos)
    found.push_back(node_from(conninfo, where.options));
  if (found.empty() && !where.options.contains("host") && !where.options.contains("port")) {
    found =
        where.engine_config ? nodes_in(read_config(*where.engine_config)) : nodes_in_variables();
    for (Node& node : found) {
      if (!where.options.contains("user") || node.parameters["user"] == where.options.at("user"))
        continue;
      node.parameters["user"] = where.options.at("user");
      node.parameters.erase("password");
    }
  }
  if (found.empty()) return {{name_of(where.options), where.options}};
  std::vector<Node> nodes;
  for (const Node& node : found) {
    if (std::ranges::none_of(nodes, [&node](const Node& other) { return is_same(node, other); }))
      nodes.push_back(node);
  }
  return nodes;
}

void give_free_space(std::vector<Node>& nodes, const std::vector<std::string>& sizes) {
  for (const std::string& given : sizes) {
    const std::size_t equals = given.rfind('=');
    const bool is_for_all = equals == std::string::npos;
    const std::int64_t bytes =
        core::settings::parse_size("--free-disk", given.substr(equals + 1), 0);
    const std::string name(core::trim(given.substr(0, equals)));
    std::vector<std::string> names;
    bool is_taken = false;
    for (Node& node : nodes) {
      names.push_back(node.name);
      if (is_for_all ? node.free_bytes.has_value()
                     : core::lowercase(node.name) != core::lowercase(name))
        continue;
      node.free_bytes = bytes;
      is_taken = true;
    }
    if (is_taken || is_for_all) continue;
    throw core::Error(core::sqlstate::kInvalidParameterValue,
                      {"invalid value for --free-disk: it names no node",
                       concat("The nodes are ", core::join(names, ", "), ".")});
  }
}

}  // namespace senzing_tune::client
