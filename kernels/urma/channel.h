/* One end of a channel in device memory: the entity, its tables and counters, the engine's state, then both rings. */
#ifndef URMA_CHANNEL_H
#define URMA_CHANNEL_H

#include "urma/queue.h"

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

struct urma_engine_state {
    uint32_t lock;
    uint32_t executed;  /* blocks */
    uint32_t completed; /* entries of the completion queue */
    uint32_t broken;    /* an entry has failed, and all later ones are flushed */
};

struct urma_channel {
    struct acsim_channel_entity entity;
    struct acsim_sq_context sq_context;
    struct acsim_cq_context cq_context;
    uint32_t sq_head, sq_tail, sq_doorbell, cq_lock, cq_tail, cq_doorbell;
    uint32_t depth;
    struct urma_engine_state engine;
    struct urma_target target; /* for the engine in the client; acsimd keeps the original */
    struct acsim_registered_buffer local_buffers[URMA_MAX_REGIONS];
    struct acsim_registered_buffer remote_buffers[URMA_MAX_REGIONS];
    _Alignas(URMA_BLOCK_SIZE) uint8_t rings[];
};

static inline size_t urma_channel_size(uint32_t depth)
{
    return sizeof(struct urma_channel) + 2 * (size_t)depth * URMA_BLOCK_SIZE;
}

/* Lays a channel out in memory whose rings are zero. */
void urma_channel_init(struct urma_channel *channel, uint32_t depth, const struct urma_target *local,
                       const struct urma_target *remote);

/* Reads nothing from the channel, which its client can write. */
struct urma_queue urma_channel_queue(struct urma_channel *channel, uint32_t depth, uint32_t remote_rank);

/* The first region that holds the bytes, a live one if there is any; or NULL. */
const struct urma_region *urma_target_find(const struct urma_target *target, uint64_t address, uint64_t size);

#endif
