/* Registers that the raw intrinsics reach directly. */
#include "ops/move/move.h"

#include <string.h>

static uint64_t *register_of(struct core *core, acsim_register which)
{
    require_range(core, "the register", which, 0, ACSIM_REGISTER_COUNT - 1);
    return &core->move.registers[which];
}

void acsim_register_set(acsim_register which, uint64_t value)
{
    *register_of(CORE_ENTER("a register write"), which) = value;
}

uint64_t acsim_register_get(acsim_register which)
{
    return *register_of(CORE_ENTER("a register read"), which);
}

acsim_mask_register acsim_get_mask(void)
{
    const struct vector_state *state = &core_current()->vector;
    return (acsim_mask_register){~state->masked_off[0], ~state->masked_off[1], state->counter_mode};
}

void acsim_restore_mask(acsim_mask_register mask)
{
    struct vector_state *state = &core_current()->vector;
    state->masked_off[0] = ~mask.low;
    state->masked_off[1] = ~mask.high;
    state->counter_mode = mask.counter_mode;
}

int64_t acsim_physical_core(void)
{
    const acsim_soc *soc = acsim_core_soc();
    return acsim_core_index() % (core_kind() == ACSIM_CORE_CUBE ? soc->cube_cores : soc->vector_cores);
}

uint64_t acsim_address_of_offset(uint64_t offset)
{
    const struct core *core = core_current();
    return offset < core->chip->memory_size[ACSIM_UB] ? (uintptr_t)core->memory[ACSIM_UB] + offset : offset;
}

void acsim_address_list_set(uint32_t list, const void *addresses)
{
    struct core *core = CORE_ENTER("set_va_reg_sb");
    require_range(core, "addr", list, 0, ACSIM_ADDRESS_LISTS - 1);
    uint32_t ub_size = core->chip->memory_size[ACSIM_UB];
    for (int i = 0; i < ACSIM_ADDRESS_LIST_SIZE; i++) {
        uint64_t address;
        memcpy(&address, (const uint8_t *)addresses + i * sizeof address, sizeof address);
        uint64_t offset = address < ub_size ? address : address - (uintptr_t)core->memory[ACSIM_UB];
        if (offset >= ub_size)
            core_fail(core, FINDING_LOCAL_OVERFLOW, "address %d does not point into this core's UB", i);
        core->move.address_lists[list * ACSIM_ADDRESS_LIST_SIZE + i] = offset;
    }
}

void acsim_address_list_get(uint32_t list, acsim_local views[2 * ACSIM_ADDRESS_LIST_SIZE])
{
    struct core *core = CORE_ENTER("scatter_vnchwconv");
    require_range(core, "the address register", list, 0, ACSIM_ADDRESS_LISTS - 2);
    for (int i = 0; i < 2 * ACSIM_ADDRESS_LIST_SIZE; i++) {
        uint32_t offset = core->move.address_lists[list * ACSIM_ADDRESS_LIST_SIZE + i];
        views[i] = (acsim_local){offset, core->chip->memory_size[ACSIM_UB] - offset, 0, ACSIM_UB};
    }
}
