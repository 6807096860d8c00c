#include "core/launch.h"

#include <stdio.h>

static const struct {
    uint8_t cubes;
    uint8_t vectors;
} cores_per_block[ACSIM_KERNEL_TYPE_COUNT] = {
    [ACSIM_KERNEL_VECTOR] = {0, 1},  [ACSIM_KERNEL_CUBE] = {1, 0},    [ACSIM_KERNEL_MIX_0_1] = {0, 1},
    [ACSIM_KERNEL_MIX_1_0] = {1, 0}, [ACSIM_KERNEL_MIX_1_1] = {1, 1}, [ACSIM_KERNEL_MIX_1_2] = {1, 2},
};

uint32_t kernel_cube_cores_per_block(acsim_kernel_type type)
{
    return cores_per_block[type].cubes;
}

uint32_t kernel_vector_cores_per_block(acsim_kernel_type type)
{
    return cores_per_block[type].vectors;
}

uint32_t launch_resident_blocks(const struct launch *launch)
{
    uint32_t limit = cores_per_block[launch->kernel.type].cubes ? launch->soc->cube_cores : launch->soc->vector_cores;
    return launch->kernel.blocks < limit ? launch->kernel.blocks : limit;
}
