/* The high-level calls from integers to floating point. <acsim/library.h> says what all such calls have in common. */
#ifndef ACSIM_DEQUANT_H
#define ACSIM_DEQUANT_H

#include <acsim/core.h>
#include <acsim/sizing.h>

ACSIM_BEGIN_C

/* A tensor of scales or offsets, or if that is NULL one value for all elements. */
typedef struct acsim_factor {
    const acsim_local *tensor;
    float value;
} acsim_factor;

typedef struct acsim_dequant_shape {
    uint32_t rows;
    uint32_t columns; /* of src; the rows of dst are padded to whole blocks */
    uint32_t used;    /* the first so many of each row are converted */
    bool folds;       /* a single row may stand for several of `used` elements */
    int64_t limit;    /* if not negative, the call ends after this many elements */
} acsim_dequant_shape;

/* AscendDequant: dst[i][j] = src[i][j] * scale[j], in float, from int32_t. A uint64_t scale has a float in its low
 * half. */
ACSIM_API void acsim_dequant(acsim_dtype type, acsim_dtype scale_type, acsim_local dst, acsim_local src,
                             acsim_factor scale, const acsim_local *tmp, acsim_dequant_shape shape);
ACSIM_API acsim_tmp_size acsim_dequant_tmp_size(acsim_shape src);
ACSIM_API acsim_tmp_factors acsim_dequant_tmp_factors(acsim_shape src);

/* src is [k, count / k], or if transposed [count / k, k]. Scales and offsets have that shape with `groups` for k. */
typedef struct acsim_antiquant_shape {
    uint32_t count;
    uint32_t k;
    uint32_t groups; /* 0 stands for 1 */
    bool transposed;
} acsim_antiquant_shape;

/* AscendAntiQuant: (src + offset) * scale, from int8_t or int4b_t. The steps are in half for a `type` of half, and in
 * float for bfloat16_t. */
ACSIM_API void acsim_antiquant(acsim_dtype type, acsim_dtype src_type, acsim_local dst, acsim_local src,
                               acsim_factor offset, acsim_factor scale, const acsim_local *tmp,
                               acsim_antiquant_shape shape);
ACSIM_API acsim_tmp_size acsim_antiquant_tmp_size(acsim_dtype type, acsim_shape src, acsim_shape scale,
                                                  bool transposed);
ACSIM_API acsim_tmp_factors acsim_antiquant_tmp_factors(acsim_dtype type, acsim_shape src, acsim_shape scale,
                                                        bool transposed);

ACSIM_END_C

#endif
