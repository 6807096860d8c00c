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
