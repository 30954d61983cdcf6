#include "shim/role.h"

ShimRole shim_role;
