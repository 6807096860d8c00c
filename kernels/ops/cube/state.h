#ifndef OPS_CUBE_STATE_H
#define OPS_CUBE_STATE_H

#include <acsim/cube.h>

struct core;

enum { UNIT_FLAG_WORDS = 4 };

/* Per core; starts zeroed. */
struct cube_state {
    uint64_t changed[ACSIM_CUBE_REGISTER_COUNT]; /* the bits of each register that differ from its default */
    /* A bit for each 512 bytes of L0C: Mmad may not write them, and Fixpipe may read them. The two differ only in the
     * padding of a fractal that Fixpipe has read part of. */
    uint64_t units_full[UNIT_FLAG_WORDS], units_readable[UNIT_FLAG_WORDS];
};

ACSIM_BEGIN_C

/* What InitSocState does to the cube unit. */
void cube_reset_modes(struct core *core);

ACSIM_END_C

#endif
