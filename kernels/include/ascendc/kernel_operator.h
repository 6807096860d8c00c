// Ascend C's kernel API. The headers under acsim_api/ hold its types and forward its calls to <acsim/kernel.h>.
#pragma once

#include "acsim_api/composite.h"
#include "acsim_api/dialect.h"
#include "acsim_api/hcomm.h"
#include "acsim_api/library.h"
#include "acsim_api/move.h"
#include "acsim_api/pipes.h"
#include "acsim_api/reduce.h"
#include "acsim_api/vector.h"

// Last, because its macros have the names of enumerators.
#include "acsim_api/operator_macros.h"
