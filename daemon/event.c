/* Events. Each record makes a marker, and a wait holds on to the marker that was the latest when it was queued. */
#include "event.h"

#include "stream.h"

#include <utlist.h>

struct marker {
    uint32_t references;
    const struct client *recorder; /* only compared */
    uint64_t reached_ns;           /* 0 until then */
    struct marker_task *blocked;
    struct wait_list reached;
};

struct marker_task {
    struct task task;
    struct marker *marker;
    struct marker_task *prev, *next;
};

/* An imported event is a second handle on the same one of these. */
struct history {
    uint32_t references;
    struct marker *latest;
};

struct event {
    struct object object;
    struct history *history;
};

static void release_marker(struct marker *marker)
{
    if (marker && --marker->references == 0)
        free(marker);
}

static void finish(struct marker_task *task)
{
    release_marker(task->marker);
    task_finish(&task->task);
}

static void reach(struct marker *marker)
{
    marker->reached_ns = uv_hrtime();
    wait_list_wake(&marker->reached);
    while (marker->blocked) {
        struct marker_task *waiter = marker->blocked;
        DL_DELETE(marker->blocked, waiter);
        finish(waiter);
    }
}

static void start_record(struct task *task)
{
    reach(((struct marker_task *)task)->marker);
    finish((struct marker_task *)task);
}

/* Nothing may wait for ever on a stream that has gone. */
static bool cancel_record(struct task *task)
{
    reach(((struct marker_task *)task)->marker);
    release_marker(((struct marker_task *)task)->marker);
    return true;
}

static void start_wait(struct task *task)
{
    struct marker_task *waiter = (struct marker_task *)task;
    if (waiter->marker->reached_ns)
        finish(waiter);
    else
        DL_APPEND(waiter->marker->blocked, waiter);
}

static bool cancel_wait(struct task *task)
{
    struct marker_task *waiter = (struct marker_task *)task;
    if (task->started)
        DL_DELETE(waiter->marker->blocked, waiter);
    release_marker(waiter->marker);
    return true;
}

static struct awaited awaited_for(const struct marker *marker, const struct client *waiter)
{
    return (struct awaited){.rank = marker->recorder == waiter ? 0 : ANY_RANK};
}

static struct awaited wait_awaits(const struct task *task, char *text, size_t text_size)
{
    snprintf(text, text_size, "its record");
    return awaited_for(((const struct marker_task *)task)->marker, task->stream->object.client);
}

static void give_up_wait(struct task *task)
{
    cancel_wait(task);
    task_finish(task);
}

static const struct task_type record_type = {sizeof(struct marker_task), start_record, cancel_record};
static const struct task_type wait_type = {sizeof(struct marker_task), start_wait, cancel_wait, wait_awaits,
                                           give_up_wait};

static void destroy_event(struct object *object)
{
    struct history *history = ((struct event *)object)->history;
    if (--history->references == 0) {
        release_marker(history->latest);
        free(history);
    }
    free(object);
}

const struct object_type event_type = {"event", sizeof(struct event), destroy_event};

static struct object *create_event(struct call *call, struct rank *rank, struct history *history)
{
    struct event *event = object_create(call, &event_type, rank);
    if (!event)
        return NULL;
    event->history = history;
    history->references++;
    return &event->object;
}

struct object *event_alias(struct call *call, struct rank *rank, struct object *event)
{
    return create_event(call, rank, ((struct event *)event)->history);
}

Acsim__Code handle_event_create(struct call *call, const Acsim__Handle *request)
{
    struct rank *rank = object_find(call, &rank_type, request->handle);
    if (!rank)
        return call->failure;
    struct history *history = calloc(1, sizeof *history);
    if (!history)
        return fail_no_memory(call);
    const struct object *event = create_event(call, rank, history);
    if (event)
        return reply_handle(call, event->handle);
    free(history);
    return call->failure;
}

static bool queue(struct call *call, struct stream *stream, const struct task_type *type, struct marker *marker)
{
    struct marker_task *task =
        task_create(call, stream, type, type == &record_type ? "an event record" : "a wait for an event");
    if (task) {
        task->marker = marker;
        marker->references++;
    }
    return task != NULL;
}

Acsim__Code handle_event_record(struct call *call, const Acsim__EventOnStream *request)
{
    struct event *event = object_find(call, &event_type, request->event);
    struct stream *stream = event ? object_find(call, &stream_type, request->stream) : NULL;
    if (!stream)
        return call->failure;
    struct marker *marker = calloc(1, sizeof *marker);
    if (!marker)
        return fail_no_memory(call);
    if (!queue(call, stream, &record_type, marker)) {
        free(marker);
        return call->failure;
    }
    release_marker(event->history->latest);
    event->history->latest = marker;
    marker->references++;
    marker->recorder = call->client;
    return CODE(OK);
}

Acsim__Code handle_event_wait(struct call *call, const Acsim__EventOnStream *request)
{
    struct event *event = object_find(call, &event_type, request->event);
    struct stream *stream = event ? object_find(call, &stream_type, request->stream) : NULL;
    if (stream && event->history->latest && !event->history->latest->reached_ns)
        queue(call, stream, &wait_type, event->history->latest);
    return call->failure;
}

Acsim__Code handle_event_synchronize(struct call *call, const Acsim__Handle *request)
{
    struct event *event = object_find(call, &event_type, request->handle);
    if (!event)
        return call->failure;
    struct marker *latest = event->history->latest;
    if (!latest || latest->reached_ns)
        return reply_count(call, latest ? latest->reached_ns : 0);
    call->awaited = awaited_for(latest, call->client);
    return call_wait(call, &latest->reached, &event->object, "an event");
}
