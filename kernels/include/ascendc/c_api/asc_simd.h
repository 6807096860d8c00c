// The pointer-based kernel API.
#pragma once

#include "../acsim_api/cube_pointers.h"
#include "../acsim_api/pointer_vector.h"
