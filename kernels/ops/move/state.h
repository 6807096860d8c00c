#ifndef OPS_MOVE_STATE_H
#define OPS_MOVE_STATE_H

/* Per core; starts zeroed. */
struct move_state {
    int unused;
};

#endif
