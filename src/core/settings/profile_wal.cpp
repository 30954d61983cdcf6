// The rows on which the two goals differ.
#include <algorithm>

#include "core/advice.h"
#include "core/parse.h"
#include "core/settings/profile_draft.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

// Empty if full_page_writes = off is safe.
std::string torn_page_danger(const ProfileDraft& draft) {
  const ServerFacts& server = draft.server;
  if (!draft.machine.on_zfs || draft.host.tablespaces.empty()) return "ZFS is not in use";
  const std::int64_t page = std::max(server.running_number("block_size"), 8 * kKB);
  for (const host::Volume& volume : draft.host.tablespaces) {
    if (volume.filesystem != "zfs") return concat("ZFS was not detected under ", volume.path);
    if (!volume.writes_whole(page)) {
      return concat("the record size under ", volume.path, " is not known to hold a whole page");
    }
  }
  if (server.has_standbys() || server.archiving || server.in_recovery) {
    return "a standby or a restored archive may replay this WAL on other storage";
  }
  return {};
}

// The stronger of the running and the configured value. If both are the weakest there is, as after
// bulk_load, the value from before that, or else `safe`.
std::string strongest(const ServerSetting& setting, const std::vector<std::string>& weakest_first,
                      const std::string& safe) {
  const auto rank = [&](std::string_view value) {
    const auto found = std::find(weakest_first.begin(), weakest_first.end(), usual_word(value));
    return found == weakest_first.end() ? 0 : found - weakest_first.begin();
  };
  auto best = std::max(rank(setting.running), rank(setting.configured));
  if (rank(setting.configured) == 0) best = std::max(best, rank(setting.earlier.value_or("")));
  return best == 0 ? safe : weakest_first.at(best);
}

std::int64_t wal_senders_to_keep(const ServerFacts& server) {
  if (const std::int64_t now = server.higher_number("max_wal_senders"); now > 0) return now;
  const std::string earlier = server.setting("max_wal_senders").earlier.value_or("");
  const std::int64_t before = read_quantity(earlier, "").value_or(0);
  return before > 0 ? before : 10;
}

void add_full_page_writes(ProfileDraft& draft, const std::string& refusal) {
  const std::string danger = torn_page_danger(draft);
  draft.profile.full_page_writes_off_is_safe = danger.empty();
  const std::string why_safe =
      "ZFS holds every tablespace with records of a page or more, so no page can be torn, and most "
      "of the WAL is saved. Turn it on before you add a standby or an archive, or move any data "
      "off ZFS.";
  if (draft.bulk_load() && danger.empty()) {
    draft.add("full_page_writes", "off", Risk::kMedium, why_safe);
  } else if (draft.bulk_load()) {
    draft.add("full_page_writes", "off", Risk::kDataLoss,
              concat("The guide's first edition measured 78% less WAL and 33% more throughput. "
                     "A crash of the machine can tear pages beyond repair",
                     draft.server.checksums ? "." : ", and with checksums off that goes unnoticed.",
                     refusal));
  } else if (danger.empty()) {
    // Off is safe only until this WAL or these files reach other storage, which nothing announces.
    draft.add("full_page_writes", "on", Risk::kLow,
              "Keeps a later standby, archive or copy on other storage safe from torn pages.");
    draft.profile.rows.push_back(
        {.name = "zfs:full_page_writes",
         .current_value = draft.server.setting("full_page_writes").running,
         .value = "off",
         .risk = Risk::kHigh,
         .reason = concat("Advice, not applied. ", why_safe,
                          " The next apply turns it on again. Run: ALTER SYSTEM SET "
                          "full_page_writes = off; SELECT pg_reload_conf();"),
         .handling = Handling::kAdvice});
  } else {
    draft.add("full_page_writes", "on", Risk::kLow,
              concat("Lets recovery repair a page that a crash has torn.",
                     draft.machine.on_zfs ? concat(" It must stay on, as ", danger, ".") : ""));
  }
}

}  // namespace

void add_durability(ProfileDraft& draft) {
  const ServerFacts& server = draft.server;
  const std::vector<std::string> readers = server.wal_readers();
  const std::string refusal =
      readers.empty() ? ""
                      : concat(is_command() ? " Do not use it" : " apply_settings() refuses it",
                               ", as this server has ", join(readers, " and "), ".");
  add_full_page_writes(draft, refusal);

  if (draft.bulk_load()) {
    draft.add("synchronous_commit", "off", Risk::kDataLoss,
              "Commits do not wait for the disk. A crash loses the last of them, after the loader "
              "was told that they were stored.");
    draft.add("wal_level", "minimal", Risk::kHigh,
              "Saves WAL for index builds and table rewrites, though not for a load's inserts. It "
              "rules out replication and archiving, and after one start "
              "with it every standby needs a new base backup." +
                  refusal);
    draft.add("max_wal_senders", "0", Risk::kHigh,
              "wal_level = minimal does not start with WAL senders. pg_basebackup needs them too.");
    return;
  }
  draft.add("fsync", "on", Risk::kLow, "Without it, a crash of the machine corrupts the cluster.");
  draft.add("synchronous_commit",
            strongest(server.setting("synchronous_commit"),
                      {"off", "local", "remote_write", "on", "remote_apply"}, "on"),
            Risk::kLow,
            "A commit is on disk before it is confirmed. Your choice of what to wait for on "
            "standbys is kept.");
  draft.add("wal_level",
            strongest(server.setting("wal_level"), {"minimal", "replica", "logical"}, "replica"),
            Risk::kLow,
            "Keeps standbys, archiving and base backups possible. \"logical\" is kept.");
  draft.add_shared_limit(
      "max_wal_senders", wal_senders_to_keep(server), Risk::kLow,
      "Standbys and pg_basebackup need WAL senders. Your value is kept unless it is 0.");
}

void add_wal(ProfileDraft& draft) {
  const bool bulk = draft.bulk_load();
  const Sizes& sizes = draft.sizes;
  draft.add("wal_compression", "lz4", Risk::kLow,
            bulk ? "Compresses full-page images, so it does little while full_page_writes is off."
                 : "Compresses full-page images. Expect less WAL, but no more throughput.");
  draft.add("wal_buffers", size_text(sizes.wal_buffers), Risk::kLow,
            "Absorbs bursts of WAL from many writers: a thousandth of the memory, up to 1 GB.");
  draft.add("checkpoint_timeout", bulk ? "2min" : "15min", bulk ? Risk::kLow : Risk::kMedium,
            bulk
                ? "The guide found longer checkpoints useless once the data far exceeds the cache, "
                  "though a published insert benchmark, on cached data, was faster with them."
                : "A published insert benchmark was faster with longer checkpoints, though the "
                  "guide found them "
                  "useless once the data far exceeds the cache. Crash recovery takes longer.");
  draft.add(
      "max_wal_size", size_text(sizes.max_wal), Risk::kMedium,
      concat(bulk ? "The guide's 32 GB" : "Up to 64 GB, so that checkpoints are started by time",
             ", within twice the memory and the ", describe_bytes(draft.machine.wal_room_bytes),
             " that the disk can spare."));
  draft.add(
      "min_wal_size", size_text(sizes.min_wal), Risk::kLow,
      bulk ? "Equal to max_wal_size, as in the guide, though a published insert benchmark "
             "was slower with a large value. Ours was not."
           : "Small, because a published insert benchmark was slower with a large value. Ours was "
             "not, and the guide uses a large value.");
  draft.add("checkpoint_flush_after", bulk ? "0" : "256kB", Risk::kLow,
            bulk ? "Lets the kernel decide when a checkpoint's writes go to disk."
                 : "The default, which keeps commits from stalling at the end of a checkpoint.");
  draft.add("wal_writer_flush_after", bulk ? "64MB" : "1MB", Risk::kLow,
            bulk ? "Flushes the WAL of asynchronous commits in large batches."
                 : "The default. Larger batches help only asynchronous commits.");

  if (draft.machine.wal_is_copy_on_write) {
    draft.add("wal_init_zero", "off", Risk::kLow,
              "A copy-on-write file system cannot reserve space by writing zeros.");
    draft.add("wal_recycle", "off", Risk::kLow,
              "On a copy-on-write file system a new WAL file is cheaper than an old one.");
    return;
  }
  draft.add("wal_init_zero", bulk ? "off" : "on", bulk ? Risk::kMedium : Risk::kLow,
            bulk ? "Saves filling each new WAL file with zeros. A full disk then stops the server "
                   "in the middle of a WAL write."
                 : "Allocates a WAL file's space before commits depend on it.");
  draft.add("wal_recycle", "on", Risk::kLow, "Reusing a WAL file is cheaper than making one.");
}

}  // namespace senzing_tune::core::settings
