// The command works in UTF-8, and converts a database's text itself. The server would refuse a
// whole result for one name in a shared catalog that was written in another database's encoding.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace senzing_tune::client {

class Encoding {
 public:
  // By PostgreSQL's name. UTF8, SQL_ASCII and one that the system lacks are left as they are.
  explicit Encoding(std::string_view name = "UTF8");

  // A byte that means nothing in the encoding becomes a private character, so that nothing is lost.
  [[nodiscard]] std::string to_utf8(std::string_view bytes) const;
  // Throws for a character that the encoding lacks.
  [[nodiscard]] std::string from_utf8(std::string_view text) const;

 private:
  using Converter = std::shared_ptr<void>;

  std::string name_;
  Converter to_utf8_;
  Converter from_utf8_;
};

}  // namespace senzing_tune::client
