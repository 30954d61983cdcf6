// What the user says about the goal and the machine.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/words.h"

namespace senzing_tune::core::settings {

enum class Goal { kDurable, kBulkLoad };
inline constexpr std::array<Word<Goal>, 2> kGoals{
    {{"durable", Goal::kDurable}, {"bulk_load", Goal::kBulkLoad}}};

enum class Storage { kSsd, kHdd };
enum class Filesystem { kZfs, kBtrfs, kOther };

// What is empty is detected.
struct Request {
  Goal goal = Goal::kDurable;
  std::optional<std::int64_t> memory_bytes{};
  std::optional<std::int64_t> cpus{};
  std::optional<Storage> storage{};
  std::optional<Filesystem> filesystem{};
  std::optional<std::int64_t> connections{};
  std::optional<std::int64_t> disk_bytes{};
  std::optional<std::int64_t> records{};  // of the load; without it, the guard keeps its settings
  // Without `connections`, a max_connections that the other nodes of its datastore have too.
  std::optional<std::int64_t> common_connections{};
  std::optional<std::int64_t> providers_cache_bytes{};  // a shared_buffers that is not ours to size
};

// The same, as it was typed.
struct Arguments {
  std::string goal = "durable";
  std::optional<std::string> memory{};
  std::optional<std::int64_t> cpus{};
  std::optional<std::string> storage{};
  std::optional<std::string> filesystem{};
  std::optional<std::int64_t> connections{};
  std::optional<std::string> disk{};
  std::optional<std::int64_t> records{};
};

// Each throws an Error that names the argument.
Request parse_request(const Arguments& arguments);
std::optional<std::int64_t> parse_records(std::optional<std::int64_t> given);
// "64GB", "64 gb", "1.5TB", "64GiB", "64G". Units are powers of 1024, as in PostgreSQL.
std::int64_t parse_size(std::string_view argument, std::string_view given,
                        std::int64_t least = std::int64_t{256} << 20);

}  // namespace senzing_tune::core::settings
