/* Faults on demand: which entries of a queue wait, overtake or fail. Every choice follows from the seed and from the
 * entry's place in its queue. */
#ifndef URMA_FAULTS_H
#define URMA_FAULTS_H

#include "urma/queue.h"

enum { URMA_FAULT_DELAY = 1, URMA_FAULT_REORDER = 2 };

/* Entries change places only within a window of this many. */
enum { URMA_WINDOW = 64 };

/* How long rung work is held when its sender does not wait for anything. No wait of the engine is longer. */
enum { URMA_HOLD_NS = 20000000 };

/* What a rank has started so far. All its channels and acsimd share one, in device memory. */
struct urma_tally {
    uint64_t transfers;
    uint64_t steps; /* transfers and collectives */
};

/* All zero for none. */
struct urma_faults {
    uint32_t modes;
    uint64_t seed;    /* this channel's */
    uint64_t fail_at; /* the rank's transfer, counted from 1 */
    uint64_t kill_at; /* its step */
    uint64_t tally;   /* an address, with either of those */
};

/* A chosen entry, by its first block. */
struct urma_mark {
    uint32_t set;
    uint32_t block;
};

struct urma_schedule {
    uint32_t admitted; /* blocks */
    uint32_t held;     /* until the sender waits, or until `due_ns` */
    uint32_t window;   /* entries of the current one that have yet to complete */
    uint64_t early;    /* bit i: the i-th of them has been carried out already */
    uint64_t rung_ns;
    uint64_t due_ns; /* nothing runs before this */
    struct urma_mark failing, fatal;
};

static inline bool urma_has_faults(const struct urma_faults *faults)
{
    return faults->modes || faults->tally;
}

static inline bool urma_is_marked(struct urma_mark mark, uint32_t block)
{
    return mark.set && mark.block == block;
}

uint64_t urma_mix(uint64_t seed, uint64_t value);

/* Counts and holds the new ones among the `pending` blocks from `first`. `tally` may be NULL. */
void urma_admit(const struct urma_faults *faults, struct urma_schedule *schedule, struct urma_tally *tally,
                const struct urma_queue *queue, uint32_t first, uint32_t pending);

/* The sender has begun to wait. `overtaken` says that it has rung another queue since, which may go first. */
void urma_release(const struct urma_faults *faults, struct urma_schedule *schedule, bool overtaken);

/* Of the `count` entries of a window that starts at block `first`, those that are to go before the rest. */
uint64_t urma_choose_overtakers(const struct urma_faults *faults, const struct urma_sqe *headers, uint32_t count,
                                uint32_t first);

/* Keeps the rest of a window back for long enough that the peer can act on what has overtaken it. */
void urma_pause(struct urma_schedule *schedule);

#endif
