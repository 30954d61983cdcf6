// What holds our work back, and what a DBA can do about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/fixed.h"

namespace senzing_tune::core::headroom {

// It passes through shared memory.
struct Obstacle {
  enum class Kind : std::uint8_t {
    kVolume,  // named by its folder
    kUnknownSpace,
    kUnknownWal,  // its position
    kCheckpoints,
    kArchiver,
    kSlot,
    kWalKeepSize,
    kStandbyWithoutSlot,
    kBaseBackup,
    kSynchronousStandby,  // without a name if too few are connected
    kUnmeasuredLoad,      // it passes within a second, so nobody is told of it
    kSilentLauncher
  };

  Kind kind = Kind::kVolume;
  Name name{};
  bool fills_volume = false;  // otherwise a reader is in danger of being cut off

  static Obstacle volume(std::string_view folder) { return {Kind::kVolume, Name(folder)}; }

  bool operator==(const Obstacle& other) const {
    return kind == other.kind && name.str() == other.name.str();
  }

  // As guard_status.held_back_by shows it: "the archiver".
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] bool is_lack_of_room() const { return kind == Kind::kVolume || fills_volume; }
  // A fact that the command cannot know, which will not change while it runs.
  [[nodiscard]] bool is_ignorance() const;
  // What would happen without the restraint, in a sentence.
  [[nodiscard]] std::string danger() const;
  // What would help, in sentences.
  [[nodiscard]] std::string advice() const;
  // As guard_log has it: "held back by the archiver".
  [[nodiscard]] std::string as_detail() const;
};

// Work did not start, or was cancelled, because the server could not absorb it.
class HeldBack : public Error {
 public:
  explicit HeldBack(const Obstacle& obstacle);
  // A volume is down to its reserve.
  HeldBack(std::string_view folder, std::int64_t free_bytes);

  [[nodiscard]] const Obstacle& obstacle() const { return obstacle_; }

 private:
  Obstacle obstacle_;
};

}  // namespace senzing_tune::core::headroom
