// The kernel's form of TCubeTiling.
#pragma once

#include "tiling_struct.h"

#include <acsim/matmul_tiling.h>

ACSIM_KERNEL_TILING(TCubeTiling, acsim_cube_tiling, ACSIM_CUBE_TILING_FIELDS)
