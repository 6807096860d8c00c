/* The CTRL register. */
#include "core/core.h"

#include <acsim/vector.h>

#include <inttypes.h>

#define BIT(n) (UINT64_C(1) << (n))

static const uint64_t DEFAULT_VALUE = BIT(ACSIM_CTRL_KEEP_INFINITIES) | BIT(ACSIM_CTRL_GLOBAL_SATURATION);
static const uint64_t ATOMIC_BITS = BIT(11) - BIT(6);

static uint64_t read_ctrl(const struct vector_state *state)
{
    return DEFAULT_VALUE ^ state->ctrl_changed ^ (uint64_t)state->saturating << ACSIM_CTRL_KEEP_INFINITIES ^
           (uint64_t)state->counter_mode << ACSIM_CTRL_COUNTER_MODE;
}

static uint64_t field_of(struct core *core, uint32_t first, uint32_t last)
{
    if (first > last || last > 63)
        core_fail(core, FINDING_BAD_ARGUMENT, "bits %u to %u are no field of a 64-bit register", first, last);
    uint64_t field = UINT64_MAX >> (63 - last) >> first << first;
    if (field & ATOMIC_BITS)
        core_fail(core, FINDING_UNSUPPORTED, "bits 6 to 10 are reached only through SetAtomicAdd and its kin");
    return field;
}

static void write_ctrl(struct vector_state *state, uint64_t field, uint64_t value)
{
    uint64_t changed = ((read_ctrl(state) & ~field) | (value & field)) ^ DEFAULT_VALUE;
    state->saturating = changed & BIT(ACSIM_CTRL_KEEP_INFINITIES);
    state->counter_mode = changed & BIT(ACSIM_CTRL_COUNTER_MODE);
    state->ctrl_changed = changed & ~(BIT(ACSIM_CTRL_KEEP_INFINITIES) | BIT(ACSIM_CTRL_COUNTER_MODE));
}

uint64_t acsim_get_ctrl(uint32_t first, uint32_t last)
{
    struct core *core = CORE_ENTER("GetCtrlSpr");
    uint64_t field = field_of(core, first, last);
    return (read_ctrl(&core->vector) & field) >> first;
}

void acsim_set_ctrl(uint32_t first, uint32_t last, uint64_t value)
{
    struct core *core = CORE_ENTER("SetCtrlSpr");
    uint64_t field = field_of(core, first, last);
    if (value > field >> first)
        core_fail(core, FINDING_BAD_ARGUMENT, "value is %" PRIu64 ", outside 0..%" PRIu64, value, field >> first);
    write_ctrl(&core->vector, field, value << first);
}

void acsim_reset_ctrl(uint32_t first, uint32_t last)
{
    struct core *core = CORE_ENTER("ResetCtrlSpr");
    write_ctrl(&core->vector, field_of(core, first, last), DEFAULT_VALUE);
}
