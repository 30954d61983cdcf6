// The files of core/jobs/unfinished.h.
#pragma once

#include <vector>

#include "core/jobs/unfinished.h"

namespace senzing_tune::pg::jobs {

// A failure to write it is only a warning, since the job itself may be what frees the disk.
void note_unfinished(const core::jobs::Unfinished& job);
void forget_unfinished(const core::jobs::Unfinished& job);

// These need a transaction. A job that is running is left out.
std::vector<core::jobs::Unfinished> list_unfinished();
void warn_of_unfinished();

}  // namespace senzing_tune::pg::jobs
