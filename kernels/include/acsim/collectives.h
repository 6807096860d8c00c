/* The description of a collective or a message, which acsim_communicate in <acsim/ranks.h> queues on a stream. */
#ifndef ACSIM_COLLECTIVES_H
#define ACSIM_COLLECTIVES_H

#include <acsim/base.h>

ACSIM_BEGIN_C

typedef struct acsim_group acsim_group;

/* Where a buffer holds a slice for each rank, slice i is the i-th run of `count` elements, or in the _V kinds what
 * entry i of an array says. The values are those of Collective.Kind in acsim.proto. */
typedef enum acsim_collective_kind {
    ACSIM_BARRIER,
    ACSIM_ALL_REDUCE,
    ACSIM_REDUCE,           /* only the root has a `receive` */
    ACSIM_BROADCAST,        /* only the root has a `send` */
    ACSIM_SCATTER,          /* the root's `send` is sliced */
    ACSIM_ALL_GATHER,       /* `receive` is sliced */
    ACSIM_ALL_GATHER_V,     /* `count` is that of this rank's own slice */
    ACSIM_REDUCE_SCATTER,   /* `send` is sliced */
    ACSIM_REDUCE_SCATTER_V, /* `count` is that of this rank's own slice */
    ACSIM_ALL_TO_ALL,       /* both are sliced */
    ACSIM_ALL_TO_ALL_V,
    ACSIM_SEND, /* Between two ranks, sends and receives pair up in order. */
    ACSIM_RECEIVE,
    ACSIM_COLLECTIVE_KIND_COUNT
} acsim_collective_kind;

typedef enum acsim_reduction {
    ACSIM_REDUCTION_SUM,
    ACSIM_REDUCTION_PRODUCT,
    ACSIM_REDUCTION_MAX,
    ACSIM_REDUCTION_MIN,
    ACSIM_REDUCTION_COUNT
} acsim_reduction;

/* In elements. */
typedef struct acsim_rank_slice {
    uint64_t offset;
    uint64_t count;
} acsim_rank_slice;

enum { ACSIM_MAX_COLLECTIVES_AT_ONCE = 4096 };

/* Members that the kind does not use are ignored. */
typedef struct acsim_collective {
    acsim_group *group;
    acsim_collective_kind kind;
    acsim_dtype type;
    acsim_reduction reduction;
    uint32_t rank; /* the root, or the other end of a message */
    uint64_t send; /* device addresses */
    uint64_t receive;
    uint64_t count;
    const acsim_rank_slice *send_slices;
    const acsim_rank_slice *receive_slices;

    /* Optional, for libraries built on this one: what findings say. */
    const char *name;
    const void *return_address;
    const char *type_name; /* of a format that travels as `type`; the ranks must agree on it too */
} acsim_collective;

ACSIM_END_C

#endif
