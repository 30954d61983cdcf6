#include <algorithm>
#include <cctype>

#include "client/url.h"
#include "core/error.h"
#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::client {

namespace {

core::Error bad_url(const std::string& detail) {
  return {core::sqlstate::kInvalidParameterValue,
          {"invalid connection URL", detail,
           "Write postgresql://user:password@host:port/database, with any special character of the "
           "password percent-encoded."}};
}

bool is_escape_at(std::string_view text, std::size_t at) {
  const auto is_hex = [](unsigned char letter) { return std::isxdigit(letter) != 0; };
  return text[at] == '%' && at + 2 < text.size() && is_hex(text[at + 1]) && is_hex(text[at + 2]);
}

std::string encoded(std::string_view credentials) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string text;
  for (std::size_t at = 0; at < credentials.size(); ++at) {
    const auto byte = static_cast<unsigned char>(credentials[at]);
    if (std::isalnum(byte) != 0 || byte == ':' || is_escape_at(credentials, at)) {
      text += credentials[at];
    } else {
      text += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return text;
}

std::string decoded(std::string_view value) {
  std::string text;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const bool is_escape = is_escape_at(value, at);
    text += is_escape
                ? static_cast<char>(std::stoi(std::string(value.substr(at + 1, 2)), nullptr, 16))
                : value[at];
    at += is_escape ? 2 : 0;
  }
  return text;
}

// A question mark in a password is rarely followed by a parameter's name.
std::size_t start_of_query(std::string_view text) {
  for (std::size_t at = text.find('?'); at != std::string_view::npos; at = text.find('?', at + 1)) {
    if (text.find('@', at) == std::string_view::npos) return at;
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1);
    if (at + 1 == text.size() || (end < text.size() && end > at + 1 && text[end] == '=')) return at;
  }
  return text.size();
}

// "host:5432:G2" becomes "host:5432/G2".
std::string hosts_and_database(std::string place) {
  if (place.ends_with('/')) place.pop_back();
  const std::size_t slash = std::min(place.find('/'), place.size());
  for (std::size_t start = 0; start < slash;) {
    const std::size_t end = std::min(place.find(',', start), slash);
    const std::size_t colon = place.find(':', place[start] == '[' ? place.find(']', start) : start);
    const std::size_t after_port =
        colon < end ? place.find_first_not_of("0123456789", colon + 1) : end;
    if (after_port < end) {
      if (place[after_port] != ':' || end != place.size())
        throw bad_url("Its port is not a number.");
      place[after_port] = '/';
    }
    start = end + 1;
  }
  return place;
}

}  // namespace

bool is_url(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  return scheme_end != std::string_view::npos && text.find('=') > scheme_end;
}

Url parse_url(std::string_view text) {
  text = core::trim(text);
  const std::string scheme = core::lowercase(text.substr(0, text.find("://")));
  if (!is_url(text) ||
      (scheme != "postgresql" && scheme != "postgres" && scheme != "aurorapostgresql"))
    throw bad_url(
        "It does not start with postgresql://, so it may be for another kind of database.");
  if (text.find('\0') != std::string_view::npos) throw bad_url("It has a null character.");
  text.remove_prefix(scheme.size() + 3);

  const std::size_t query = start_of_query(text);
  std::string_view place = text.substr(0, query);
  Url url{"postgresql://"};
  if (const std::size_t at = place.rfind('@'); at != std::string_view::npos) {
    url.for_libpq += encoded(place.substr(0, at)) + "@";
    place.remove_prefix(at + 1);
  }
  url.for_libpq += hosts_and_database(std::string(place));
  std::vector<std::string> parameters;
  bool follows_password = false;
  for (const std::string& parameter :
       core::split(text.substr(std::min(query + 1, text.size())), "&")) {
    const std::size_t equals = std::min(parameter.find('='), parameter.size());
    const std::string name = core::lowercase(core::trim(parameter.substr(0, equals)));
    const std::string value = parameter.substr(std::min(equals + 1, parameter.size()));
    if (name == "schema") {
      url.schema = decoded(value);
    } else if (name == "iam_auth") {
      url.uses_token = core::usual_word(value) == "on";
      if (!url.uses_token && core::usual_word(value) != "off")
        throw bad_url("Its iam_auth is neither true nor false.");
    } else if (name != "region") {
      parameters.push_back(name + parameter.substr(equals));
      const bool is_name =
          name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
      if (is_name && equals < parameter.size() && !follows_password &&
          text.find('@', query) == std::string_view::npos)
        url.options.push_back(parameter.substr(0, equals));
      follows_password = follows_password || name.ends_with("password");
    }
  }
  // Without the slash, libpq would take an "@" among the parameters for the end of a password.
  if (!parameters.empty())
    url.for_libpq += core::concat(url.for_libpq.find('/', 13) == std::string::npos ? "/?" : "?",
                                  core::join(parameters, "&"));
  return url;
}

}  // namespace senzing_tune::client
