/* On-chip allocation and queues: TPipe, TBufPool, TQue and TBuf.
 *
 * The caller owns every structure here, usually on its stack, and uses it on one core:
 *
 *     acsim_tpipe pipe;
 *     acsim_tpipe_init(&pipe);
 *     acsim_queue in = acsim_queue_at(ACSIM_AT_VECIN, 1);
 *     acsim_pool_init_queue(&pipe.pool, &in, 2, 4096);
 *     acsim_slot *tile = acsim_queue_alloc(&in);    ... fill tile->view ...
 *     acsim_queue_push(&in, tile);
 *     tile = acsim_queue_pop(&in);                  ... use tile->view ...
 *     acsim_queue_free(&in, tile);
 *     acsim_tpipe_destroy(&pipe, true);
 */
#ifndef ACSIM_QUEUE_H
#define ACSIM_QUEUE_H

#include <acsim/half.h>
#include <acsim/tensor.h>

ACSIM_BEGIN_C

enum { ACSIM_TPIPE_BUFFERS = 64 };

/* The values are those of TBufState. */
typedef enum acsim_slot_state {
    ACSIM_SLOT_FREE,
    ACSIM_SLOT_ALLOCATED,
    ACSIM_SLOT_ENQUEUED,
    ACSIM_SLOT_DEQUEUED
} acsim_slot_state;

/* One buffer of a queue; what a TBufHandle points to. */
typedef struct acsim_slot {
    acsim_local view;
    struct acsim_slot *next; /* in the queue */
    const void *allocated_at;
    int32_t tag;
    uint8_t state;
    /* The flag that EnQue or FreeTensor set and that nothing has waited for yet, if `flag_pending`. */
    bool flag_pending;
    uint8_t flag_from, flag_to, flag_id;
} acsim_slot;

/* A TQue, or with one buffer and no traffic a TBuf. */
typedef struct acsim_queue {
    uint8_t source, destination; /* acsim_position */
    uint32_t depth;              /* 0 for a queue whose tensors are dequeued by name */
    /* The rest starts zeroed. */
    uint8_t producer, consumer; /* acsim_pipe */
    uint32_t slot_count, cursor, length;
    acsim_slot *slots, *head, *tail;
} acsim_queue;

/* Hands out memory in call order, and a slot for each buffer. */
typedef struct acsim_pool {
    acsim_slot *slots;
    uint32_t slot_capacity;
    uint32_t memory; /* ACSIM_GM in a TPipe's pool, which spans them all */
    /* The rest starts zeroed. */
    uint32_t slot_count;
    uint32_t slots_touched; /* queues outlive a reset, so these may still hold flags */
    uint32_t start, size;
    uint32_t top[ACSIM_MEMORY_COUNT];
} acsim_pool;

typedef struct acsim_tpipe {
    acsim_pool pool;
    struct acsim_tpipe *older; /* among the core's live ones */
    bool primed;               /* holds a cube core's standing flags */
    int32_t spill_size;
    void *spill; /* GM that InitSpmBuffer gave, or NULL */
    acsim_slot slots[ACSIM_TPIPE_BUFFERS];
} acsim_tpipe;

/* TQue<position, depth> is the TQueBind between these two positions. */
ACSIM_CONSTEXPR acsim_position acsim_queue_source(acsim_position position)
{
    switch (position) {
    case ACSIM_AT_VECIN:
    case ACSIM_AT_A1:
    case ACSIM_AT_B1:
    case ACSIM_AT_C1:
        return ACSIM_AT_GM;
    case ACSIM_AT_A2:
        return ACSIM_AT_A1;
    case ACSIM_AT_B2:
    case ACSIM_AT_C2PIPE2GM:
        return ACSIM_AT_B1;
    case ACSIM_AT_C2:
        return ACSIM_AT_C1;
    default:
        return position;
    }
}

ACSIM_CONSTEXPR acsim_position acsim_queue_destination(acsim_position position)
{
    return position == ACSIM_AT_VECOUT ? ACSIM_AT_GM : position == ACSIM_AT_CO1 ? ACSIM_AT_CO2 : position;
}

/* Where the buffers of a queue between two positions are. */
ACSIM_CONSTEXPR acsim_position acsim_queue_position(acsim_position source, acsim_position destination)
{
    return ACSIM_POSITION_MEMORY(destination) == ACSIM_GM ? source : destination;
}

#ifndef __cplusplus
static inline acsim_queue acsim_queue_at(acsim_position position, uint32_t depth)
{
    return (acsim_queue){acsim_queue_source(position), acsim_queue_destination(position), depth};
}
#endif

/* Also resets the core's modes and event ids. The structure needs no initial value, and must not move until it is
 * destroyed. */
ACSIM_API void acsim_tpipe_init(acsim_tpipe *pipe);
/* Makes a destroyed one usable again, and leaves the modes alone. */
ACSIM_API void acsim_tpipe_reopen(acsim_tpipe *pipe);
/* Both wait for the flags of freed buffers. Destroying twice is harmless. */
ACSIM_API void acsim_tpipe_reset(acsim_tpipe *pipe);
ACSIM_API void acsim_tpipe_destroy(acsim_tpipe *pipe, bool barrier);
/* The newest live one, or NULL. */
ACSIM_API acsim_tpipe *acsim_tpipe_current(void);
/* The UB that the current TPipe has not handed out. Nothing is reserved. */
ACSIM_API acsim_local acsim_stack_buffer(void);

/* These stand around a copy of `size` bytes to or from the spill buffer, and order it against the other pipes. The
 * first gives the address at `offset`. */
ACSIM_API void *acsim_spill_begin(const acsim_tpipe *pipe, bool writing, int64_t offset, int64_t size);
ACSIM_API void acsim_spill_end(bool writing);

/* InitBuffer: gives the queue `count` buffers of `size` bytes, rounded up to 32. */
ACSIM_API void acsim_pool_init_queue(acsim_pool *pool, acsim_queue *queue, uint32_t count, uint32_t size);
/* The same with an offset and a size for each buffer. */
ACSIM_API void acsim_pool_place_queue(acsim_pool *pool, acsim_queue *queue, uint32_t count, const uint32_t places[][2]);
/* InitBufPool: gives `part` fresh memory of `pool`, or if `shared` is not NULL the memory of that one. */
ACSIM_API void acsim_pool_split(acsim_pool *pool, acsim_pool *part, uint32_t size, const acsim_pool *shared);
/* Waits for the flags of freed buffers and starts handing out from the beginning. Queues stay usable. */
ACSIM_API void acsim_pool_reset(acsim_pool *pool);

/* For pools that lay buffers out themselves: take slots, attach them to a queue, then place each. */
ACSIM_API acsim_slot *acsim_pool_slot(acsim_pool *pool, uint32_t index);
ACSIM_API void acsim_queue_attach(acsim_queue *queue, acsim_slot *slots, uint32_t count);
ACSIM_API void acsim_queue_place(acsim_queue *queue, acsim_pool *pool, uint32_t index, uint32_t offset, uint32_t size);

/* LocalMemAllocator: the next `size` bytes from `*top`, which advances without rounding. */
ACSIM_API acsim_local acsim_local_allocate(acsim_memory memory, uint32_t *top, uint64_t size);

/* AllocTensor, EnQue, DeQue and FreeTensor, with the flags that they set and wait for. */
ACSIM_API acsim_slot *acsim_queue_alloc(acsim_queue *queue);
ACSIM_API void acsim_queue_push(acsim_queue *queue, acsim_slot *slot);
ACSIM_API acsim_slot *acsim_queue_pop(acsim_queue *queue);
ACSIM_API void acsim_queue_free(acsim_queue *queue, acsim_slot *slot);
/* EnQue and DeQue with the flag of another route than the queue's own. */
ACSIM_API void acsim_queue_push_via(acsim_queue *queue, acsim_slot *slot, acsim_position from, acsim_position to);
ACSIM_API acsim_slot *acsim_queue_pop_via(acsim_queue *queue, acsim_position from, acsim_position to);
/* DeQue on a queue of depth 0. */
ACSIM_API void acsim_queue_pop_slot(acsim_queue *queue, acsim_slot *slot);
/* Waits for the flags of the queue's freed buffers, which gives their event ids back. */
ACSIM_API void acsim_queue_release_events(acsim_queue *queue);
ACSIM_API bool acsim_queue_has_free(const acsim_queue *queue);

/* TBuf::Get: `size` bytes from `offset` of the first buffer, or with ACSIM_WHOLE_BUFFER all of it. */
#define ACSIM_WHOLE_BUFFER UINT64_MAX
ACSIM_API acsim_local acsim_queue_view(const acsim_queue *queue, uint32_t offset, uint64_t size);

/* The user tag of a tensor's buffer. */
ACSIM_API int32_t *acsim_slot_tag(acsim_slot *slot);

ACSIM_END_C

#endif
