// How a worker is described to the postmaster. Only the shim's own sources include this.
#pragma once

#include "postgres.h"

#include "postmaster/bgworker.h"

#include "shim/process.h"

BackgroundWorker shim_worker_entry(const ShimWorker* worker);
