/* The vector unit's arithmetic on plain memory, for atomics, remote reductions and collectives. */
#ifndef OPS_VECTOR_COMBINE_H
#define OPS_VECTOR_COMBINE_H

#include <acsim/base.h>

enum combine_op { COMBINE_SUM, COMBINE_PRODUCT, COMBINE_MAX, COMBINE_MIN };

ACSIM_BEGIN_C

/* dst[i] = a[i] op b[i]; dst may be a or b, and nothing needs alignment. Integers wrap, and a NaN wins a maximum or a
 * minimum. Returns false for bool, int4 and unknown values, also when `count` is 0. */
bool vector_combine(enum combine_op op, acsim_dtype type, void *dst, const void *a, const void *b, size_t count);

ACSIM_END_C

#endif
