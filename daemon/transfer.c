/* Hcomm operations that come over the socket. They take the same path as a kernel's: entry, doorbell, engine. */
#include "channel.h"

#include <inttypes.h>

/* Less than a hand-over to a worker would cost. */
enum { INLINE_BUDGET = 256 << 10 };

struct engine_run {
    uv_work_t work;
    struct channel *channel;
    struct pins pins;
    struct urma_engine engine;
};

static struct urma_queue queue_of(const struct channel *channel)
{
    return urma_channel_queue(channel_memory(channel), channel->depth, channel->peer_rank);
}

static void end_run(struct engine_run *run)
{
    struct channel *channel = run->channel;
    channel->run = NULL;
    if (run->engine.failure != URMA_SUCCESS && channel->failure == URMA_SUCCESS) {
        channel->failure = run->engine.failure;
        memcpy(channel->fault, run->engine.fault, sizeof channel->fault);
    }
    pins_end(&run->pins);
    free(run);
    if (!channel->member) {
        channel_free(channel);
        return;
    }
    wait_list_wake(&channel->changed);
    if (channel->peer)
        wait_list_wake(&channel->peer->changed);
}

static void run_in_worker(uv_work_t *work)
{
    urma_engine_run(&CONTAINER_OF(work, struct engine_run, work)->engine, UINT64_MAX);
}

static void on_worker_done(uv_work_t *work, int status)
{
    (void)status;
    end_run(CONTAINER_OF(work, struct engine_run, work));
}

static Acsim__Code start_engine(struct call *call, struct channel *channel)
{
    struct engine_run *run = malloc(sizeof *run);
    if (!run)
        return fail_no_memory(call);
    channel->run = run;
    run->channel = channel;
    run->engine =
        (struct urma_engine){channel_memory(channel), channel->depth, &channel->target, pins_resolve, &run->pins};
    pins_begin(&run->pins, call->client);
    if (!pins_resolve(&run->pins, channel->memory->range.base, &(struct gm_range){0}))
        fail_no_memory(call);
    if (call->failure == CODE(OK) && urma_engine_run(&run->engine, INLINE_BUDGET) == URMA_RUN_OVER_BUDGET)
        uv_queue_work(&server.loop, &run->work, run_in_worker, on_worker_done);
    else
        end_run(run);
    return call->failure;
}

static struct channel *find_connected(struct call *call, uint64_t handle)
{
    struct channel *channel = object_find(call, &channel_type, handle);
    if (!channel || channel->connected)
        return channel;
    fail(call, CODE(HANDLE), "the channel is not connected yet");
    return NULL;
}

static Acsim__Code fail_peer_gone(struct call *call, const struct channel *channel)
{
    const struct group *group = channel->member->group;
    if (seat_is_gone(&group->seats[channel->peer_rank]))
        return fail_peer_lost(call, group, channel->peer_rank);
    return fail(call, CODE(PEER_LOST), "rank %u has closed its end of the channel [peer-lost]", channel->peer_rank);
}

static Acsim__Code wait_for_engine(struct call *call, struct channel *channel)
{
    return call_wait(call, &channel->changed, &channel->object, "transfers with rank %u", channel->peer_rank);
}

static enum urma_opcode opcode_of(const Acsim__Post__Operation *operation)
{
    static const enum urma_opcode opcodes[] = {URMA_WRITE, URMA_READ, URMA_WRITE_WITH_NOTIFY};
    return (unsigned)operation->kind < sizeof opcodes / sizeof opcodes[0] ? opcodes[operation->kind] : 0;
}

static Acsim__Code check_post(struct call *call, const struct channel *channel, const Acsim__Post *request)
{
    uint32_t blocks = 0;
    for (size_t i = 0; i < request->n_operations; i++) {
        const Acsim__Post__Operation *operation = request->operations[i];
        if (!opcode_of(operation))
            return fail(call, CODE(UNSUPPORTED), "operation kind %d is unknown", operation->kind);
        if (!urma_target_find(&channel->target, operation->remote, operation->size))
            return fail(call, CODE(RANGE), "%" PRIu64 " bytes at %#" PRIx64 " are in no region that rank %u exposes",
                        operation->size, operation->remote, channel->peer_rank);
        blocks += urma_blocks_of(opcode_of(operation));
    }
    struct urma_queue queue = queue_of(channel);
    if (!urma_make_room(&queue, blocks))
        return fail(call, CODE(QUEUE_FULL), "%u more blocks do not fit the send queue, which holds %u: commit first",
                    blocks, channel->depth);
    return CODE(OK);
}

Acsim__Code handle_post(struct call *call, const Acsim__Post *request)
{
    struct channel *channel = find_connected(call, request->channel);
    if (!channel)
        return call->failure;
    if (channel->run)
        return wait_for_engine(call, channel);
    if (!channel->peer && request->n_operations > 0)
        return fail_peer_gone(call, channel);
    if (check_post(call, channel, request) != CODE(OK))
        return call->failure;

    struct urma_queue queue = queue_of(channel);
    for (size_t i = 0; i < request->n_operations; i++) {
        const Acsim__Post__Operation *operation = request->operations[i];
        urma_post(&queue, &(struct urma_request){opcode_of(operation), ACSIM_HCOMM_DEFAULT, operation->remote,
                                                 operation->local, operation->size, operation->notify, operation->value,
                                                 request->token ? request->token->id : 0,
                                                 request->token ? request->token->value : 0});
    }
    if (!request->commit)
        return CODE(OK);
    urma_commit(&queue);
    return start_engine(call, channel);
}

static Acsim__Code fail_transfer(struct call *call, const struct channel *channel, enum urma_status status)
{
    enum urma_status cause = channel->failure ? channel->failure : status;
    enum finding_class kind = urma_failure_class(cause);
    Acsim__Code code = kind == FINDING_PEER_LOST       ? CODE(PEER_LOST)
                       : kind == FINDING_REMOTE_ACCESS ? CODE(REMOTE_ACCESS)
                       : cause == URMA_LOCAL_ACCESS    ? CODE(RANGE)
                                                       : CODE(ARGUMENT);
    return fail(call, code, "%s transfer failed with status %#x: %s [%s]", status == URMA_FLUSHED ? "an earlier" : "a",
                cause, channel->failure ? channel->fault : "a kernel posted it", finding_class_name(kind));
}

Acsim__Code handle_drain(struct call *call, const Acsim__Handle *request)
{
    struct channel *channel = find_connected(call, request->handle);
    if (!channel)
        return call->failure;
    struct urma_queue queue = queue_of(channel);
    /* A kernel may have had the engine when the doorbell rang. */
    if (!channel->run && urma_collect(&queue) == URMA_IN_FLIGHT && start_engine(call, channel) != CODE(OK))
        return call->failure;
    if (channel->run)
        return wait_for_engine(call, channel);

    enum urma_backlog backlog = urma_collect(&queue);
    enum urma_status status = urma_take_failure(&queue);
    if (status != URMA_SUCCESS)
        return fail_transfer(call, channel, status);
    if (backlog == URMA_UNCOMMITTED)
        return fail(call, CODE(ARGUMENT), "posted work has not been committed, and draining never commits");
    if (backlog == URMA_DRAINED)
        return CODE(OK);
    call_retry_soon(call);
    return wait_for_engine(call, channel);
}

Acsim__Code handle_wait_notify(struct call *call, const Acsim__WaitNotify *request)
{
    struct channel *channel = find_connected(call, request->channel);
    if (!channel || !memory_find(call, request->address, sizeof(uint64_t)))
        return call->failure;
    if (request->address % sizeof(uint64_t))
        return fail(call, CODE(ARGUMENT), "the notify word at %#" PRIx64 " is not aligned to 8 bytes",
                    request->address);
    uint64_t seen = SHARED_LOAD((uint64_t *)request->address);
    if (seen >= request->value)
        return CODE(OK);
    if (!channel->peer)
        return fail_peer_gone(call, channel);
    call_retry_soon(call); /* A kernel's write does not pass through here. */
    return call_wait(call, &channel->changed, &channel->object,
                     "rank %u to raise a notify word from %" PRIu64 " to %" PRIu64, channel->peer_rank, seen,
                     request->value);
}
