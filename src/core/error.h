// The one exception type: the extension's own errors and those caught from PostgreSQL.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace senzing_tune::core {

// In PostgreSQL's style: a short lowercase text, then detail and hint in sentences, or empty.
struct Message {
  std::string text{};
  std::string detail{};
  std::string hint{};

  bool operator==(const Message&) const = default;
};

namespace sqlstate {
inline constexpr std::string_view kSuccessfulCompletion = "00000";
inline constexpr std::string_view kFeatureNotSupported = "0A000";
inline constexpr std::string_view kNullValueNotAllowed = "22004";
inline constexpr std::string_view kInvalidParameterValue = "22023";
inline constexpr std::string_view kUniqueViolation = "23505";
inline constexpr std::string_view kActiveSqlTransaction = "25001";
inline constexpr std::string_view kReadOnlySqlTransaction = "25006";
inline constexpr std::string_view kInvalidSchemaName = "3F000";
inline constexpr std::string_view kSerializationFailure = "40001";
inline constexpr std::string_view kInsufficientPrivilege = "42501";
inline constexpr std::string_view kUndefinedColumn = "42703";
inline constexpr std::string_view kUndefinedObject = "42704";
inline constexpr std::string_view kUndefinedTable = "42P01";
inline constexpr std::string_view kDiskFull = "53100";
inline constexpr std::string_view kConfigurationLimitExceeded = "53400";
inline constexpr std::string_view kObjectNotInPrerequisiteState = "55000";
inline constexpr std::string_view kObjectInUse = "55006";
inline constexpr std::string_view kLockNotAvailable = "55P03";
inline constexpr std::string_view kQueryCanceled = "57014";
inline constexpr std::string_view kInternalError = "XX000";
inline constexpr std::string_view kDataCorrupted = "XX001";
inline constexpr std::string_view kIndexCorrupted = "XX002";
}  // namespace sqlstate

class Error : public std::exception {
 public:
  Error(std::string_view sqlstate, Message message, std::string context = {})
      : sqlstate_(sqlstate), message_(std::move(message)), context_(std::move(context)) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.text.c_str(); }
  [[nodiscard]] const std::string& sqlstate() const { return sqlstate_; }
  [[nodiscard]] const Message& message() const { return message_; }
  [[nodiscard]] const std::string& context() const { return context_; }

 private:
  std::string sqlstate_;
  Message message_;
  std::string context_;
};

}  // namespace senzing_tune::core
