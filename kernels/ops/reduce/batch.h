/* Feeds a reduction's source to a tree, some repeats at a time. */
#ifndef OPS_REDUCE_BATCH_H
#define OPS_REDUCE_BATCH_H

#include "ops/reduce/checks.h"
#include "ops/reduce/tree.h"

enum { BATCH_REPEATS = 32, WIDEST_REPEAT = 2 * REPEAT_SIZE };

/* The best of the repeats seen so far. */
struct extreme {
    bool found;
    uint32_t value;
    uint32_t repeat;
    uint32_t lane;
};

struct batch {
    const struct tree *tree;
    const struct lanes *lanes;
    const struct operand *src;
    acsim_lane_reduction reduction;
    acsim_dtype type;
    uint32_t repeat_size; /* in `data`, where 16-bit integers have 32 bits */
    uint32_t neutral;     /* the bits, in each 32 of the source, of lanes that change no result */

    uint32_t first, count; /* repeats */
    const uint8_t *data;   /* those, side by side and with neutral lanes for the ones not selected */
    struct extreme extreme;

    _Alignas(64) uint8_t results[BATCH_REPEATS * WIDEST_REPEAT / 2 + TREE_SLACK];
    uint8_t staged[BATCH_REPEATS * WIDEST_REPEAT];
    uint8_t selected[REPEAT_SIZE]; /* all ones in the bytes of selected lanes, if there are gaps */
};

/* After core_issue. The batch then holds no repeats yet. */
void batch_begin(struct batch *batch, const struct core *core, acsim_lane_reduction reduction, acsim_dtype type,
                 const struct lanes *lanes, const struct operand *src);
/* Returns false after the last repeat. */
bool batch_next(struct batch *batch);

/* Reduces each `group` neighbours into `results`. */
void batch_reduce(struct batch *batch, uint32_t group);

/* After batch_reduce of whole repeats, each counted from the batch's first: */
uint32_t batch_result(const struct batch *batch, uint32_t repeat);
uint32_t batch_find_lane(const struct batch *batch, uint32_t repeat);
void batch_update_extreme(struct batch *batch);

/* The saturating mode's half for the bits of one. */
static inline uint16_t saturate_half(uint16_t bits)
{
    return (bits & 0x7fff) > 0x7c00 ? 0 : bits - ((bits & 0x7fff) == 0x7c00);
}

#endif
