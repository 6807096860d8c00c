/* What the Matmul tests share. */
#ifndef MATMUL_SCENE_H
#define MATMUL_SCENE_H

#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <string.h>

#define IN_GM(address) ((acsim_place){.gm = (void *)(address)})

static inline acsim_matmul_types half_to_float(void)
{
    return (acsim_matmul_types){{ACSIM_F16}, {ACSIM_F16}, {ACSIM_F32}, {ACSIM_F32}};
}

static inline acsim_cube_tiling tiling_for(acsim_tiling_request request)
{
    acsim_tiling_plan plan;
    char reason[ACSIM_REASON_SIZE];
    cr_assert(acsim_plan_tiling(&request, &plan, reason), "%s", reason);
    return plan.tiling;
}

static inline int round_up_to(int count, int unit)
{
    return (count + unit - 1) / unit * unit;
}

#endif
