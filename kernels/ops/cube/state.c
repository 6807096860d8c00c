/* The cube unit's registers and scratch memory, and the checks that all its instructions make. */
#include "ops/cube/cube.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_BOUNDARY = 1024, CLEAR_UNIT_FLAGS_BIT = 63 };

static const uint64_t DEFAULTS[ACSIM_CUBE_REGISTER_COUNT] = {[ACSIM_LOAD_REPEAT] = 1 << 16};

struct cube_scratch *cube_scratch(struct core *core)
{
    if (!core->cube_scratch)
        core->cube_scratch = aligned_alloc(64, sizeof *core->cube_scratch);
    if (!core->cube_scratch)
        core_fail(core, FINDING_KERNEL_FAULT, "the host is out of memory");
    return core->cube_scratch;
}

bool cube_runs_here(struct core *core)
{
    if (core_kind() == ACSIM_CORE_VECTOR)
        return false;
    if (core->chip->arch != ACSIM_DAV_2201)
        core_fail(core, FINDING_UNSUPPORTED, "acsim does not implement the cube unit of %s", core->chip->name);
    return true;
}

void require_in(struct core *core, const char *role, acsim_local view, acsim_memory memory)
{
    if (view.memory == ACSIM_GM)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s has no memory: it was never allocated", role);
    if (view.memory != memory)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s is in %s, and must be in %s", role, memory_name(view.memory),
                  memory_name(memory));
}

void require_in_l0(struct core *core, acsim_local dst, acsim_memory other)
{
    if (dst.memory == ACSIM_GM)
        core_fail(core, FINDING_BAD_ARGUMENT, "dst has no memory: it was never allocated");
    if (dst.memory != ACSIM_L0A && dst.memory != ACSIM_L0B && dst.memory != other)
        core_fail(core, FINDING_BAD_ARGUMENT, "dst is in %s, and must be in %s%sL0A or L0B", memory_name(dst.memory),
                  other ? memory_name(other) : "", other ? ", " : "");
}

uint64_t cube_register(const struct core *core, acsim_cube_register which)
{
    return core->cube.changed[which] ^ DEFAULTS[which];
}

void cube_set_register(struct core *core, acsim_cube_register which, uint64_t value)
{
    core->cube.changed[which] = value ^ DEFAULTS[which];
}

void cube_reset_modes(struct core *core)
{
    cube_set_register(core, ACSIM_LOAD_BOUNDARY, 0);
    cube_set_register(core, ACSIM_LOAD_PADDING, 0);
}

void acsim_cube_set(acsim_cube_register which, uint64_t value)
{
    struct core *core = CORE_ENTER(which == ACSIM_LOAD_BOUNDARY ? "SetLoadDataBoundary" : "a cube register");
    require_range(core, "the register", which, 0, ACSIM_CUBE_REGISTER_COUNT - 1);
    if (core_kind() == ACSIM_CORE_VECTOR)
        return;
    if (which == ACSIM_LOAD_BOUNDARY && value)
        require_range(core, "boundaryValue", value, LEAST_BOUNDARY, UINT32_MAX);
    if (which == ACSIM_FIXPIPE_CONFIG && value >> CLEAR_UNIT_FLAGS_BIT) {
        memset(core->cube.units_full, 0, sizeof core->cube.units_full);
        memset(core->cube.units_readable, 0, sizeof core->cube.units_readable);
    }
    cube_set_register(core, which, value);
}

uint64_t acsim_cube_get(acsim_cube_register which)
{
    struct core *core = CORE_ENTER("a cube register");
    require_range(core, "the register", which, 0, ACSIM_CUBE_REGISTER_COUNT - 1);
    return cube_register(core, which);
}

void require_load_bits(struct core *core, uint32_t element_bits)
{
    if (element_bits != 4 && element_bits != 8 && element_bits != 16 && element_bits != 32)
        core_fail(core, FINDING_BAD_ARGUMENT, "elements have %u bits, and must have 4, 8, 16 or 32", element_bits);
}
