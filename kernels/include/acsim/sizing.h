/* What the host's sizing and tiling functions share. They are plain arithmetic, and need no device. */
#ifndef ACSIM_SIZING_H
#define ACSIM_SIZING_H

#include <acsim/base.h>

ACSIM_BEGIN_C

typedef struct acsim_shape {
    const int64_t *dims;
    size_t rank;
} acsim_shape;

/* The bytes of temporary that a call needs, and the most that it can use. */
typedef struct acsim_tmp_size {
    uint64_t least;
    uint64_t most;
} acsim_tmp_size;

/* For choosing a tile's length: a call can use `copies` times the bytes of its source, and `extra` more. */
typedef struct acsim_tmp_factors {
    uint32_t copies;
    uint32_t extra;
} acsim_tmp_factors;

/* The product of the dimensions: 0 if there are none, -1 if one is unknown (negative) or the product overflows. */
ACSIM_API int64_t acsim_shape_elements(acsim_shape shape);

/* A tiling structure is a list `FIELDS(X)` of X(type, name), from which its C, kernel and host forms are all made. */
#define ACSIM_AS_FIELD(type, name) type name;
#define ACSIM_TILING(c_name, FIELDS)                                                                                   \
    typedef struct c_name {                                                                                            \
        FIELDS(ACSIM_AS_FIELD)                                                                                         \
    } c_name

ACSIM_END_C

#endif
