/* The order of launches, events and the host's own accesses. All threads of the host count as one: they may
 * synchronise in ways that nothing here sees. */
#include "check/model/shared.h"

#include <stdlib.h>
#include <uthash.h>
#include <utlist.h>

struct event_order {
    uint64_t handle;
    struct knowledge *known;
    bool waits_unseen;
    UT_hash_handle hh;
};

/* Guarded by the shared lock. Launches and host accesses are numbered from one counter. */
static struct {
    uint32_t last_number;
    uint32_t streams;
    uint32_t pending; /* launches queued and not retired */
    bool host_polled;
    struct knowledge *host;     /* what the host has waited for, or done itself */
    struct knowledge *started;  /* every launch that has begun */
    struct event_order *events; /* those that this process has recorded */
} timeline;

static bool enter(void)
{
    if (!checker_if_enabled())
        return false;
    shared_lock();
    return true;
}

static void add_whole(struct knowledge **known, uint32_t stream, uint32_t number)
{
    knowledge_add(known, &(struct progress){actor_of(stream, WHOLE_STREAM), number});
}

static void forget(struct knowledge **known)
{
    knowledge_release(*known);
    *known = NULL;
}

/* Once the host has waited for everything, nothing that has happened can race with anything to come. */
static void forget_if_quiet(void)
{
    if (timeline.pending)
        return;
    struct knowledge *known = knowledge_retain(timeline.host);
    knowledge_join(&known, shared.common);
    if (!knowledge_join(&known, timeline.started)) {
        shared_clear();
        forget(&timeline.host);
        forget(&timeline.started);
        forget(&shared.common);
    }
    knowledge_release(known);
}

/* It may have waited for anything that has begun. */
static void end_unseen_wait(void)
{
    knowledge_join(&shared.common, timeline.started);
    knowledge_join(&shared.common, timeline.host);
    ranks_device_hears(true);
}

/* What a poll has read is known only afterwards. */
static void finish_host_poll(void)
{
    if (timeline.host_polled)
        ranks_host_hears();
    timeline.host_polled = false;
}

static struct launch_order queue_launch(struct stream_order *stream)
{
    finish_host_poll();
    if (!stream->id)
        stream->id = FIRST_STREAM + timeline.streams++ % (STREAM_IDS - FIRST_STREAM);
    knowledge_join(&stream->known, timeline.host);
    struct launch_order order = {stream->id, ++timeline.last_number, knowledge_retain(stream->known),
                                 stream->waits_unseen};
    ranks_stamp_launch(&order);
    add_whole(&stream->known, stream->id, order.number);
    stream->waits_unseen = false;
    timeline.pending++;
    return order;
}

struct launch_order check_launch_queued(struct stream_order *stream)
{
    if (!enter())
        return (struct launch_order){0};
    struct launch_order order = queue_launch(stream);
    shared_unlock();
    return order;
}

static void retire(struct launch_order *launch)
{
    forget(&launch->known);
    if (--timeline.pending == 0)
        signals_clear();
}

void check_launch_retired(struct launch_order *launch)
{
    if (!enter())
        return;
    retire(launch);
    shared_unlock();
}

void timeline_launch_begin(struct launch *launch)
{
    struct launch_model *model = launch->model = check_resize(NULL, sizeof *model);
    *model = (struct launch_model){launch->order, .unqueued = !launch->order.number, .blind = is_blind(launch)};
    shared_lock();
    if (model->unqueued) {
        struct stream_order stream = {UNQUEUED_STREAM, .waits_unseen = true};
        model->order = queue_launch(&stream);
        forget(&stream.known);
    }
    knowledge_retain(model->order.known);
    if (model->order.waits_unseen)
        end_unseen_wait();
    add_whole(&timeline.started, model->order.stream, model->order.number);
    DL_APPEND(shared.running, model);
    if (is_blind(launch)) {
        ranks_stream_tells(model->order.number);
        spans_clear(&shared.undefined);
        spans_clear(&shared.tracked);
    }
    shared_unlock();
}

void timeline_launch_end(struct launch *launch)
{
    struct launch_model *model = launch->model;
    shared_lock();
    DL_DELETE(shared.running, model);
    if (model->blind)
        ranks_device_hears(false);
    bool conflicts = shared.conflicts;
    shared_unlock();
    if (conflicts)
        conflicts_judge(model->order.number, launch);
    knowledge_release(model->order.known);
    if (model->unqueued) {
        shared_lock();
        retire(&model->order);
        end_unseen_wait();
        forget_if_quiet();
        shared_unlock();
    }
    cross_flags_free(model->cross_flags);
    spans_free(&model->unflushed);
    free(model->edges.list);
    free(model);
    launch->model = NULL;
}

static struct event_order *find_event(uint64_t handle)
{
    struct event_order *event;
    HASH_FIND(hh, timeline.events, &handle, sizeof handle, event);
    return event;
}

void check_event_recorded(uint64_t handle, struct stream_order *stream)
{
    if (!enter())
        return;
    struct event_order *event = find_event(handle);
    if (!event) {
        event = check_resize(NULL, sizeof *event);
        *event = (struct event_order){handle};
        HASH_ADD(hh, timeline.events, handle, sizeof handle, event);
    }
    forget(&event->known);
    knowledge_join(&stream->known, timeline.host);
    event->known = knowledge_retain(stream->known);
    event->waits_unseen = stream->waits_unseen;
    if (shared.has_peers)
        ranks_stream_tells(timeline.last_number);
    shared_unlock();
}

void check_event_awaited(uint64_t handle, struct stream_order *stream)
{
    if (!enter())
        return;
    const struct event_order *event = find_event(handle);
    stream->waits_unseen |= !event || event->waits_unseen || shared.has_peers;
    if (event)
        knowledge_join(&stream->known, event->known);
    shared_unlock();
}

static void host_waited(struct knowledge *known, bool unseen)
{
    knowledge_join(&timeline.host, known);
    if (unseen)
        end_unseen_wait();
    ranks_synchronized(timeline.host);
    forget_if_quiet();
}

void check_event_synchronized(uint64_t handle)
{
    if (!enter())
        return;
    const struct event_order *event = find_event(handle);
    host_waited(event ? event->known : NULL, !event || event->waits_unseen || shared.has_peers);
    shared_unlock();
}

void check_event_destroyed(uint64_t handle)
{
    if (!enter())
        return;
    struct event_order *event = find_event(handle);
    if (event) {
        HASH_DEL(timeline.events, event);
        knowledge_release(event->known);
        free(event);
    }
    shared_unlock();
}

void check_stream_synchronized(struct stream_order *stream)
{
    if (!enter())
        return;
    host_waited(stream->known, stream->waits_unseen);
    stream->waits_unseen = false;
    shared_unlock();
}

void check_stream_destroyed(struct stream_order *stream)
{
    forget(&stream->known);
}

void check_host_waited_unseen(void)
{
    if (!enter())
        return;
    host_waited(NULL, true);
    shared_unlock();
}

/* The host may be polling for a peer's flag, or raising one. */
static void note_for_ranks(enum kind kind, const struct span *access)
{
    bool small = access->mark.traits & TRAIT_SMALL;
    if (small && kind == KIND_READ)
        timeline.host_polled = true;
    else
        ranks_note(NULL, kind, access, 0, small);
    if (small && kind == KIND_WRITE)
        ranks_stream_tells(timeline.last_number);
}

/* With the lock. Gives the number under which conflicts were noted. */
static uint32_t host_access(enum kind kind, uint64_t address, uint64_t size, const struct api_call *call,
                            unsigned traits)
{
    struct span access = {address, address + size, {call->return_address, call->name}};
    finish_host_poll();
    access.mark.launch = ++timeline.last_number;
    access.mark.traits = traits | (size <= SIGNAL_LIMIT && !traits ? TRAIT_SMALL : 0);
    add_whole(&timeline.host, HOST_STREAM, access.mark.launch);
    shared_check(kind, &access, timeline.host, NULL);
    if (!(traits & TRAIT_FREE) && is_exposed(access.first, access.end))
        note_for_ranks(kind, &access);
    if (!timeline.pending)
        return access.mark.launch;
    if (!(traits & TRAIT_FREE))
        shared_record(kind, &access);
    if (kind == KIND_WRITE && access.mark.traits & TRAIT_SMALL) {
        signals_raise(access.first, access.end, HOST_STREAM, timeline.host);
        ranks_device_hears(true);
    }
    if (kind == KIND_READ && access.mark.traits & TRAIT_SMALL)
        signals_collect(access.first, access.end, HOST_STREAM, &timeline.host);
    return access.mark.launch;
}

static bool check_host_access(enum kind kind, uint64_t address, uint64_t size, const struct api_call *call,
                              unsigned traits)
{
    shared_lock();
    uint32_t number = host_access(kind, address, size, call, traits);
    bool conflicts = shared.conflicts, racy = conflicts || timeline.pending;
    shared_unlock();
    if (conflicts)
        conflicts_judge(number, NULL);
    return racy;
}

void check_host_copy(uint64_t dst, uint64_t src, uint64_t size, struct api_call call)
{
    if (!checker_if_enabled() || !size)
        return;
    /* Bytes that a pending launch has yet to write are that mistake, and not a second one. */
    bool racy = src && check_host_access(KIND_READ, src, size, &call, 0);
    if (dst)
        check_host_access(KIND_WRITE, dst, size, &call, 0);
    undefined_copy(dst, racy ? 0 : src, size, &call, NULL);
}

void check_allocated(uint64_t address, uint64_t size)
{
    if (!enter())
        return;
    shared_erase(address, address + size);
    spans_set(&shared.allocated, address, address + size, &(struct mark){0});
    shared_unlock();
}

void check_track_undefined(uint64_t address, uint64_t size, struct api_call call)
{
    if (!enter())
        return;
    struct mark origin = {call.return_address, call.name, .lane = ACSIM_GM};
    const struct launch_model *blind;
    DL_SEARCH_SCALAR(shared.running, blind, blind, true);
    if (!blind) {
        spans_set(&shared.tracked, address, address + size, &(struct mark){0});
        spans_set(&shared.undefined, address, address + size, &origin);
    }
    shared_unlock();
}

void check_freeing(uint64_t address, uint64_t size, struct api_call call)
{
    if (!checker_if_enabled())
        return;
    check_host_access(KIND_WRITE, address, size, &call, TRAIT_FREE);
    shared_lock();
    shared_erase(address, address + size);
    struct spans *maps[] = {&shared.allocated, &shared.exposed, &shared.tracked, &shared.undefined};
    for (size_t i = 0; i < sizeof maps / sizeof maps[0]; i++)
        spans_erase(maps[i], address, address + size);
    shared_unlock();
}

void check_memory_written_unseen(void)
{
    if (!enter())
        return;
    spans_clear(&shared.undefined);
    spans_clear(&shared.tracked);
    shared_unlock();
}

void check_memory_exposed(uint64_t address, uint64_t size)
{
    if (!enter())
        return;
    shared.has_peers = true;
    spans_set(&shared.exposed, address, address + size, &(struct mark){0});
    spans_erase(&shared.undefined, address, address + size);
    spans_erase(&shared.tracked, address, address + size);
    shared_unlock();
}

void check_host_hears_ranks(bool for_work)
{
    if (!enter())
        return;
    ranks_host_hears();
    if (for_work)
        host_waited(NULL, true);
    shared_unlock();
}

void check_stream_meets_ranks(struct stream_order *stream)
{
    if (!enter())
        return;
    stream->waits_unseen = true;
    ranks_stream_tells(timeline.last_number);
    shared_unlock();
}
