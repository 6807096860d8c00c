#include "waits.h"

#include "channel.h"
#include "job.h"

#include <utlist.h>

static bool needs_another_rank(struct awaited awaited)
{
    return awaited.member || awaited.rank == ANY_RANK;
}

static bool waits_for_own_streams(const struct call *call)
{
    return call->request->body_case == ACSIM__REQUEST__BODY_SYNCHRONIZE ||
           call->request->body_case == ACSIM__REQUEST__BODY_GROUP_DRAIN ||
           call->request->body_case == ACSIM__REQUEST__BODY_EVENT_SYNCHRONIZE;
}

static struct stream *as_stream(struct object *object)
{
    return object->type == &stream_type && ((struct stream *)object)->tasks ? (struct stream *)object : NULL;
}

static bool is_awaiting(const struct task *task)
{
    return task->started && !task->busy && task->type->awaits;
}

static bool visit_stream(struct stream *stream, wait_visitor *visit, void *argument)
{
    struct task *head = stream->tasks;
    struct pending_wait wait = {stream->object.rank, head->name, origin_site(&head->origin)};
    if (stream->stall.kind != ACSIM__STALL__KIND__KIND_NONE) {
        wait.stalled = stream;
        wait.site = origin_site(&stream->stall.origin);
        snprintf(wait.text, sizeof wait.text, "is stuck: %s", stream->stall.text);
    } else if (is_awaiting(head)) {
        char what[160];
        wait.task = head;
        wait.awaited = head->type->awaits(head, what, sizeof what);
        snprintf(wait.text, sizeof wait.text, "waits for %s", what);
    } else {
        return true;
    }
    return visit(&wait, argument);
}

bool visit_waits(struct client *client, wait_visitor *visit, void *argument)
{
    struct call *call;
    DL_FOREACH2(client->parked, call, client_next) {
        const struct object *on = object_lookup(client, call->waits_on);
        if (!on || !on->rank)
            continue;
        struct pending_wait wait = {on->rank, call->request->call ? call->request->call->name : "a request",
                                    site_of_request(call), .awaited = call->awaited, .call = call};
        snprintf(wait.text, sizeof wait.text, "waits for %s", call->waits_for);
        if (!visit(&wait, argument))
            return false;
    }
    for (struct object *object = client->objects; object; object = object->hh.next)
        if (as_stream(object) && !visit_stream(as_stream(object), visit, argument))
            return false;
    return true;
}

static bool visit_job(const struct client *self, bool only_sharers, helper_visitor *visit, void *argument)
{
    struct client *other;
    DL_FOREACH(server.clients, other)
        if (other != self && other->job == self->job && (!only_sharers || other->progress.shares_memory) &&
            (other->job || other->ranks) && !visit(other, argument))
            return false;
    return true;
}

/* Whoever can write the memory that a kernel may be polling. */
static bool visit_writers(struct client *client, helper_visitor *visit, void *argument)
{
    for (struct object *object = client->objects; object; object = object->hh.next) {
        const struct channel *channel = object->type == &channel_type ? (struct channel *)object : NULL;
        struct client *peer = channel ? channel_peer_client(channel) : NULL;
        if (peer && !visit(peer, argument))
            return false;
    }
    if (client->progress.unclaimed_exports && !visit(NULL, argument))
        return false;
    return !client->progress.shares_memory || visit_job(client, true, visit, argument);
}

bool visit_helpers(const struct pending_wait *wait, helper_visitor *visit, void *argument)
{
    struct client *client = wait->rank->object.client;
    if (wait->stalled || wait->awaited.rank == ANY_RANK)
        return visit_writers(client, visit, argument);
    if (!needs_another_rank(wait->awaited))
        return true;

    const struct member *member = (struct member *)object_lookup(client, wait->awaited.member);
    const struct seat *seat = member ? &member->group->seats[wait->awaited.rank] : NULL;
    if (seat && seat->state == SEAT_EMPTY && job_is_accounted_for(client->job, member->group->size))
        return visit_job(client, false, visit, argument);
    /* With a rank that has gone, the wait is about to fail by itself. */
    return visit(seat && seat->member ? seat->member->object.client : NULL, argument);
}

bool has_work_under_way(const struct client *client)
{
    const struct call *call;
    DL_FOREACH2(client->parked, call, client_next)
        if (call_is_timed(call) || !(needs_another_rank(call->awaited) || waits_for_own_streams(call)))
            return true;
    for (struct object *object = client->objects; object; object = object->hh.next) {
        const struct stream *stream = as_stream(object);
        if (stream && (stream->tasks->busy || !stream->tasks->started))
            return true;
        if (object->type == &channel_type && channel_is_busy((struct channel *)object))
            return true;
    }
    return false;
}

void give_up_waits(struct client *client, Acsim__Code code, const char *text)
{
    struct call *call;
    DL_FOREACH2(client->parked, call, client_next)
        if (needs_another_rank(call->awaited))
            call_interrupt(call, code, text);
    for (struct object *object = client->objects; object; object = object->hh.next) {
        struct stream *stream = as_stream(object);
        if (stream && stream->stall.kind != ACSIM__STALL__KIND__KIND_NONE) {
            client_send(client, MESSAGE(ABORT, abort,
                                        PB(Abort, abort, .stream = object->handle, .error = PB_ERROR(code, text))));
        } else if (stream && is_awaiting(stream->tasks)) {
            task_fail(stream->tasks, code, text);
            stream->tasks->type->give_up(stream->tasks);
        }
    }
}
