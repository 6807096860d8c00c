/* The ordering and definedness checks, as the rest of acsim sees them. docs/checker.md describes the model. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "core/operation.h"

struct api_call;
struct core_model;
struct knowledge;

/* The checker's side of a stream. Starts zeroed. */
struct stream_order {
    uint32_t id;
    struct knowledge *known; /* what comes before whatever is queued next */
    bool waits_unseen;       /* it has a task that may wait for anything, and no launch after that */
};

/* A launch's place in the order of the process's work. */
struct launch_order {
    uint32_t stream;
    uint32_t number;
    struct knowledge *known;
    bool waits_unseen;
};

ACSIM_BEGIN_C

extern const struct observer checker;

/* &checker, or NULL under ACSIM_CHECK=0. The calls below do nothing in that case. */
const struct observer *checker_if_enabled(void);

/* Each queued launch is retired once, whether it ran or not. One that is run without being queued is taken to follow
 * all earlier ones. */
struct launch_order check_launch_queued(struct stream_order *stream);
void check_launch_retired(struct launch_order *launch);

/* Events go by their handles. */
void check_event_recorded(uint64_t event, struct stream_order *stream);
void check_event_awaited(uint64_t event, struct stream_order *stream);
void check_event_synchronized(uint64_t event);
void check_event_destroyed(uint64_t event);

void check_stream_synchronized(struct stream_order *stream);
void check_stream_destroyed(struct stream_order *stream);
/* The host has come back from a wait that the checker cannot see into. */
void check_host_waited_unseen(void);

void check_allocated(uint64_t address, uint64_t size);
/* Says of a fresh allocation that the host will not store into it directly, so that unwritten bytes can be tracked. */
void check_track_undefined(uint64_t address, uint64_t size, struct api_call call);
void check_freeing(uint64_t address, uint64_t size, struct api_call call);
/* Call before the host moves the bytes. An address of 0 stands for host memory. */
void check_host_copy(uint64_t dst, uint64_t src, uint64_t size, struct api_call call);
/* From now on acsimd may write any memory that is allocated; with `by_peers`, so may other processes, at any time. */
void check_memory_written_unseen(bool by_peers);

/* A counted copy has left out these bytes of its destination. */
void check_tail_lost(struct core *core, const struct operand *dst, uint64_t offset, uint64_t size);

void core_model_destroy(struct core_model *model);

ACSIM_END_C

#endif
