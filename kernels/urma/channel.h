/* One end of a channel in device memory: the entity, its counters and tables, the engine's state, then both rings.
 * An end that shares another's queue, or is for loads and stores, has depth 0 and no rings. */
#ifndef URMA_CHANNEL_H
#define URMA_CHANNEL_H

#include "urma/faults.h"

enum { URMA_MAX_REGIONS = 64 };

struct urma_region {
    uint64_t address;
    uint64_t size;
    uint32_t generation; /* cleared when the region is revoked */
};

/* What one end lets the other reach. */
struct urma_target {
    uint32_t rank;
    uint32_t token_id;
    uint32_t token_value;
    uint32_t gone;
    uint32_t region_count;
    struct urma_region regions[URMA_MAX_REGIONS];
};

/* How acsim fills the 16 bytes by which an entry names its peer. */
struct urma_eid {
    uint64_t channel; /* the sender's end towards that peer */
    uint64_t rank;
};

struct urma_engine_state {
    uint32_t lock;
    uint32_t executed;  /* blocks */
    uint32_t completed; /* entries of the completion queue */
    uint32_t broken;    /* an entry has failed, and all later ones are flushed */
};

/* Who in the client has used the queue last. The pointers are never followed. */
struct urma_use {
    const void *core;
    const void *launch;
    const void *posted_at;          /* a return address */
    _Atomic uint64_t unlocked_post; /* the last that was made without the lock; see port.c */
    uint32_t unfinished;            /* a run of the engine in the client left work behind */
};

struct urma_channel {
    struct acsim_channel_entity entity;
    struct acsim_sq_context sq_context;
    struct acsim_cq_context cq_context;
    uint32_t sq_head, sq_tail, sq_doorbell, cq_lock, cq_tail, cq_doorbell;
    uint32_t depth;
    struct urma_engine_state engine;
    struct urma_use use;
    struct urma_schedule schedule;
    /* For the engine in the client; acsimd keeps the originals. */
    struct urma_faults faults;
    struct urma_target target;
    struct acsim_registered_buffer buffers[2 * URMA_MAX_REGIONS]; /* the remote ones, then the local ones */
    _Alignas(URMA_BLOCK_SIZE) uint8_t rings[];
};

static inline size_t urma_channel_size(uint32_t depth)
{
    return sizeof(struct urma_channel) + 2 * (size_t)depth * URMA_BLOCK_SIZE;
}

struct urma_connection {
    const struct urma_target *local, *remote;
    struct urma_channel *queue; /* the end that has the rings, which may be this one; NULL for loads and stores */
    uint32_t depth;             /* of that end */
};

/* Fills in the entity and its tables, in memory that started zeroed. */
void urma_channel_connect(struct urma_channel *channel, const struct urma_connection *connection);

/* Reads nothing from the channel, which its client can write. */
struct urma_queue urma_channel_queue(struct urma_channel *channel, uint32_t depth);

/* The first region that holds the bytes, a live one if there is any; or NULL. */
const struct urma_region *urma_target_find(const struct urma_target *target, uint64_t address, uint64_t size);

#endif
