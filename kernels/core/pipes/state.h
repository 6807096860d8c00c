#ifndef CORE_PIPES_STATE_H
#define CORE_PIPES_STATE_H

#include <acsim/queue.h>
#include <acsim/sync.h>
#include <pthread.h>

struct core;
struct launch;

enum { EVENT_PIPES = 7 };

/* The flags from one pipe to another. */
struct event_state {
    uint64_t reserved_ids;
    uint8_t sets[ACSIM_EVENT_IDS]; /* not yet waited for; above 1 only after an error */
    const void *set_at[ACSIM_EVENT_IDS];
};

/* Per core; starts zeroed. */
struct pipes_state {
    acsim_tpipe *tpipe;
    uint8_t *system_workspace;
    uint32_t flags_set;
    uint32_t reserved_mutexes;
    uint32_t locked_mutexes[EVENT_PIPES];
    struct event_state events[EVENT_PIPES][EVENT_PIPES];
    int32_t own_signals[16]; /* by cross-core id: the kernel's sets that come back to this core, less its waits */
    uint32_t meetings;       /* waits for other cores, so far */
    char waits_for[96];
};

/* Per launch; starts zeroed. */
struct cross_core_state {
    pthread_mutex_t lock;
    struct block_flags *_Atomic blocks; /* allocated at the first use */
};

/* The executor calls these when a kernel has returned on a core, and when a launch's last core has ended. */
void pipes_core_end(struct core *core);
void pipes_launch_end(struct launch *launch);

/* PopStackBuffer's view, which library calls take their temporaries from. Fails without a TPipe or free space. */
acsim_local pipes_stack(struct core *core);

#endif
