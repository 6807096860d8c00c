#ifndef OPS_VECTOR_STATE_H
#define OPS_VECTOR_STATE_H

#include <acsim/base.h>

struct core;

/* Per core; starts zeroed. */
struct vector_state {
    uint64_t masked_off[2]; /* the complement of the mask, low word first */
    bool counter_mode;
    const void *counter_mode_at; /* the call that set it */
    bool saturating;             /* half and bfloat16 results are kept finite */
    uint64_t ctrl_changed;       /* the other bits of CTRL that differ from their defaults */
    uint64_t deq_scale;
    uint8_t compare_register[16];
};

/* Normal mode and a full mask, as InitSocState leaves them. */
static inline void vector_reset_mask(struct vector_state *state)
{
    state->masked_off[0] = state->masked_off[1] = 0;
    state->counter_mode = false;
}

/* Reports a mode that the kernel leaves on. */
void vector_core_end(struct core *core);

#endif
