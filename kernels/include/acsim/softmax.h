/* The SoftMax family, over the rows of a matrix of half or float. All arithmetic is in float.
 * <acsim/library.h> says what holds for every library call. */
#ifndef ACSIM_SOFTMAX_H
#define ACSIM_SOFTMAX_H

#include <acsim/library.h>

ACSIM_BEGIN_C

// clang-format off
#define ACSIM_SOFTMAX_FIELDS(X)                                                                                        \
    X(uint32_t, srcM) X(uint32_t, srcK) X(uint32_t, srcSize)                                                           \
    X(uint32_t, outMaxM) X(uint32_t, outMaxK) X(uint32_t, outMaxSize)                                                  \
    X(uint32_t, splitM) X(uint32_t, splitK) X(uint32_t, splitSize)                                                     \
    X(uint32_t, reduceM) X(uint32_t, reduceK) X(uint32_t, reduceSize)                                                  \
    X(uint32_t, rangeM) X(uint32_t, tailM) X(uint32_t, tailSplitSize) X(uint32_t, tailReduceSize)
// clang-format on
ACSIM_TILING(acsim_softmax_tiling, ACSIM_SOFTMAX_FIELDS);

typedef enum acsim_softmax_kind {
    ACSIM_SOFTMAX,
    ACSIM_SOFTMAX_LOG, /* to base 10 */
    ACSIM_SOFTMAX_SIMPLE,
    ACSIM_SOFTMAX_FLASH,
    ACSIM_SOFTMAX_FLASH_V2,
    ACSIM_SOFTMAX_FLASH_V3,
    ACSIM_SOFTMAX_GRAD,
    ACSIM_SOFTMAX_GRAD_FRONT,
} acsim_softmax_kind;

/* What the host and the kernel must agree on. Each row's sum and maximum fill a block, unless `compact`. */
typedef struct acsim_softmax_form {
    acsim_softmax_kind kind;
    uint32_t size;     /* of an element: 2 for half, 4 for float */
    uint32_t sum_size; /* the same for the sums and maxima */
    bool update;
    bool basic_block;
    bool compact;
    bool nz;
} acsim_softmax_form;

/* Only the first `length` of a row's `stride` elements take part in its sum and maximum. */
typedef struct acsim_softmax_shape {
    uint32_t rows;
    uint32_t stride;
    uint32_t length;
} acsim_softmax_shape;

typedef struct acsim_softmax_setup {
    acsim_softmax_form form;
    acsim_softmax_shape shape;
    uint32_t constant_length;           /* if not 0, replaces the shape's */
    bool trusts_tiling;                 /* an empty shape is then the tiling's */
    const acsim_softmax_tiling *tiling; /* one made for another shape is ignored, as on the device */
    const acsim_local *tmp;
} acsim_softmax_setup;

/* The shape of a tensor's ShapeInfo. */
ACSIM_API acsim_softmax_shape acsim_softmax_flatten(const uint32_t *dims, uint32_t rank, const uint32_t *original_dims,
                                                    uint32_t original_rank);

/* SoftMax and LogSoftMax write `sum` and `max`, which may both be NULL. SimpleSoftMax reads them. */
ACSIM_API void acsim_softmax(acsim_softmax_setup setup, acsim_local dst, const acsim_local *sum, const acsim_local *max,
                             acsim_local src);

/* The last three are used only in an update. `exp_max` has the source's type. */
typedef struct acsim_flash_state {
    acsim_local sum, max, exp_max, in_sum, in_max;
} acsim_flash_state;

/* SoftmaxFlash and SoftmaxFlashV2. A compact update can also give the maxima of `src` alone, in `row_max`. */
ACSIM_API void acsim_softmax_flash(acsim_softmax_setup setup, acsim_local dst, acsim_local src, acsim_flash_state state,
                                   const acsim_local *row_max);

typedef struct acsim_flash_shift {
    acsim_local mean, in_mean;
    uint32_t loop_count;
    uint32_t split_count;
    float alpha;
} acsim_flash_shift;

ACSIM_API void acsim_softmax_flash_v3(acsim_softmax_setup setup, acsim_local dst, acsim_local src,
                                      acsim_flash_state state, acsim_flash_shift shift);

/* (grad - sum(grad * src)) * src; the front is the sums alone. */
ACSIM_API void acsim_softmax_grad(acsim_softmax_setup setup, acsim_local dst, acsim_local grad, acsim_local src);

/* AdjustSoftMaxRes: sets to `to` each row whose maximum has the bits `from`, and says whether there was one. */
ACSIM_API bool acsim_softmax_adjust(acsim_softmax_form form, acsim_softmax_shape shape, acsim_local result,
                                    acsim_local max, uint32_t from, float to);

ACSIM_API acsim_tmp_size acsim_softmax_tmp_size(acsim_softmax_form form, acsim_shape shape);
ACSIM_API acsim_softmax_tiling acsim_softmax_tile(acsim_softmax_form form, acsim_shape shape, uint32_t tmp_size);
ACSIM_API bool acsim_softmax_is_basic_block(uint32_t stride, uint32_t tail_rows, uint32_t size);

/* The rest is inline because kernels may tile SoftmaxFlashV2 at compile time. */
#ifdef __cplusplus
#define ACSIM_SOFTMAX_INLINE constexpr
#else
#define ACSIM_SOFTMAX_INLINE static inline
#endif

ACSIM_SOFTMAX_INLINE bool acsim_softmax_fills_blocks(uint32_t rows, uint32_t stride)
{
    return rows % 8 == 0 && stride % 64 == 0;
}

/* The floats of temporary that dav-2201 takes for each row in hand. */
ACSIM_SOFTMAX_INLINE uint64_t acsim_softmax_row_floats(acsim_softmax_form form, uint64_t stride)
{
    const uint64_t block = form.sum_size == 2 ? 16 : 8, repeat = 64, widened = form.size == 2 ? stride : 0;
    switch (form.kind) {
    case ACSIM_SOFTMAX_FLASH_V2:
        if (form.basic_block)
            return block + widened + (stride == 1024 ? 2 : 1) * repeat;
        return (widened ? 2 : 1) * block + widened + repeat;
    case ACSIM_SOFTMAX_FLASH_V3:
        return 5 * block + 2 * stride + repeat;
    case ACSIM_SOFTMAX_GRAD:
    case ACSIM_SOFTMAX_GRAD_FRONT:
        return (widened || form.kind == ACSIM_SOFTMAX_GRAD ? 2 : 1) * block + stride + 2 * widened + repeat;
    default:
        return form.kind == ACSIM_SOFTMAX_FLASH && form.update ? 4 * block + 2 * stride : block + stride + repeat;
    }
}

/* Halves a count of rows until a basic block's instructions can cover them in one go. */
ACSIM_SOFTMAX_INLINE uint32_t acsim_softmax_fit_repeats(uint32_t rows, uint64_t stride)
{
    while (rows * stride >= 64 * 256)
        rows /= 2;
    return rows;
}

ACSIM_SOFTMAX_INLINE acsim_softmax_tiling acsim_softmax_split(acsim_softmax_form form, uint32_t rows, uint32_t stride,
                                                              uint32_t tmp_size)
{
    const bool is_v2 = form.kind == ACSIM_SOFTMAX_FLASH_V2;
    const bool even =
        acsim_softmax_fills_blocks(rows, stride) && (is_v2 ? form.basic_block : form.kind != ACSIM_SOFTMAX_FLASH_V3);
    form.basic_block = even;
    const uint32_t unit = form.compact && form.size == 2 ? 16 : 8, block = form.sum_size == 2 ? 16 : 8;
    const uint64_t fitting = tmp_size / 4 / acsim_softmax_row_floats(form, stride);
    uint32_t split = fitting < rows ? (uint32_t)fitting : rows;
    if (even && split > 8) {
        split -= split % 8;
        while (rows % split)
            split -= 8;
        const uint32_t fewer = acsim_softmax_fit_repeats(split, stride);
        split = fewer ? fewer : 1;
    }
    if (split < rows && split > unit)
        split -= split % unit;
    const uint32_t tail = split ? rows % split : 0;
    const acsim_softmax_tiling tiling = {rows,
                                         stride,
                                         rows * stride,
                                         rows,
                                         block,
                                         rows * block,
                                         split,
                                         stride,
                                         split * stride,
                                         split,
                                         block,
                                         split * block,
                                         split ? rows / split : 0,
                                         tail,
                                         tail * stride,
                                         tail * block};
    return tiling;
}

#undef ACSIM_SOFTMAX_INLINE

ACSIM_END_C

#endif
