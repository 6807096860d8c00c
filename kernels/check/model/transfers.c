/* A kernel's transfers on channels. Each may touch its bytes at any time from the doorbell until it is drained. */
#include "check/model/shared.h"
#include "urma/entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A shorter read may be polling a peer's flags. */
enum { REMOTE_POLL_LIMIT = 256, TEXT_SIZE = 192 };

static void note_remote_side(struct core_model *model, const struct transfer_record *transfer, bool told)
{
    if (!model->shares_gm || transfer->remote.first == transfer->remote.end)
        return;
    struct span remote = transfer->remote;
    remote.mark.time = order_tick(model, LANE_DIRECT);
    shared_lock();
    ranks_note(model->core->launch, transfer->remote_kind, &remote, transfer->heard_ns, told);
    shared_unlock();
}

/* Ends those that have been rung on `channel`, or on any. */
static void complete(struct core_model *model, const void *channel)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < model->transfer_count; i++) {
        const struct transfer_record *transfer = &model->transfers[i];
        if (transfer->rung && (!channel || transfer->channel == channel))
            note_remote_side(model, transfer, false);
        else
            model->transfers[kept++] = *transfer;
    }
    model->transfer_count = kept;
}

void transfers_may_have_ended(struct core_model *model)
{
    complete(model, NULL);
}

static void add_transfer(struct core_model *model, const void *channel, const struct urma_request *request,
                         uint64_t local, uint64_t remote, uint64_t size)
{
    if (model->transfer_count == TRANSFER_LIMIT)
        complete(model, NULL);
    if (model->transfer_count == TRANSFER_LIMIT)
        return;
    const struct api_call *call = &model->core->call;
    struct mark mark = {call->return_address, call->name, 0, model->launch, model->actor, LANE_DIRECT};
    bool atomic = urma_is_atomic(request->opcode), reads = request->opcode == URMA_READ;
    struct transfer_record *transfer = &model->transfers[model->transfer_count++];
    *transfer = (struct transfer_record){
        .channel = channel,
        .local = {local, local ? local + size : 0, mark},
        .remote = {remote, reads && size <= REMOTE_POLL_LIMIT ? remote : remote + size, mark},
        .local_kind = atomic || reads ? KIND_WRITE : KIND_READ,
        .remote_kind = reads                                    ? KIND_READ
                       : atomic || request->flags & URMA_REDUCE ? KIND_ATOMIC
                                                                : KIND_WRITE,
        .signals = request->opcode == URMA_WRITE_WITH_NOTIFY || (!reads && size <= SIGNAL_LIMIT),
        .follows_earlier = request->flags & (ACSIM_HCOMM_STRONG | ACSIM_HCOMM_FENCE),
    };
    transfer->remote.mark.traits = size <= SIGNAL_LIMIT ? TRAIT_SMALL : 0;
}

void check_transfer_posted(struct core *core, const void *channel, const struct urma_request *request)
{
    if (core->launch->observer != &checker)
        return;
    uint64_t remote = request->remote;
    if (request->flags & ACSIM_HCOMM_INLINE) {
        add_transfer(core->model, channel, request, 0, remote, request->inline_size);
        return;
    }
    for (uint32_t i = 0; i < request->segment_count; remote += request->segments[i++].len)
        add_transfer(core->model, channel, request, (uintptr_t)request->segments[i].addr, remote,
                     request->segments[i].len);
}

static void report_unfinished(struct core *core, const struct transfer_record *transfer, const struct mark *earlier)
{
    char side[TEXT_SIZE], fix[TEXT_SIZE] = "call DataCacheCleanAndInvalid on those bytes first";
    bool cached = earlier->traits & TRAIT_CACHED;
    snprintf(side, sizeof side,
             cached ? "%s stored them, and they are still in the cache of pipe %s"
                    : "%s may still be at work on them on pipe %s",
             earlier->name, lane_name(earlier->lane));
    if (!cached)
        snprintf(fix, sizeof fix, "put SetFlag and WaitFlag<HardEvent::%s_S> between them", lane_name(earlier->lane));
    struct finding_note notes[] = {{site_of_call(earlier->site), side}, {.text = fix}};
    core_explain(core, (struct finding){FINDING_RANK_RACE, .notes = notes, .note_count = 2},
                 "starts a transfer that %s %" PRIu64 " bytes of GM before this core has finished with them",
                 transfer->local_kind == KIND_READ ? "sends" : "overwrites",
                 transfer->local.end - transfer->local.first);
}

static void start(struct core_model *model, struct transfer_record *transfer)
{
    struct span *local = &transfer->local;
    const struct span *earlier = pipes_still_access(model, local->first, local->end, transfer->local_kind);
    earlier = earlier ? earlier : spans_find(&model->cache.dirty, local->first, local->end);
    if (earlier)
        report_unfinished(model->core, transfer, &earlier->mark);
    local->mark.time = order_tick(model, LANE_DIRECT);
    if (local->first < local->end)
        history_add(&model->history[ACSIM_GM], transfer->local_kind, local->first, local->end, &local->mark);
    transfer->rung = true;
    if (model->shares_gm)
        transfer->heard_ns = ranks_last_heard(&model->core->launch->model->order);
}

static void tell_of(struct core_model *model, struct transfer_record *transfer)
{
    note_remote_side(model, transfer, true);
    transfer->remote.end = transfer->remote.first;
}

void transfers_ring(struct core_model *model, const void *channel)
{
    for (uint32_t i = 0; i < model->transfer_count; i++) {
        struct transfer_record *transfer = &model->transfers[i];
        if (transfer->rung || transfer->channel != channel)
            continue;
        start(model, transfer);
        for (uint32_t before = 0; transfer->follows_earlier && before < i; before++)
            if (model->transfers[before].channel == channel)
                tell_of(model, &model->transfers[before]);
        if (transfer->signals)
            tell_of(model, transfer);
    }
}

bool transfers_drain(struct core_model *model, const void *channel)
{
    uint32_t sent = 0, fetched = 0;
    for (uint32_t i = 0; i < model->transfer_count; i++)
        if (model->transfers[i].channel == channel)
            ++*(model->transfers[i].local_kind == KIND_READ ? &sent : &fetched);
    complete(model, channel);
    return fetched || !sent;
}

static void report_undrained(struct core *core, const struct operand *operand, const struct transfer_record *transfer)
{
    char side[TEXT_SIZE];
    bool sends = transfer->local_kind == KIND_READ;
    snprintf(side, sizeof side, "%s may %s them at any time until Drain returns", transfer->local.mark.name,
             sends ? "read" : "write");
    struct finding_note note = {site_of_call(transfer->local.mark.site), side};
    core_explain(core, (struct finding){FINDING_HCOMM_MISUSE, .notes = &note, .note_count = 1},
                 "%s %s the %s of a transfer that has not been drained", operand->role,
                 operand->access & ACCESS_WRITE ? "overwrites" : "reads", sends ? "source" : "result");
}

void transfers_check_access(struct core_model *model, const struct operand *operand, const struct runs *runs,
                            enum kind kind)
{
    for (uint32_t i = 0; i < model->transfer_count; i++) {
        const struct transfer_record *transfer = &model->transfers[i];
        if (!transfer->rung || !kinds_conflict(kind, transfer->local_kind))
            continue;
        EACH_RUN(run, runs) {
            if (run->first < transfer->local.end && run->end > transfer->local.first) {
                report_undrained(model->core, operand, transfer);
                return;
            }
        }
    }
}
