#include "core/core.h"

#include <acsim/launch.h>

void *acsim_ub(uint32_t offset)
{
    return core_current()->memory[ACSIM_UB] + offset;
}
