/* Collectives are checked here, so that a mistake fails the call that made it and a good call needs no reply. */
#include "lib/collective.h"

#include "builtin/collective.h"
#include "lib/mapping.h"
#include "lib/stream.h"

#include <sched.h>

/* A request with more calls or slices than this waits for its reply: it might pass a limit of acsimd's. */
enum { UNCHECKED_CALLS = 8, UNCHECKED_SLICES = 128 };

acsim_status collective_admit(const acsim_collective *call, uint32_t rank, uint32_t size)
{
    char why[256];
    if (!collective_check(call, rank, size, why, sizeof why))
        return fail(ACSIM_ERR_ARGUMENT, "%s", why);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct span extent = collective_extent(call, side, rank, size);
        if (extent.size && mapping_check(extent.address, extent.size) != ACSIM_OK)
            return fail(ACSIM_ERR_RANGE, "the %s buffer: %s", side_name(side), acsim_last_error());
    }
    return ACSIM_OK;
}

static acsim_status find_place(acsim_stream *stream_handle, acsim_group *group_handle, uint32_t *rank, uint32_t *size)
{
    struct group *group;
    acsim_status status = object_enter(&group_type, group_handle, &group);
    if (status != ACSIM_OK)
        return status;
    const struct object *stream = object_find(&stream_type, stream_handle);
    if (!stream)
        status = ACSIM_ERR_HANDLE;
    else if (stream->parent != group->object.parent)
        status = fail(ACSIM_ERR_ARGUMENT, "the stream is on another device than the one that joined the group");
    *rank = group->rank;
    *size = group->size;
    connection_leave();
    return status;
}

struct entry {
    Acsim__Collective message;
    struct call_name name;
};

static acsim_status describe(acsim_stream *stream, const acsim_collective *call, struct entry *entry)
{
    uint32_t rank, size;
    acsim_status status = find_place(stream, call->group, &rank, &size);
    if (status != ACSIM_OK || (status = collective_admit(call, rank, size)) != ACSIM_OK)
        return status;
    entry->message = *PB(Collective, collective, .group = (uintptr_t)call->group,
                         .kind = (Acsim__Collective__Kind)call->kind, .type = call->type, .reduction = call->reduction,
                         .rank = call->rank, .send = call->send, .receive = call->receive, .count = call->count,
                         .n_send_slices = collective_has_slices(call, SIDE_SEND) ? 2 * (size_t)size : 0,
                         .send_slices = (uint64_t *)call->send_slices,
                         .n_receive_slices = collective_has_slices(call, SIDE_RECEIVE) ? 2 * (size_t)size : 0,
                         .receive_slices = (uint64_t *)call->receive_slices, .type_name = (char *)call->type_name);
    struct host_call current = host_current_call();
    const void *made_at = call->return_address ? call->return_address : current.return_address;
    entry->name.call = *PB(Call, call, .name = (char *)(call->name ? call->name : collective_shape(call)->name),
                           .site = site_message(site_of_call(made_at), &entry->name.site));
    entry->message.call = &entry->name.call;
    return ACSIM_OK;
}

static acsim_status queue(acsim_stream *stream, const acsim_collective *calls, uint32_t count, struct entry *entries,
                          Acsim__Collective **messages)
{
    size_t slices = 0;
    for (uint32_t i = 0; i < count; i++) {
        acsim_status status = describe(stream, &calls[i], &entries[i]);
        if (status != ACSIM_OK)
            return status;
        messages[i] = &entries[i].message;
        slices += (messages[i]->n_send_slices + messages[i]->n_receive_slices) / 2;
    }
    Acsim__Request *request = REQUEST(COMMUNICATE, communicate,
                                      PB(Communicate, communicate, .stream = (uintptr_t)stream, .n_calls = count,
                                         .calls = messages, .cpu = sched_getcpu()));
    request->call = messages[0]->call;
    messages[0]->call = NULL;
    return stream_queue_in_daemon(stream, request, count > UNCHECKED_CALLS || slices > UNCHECKED_SLICES);
}

acsim_status acsim_communicate(acsim_stream *stream, const acsim_collective *calls, uint32_t count)
{
    HOST_ENTER();
    if (count == 0)
        return ACSIM_OK;
    REQUIRE_POINTER(calls);
    if (count > ACSIM_MAX_COLLECTIVES_AT_ONCE)
        return fail(ACSIM_ERR_LIMIT, "a batch may have %d calls, not %u", ACSIM_MAX_COLLECTIVES_AT_ONCE, count);
    struct entry *entries = malloc(count * (sizeof *entries + sizeof(Acsim__Collective *)));
    if (!entries)
        return fail(ACSIM_ERR_NO_MEMORY, "out of host memory");
    acsim_status status = queue(stream, calls, count, entries, (Acsim__Collective **)(entries + count));
    free(entries);
    return status;
}
