#ifndef OPS_REDUCE_STATE_H
#define OPS_REDUCE_STATE_H

#include <stdint.h>

/* The registers that instructions leave results in. Per core; starts zeroed. */
struct reduce_state {
    uint64_t sum;
    uint64_t extreme;
    uint64_t gathered;
    uint64_t merged;
};

#endif
