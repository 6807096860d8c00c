/* The ordering and definedness checks, as the rest of acsim sees them. docs/checker.md describes the model. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "core/operation.h"

struct api_call;
struct core_model;
struct knowledge;
struct urma_request;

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
    uint64_t heard_ns;
    uint64_t submitted_ns;
};

/* See Access in the protocol. */
struct rank_access {
    uint64_t first, end;
    bool writes, atomic, signals;
    const char *name;
    const void *site;
    uint64_t heard_ns, submitted_ns, told_ns, synchronized_ns;
};

enum { RANK_ACCESS_LIMIT = 256 };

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

/* It has got a task that the checker cannot see into, which may signal to anyone and wait for anything. */
void check_stream_meets_ranks(struct stream_order *stream);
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
/* From now on acsimd may write any memory that is allocated. */
void check_memory_written_unseen(void);

/* The process has peers, and they may touch these bytes at any time. */
void check_memory_exposed(uint64_t address, uint64_t size);
/* The host is about to let other ranks go on. Gives the accesses that it has synchronised with, and forgets them. */
size_t check_host_tells_ranks(struct rank_access accesses[RANK_ACCESS_LIMIT]);
/* It has waited for other ranks; with `for_work`, perhaps for work that in turn waited for its own launches. */
void check_host_hears_ranks(bool for_work);
/* A kernel has put a transfer into a channel's queue. */
void check_transfer_posted(struct core *core, const void *channel, const struct urma_request *request);

/* A counted copy has left out these bytes of its destination. */
void check_tail_lost(struct core *core, const struct operand *dst, uint64_t offset, uint64_t size);

void core_model_destroy(struct core_model *model);

ACSIM_END_C

#endif
