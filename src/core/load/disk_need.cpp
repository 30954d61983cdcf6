#include "core/load/disk_need.h"

#include "core/text.h"

namespace senzing_tune::core::load {

std::optional<Message> judge_disk(std::int64_t records, std::int64_t free_bytes) {
  const std::int64_t least = records * kLeastBytesPerRecord;
  const std::int64_t most = records * kMostBytesPerRecord;
  if (most <= free_bytes) return std::nullopt;
  const bool is_certain = least > free_bytes;
  return Message{
      concat("the disk ", is_certain ? "is" : "may be", " too small for this load, by ",
             is_certain ? describe_bytes(least - free_bytes) + " to " : "up to ",
             describe_bytes(most - free_bytes)),
      concat("In Senzing's published loads, ", counted(records, "record"), " would take ",
             describe_bytes(least), " to ", describe_bytes(most), ". There is room for ",
             describe_bytes(free_bytes), "."),
      "Enlarge the volume before the load. The nodes of a HYBRID datastore share that size."};
}

}  // namespace senzing_tune::core::load
