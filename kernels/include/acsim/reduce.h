/* Vector instructions that are not element-wise: reductions here, and those that move elements in <acsim/shuffle.h>.
 * All do nothing on a cube core.
 *
 * Sums go over a tree of neighbours, rounded to the type at each node; lanes that are not selected count as 0.
 * Of equal extremes the first wins, and a NaN wins over all. An index is an integer in the place of an element. */
#ifndef ACSIM_REDUCE_H
#define ACSIM_REDUCE_H

#include <acsim/lanes.h>
#include <acsim/shuffle.h>

ACSIM_BEGIN_C

/* The values are those of ReduceType. */
typedef enum acsim_lane_reduction {
    ACSIM_REDUCE_SUM,
    ACSIM_REDUCE_MAX,
    ACSIM_REDUCE_MIN,
    ACSIM_LANE_REDUCTION_COUNT
} acsim_lane_reduction;

/* The values are those of ReduceOrder. An index alone takes 32 bits. */
typedef enum acsim_reduce_order {
    ACSIM_VALUE_INDEX,
    ACSIM_INDEX_VALUE,
    ACSIM_ONLY_VALUE,
    ACSIM_ONLY_INDEX,
} acsim_reduce_order;

/* The types of ReduceRepeat, and of ReduceMax and ReduceMin, on dav-3510. The other forms take half and float. */
#define ACSIM_REPEAT_TYPES_3510 (ACSIM_TYPES_FLOAT | ACSIM_TYPES_INT16 | ACSIM_TYPES_INT32)
#define ACSIM_EXTREME_TYPES_3510 (ACSIM_REPEAT_TYPES_3510 | ACSIM_TYPES_INT64)
#define ACSIM_SUM_TYPES_3510 (ACSIM_EXTREME_TYPES_3510 & ~ACSIM_TYPES_INT16)

/* ReduceRepeat, ReduceDataBlock and ReducePairElem: one result for each repeat, block or pair. The unit of
 * `dst_stride` is what one repeat can write. A sum of 16-bit integers has 32 bits; a sum ignores `order`. */
ACSIM_API void acsim_reduce_repeats(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst,
                                    int32_t dst_stride, acsim_strided src, acsim_lanes lanes, acsim_reduce_order order);
ACSIM_API void acsim_reduce_blocks(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst,
                                   int32_t dst_stride, acsim_strided src, acsim_lanes lanes);
ACSIM_API void acsim_reduce_pairs(acsim_dtype type, acsim_local dst, int32_t dst_stride, acsim_strided src,
                                  acsim_lanes lanes);

/* ReduceSum, ReduceMax and ReduceMin: one result, and after it the extreme's index in `src` if `with_index`.
 * 64-bit types take only a count. With ACSIM_LANES_CURRENT, a sum is taken as with a count. */
ACSIM_API void acsim_reduce_all(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst, acsim_local src,
                                int32_t src_repeat_stride, acsim_local tmp, acsim_lanes lanes, bool with_index);

/* The bits of the last ReduceSum of a count. */
ACSIM_API uint64_t acsim_last_sum(void);
/* The extreme of all repeats of the last ReduceRepeat, ReduceMax or ReduceMin, and in the high 32 bits its index. */
ACSIM_API uint64_t acsim_last_extreme(void);

ACSIM_END_C

#endif
