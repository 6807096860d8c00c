/* Ascend C's high-level calls. Each takes half or float, counts as one operation of the vector pipe, and does nothing
 * on a cube core.
 *
 * `tmp` is the temporary that the device needs, or NULL for the UB that no buffer holds. Its size never changes a
 * result, but one below the documented minimum is an error. */
#ifndef ACSIM_LIBRARY_H
#define ACSIM_LIBRARY_H

#include <acsim/core.h>
#include <acsim/sizing.h>

ACSIM_BEGIN_C

/* AscendQuant: src * scale + offset, to the nearest int8_t. Every value and step is rounded to half. */
ACSIM_API void acsim_quant(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, float scale,
                           float offset, uint32_t count);

enum { ACSIM_QUANT_TMP_PER_ELEMENT = 2 };
ACSIM_API acsim_tmp_size acsim_quant_tmp_size(int64_t count);

/* Element i takes entry i % count. The entries have the source's type. */
typedef struct acsim_channels {
    acsim_local scales;
    uint32_t count;
    const acsim_local *offsets; /* if NULL, all channels share `offset` */
    uint32_t offset_count;
    float offset;
    bool preserve; /* otherwise dav-2201 overwrites float entries with their half values */
} acsim_channels;

ACSIM_API void acsim_quant_channels(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp,
                                    const acsim_channels *channels, uint32_t count);

/* Sum: dst[r] is the sum of the `length` elements from src[r * stride], added as a tree of neighbours in `type`. */
ACSIM_API void acsim_sum(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t rows,
                         uint32_t stride, uint32_t length);
ACSIM_API acsim_tmp_size acsim_sum_tmp_size(uint32_t length, uint32_t size);

/* Exp with taylorExpandLevel: e^floor(x) times the series of the fraction up to the power `level`, in float. Level 0
 * is the basic Exp. With `reuse_source`, dav-2201 leaves the fractions in a float source. */
ACSIM_API void acsim_exp_taylor(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp,
                                uint8_t level, bool reuse_source, uint32_t count);
ACSIM_API acsim_tmp_size acsim_exp_tmp_size(uint32_t element_size, bool reuse_source, int64_t count);
ACSIM_API acsim_tmp_factors acsim_exp_tmp_factors(uint32_t element_size);

ACSIM_END_C

#endif
