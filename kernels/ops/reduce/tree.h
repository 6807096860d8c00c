/* Sums, maxima and minima taken as the device takes them: over a tree of neighbours, (x0 + x1) + (x2 + x3) and so on,
 * with every node rounded to the element type. */
#ifndef OPS_REDUCE_TREE_H
#define OPS_REDUCE_TREE_H

#include "ops/simd/dispatch.h"

#include <acsim/reduce.h>

/* Makes `count` results, a multiple of TREE_STEP, each from the same number of neighbours. `dst` may be `src`. */
typedef void tree_loop(uint8_t *dst, const uint8_t *src, size_t count);

enum { TREE_STEP = 8, TREE_SLACK = TREE_STEP * 8 * 4 };

struct tree {
    tree_loop *of_two;
    tree_loop *of_eight;
    /* Joins the first `count` elements of src to those of dst, lane by lane. */
    tree_loop *lane_by_lane;
    uint32_t element_size;
};

enum tree_type { TREE_F16, TREE_F16_SATURATING, TREE_F32, TREE_I32, TREE_U32, TREE_TYPE_COUNT };

SIMD_DECLARE(trees, const struct tree, [TREE_TYPE_COUNT][ACSIM_LANE_REDUCTION_COUNT]);

/* The first of a repeat's lanes that is set in `mask` and holds the bits `value`, or any NaN. There must be one. */
SIMD_DECLARE(find_lane, uint32_t, (acsim_dtype type, const uint8_t *repeat, const uint64_t *mask, uint32_t value));

/* Integers narrower than 32 bits are to be widened first. Only sums saturate. */
const struct tree *tree_find(acsim_lane_reduction reduction, acsim_dtype type, bool saturating);

/* Replaces `count` groups of `size` values, a power of two, by their results. TREE_SLACK bytes must follow them. */
void tree_collapse(const struct tree *tree, uint8_t *values, size_t count, size_t size);

static inline size_t tree_width(size_t count)
{
    return count <= 1 ? 1 : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

#endif
