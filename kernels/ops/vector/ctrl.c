/* The CTRL register. */
#include "ops/move/move.h"

#include <acsim/vector.h>

#include <inttypes.h>

#define BIT(n) (UINT64_C(1) << (n))

static const uint64_t DEFAULT_VALUE = BIT(ACSIM_CTRL_KEEP_INFINITIES) | BIT(ACSIM_CTRL_GLOBAL_SATURATION);

/* DMA atomics: a type in three bits, where 0 switches them off, and an operation in two. */
enum {
    ATOMIC_TYPE_AT = 6,
    ATOMIC_TYPE_BITS = 7 << ATOMIC_TYPE_AT,
    ATOMIC_OP_AT = 9,
    ATOMIC_OP_BITS = 3 << ATOMIC_OP_AT
};
enum { ATOMIC_TYPE_COUNT = 6 };
static const acsim_dtype ATOMIC_TYPES[] = {ACSIM_F32, ACSIM_F16, ACSIM_I16, ACSIM_I32, ACSIM_I8, ACSIM_BF16};

static uint64_t read_ctrl(const struct core *core)
{
    const struct vector_state *state = &core->vector;
    uint64_t value = DEFAULT_VALUE ^ state->ctrl_changed ^ (uint64_t)state->saturating << ACSIM_CTRL_KEEP_INFINITIES ^
                     (uint64_t)state->counter_mode << ACSIM_CTRL_COUNTER_MODE;
    for (uint64_t i = 0; core->move.atomic_op != ACSIM_ATOMIC_NONE && i < ATOMIC_TYPE_COUNT; i++)
        if (ATOMIC_TYPES[i] == core->move.atomic_type)
            return (value & ~ATOMIC_OP_BITS) | (i + 1) << ATOMIC_TYPE_AT |
                   (uint64_t)(core->move.atomic_op - ACSIM_ATOMIC_ADD) << ATOMIC_OP_AT;
    return value;
}

static void write_atomics(struct core *core, uint64_t value)
{
    uint32_t type = (value & ATOMIC_TYPE_BITS) >> ATOMIC_TYPE_AT, op = (value & ATOMIC_OP_BITS) >> ATOMIC_OP_AT;
    require_range(core, "the atomic type in bits 6 to 8", type, 0, ATOMIC_TYPE_COUNT);
    if (type)
        set_atomic_mode(core, ACSIM_ATOMIC_ADD + op, ATOMIC_TYPES[type - 1]);
    else
        core->move.atomic_op = ACSIM_ATOMIC_NONE;
}

static uint64_t field_of(struct core *core, uint32_t first, uint32_t last)
{
    if (first > last || last > 63)
        core_fail(core, FINDING_BAD_ARGUMENT, "bits %u to %u are no field of a 64-bit register", first, last);
    return UINT64_MAX >> (63 - last) >> first << first;
}

static void write_ctrl(struct core *core, uint64_t field, uint64_t value)
{
    struct vector_state *state = &core->vector;
    uint64_t before = read_ctrl(core), after = (before & ~field) | (value & field), changed = after ^ DEFAULT_VALUE;
    if ((before ^ after) & (ATOMIC_TYPE_BITS | ATOMIC_OP_BITS))
        write_atomics(core, after);
    state->saturating = changed & BIT(ACSIM_CTRL_KEEP_INFINITIES);
    if (!state->counter_mode)
        state->counter_mode_at = core->call.return_address;
    state->counter_mode = changed & BIT(ACSIM_CTRL_COUNTER_MODE);
    state->ctrl_changed =
        changed & ~(ATOMIC_TYPE_BITS | BIT(ACSIM_CTRL_KEEP_INFINITIES) | BIT(ACSIM_CTRL_COUNTER_MODE));
}

uint64_t acsim_get_ctrl(uint32_t first, uint32_t last)
{
    struct core *core = CORE_ENTER("GetCtrlSpr");
    uint64_t field = field_of(core, first, last);
    return (read_ctrl(core) & field) >> first;
}

void acsim_set_ctrl(uint32_t first, uint32_t last, uint64_t value)
{
    struct core *core = CORE_ENTER("SetCtrlSpr");
    uint64_t field = field_of(core, first, last);
    if (value > field >> first)
        core_fail(core, FINDING_BAD_ARGUMENT, "value is %" PRIu64 ", outside 0..%" PRIu64, value, field >> first);
    write_ctrl(core, field, value << first);
}

void acsim_reset_ctrl(uint32_t first, uint32_t last)
{
    struct core *core = CORE_ENTER("ResetCtrlSpr");
    write_ctrl(core, field_of(core, first, last), DEFAULT_VALUE);
}
