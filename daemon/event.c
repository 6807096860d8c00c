/* Events. Each record makes a marker, and a wait holds on to the marker that was the latest when it was queued. */
#include "event.h"

#include "stream.h"

#include <utlist.h>

struct marker {
    uint32_t references;
    uint64_t reached_ns; /* 0 until then */
    struct marker_task *blocked;
    struct wait_list reached;
};

struct marker_task {
    struct task task;
    struct marker *marker;
    struct marker_task *prev, *next;
};

struct event {
    struct object object;
    struct marker *latest;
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

static const struct task_type record_type = {sizeof(struct marker_task), start_record, cancel_record};
static const struct task_type wait_type = {sizeof(struct marker_task), start_wait, cancel_wait};

static void destroy_event(struct object *object)
{
    release_marker(((struct event *)object)->latest);
    free(object);
}

static const struct object_type event_type = {"event", sizeof(struct event), destroy_event};

Acsim__Code handle_event_create(struct call *call, const Acsim__Handle *request)
{
    struct rank *rank = object_find(call, &rank_type, request->handle);
    struct event *event = rank ? object_create(call, &event_type, rank) : NULL;
    return event ? reply_handle(call, event->object.handle) : call->failure;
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
    release_marker(event->latest);
    event->latest = marker;
    marker->references++;
    return CODE(OK);
}

Acsim__Code handle_event_wait(struct call *call, const Acsim__EventOnStream *request)
{
    struct event *event = object_find(call, &event_type, request->event);
    struct stream *stream = event ? object_find(call, &stream_type, request->stream) : NULL;
    if (stream && event->latest && !event->latest->reached_ns)
        queue(call, stream, &wait_type, event->latest);
    return call->failure;
}

Acsim__Code handle_event_synchronize(struct call *call, const Acsim__Handle *request)
{
    struct event *event = object_find(call, &event_type, request->handle);
    if (!event)
        return call->failure;
    if (event->latest && !event->latest->reached_ns)
        return call_wait(call, &event->latest->reached, &event->object, "an event");
    return reply_count(call, event->latest ? event->latest->reached_ns : 0);
}
