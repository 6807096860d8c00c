/* Programs of bare accesses and synchronisations, and a brute-force judge of them that shares nothing with the checker:
 * it builds the whole graph of what finishes before what, and tries every pair of accesses byte by byte. */
#ifndef CHECK_REFERENCE_H
#define CHECK_REFERENCE_H

#include "core/operation.h"

enum { MAX_STEPS = 128, MAX_CORES = 3, MEMORY_SIZE = 2048 };

enum action { READ, WRITE, ATOMIC, SET, WAIT, BARRIER, CROSS_SET, CROSS_WAIT };

/* An access touches `runs` runs of `size` bytes, `stride` apart, of which `mask` selects lanes of 4 bytes if not 0. */
struct step {
    enum action action;
    acsim_pipe pipe;  /* that it is queued on */
    acsim_pipe other; /* a flag's other end */
    uint32_t id;
    bool in_gm;
    uint32_t offset, size, runs, stride;
    uint32_t per_core; /* added to `offset` for each core */
    uint64_t mask;
};

/* Every core runs the same steps. */
struct program {
    uint32_t cores;
    bool cube;
    bool manual_sync;
    bool dav_3510;
    uint32_t count;
    struct step steps[MAX_STEPS];
};

/* Whether its flags are set and waited for in turn. */
bool reference_is_valid(const struct program *program);
bool reference_finds_race(const struct program *program);

#endif
