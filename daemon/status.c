/* The answer to `acsim status`. */
#include "status.h"

#include "channel.h"
#include "waits.h"

#include <unistd.h>
#include <utlist.h>

/* The message packs smaller than it stands in the arena, so this keeps it within a frame. */
enum { DETAIL_LIMIT = FRAME_LIMIT / 2 };

/* Appends to a repeated field. The array is replaced whenever its length is a power of two. */
static void append(struct arena *arena, void *field, size_t *count, void *element)
{
    void ***array = field;
    if ((*count & (*count - 1)) == 0) {
        void **grown = arena_allocate(arena, (*count ? 2 * *count : 1) * sizeof *grown);
        if (!grown)
            return;
        if (*count)
            memcpy(grown, *array, *count * sizeof *grown);
        *array = grown;
    }
    if (element)
        (*array)[(*count)++] = element;
}

struct rank_waits {
    struct arena *arena;
    const struct rank *rank;
    Acsim__Status__Rank *entry;
};

static bool add_wait(const struct pending_wait *wait, void *argument)
{
    const struct rank_waits *waits = argument;
    if (wait->rank == waits->rank)
        append(waits->arena, &waits->entry->waits, &waits->entry->n_waits,
               note_message(waits->arena, wait->site, arena_printf(waits->arena, "%.64s %s", wait->api, wait->text)));
    return waits->arena->size < DETAIL_LIMIT;
}

static void add_stream(struct arena *arena, Acsim__Status__Rank *entry, struct stream *stream)
{
    Acsim__Status__Stream *message = arena_message(arena, &acsim__status__stream__descriptor);
    if (!message)
        return;
    message->handle = stream->object.handle;
    message->queued = stream->task_count;
    message->doing = stream->tasks ? stream->tasks->name : "";
    append(arena, &entry->streams, &entry->n_streams, message);
}

static void add_channel(struct arena *arena, Acsim__Status__Rank *entry, const struct channel *channel)
{
    Acsim__Status__Channel *message = arena_message(arena, &acsim__status__channel__descriptor);
    if (!message)
        return;
    message->handle = channel->object.handle;
    message->group = channel->member ? channel->member->group->name : (char *)"";
    message->peer = channel->peer_rank;
    message->state = !channel->connected                                    ? "connecting"
                     : !channel->peer                                       ? "peer gone"
                     : SHARED_LOAD(&channel_memory(channel)->engine.broken) ? "failed"
                                                                            : "open";
    append(arena, &entry->channels, &entry->n_channels, message);
}

static Acsim__Status__Rank *describe_rank(struct arena *arena, struct rank *rank)
{
    Acsim__Status__Rank *entry = arena_message(arena, &acsim__status__rank__descriptor);
    if (!entry)
        return NULL;
    entry->device = rank->device;
    entry->soc = (char *)rank->soc->name;
    entry->name = rank->name;
    entry->allocations = rank->allocation_count;
    entry->bytes = rank->allocated_bytes;

    visit_waits(rank->object.client, add_wait, &(struct rank_waits){arena, rank, entry});
    for (struct object *object = rank->objects; object && arena->size < DETAIL_LIMIT; object = object->next) {
        if (object->type == &stream_type)
            add_stream(arena, entry, (struct stream *)object);
        else if (object->type == &channel_type)
            add_channel(arena, entry, (struct channel *)object);
    }
    return entry;
}

static Acsim__Status__Client *describe_client(struct arena *arena, struct client *client)
{
    Acsim__Status__Client *entry = arena_message(arena, &acsim__status__client__descriptor);
    if (!entry)
        return NULL;
    entry->pid = client->pid;
    entry->program = client->program;
    entry->job = client->job;
    for (struct rank *rank = client->ranks; rank && arena->size < DETAIL_LIMIT; rank = rank->next)
        append(arena, &entry->ranks, &entry->n_ranks, describe_rank(arena, rank));
    return entry;
}

Acsim__Code handle_status(struct call *call, const Acsim__Empty *request)
{
    (void)request;
    struct arena *arena = &call->arena;
    Acsim__Status *status = arena_message(arena, &acsim__status__descriptor);
    if (!status)
        return fail_no_memory(call);
    status->version = ACSIM_VERSION;
    status->pid = getpid();
    status->devices = server.devices;
    status->memory = memory_usage(arena);
    struct client *client;
    DL_FOREACH(server.clients, client)
        if (client != call->client && client->greeted && !client->closing)
            append(arena, &status->clients, &status->n_clients, describe_client(arena, client));
    status->truncated = arena->size >= DETAIL_LIMIT;
    call->reply.result_case = ACSIM__REPLY__RESULT_STATUS;
    call->reply.status = status;
    return arena->failed ? fail_no_memory(call) : CODE(OK);
}
