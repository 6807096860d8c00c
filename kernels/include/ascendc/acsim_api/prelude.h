// What `acsim cc` includes before the first line of every C++ source. It may be precompiled.
#pragma once

#include "accesses.h"
#include "launch.h"
#include "transitive.h"

#ifdef ACSIM_BUILT_IN_TYPES
#include "types.h"
#endif
