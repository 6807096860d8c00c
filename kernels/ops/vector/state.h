#ifndef OPS_VECTOR_STATE_H
#define OPS_VECTOR_STATE_H

/* Per core; starts zeroed. */
struct vector_state {
    int unused;
};

#endif
