/* Registers that the raw intrinsics reach directly. */
#include "ops/move/move.h"

#include <acsim/vector.h>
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

/* CTRL has a type in three bits, where 0 switches atomics off, and then the operation in two. */
enum { CTRL_ATOMIC_TYPE = 6, CTRL_ATOMIC_OP = 9, CTRL_AFTER_ATOMICS = 11, CTRL_ATOMIC_TYPES = 6 };
static const acsim_dtype ctrl_atomic_types[] = {ACSIM_F32, ACSIM_F16, ACSIM_I16, ACSIM_I32, ACSIM_I8, ACSIM_BF16};

uint64_t acsim_get_whole_ctrl(void)
{
    uint64_t value = acsim_get_ctrl(0, CTRL_ATOMIC_TYPE - 1) | acsim_get_ctrl(CTRL_AFTER_ATOMICS, 63)
                                                                   << CTRL_AFTER_ATOMICS;
    const struct move_state *state = &CORE_ENTER("get_ctrl")->move;
    for (uint64_t i = 0; state->atomic_op != ACSIM_ATOMIC_NONE && i < CTRL_ATOMIC_TYPES; i++)
        if (ctrl_atomic_types[i] == state->atomic_type)
            value |= (i + 1) << CTRL_ATOMIC_TYPE | (uint64_t)(state->atomic_op - ACSIM_ATOMIC_ADD) << CTRL_ATOMIC_OP;
    return value;
}

void acsim_set_whole_ctrl(uint64_t value)
{
    /* Neither of these can fail, so they need not know the user's line. */
    acsim_set_ctrl(0, CTRL_ATOMIC_TYPE - 1, value % (1 << CTRL_ATOMIC_TYPE));
    acsim_set_ctrl(CTRL_AFTER_ATOMICS, 63, value >> CTRL_AFTER_ATOMICS);
    struct core *core = CORE_ENTER("set_ctrl");
    uint32_t type = value >> CTRL_ATOMIC_TYPE & 7, op = value >> CTRL_ATOMIC_OP & 3;
    require_range(core, "the atomic type in bits 6 to 8", type, 0, CTRL_ATOMIC_TYPES);
    if (type)
        set_atomic_mode(core, ACSIM_ATOMIC_ADD + op, ctrl_atomic_types[type - 1]);
    else
        core->move.atomic_op = ACSIM_ATOMIC_NONE;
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
