// Connection URLs as the engine and people write them. No error here quotes one, since any part of
// a malformed URL may be a password.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace senzing_tune::client {

struct Url {
  std::string for_libpq{};
  std::optional<std::string> schema{};  // the engine's own parameter
  bool uses_token = false;              // by Aurora's iam_auth
  // The names of its other options, as far as they cannot be part of a password.
  std::vector<std::string> options{};
};

bool is_url(std::string_view text);
// Also takes "host:5432:G2", "/G2/?...", and a password that is not percent-encoded.
Url parse_url(std::string_view text);

}  // namespace senzing_tune::client
