/* Hcomm calls of kernels. The doorbell of a channel that acsimd issued runs the engine on the spot. */
#include "core/core.h"
#include "core/launch.h"
#include "urma/engine.h"

#include <inttypes.h>

enum { HCOMM_FAILED = -1, SCRATCH_HEAD_WORD = 48 };

/* Bounds the wait for a completion that someone other than our engine would have to write. */
static const uint64_t COMPLETION_TIMEOUT_NS = 5000000000;

int32_t acsim_hcomm_init(acsim_hcomm *hcomm, void *scratch, uint32_t size, uint32_t capacity)
{
    struct core *core = CORE_ENTER("Hcomm::Init");
    if (!core->chip->has_urma)
        core_fail(core, FINDING_UNSUPPORTED, "%s has no URMA; kernels need dav-3510 for Hcomm", core->chip->name);
    if (!scratch || size < ACSIM_HCOMM_SCRATCH_SIZE || size > capacity) {
        core_warn(core, FINDING_HCOMM_MISUSE, "len is %u; it must be at least %d and fit the buffer", size,
                  ACSIM_HCOMM_SCRATCH_SIZE);
        return HCOMM_FAILED;
    }
    hcomm->scratch = (uint32_t *)(((uintptr_t)scratch + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE);
    return 0;
}

static struct urma_queue open_queue(struct core *core, const acsim_hcomm *hcomm, uint64_t channel)
{
    if (!hcomm->scratch)
        core_fail(core, FINDING_HCOMM_MISUSE, "Init has not succeeded on this Hcomm object");
    if (!channel || (!core->launch->any_memory_is_gm && !core_resolve(core, channel)))
        core_fail(core, FINDING_HCOMM_MISUSE, "%#" PRIx64 " is not the handle of a live channel", channel);
    struct acsim_channel_entity *entity = (struct acsim_channel_entity *)channel;
    if (!entity->sqContextAddr || !entity->cqContextAddr || !entity->sqContextAddr->contextInfo.ubJfs.sqDepth ||
        !entity->cqContextAddr->contextInfo.ubJfc.cqDepth)
        core_fail(core, FINDING_HCOMM_MISUSE, "the channel at %#" PRIx64 " has no queues", channel);
    return urma_queue_of_entity(entity);
}

static bool resolve_for_engine(void *core, uint64_t address, struct gm_range *range)
{
    const struct gm_range *found = core_resolve(core, address);
    if (found)
        *range = *found;
    return found != NULL;
}

static bool engine_is_free(void *channel)
{
    return !SHARED_LOAD(&((struct urma_channel *)channel)->engine.lock);
}

static void run_engine(struct core *core, const struct urma_queue *queue)
{
    const struct gm_range *range = core_resolve(core, (uintptr_t)queue->sq_doorbell);
    if (!range || range->kind != GM_CHANNEL)
        return;
    struct urma_channel *channel = (struct urma_channel *)range->base;
    struct urma_engine engine;
    engine.channel = channel;
    engine.depth = channel->depth;
    engine.target = &channel->target;
    engine.resolve = resolve_for_engine;
    engine.context = core;
    engine.failure = URMA_SUCCESS;
    if (engine.depth == 0 || urma_channel_size(engine.depth) != range->size)
        core_fail(core, FINDING_HCOMM_MISUSE, "the channel's memory has been overwritten");

    for (;;) {
        device_host.hold_memory(core->launch->context);
        enum urma_run result = urma_engine_run(&engine, UINT64_MAX);
        device_host.release_memory(core->launch->context);
        if (result != URMA_RUN_BUSY)
            break;
        core_wait(core, &(struct wait){engine_is_free, channel, "the channel's engine", &channel->engine.lock});
    }
    if (engine.failure != URMA_SUCCESS)
        core_error(core, urma_failure_class(engine.failure), "%s", engine.fault);
}

static void ring_doorbell(struct core *core, const struct urma_queue *queue)
{
    core_sync(core, &(struct sync_event){.kind = SYNC_URMA_DOORBELL, .address = queue->entity});
    urma_commit(queue);
    run_engine(core, queue);
}

struct completion_wait {
    const struct urma_queue *queue;
    uint64_t deadline_ns;
};

static bool completion_or_timeout(void *argument)
{
    const struct completion_wait *wait = argument;
    return urma_completion_ready(wait->queue) || monotonic_ns() > wait->deadline_ns;
}

/* Consumes completions until none is still to come, or none comes in time. */
static enum urma_backlog collect(struct core *core, const struct urma_queue *queue)
{
    enum urma_backlog backlog;
    while ((backlog = urma_collect(queue)) == URMA_IN_FLIGHT) {
        run_engine(core, queue); /* It may have been held up by a full completion queue. */
        struct completion_wait wait = {queue, monotonic_ns() + COMPLETION_TIMEOUT_NS};
        core_wait(core, &(struct wait){completion_or_timeout, &wait, "a completion", queue->cq});
        if (!urma_completion_ready(queue))
            break;
    }
    return backlog;
}

static bool find_token(const struct acsim_channel_entity *entity, struct urma_request *request)
{
    for (uint32_t i = 0; i < entity->remoteBufferNum; i++) {
        const __auto_type buffer = &entity->remoteBufferAddr[i].bufferInfo.rma;
        if (range_covers(buffer->addr, buffer->size, request->remote, request->size)) {
            request->token_id = buffer->protectionInfo.memInfo.ub.tokenId;
            request->token_value = buffer->protectionInfo.memInfo.ub.tokenValue;
            return true;
        }
    }
    return false;
}

static int32_t post(struct core *core, acsim_hcomm *hcomm, uint64_t channel, struct urma_request *request)
{
    struct urma_queue queue = open_queue(core, hcomm, channel);
    if (!find_token(queue.entity, request)) {
        core_warn(core, FINDING_REMOTE_ACCESS,
                  "returns -1, as %" PRIu64 " bytes at %#" PRIx64 " are in no remote region of the channel",
                  request->size, request->remote);
        return HCOMM_FAILED;
    }
    uint32_t blocks = urma_blocks_of(request->opcode);
    if (!urma_make_room(&queue, blocks))
        collect(core, &queue);
    if (!urma_make_room(&queue, blocks)) {
        core_warn(core, FINDING_HCOMM_MISUSE,
                  "returns -1, as work that is uncommitted or asks for no completion fills the queue's %u blocks",
                  queue.sq_depth);
        return HCOMM_FAILED;
    }
    core_note_progress(core);
    core_note_operation(core);
    hcomm->scratch[SCRATCH_HEAD_WORD] = urma_post(&queue, request);
    if (request->flags & ACSIM_HCOMM_COMMIT)
        ring_doorbell(core, &queue);
    return 0;
}

int32_t acsim_hcomm_write(acsim_hcomm *hcomm, uint64_t channel, void *remote, const void *local, uint64_t size,
                          uint32_t flags)
{
    return post(CORE_ENTER("WriteNbi"), hcomm, channel,
                &(struct urma_request){URMA_WRITE, flags, (uintptr_t)remote, (uintptr_t)local, size});
}

int32_t acsim_hcomm_read(acsim_hcomm *hcomm, uint64_t channel, void *local, const void *remote, uint64_t size,
                         uint32_t flags)
{
    return post(CORE_ENTER("ReadNbi"), hcomm, channel,
                &(struct urma_request){URMA_READ, flags, (uintptr_t)remote, (uintptr_t)local, size});
}

int32_t acsim_hcomm_write_notify(acsim_hcomm *hcomm, uint64_t channel, void *remote, const void *local, uint64_t size,
                                 void *notify, uint64_t value, uint32_t flags)
{
    return post(CORE_ENTER("WriteWithNotifyNbi"), hcomm, channel,
                &(struct urma_request){URMA_WRITE_WITH_NOTIFY, flags, (uintptr_t)remote, (uintptr_t)local, size,
                                       (uintptr_t)notify, value});
}

int32_t acsim_hcomm_commit(acsim_hcomm *hcomm, uint64_t channel)
{
    struct core *core = CORE_ENTER("Commit");
    struct urma_queue queue = open_queue(core, hcomm, channel);
    ring_doorbell(core, &queue);
    return 0;
}

int32_t acsim_hcomm_drain(acsim_hcomm *hcomm, uint64_t channel)
{
    struct core *core = CORE_ENTER("Drain");
    struct urma_queue queue = open_queue(core, hcomm, channel);
    enum urma_backlog backlog = collect(core, &queue);
    core_sync(core, &(struct sync_event){.kind = SYNC_URMA_DRAINED, .address = queue.entity});
    if (backlog == URMA_UNCOMMITTED)
        core_error(core, FINDING_HCOMM_MISUSE, "work posted with commit = false never starts: call Commit first");

    enum urma_status failure = urma_take_failure(&queue);
    return failure != URMA_SUCCESS || backlog == URMA_DRAINED ? (int32_t)failure : URMA_NEVER_COMPLETES;
}
