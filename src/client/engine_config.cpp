#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "client/engine_config.h"
#include "core/error.h"
#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::client {

namespace {

using core::concat;
using Document = nlohmann::json;

core::Error bad_config(const std::string& detail, const std::string& hint = "") {
  return {core::sqlstate::kInvalidParameterValue, {"invalid engine configuration", detail, hint}};
}

// A URL may have been put where a name belongs.
std::string shown(const std::string& name) {
  return name.find_first_of(":@=") == std::string::npos ? concat("\"", name, "\"")
                                                        : "that is a URL";
}

Document parse_json(std::string_view text) {
  if (text.size() > kLargestEngineConfig) throw bad_config("It is larger than 1 MB.");
  // The library would keep the last of two, and the engine may keep the first.
  std::vector<std::set<std::string>> keys;
  const auto refuse_twins = [&keys](int /*depth*/, Document::parse_event_t event,
                                    Document& parsed) {
    if (event == Document::parse_event_t::object_start) keys.emplace_back();
    if (event == Document::parse_event_t::object_end) keys.pop_back();
    if (event == Document::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second)
      throw bad_config(
          concat("It has the key ", shown(parsed.get<std::string>()), " twice in one section."));
    return true;
  };
  try {
    return Document::parse(text, refuse_twins, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Document::parse_error& error) {
    // The library's own message quotes the text.
    const std::string_view read = text.substr(0, error.byte);
    throw bad_config(concat("It is not JSON: line ", std::ranges::count(read, '\n') + 1,
                            ", column ", read.size() - (read.rfind('\n') + 1), "."),
                     "Save it as UTF-8, without quotes around the whole.");
  } catch (const Document::exception&) {
    throw bad_config("It has a number that is out of range.");
  }
}

const Document& section(const Document& config, const std::string& name) {
  // A URL may have been put where a section's name belongs.
  if (is_url(name)) throw bad_config("It has a URL in place of a section's name.");
  if (!config.contains(name) || !config[name].is_object())
    throw bad_config(concat("It has no section \"", name, "\"."));
  for (const auto& item : config[name].items()) {
    for (const char* known : {"BACKEND", "CONNECTION", "CLUSTER_SIZE"}) {
      if (item.key() != known && core::lowercase(core::trim(item.key())) == core::lowercase(known))
        throw bad_config(concat("It is ambiguous: section \"", name, "\" has the key \"",
                                item.key(), "\", which the engine may not take for ", known, "."),
                         concat("Spell it ", known, "."));
    }
  }
  return config[name];
}

void refuse_unused_nodes(const Document& config) {
  for (const auto& item : config.items()) {
    if (core::lowercase(item.key()) != "hybrid" && !item.value().contains("DB_1")) continue;
    throw bad_config(concat("It is ambiguous: it has a section ", shown(item.key()),
                            " for more databases, but no SQL.BACKEND."),
                     R"(Set SQL.BACKEND to "HYBRID" for all nodes, or to "SQL" for one database.)");
  }
}

std::string text_at(const Document& config, const std::string& name, const std::string& key) {
  const Document& found = section(config, name);
  if (found.contains(key) && found[key].is_number_integer()) return found[key].dump();
  if (found.contains(key) && found[key].is_string())
    return std::string(core::trim(found[key].get<std::string>()));
  throw bad_config(concat(name, ".", key, " is missing, or is not text."));
}

Url url_at(const Document& config, const std::string& name, const std::string& key) {
  const std::string text = text_at(config, name, key);
  try {
    return parse_url(text);
  } catch (const core::Error& error) {
    throw bad_config(concat(name, ".", key, " is not a valid URL. ", error.message().detail),
                     error.message().hint);
  }
}

}  // namespace

std::vector<EngineDatabase> parse_engine_config(std::string_view text) {
  constexpr std::int64_t kLargestCluster = 64;
  const Document config = parse_json(text);
  std::vector<EngineDatabase> databases{{"CORE", url_at(config, "SQL", "CONNECTION")}};
  const std::string backend =
      config["SQL"].contains("BACKEND") ? text_at(config, "SQL", "BACKEND") : "";
  if (backend.empty()) refuse_unused_nodes(config);
  if (backend.empty() || backend == "SQL") return databases;

  std::set<std::string> names;
  for (const auto& route : section(config, backend).items())
    names.insert(text_at(config, backend, route.key()));
  for (const std::string& name : names) {
    const bool has_size = section(config, name).contains("CLUSTER_SIZE");
    const std::int64_t size =
        has_size ? core::whole_number(text_at(config, name, "CLUSTER_SIZE")).value_or(0) : 1;
    if (size < 1 || size > kLargestCluster)
      throw bad_config(concat(name, ".CLUSTER_SIZE is not between 1 and ", kLargestCluster, "."));
    if (config[name].contains(concat("DB_", size + 1)))
      throw bad_config(
          concat("It is ambiguous: ", name, ".DB_", size + 1, " is beyond its CLUSTER_SIZE."));
    for (std::int64_t number = 1; number <= size; ++number) {
      databases.push_back({size == 1 ? name : concat(name, ".", number),
                           url_at(config, name, concat("DB_", number))});
    }
  }
  return databases;
}

}  // namespace senzing_tune::client
