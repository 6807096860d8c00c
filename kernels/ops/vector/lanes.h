/* The one place that turns counts, masks, modes, repeats and strides into lanes and footprints. */
#ifndef OPS_VECTOR_LANES_H
#define OPS_VECTOR_LANES_H

#include "core/core.h"

#include <acsim/lanes.h>

enum { BLOCK_BITS = BLOCK_SIZE * 8, REPEAT_BITS = REPEAT_SIZE * 8, REPEAT_BLOCKS = 8, MAX_REPEATS = 255 };
enum { MASK_WORDS = REPEAT_SIZE / 64 };

struct lanes {
    uint32_t per_repeat; /* selected or not */
    uint32_t repeats;    /* 0 if nothing is selected */
    uint32_t span;       /* a repeat's selected lanes are all below this one */
    uint32_t last_span;  /* the same for the last repeat, which a count may cut short */
    bool has_gaps;       /* some lanes below `span` are not selected: see `mask` */
    bool dense;          /* the count form, whose operands have no strides */
    uint64_t mask[MASK_WORDS];
};

/* Checks the arguments, and sets the core's mask as the call does on the device. `lane_bits` is the width of the
 * instruction's widest type. Repeats may be 0..max_repeats, which is MAX_REPEATS for most instructions. */
struct lanes lanes_resolve(struct core *core, acsim_lanes given, uint32_t lane_bits, int32_t max_repeats);

/* The operand for core_issue: the selected lanes of `where`, each `bits` wide. It points into `lanes`. Its
 * footprint's run_stride and repeat_stride are always the bytes between blocks and between repeats. */
void lanes_describe(const struct lanes *lanes, struct operand *operand, const char *role, unsigned access,
                    const acsim_strided *where, uint32_t bits);

static inline struct operand lanes_operand(const struct lanes *lanes, const char *role, unsigned access,
                                           acsim_strided where, uint32_t bits)
{
    struct operand operand;
    lanes_describe(lanes, &operand, role, access, &where, bits);
    return operand;
}

static inline uint32_t lanes_span(const struct lanes *lanes, uint32_t repeat)
{
    return repeat + 1 == lanes->repeats ? lanes->last_span : lanes->span;
}

static inline bool lanes_selects(const struct lanes *lanes, uint32_t repeat, uint32_t lane)
{
    return lane < lanes_span(lanes, repeat) && lanes->mask[lane / 64] >> lane % 64 & 1;
}

/* How many lanes there are from the first to the last selected one, were the repeats end to end. */
static inline uint64_t lanes_length(const struct lanes *lanes)
{
    return lanes->repeats ? (uint64_t)(lanes->repeats - 1) * lanes->per_repeat + lanes->last_span : 0;
}

/* Whether the operand's selected lanes are the lanes_length() elements at its start, and so one call of a loop. */
static inline bool lanes_are_one_run(const struct operand *operand)
{
    const struct footprint *shape = &operand->footprint;
    return shape->runs <= 1 && shape->repeats <= 1 && !shape->lane_mask;
}

/* After core_issue: a repeat of the operand with its blocks side by side, where it is or copied to `spare`. Lanes
 * below lanes_span() can be read; those not selected hold anything. */
const uint8_t *lanes_load(const struct lanes *lanes, const struct operand *operand, uint32_t repeat,
                          uint8_t spare[REPEAT_SIZE]);

/* After core_issue: writes the selected lanes of a repeat, from blocks that lie side by side. */
void lanes_store(const struct lanes *lanes, const struct operand *operand, uint32_t repeat, const uint8_t *from);

#endif
