/* The library's calls that sort, rearrange, filter or number elements, with their sizing and tiling functions.
 * A `tmp` of NULL stands for the UB that no buffer holds. All calls do nothing on a cube core. */
#ifndef ACSIM_SHAPES_H
#define ACSIM_SHAPES_H

#include <acsim/shapes_tiling.h>
#include <acsim/shuffle.h>

ACSIM_BEGIN_C

/* The types that a call takes on dav-2201, and on dav-3510. */
#define ACSIM_ARANGE_TYPES ACSIM_TYPES_INDEX, (ACSIM_TYPES_INDEX | 1 << ACSIM_I64)
#define ACSIM_EXPAND_TYPES ACSIM_TYPES_8_TO_32, (ACSIM_TYPES_8_TO_64 | 1 << ACSIM_BOOL)
#define ACSIM_PAD_TYPES (ACSIM_TYPES_16_32 & ~(1 << ACSIM_BF16)), (ACSIM_TYPES_16_32 & ~(1 << ACSIM_BF16))
#define ACSIM_TYPES_16 (ACSIM_TYPES_INT16 | 1 << ACSIM_F16 | 1 << ACSIM_BF16)
#define ACSIM_TRANS_DATA_TYPES ACSIM_TYPES_16, ACSIM_TYPES_16
#define ACSIM_DROP_OUT_TYPES ACSIM_TYPES_FLOAT, (ACSIM_TYPES_FLOAT | 1 << ACSIM_BF16)
#define ACSIM_TYPES_MASK (1 << ACSIM_BOOL | ACSIM_TYPES_INT8 | ACSIM_TYPES_INT16 | ACSIM_TYPES_INT32)
#define ACSIM_MASK_TYPES ACSIM_TYPES_MASK, ACSIM_TYPES_MASK

/* Sort: 32 records a repeat, as from acsim_sort32. If `full`, all of them are in one order. */
ACSIM_API void acsim_sort(acsim_dtype type, acsim_local dst, acsim_local scores, acsim_local indices, acsim_local tmp,
                          int32_t repeats, bool full);
ACSIM_API void acsim_extract(acsim_dtype type, acsim_local scores, acsim_local indices, acsim_local records,
                             int32_t repeats);

typedef struct acsim_top_k_operands {
    acsim_local values, indices, src;
    acsim_local src_indices; /* if `has_indices` */
    acsim_local finished;    /* if `has_finished`: a bool for each row, which turns its indices into `length` */
    bool has_finished;
    int32_t length;
} acsim_top_k_operands;

ACSIM_API void acsim_top_k(acsim_dtype type, const acsim_top_k_operands *operands, const acsim_local *tmp,
                           acsim_top_k_shape shape, const acsim_top_k_tiling *tiling);

/* The tiled Transpose. `kind` is an acsim_transpose_kind. */
ACSIM_API void acsim_transpose_tiled(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp,
                                     uint32_t kind, const acsim_transpose_tiling *tiling);
ACSIM_API void acsim_trans_data(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp,
                                acsim_formatted to, acsim_formatted from);

/* Broadcast. Each shape has `rank` dimensions. */
ACSIM_API void acsim_expand(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, int32_t rank,
                            int32_t axis, const uint32_t *dst_shape, const uint32_t *src_shape);

/* Here and below, a scalar is given as the bits of an element. */
ACSIM_API void acsim_pad(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t left,
                         uint32_t right, uint64_t value, const acsim_pad_tiling *tiling);
ACSIM_API void acsim_unpad(acsim_dtype type, acsim_local dst, acsim_local src, uint32_t right,
                           const acsim_unpad_tiling *tiling);

typedef struct acsim_row_mask {
    acsim_local view;
    acsim_dtype type;
    uint32_t rows;
    uint32_t src_width; /* both in elements */
    uint32_t width;
} acsim_row_mask;

/* Takes `src` where the mask is 0 and the scalar elsewhere, or the reverse if `scalar_first`. */
ACSIM_API void acsim_select_bytes(acsim_dtype type, acsim_local dst, acsim_local src, uint64_t scalar,
                                  bool scalar_first, acsim_row_mask mask, bool reuse_mask, acsim_local tmp);

/* The values are those of dropOutMode. */
typedef enum acsim_drop_out_mode {
    ACSIM_DROP_BY_SHAPE,
    ACSIM_DROP_PADDED_BYTES,
    ACSIM_DROP_BYTES,
    ACSIM_DROP_BITS,
    ACSIM_DROP_PADDED_BITS,
} acsim_drop_out_mode;

ACSIM_API void acsim_drop_out(acsim_dtype type, acsim_local dst, acsim_local src, acsim_row_mask mask,
                              const acsim_local *tmp, float keep, uint32_t mode);

ACSIM_API void acsim_arange(acsim_dtype type, acsim_local dst, uint64_t first, uint64_t step, int32_t count);

ACSIM_END_C

#endif
