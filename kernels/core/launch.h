/* One run of a kernel over its cores. */
#ifndef CORE_LAUNCH_H
#define CORE_LAUNCH_H

#include "core/host.h"
#include "core/operation.h"
#include "core/pipes/state.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LAUNCH_MAX_FINDINGS = 64 };

struct launch {
    /* Set by whoever submits it. */
    acsim_kernel kernel;
    const acsim_soc *soc;
    uint32_t device;
    const struct observer *observer; /* may be NULL */
    void *context;                   /* for device_host */
    const void *submitted_at;        /* a return address; may be NULL */
    bool any_memory_is_gm;
    /* Called once, on an executor thread, which does not touch the launch again. */
    void (*finished)(struct launch *launch);

    /* The rest starts zeroed. */
    struct cross_core_state cross_core;
    atomic_bool failed;   /* an error was reported */
    atomic_bool stopping; /* cores leave at their next wait */
    bool implicit;

    /* Guarded by the executor's lock. */
    uint32_t core_count;
    uint32_t started;
    uint32_t running;
    uint32_t asleep; /* cores that went to sleep since the last wake-up */
    atomic_uint sleepers;
    atomic_uint wake_count;
    struct core *cores;
    uint64_t progress_seen;
    uint64_t progress_ns;
    struct launch *prev, *next;

    /* Guarded by the lock in report.c. */
    uint32_t reported_count;
    struct {
        const void *return_address;
        enum finding_class kind;
        enum severity severity;
    } reported[LAUNCH_MAX_FINDINGS];
};

uint32_t kernel_cube_cores_per_block(acsim_kernel_type type);
uint32_t kernel_vector_cores_per_block(acsim_kernel_type type);

/* How many of the launch's blocks the chip runs at once. Later ones start as these end. */
uint32_t launch_resident_blocks(const struct launch *launch);

#endif
