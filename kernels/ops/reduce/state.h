#ifndef OPS_REDUCE_STATE_H
#define OPS_REDUCE_STATE_H

/* Per core; starts zeroed. */
struct reduce_state {
    int unused;
};

#endif
