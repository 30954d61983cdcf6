#include "core/disk.h"

#include "core/text.h"

namespace senzing_tune::core {

std::string describe_shortage(std::string_view folder) {
  return concat("too little room on the volume of ", folder);
}

std::string advice_on_shortage(std::string_view folder) {
  if (folder != kWalFolder) return "Free or add space on that volume.";
  return "Free or add space on that volume, and keep max_wal_size well below its size. A failing "
         "archive_command or an unused replication slot also keeps WAL. Never delete files in "
         "pg_wal.";
}

}  // namespace senzing_tune::core
