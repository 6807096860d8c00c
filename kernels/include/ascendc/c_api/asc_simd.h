// The pointer-based kernel API.
#pragma once

#include "../acsim_api/pointer_vector.h"
