/* Which lanes a vector instruction works on and where they lie, and the modes that the vector unit keeps. */
#ifndef ACSIM_LANES_H
#define ACSIM_LANES_H

#include <acsim/core.h>

ACSIM_BEGIN_C

typedef enum acsim_lanes_form {
    ACSIM_LANES_COUNT,  /* the first `count` elements */
    ACSIM_LANES_FIRST,  /* the first `count` lanes of each repeat */
    ACSIM_LANES_BITS,   /* the lanes of each repeat whose bit is set */
    ACSIM_LANES_CURRENT /* whatever the core's mask selects */
} acsim_lanes_form;

/* A repeat is 256 bytes of the instruction's widest type. In counter mode the mask of the last three forms is a total
 * of elements instead, and `repeats` is ignored. */
typedef struct acsim_lanes {
    acsim_lanes_form form;
    int32_t repeats;
    union {
        int64_t count;
        const uint64_t *bits; /* one for each lane of a repeat, least significant first */
    };
} acsim_lanes;

/* An operand in UB. Strides are in 32-byte blocks, from start to start; ACSIM_LANES_COUNT ignores them. */
typedef struct acsim_strided {
    acsim_local view;
    int32_t block_stride;
    int32_t repeat_stride;
} acsim_strided;

static inline acsim_lanes acsim_count(int64_t count)
{
    acsim_lanes lanes = {ACSIM_LANES_COUNT, 0, {count}};
    return lanes;
}

/* An operand whose blocks and repeats follow each other. */
static inline acsim_strided acsim_dense(acsim_local view)
{
    acsim_strided operand = {view, 1, 8};
    return operand;
}

ACSIM_API void acsim_set_mask_count(void);
ACSIM_API void acsim_set_mask_norm(void);
ACSIM_API void acsim_set_vector_mask(uint64_t high, uint64_t low);
/* The first `lanes` lanes of a repeat of elements `element_bits` wide. */
ACSIM_API void acsim_set_vector_mask_first(int64_t lanes, uint32_t element_bits);
ACSIM_API void acsim_reset_mask(void);

ACSIM_END_C

#endif
