#ifndef LIBRARY_MATMUL_STATE_H
#define LIBRARY_MATMUL_STATE_H

#include <acsim/base.h>

/* Per core; starts zeroed. */
struct matmul_state {
    uint32_t clients;       /* objects registered to be served by the cube core */
    const void *sums_owner; /* the object whose block is in L0C, which all of a core's objects share */
};

#endif
