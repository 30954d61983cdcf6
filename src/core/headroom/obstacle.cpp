#include "core/headroom/obstacle.h"

#include "core/disk.h"
#include "core/text.h"

namespace senzing_tune::core::headroom {

std::string Obstacle::describe() const {
  const std::string quoted = concat("\"", name.str(), "\"");
  switch (kind) {
    case Kind::kVolume:
      return "the free space of " + name.str();
    case Kind::kUnknownSpace:
      return "the unknown free space of pg_wal";
    case Kind::kUnknownWal:
      return "the unknown amount of WAL";
    case Kind::kCheckpoints:
      return "checkpoints that fall behind";
    case Kind::kArchiver:
      return "the archiver";
    case Kind::kSlot:
      return "replication slot " + quoted;
    case Kind::kWalKeepSize:
      return "wal_keep_size";
    case Kind::kStandbyWithoutSlot:
      return "standby " + quoted;
    case Kind::kBaseBackup:
      return "a base backup";
    case Kind::kSynchronousStandby:
      return name.empty() ? "a synchronous standby that is not connected"
                          : "synchronous standby " + quoted;
    case Kind::kUnmeasuredLoad:
      return "a load that is still being measured";
    case Kind::kSilentLauncher:
      break;
  }
  return "a launcher that does not answer";
}

bool Obstacle::is_ignorance() const {
  return kind == Kind::kUnknownSpace || kind == Kind::kUnknownWal;
}

std::string Obstacle::danger() const {
  switch (kind) {
    case Kind::kVolume:
      return concat("There is too little room on the volume of ", name.str(),
                    ", and a full one can stop the server.");
    case Kind::kUnknownSpace:
      return "The server's disk cannot be seen from here, so work that can wait lets pg_wal grow "
             "by about one segment at most.";
    case Kind::kUnknownWal:
      return "The server does not show its position in the WAL, so work that can wait is limited "
             "to "
             "relations no larger than a segment.";
    case Kind::kCheckpoints:
    case Kind::kArchiver:
    case Kind::kWalKeepSize:
    case Kind::kSlot:
      return fills_volume ? "More WAL would pile up in pg_wal, and a full volume stops the server."
                          : "More WAL could pass max_slot_wal_keep_size, and invalidate the slot.";
    case Kind::kStandbyWithoutSlot:
    case Kind::kBaseBackup:
      return "It has no replication slot, so the server could remove WAL that it still needs.";
    case Kind::kSynchronousStandby:
      return "Every commit waits until the standby has received all earlier WAL.";
    case Kind::kUnmeasuredLoad:
    case Kind::kSilentLauncher:
      break;
  }
  return "How much more WAL the server can take is unknown.";
}

std::string Obstacle::advice() const {
  switch (kind) {
    case Kind::kVolume:
      return advice_on_shortage(name.str());
    case Kind::kUnknownSpace:
      return "Look up how much is free, and pass it as in --free-disk=500GB.";
    case Kind::kUnknownWal:
      return "Let this role execute pg_current_wal_insert_lsn().";
    case Kind::kCheckpoints:
      return "Enlarge the volume of pg_wal, or find out why checkpoints are slow.";
    case Kind::kArchiver:
      return "Mend or speed up the archiving (see pg_stat_archiver), or enlarge the volume of "
             "pg_wal. Never delete files in pg_wal.";
    case Kind::kSlot:
      return concat(
          "Let its reader catch up, or drop the slot if it is no longer needed. Otherwise ",
          fills_volume ? "enlarge the volume of pg_wal." : "raise max_slot_wal_keep_size.");
    case Kind::kWalKeepSize:
      return "Lower wal_keep_size, or enlarge the volume of pg_wal.";
    case Kind::kStandbyWithoutSlot:
      return "Give that standby a replication slot, or raise wal_keep_size.";
    case Kind::kBaseBackup:
      return "Let the backup end, or take backups with --wal-method=stream.";
    case Kind::kSynchronousStandby:
      return name.empty() ? "Bring the standby back, or change synchronous_standby_names."
                          : "Speed up that standby or its link, or take it out of "
                            "synchronous_standby_names for as long as the work lasts.";
    case Kind::kUnmeasuredLoad:
      return "Wait a moment.";
    case Kind::kSilentLauncher:
      break;
  }
  return "Look for the senzing_tune launcher in the server log.";
}

std::string Obstacle::as_detail() const {
  if (kind == Kind::kVolume) return describe_shortage(name.str());
  return concat(fills_volume ? describe_shortage(kWalFolder) + ": " : "", "held back by ",
                describe());
}

HeldBack::HeldBack(const Obstacle& obstacle)
    : Error(sqlstate::kDiskFull, {obstacle.as_detail(), obstacle.danger(), obstacle.advice()}),
      obstacle_(obstacle) {}

HeldBack::HeldBack(std::string_view folder, std::int64_t free_bytes)
    : Error(sqlstate::kDiskFull,
            {describe_shortage(folder), concat("It has ", describe_bytes(free_bytes), " free."),
             advice_on_shortage(folder)}),
      obstacle_(Obstacle::volume(folder)) {}

}  // namespace senzing_tune::core::headroom
