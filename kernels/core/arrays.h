/* The arrays that a kernel declares in on-chip memory. TPipe and LocalMemAllocator hand out what follows them. */
#ifndef CORE_ARRAYS_H
#define CORE_ARRAYS_H

#include <acsim/arrays.h>

struct core;

enum { CORE_MAX_ARRAYS = 128 };

/* Per core; starts zeroed. */
struct array_state {
    uint32_t end[ACSIM_MEMORY_COUNT];
    uint32_t count;
    struct {
        const void *site;
        void *start;
    } placed[CORE_MAX_ARRAYS];
};

/* `offset`, or the end of the arrays if that is further. */
static inline uint32_t arrays_skip(const struct array_state *arrays, acsim_memory memory, uint32_t offset)
{
    return offset > arrays->end[memory] ? offset : arrays->end[memory];
}

/* An implicit core outlives its kernels, so it is told when one begins. */
void arrays_forget(struct core *core);

#endif
