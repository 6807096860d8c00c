#include "urma/engine.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* What handling an entry costs, in bytes that could be moved meanwhile. */
enum { ENTRY_COST = 512, UNIMPLEMENTED_FLAGS = ACSIM_HCOMM_INLINE | 0x80 };

__attribute__((format(printf, 3, 4))) static enum urma_status fault(struct urma_engine *engine, enum urma_status status,
                                                                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine->fault, sizeof engine->fault, format, arguments);
    va_end(arguments);
    return engine->failure = status;
}

static bool is_mapped(struct urma_engine *engine, uint64_t address, uint64_t size, bool local)
{
    struct gm_range range;
    return engine->resolve(engine->context, address, &range) && range_covers(range.base, range.size, address, size) &&
           (!local || range.kind == GM_DATA);
}

static enum urma_status check_remote(struct urma_engine *engine, const char *what, uint32_t token_id,
                                     uint32_t token_value, uint64_t address, uint64_t size)
{
    const struct urma_target *target = engine->target;
    if (token_id != target->token_id || token_value != target->token_value)
        return fault(engine, URMA_REMOTE_ACCESS, "rank %u refused the token for the %s", target->rank, what);
    const struct urma_region *region = urma_target_find(target, address, size);
    if (!region)
        return fault(engine, URMA_REMOTE_ACCESS,
                     "the %s, %" PRIu64 " bytes at %#" PRIx64 ", is in no region that rank %u exposes on this channel",
                     what, size, address, target->rank);
    if (!SHARED_LOAD(&region->generation) || (size && !is_mapped(engine, address, size, false)))
        return fault(engine, URMA_REMOTE_ACCESS, "rank %u has freed or deregistered the region that holds the %s",
                     target->rank, what);
    return URMA_SUCCESS;
}

static const struct urma_segment *segment_of(const union urma_wqe *wqe)
{
    return wqe->header.opcode == URMA_WRITE_WITH_NOTIFY ? &wqe->notified_segment : &wqe->segment;
}

static enum urma_status check_entry(struct urma_engine *engine, const union urma_wqe *wqe)
{
    const struct urma_sqe *header = &wqe->header;
    const struct urma_segment *segment = segment_of(wqe);
    bool known =
        header->opcode == URMA_WRITE || header->opcode == URMA_READ || header->opcode == URMA_WRITE_WITH_NOTIFY;
    if (!known || header->segment_count != 1 || header->flags & UNIMPLEMENTED_FLAGS)
        return fault(engine, URMA_UNSUPPORTED_OPCODE, "opcode %#x with flags %#x and %u segments is not implemented",
                     header->opcode, header->flags, header->segment_count);
    if (segment->size > URMA_MAX_SIZE)
        return fault(engine, URMA_LOCAL_LENGTH, "a transfer may move at most %d bytes", URMA_MAX_SIZE);
    if (segment->size && !is_mapped(engine, segment->address, segment->size, true))
        return fault(engine, URMA_LOCAL_ACCESS,
                     "the local range, %u bytes at %#" PRIx64 ", is not inside one device allocation", segment->size,
                     segment->address);
    if (SHARED_LOAD(&engine->target->gone))
        return fault(engine, URMA_ACK_TIMEOUT, "rank %u has gone", engine->target->rank);

    enum urma_status status = check_remote(engine, "remote range", header->token_id, header->token_value,
                                           header->remote_address, segment->size);
    if (status != URMA_SUCCESS || header->opcode != URMA_WRITE_WITH_NOTIFY)
        return status;
    if (wqe->notify.address % sizeof(uint64_t))
        return fault(engine, URMA_REMOTE_ACCESS, "the notify word at %#" PRIx64 " is not aligned to 8 bytes",
                     wqe->notify.address);
    return check_remote(engine, "notify word", wqe->notify.token_id, wqe->notify.token_value, wqe->notify.address,
                        sizeof(uint64_t));
}

/* The only place where bytes cross to the peer. */
static void transfer(const union urma_wqe *wqe)
{
    const struct urma_segment *segment = segment_of(wqe);
    void *local = (void *)segment->address, *remote = (void *)wqe->header.remote_address;
    if (segment->size && wqe->header.opcode == URMA_READ)
        memmove(local, remote, segment->size);
    else if (segment->size)
        memmove(remote, local, segment->size);
    if (wqe->header.opcode == URMA_WRITE_WITH_NOTIFY)
        SHARED_STORE((uint64_t *)wqe->notify.address, wqe->notify.value);
}

/* Copies the entry out, so that it cannot change between its check and its use. Gives its blocks. */
static uint32_t fetch(const struct urma_queue *queue, uint32_t index, union urma_wqe *wqe)
{
    uint32_t blocks = 1;
    for (uint32_t i = 0; i < blocks; i++) {
        memcpy(wqe->blocks[i], queue->sq + (size_t)((index + i) % queue->sq_depth) * URMA_BLOCK_SIZE, URMA_BLOCK_SIZE);
        blocks = urma_blocks_of(wqe->header.opcode);
    }
    return blocks;
}

static void complete(const struct urma_queue *queue, struct urma_engine_state *state, enum urma_status status,
                     uint32_t size)
{
    union urma_cqe_head head = {.word = 0};
    head.owner = urma_owner_bit(state->completed, queue->cq_depth);
    head.status = status >> 8;
    head.substatus = status & 0xFF;
    head.entry_index = (state->executed - 1) % queue->sq_depth;
    struct urma_cqe *cqe = &queue->cq[state->completed++ % queue->cq_depth];
    cqe->byte_count = status == URMA_SUCCESS ? size : 0;
    SHARED_STORE(&cqe->head, head.word);
}

static enum urma_run run_locked(struct urma_engine *engine, uint64_t budget)
{
    struct urma_queue queue = urma_channel_queue(engine->channel, engine->depth, engine->target->rank);
    struct urma_engine_state *state = &engine->channel->engine;
    uint32_t pending = SHARED_LOAD(queue.sq_doorbell) - state->executed;
    if (pending > engine->depth) {
        fault(engine, URMA_LOCAL_LENGTH, "the doorbell is %u blocks ahead in a queue of %u", pending, engine->depth);
        state->broken = true;
        pending = engine->depth;
    }

    while (pending > 0 &&
           ((state->completed - SHARED_LOAD(queue.cq_doorbell)) & URMA_CQ_DOORBELL_MASK) < queue.cq_depth) {
        union urma_wqe wqe;
        uint32_t blocks = fetch(&queue, state->executed, &wqe), size = segment_of(&wqe)->size;
        if (blocks > pending)
            break;
        if ((uint64_t)size + ENTRY_COST > budget)
            return URMA_RUN_OVER_BUDGET;
        budget -= (uint64_t)size + ENTRY_COST;

        enum urma_status status = state->broken ? URMA_FLUSHED : check_entry(engine, &wqe);
        if (status == URMA_SUCCESS)
            transfer(&wqe);
        else
            state->broken = true;
        state->executed += blocks;
        pending -= blocks;
        if (status != URMA_SUCCESS || wqe.header.flags & ACSIM_HCOMM_COMPLETION)
            complete(&queue, state, status, size);
    }
    return URMA_RUN_DONE;
}

enum urma_run urma_engine_run(struct urma_engine *engine, uint64_t budget)
{
    uint32_t *lock = &engine->channel->engine.lock;
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
        return URMA_RUN_BUSY;
    enum urma_run result = run_locked(engine, budget);
    SHARED_STORE(lock, 0);
    return result;
}

enum finding_class urma_failure_class(enum urma_status failure)
{
    switch (failure) {
    case URMA_ACK_TIMEOUT:
        return FINDING_PEER_LOST;
    case URMA_REMOTE_ACCESS:
        return FINDING_REMOTE_ACCESS;
    case URMA_UNSUPPORTED_OPCODE:
        return FINDING_UNSUPPORTED;
    default:
        return FINDING_HCOMM_MISUSE;
    }
}
