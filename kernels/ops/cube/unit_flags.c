/* Unit flags, which hand blocks of L0C from Mmad to Fixpipe and back in place of events.
 * An observer is told of each hand-over as of a flag between the two pipes. */
#include "ops/cube/cube.h"

#include "core/pipes/flags.h"

#include <inttypes.h>

enum { UNIT_SIZE = 512, UNIT_COUNT = UNIT_FLAG_WORDS * 64 };

static bool is_set(const uint64_t *flags, uint64_t unit)
{
    return flags[unit / 64] >> unit % 64 & 1;
}

static void assign(uint64_t *flags, uint64_t unit, bool set)
{
    flags[unit / 64] = (flags[unit / 64] & ~(UINT64_C(1) << unit % 64)) | (uint64_t)set << unit % 64;
}

/* What lies outside L0C is for the address check to report. */
static uint64_t units_before(uint64_t end)
{
    return smaller(pieces_of(end, UNIT_SIZE), UNIT_COUNT);
}

void require_unit_flag(struct core *core, uint32_t mode)
{
    if (mode != ACSIM_UNIT_FLAG_OFF && mode != ACSIM_UNIT_FLAG_KEEP && mode != ACSIM_UNIT_FLAG_FLIP)
        core_fail(core, FINDING_BAD_ARGUMENT, "unitFlag is %u, and must be 0, 2 or 3", mode);
}

void unit_flags_write(struct core *core, uint32_t mode, uint64_t offset, uint64_t size)
{
    if (mode == ACSIM_UNIT_FLAG_OFF)
        return;
    struct cube_state *state = &core->cube;
    for (uint64_t unit = offset / UNIT_SIZE; unit < units_before(offset + size); unit++) {
        if (is_set(state->units_full, unit))
            core_fail(core, FINDING_DEADLOCK,
                      "waits for the unit flag at offset %" PRIu64
                      " of L0C, which no Fixpipe with unitFlag 3 has cleared since an Mmad set it",
                      unit * UNIT_SIZE);
        assign(state->units_full, unit, mode == ACSIM_UNIT_FLAG_FLIP);
        assign(state->units_readable, unit, mode == ACSIM_UNIT_FLAG_FLIP);
    }
    chain_pipes(core, ACSIM_PIPE_FIX, ACSIM_PIPE_M);
}

static void read_strip(struct core *core, uint32_t mode, uint64_t first, uint64_t end)
{
    struct cube_state *state = &core->cube;
    for (uint64_t unit = first / UNIT_SIZE; unit < units_before(end); unit++) {
        if (!is_set(state->units_readable, unit))
            core_fail(core, FINDING_DEADLOCK,
                      "waits for the unit flag at offset %" PRIu64 " of L0C, which no Mmad with unitFlag 3 has set",
                      unit * UNIT_SIZE);
        assign(state->units_readable, unit, mode == ACSIM_UNIT_FLAG_KEEP);
    }
    uint64_t fractal_end = pieces_of(end, SUM_FRACTAL_SIZE) * SUM_FRACTAL_SIZE;
    for (uint64_t unit = first / UNIT_SIZE; mode == ACSIM_UNIT_FLAG_FLIP && unit < units_before(fractal_end); unit++)
        assign(state->units_full, unit, false);
}

void unit_flags_read(struct core *core, uint32_t mode, uint64_t offset, uint32_t rows, uint32_t strips,
                     uint64_t strip_stride)
{
    if (mode == ACSIM_UNIT_FLAG_OFF)
        return;
    for (uint32_t strip = 0; strip < strips; strip++, offset += strip_stride)
        read_strip(core, mode, offset, offset + (uint64_t)rows * STRIP_ROW_SIZE);
    chain_pipes(core, ACSIM_PIPE_M, ACSIM_PIPE_FIX);
}
