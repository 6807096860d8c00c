/* The library's reductions along one axis of a matrix. <acsim/library.h> says what holds for every library call. */
#ifndef ACSIM_AXIS_H
#define ACSIM_AXIS_H

#include <acsim/library.h>
#include <acsim/shuffle.h>

ACSIM_BEGIN_C

#define ACSIM_AXIS_FLOAT (1 << ACSIM_F32)
#define ACSIM_AXIS_TRUTH (1 << ACSIM_F32 | 1 << ACSIM_U8)
#define ACSIM_AXIS_SUMMABLE (1 << ACSIM_F32 | 1 << ACSIM_I32 | 1 << ACSIM_U32 | 1 << ACSIM_I64 | 1 << ACSIM_U64)

/* id, the name after "Reduce", and the types on dav-2201 and on dav-3510. ANY and ALL take only 0 and 1. */
#define ACSIM_AXIS_REDUCTIONS(X)                                                                                       \
    X(SUM, Sum, ACSIM_AXIS_FLOAT, ACSIM_AXIS_SUMMABLE)                                                                 \
    X(MEAN, Mean, ACSIM_AXIS_FLOAT, ACSIM_AXIS_FLOAT)                                                                  \
    X(PRODUCT, Prod, ACSIM_AXIS_FLOAT, ACSIM_AXIS_FLOAT)                                                               \
    X(MAX, Max, ACSIM_TYPES_FLOAT, ACSIM_TYPES_8_TO_64)                                                                \
    X(MIN, Min, ACSIM_TYPES_FLOAT, ACSIM_TYPES_8_TO_64)                                                                \
    X(ANY, Any, ACSIM_AXIS_TRUTH, ACSIM_AXIS_TRUTH)                                                                    \
    X(ALL, All, ACSIM_AXIS_TRUTH, ACSIM_AXIS_TRUTH)

#define ACSIM_AS_AXIS_REDUCTION(id, name, on_2201, on_3510) ACSIM_AXIS_##id,
typedef enum acsim_axis_reduction {
    ACSIM_AXIS_REDUCTIONS(ACSIM_AS_AXIS_REDUCTION) ACSIM_AXIS_COUNT
} acsim_axis_reduction;
#undef ACSIM_AS_AXIS_REDUCTION

typedef struct acsim_axis {
    acsim_axis_reduction reduction;
    acsim_dtype type;
    uint32_t rows;
    uint32_t columns;
    bool down_columns; /* the pattern RA, which gives a result for each column; AR gives one for each row */
    bool padded;       /* rows start on blocks */
    bool reuse;        /* dav-2201 may overwrite the source */
} acsim_axis;

ACSIM_API void acsim_reduce_axis(acsim_axis axis, acsim_local dst, acsim_local src, const acsim_local *tmp);
ACSIM_API acsim_tmp_size acsim_reduce_axis_tmp_size(acsim_axis axis);

/* Mean: acsim_sum in `sum_type`, times 1 / length in that type. */
ACSIM_API void acsim_mean(acsim_dtype type, acsim_dtype sum_type, acsim_local dst, acsim_local src,
                          const acsim_local *tmp, uint32_t rows, uint32_t stride, uint32_t length);
ACSIM_API acsim_tmp_size acsim_mean_tmp_size(uint32_t length, uint32_t size, uint32_t sum_size);

/* ReduceXorSum of int16_t: dst[0] is the sum of a[i] ^ b[i], saturated. */
ACSIM_API void acsim_xor_sum(acsim_local dst, acsim_local a, acsim_local b, const acsim_local *tmp, bool reuse,
                             uint32_t count);
ACSIM_API acsim_tmp_size acsim_xor_sum_tmp_size(uint64_t count, bool reuse);

ACSIM_END_C

#endif
