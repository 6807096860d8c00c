/* Host-side Hcomm. Operations gather here, and go to acsimd's engine together at the commit. */
#include "lib/mapping.h"
#include "lib/objects.h"
#include "urma/entry.h"

#include <inttypes.h>

/* What fits a frame with room to spare. */
enum { OPERATIONS_PER_REQUEST = 16384 };

struct channel {
    struct object object;
    struct arena arena;
    const Acsim__Channel *description;
    Acsim__Post__Operation *staged;
    uint32_t staged_count;
    uint32_t staged_capacity;
    uint32_t staged_blocks;
    bool orders_next;
};

static void release_channel(struct object *object)
{
    struct channel *channel = (struct channel *)object;
    arena_free(&channel->arena);
    free(channel->staged);
    free(channel);
}

static const struct object_type channel_type = {"channel", sizeof(struct channel), false, release_channel};

static acsim_status add_channel(const Acsim__Channel *description, acsim_group *group)
{
    struct channel *channel = object_add(&channel_type, description->handle, (uintptr_t)group);
    if (!channel)
        return ACSIM_ERR_NO_MEMORY;
    channel->description = arena_clone(&channel->arena, &description->base);
    return channel->description ? ACSIM_OK : fail(ACSIM_ERR_NO_MEMORY, "out of host memory");
}

static acsim_status describe_ends(struct arena *arena, const acsim_channel_spec *specs, Acsim__ChannelsOpen *open)
{
    open->ends = arena_allocate(arena, open->n_ends * sizeof *open->ends);
    for (size_t i = 0; i < open->n_ends && !arena->failed; i++) {
        if (specs[i].region_count)
            REQUIRE_POINTER(specs[i].regions);
        if ((open->ends[i] = arena_allocate(arena, sizeof *open->ends[i])))
            *open->ends[i] = *PB(ChannelsOpen__End, channels_open__end, .peer = specs[i].peer, .depth = specs[i].depth,
                                 .n_regions = specs[i].region_count, .regions = (uint64_t *)specs[i].regions);
    }
    return arena->failed ? fail(ACSIM_ERR_LIMIT, "cannot open %zu channels at once", open->n_ends) : ACSIM_OK;
}

acsim_status acsim_channels_open(acsim_group *group, const acsim_channel_spec *specs, uint32_t count,
                                 acsim_channel **channels)
{
    HOST_ENTER();
    if (count == 0)
        return ACSIM_OK;
    REQUIRE_POINTER(specs);
    REQUIRE_POINTER(channels);
    struct arena arena = {0};
    struct answer answer = {0};
    Acsim__ChannelsOpen *open = PB(ChannelsOpen, channels_open, .group = (uintptr_t)group, .n_ends = count);
    acsim_status status = describe_ends(&arena, specs, open);
    if (status == ACSIM_OK && (status = connection_enter()) == ACSIM_OK) {
        status = connection_call(NAMED(REQUEST(CHANNELS_OPEN, channels_open, open)), &answer);
        for (uint32_t i = 0; i < count && status == ACSIM_OK; i++) {
            status = add_channel(answer.reply->channels->channels[i], group);
            channels[i] = (acsim_channel *)answer.reply->channels->channels[i]->handle;
        }
        connection_leave();
    }
    arena_free(&answer.arena);
    arena_free(&arena);
    return status;
}

acsim_status acsim_channel_close(acsim_channel *channel)
{
    HOST_ENTER();
    return object_destroy(channel_type.name, channel);
}

acsim_status acsim_channel_handle(acsim_channel *channel, acsim_addr *handle)
{
    HOST_ENTER();
    REQUIRE_POINTER(handle);
    struct channel *own;
    acsim_status status = object_enter(&channel_type, channel, &own);
    if (status != ACSIM_OK)
        return status;
    *handle = own->description->entity;
    connection_leave();
    return ACSIM_OK;
}

acsim_status acsim_channel_find_remote(acsim_channel *channel, const char *tag, acsim_addr *address, size_t *size)
{
    HOST_ENTER();
    REQUIRE_POINTER(tag);
    REQUIRE_POINTER(address);
    struct channel *own;
    acsim_status status = object_enter(&channel_type, channel, &own);
    if (status != ACSIM_OK)
        return status;
    size_t index = 0;
    while (index < own->description->n_remote && strcmp(own->description->remote[index]->tag, tag) != 0)
        index++;
    if (index == own->description->n_remote) {
        status = fail(ACSIM_ERR_ARGUMENT, "the peer exposes no region tagged \"%s\" on this channel", tag);
    } else {
        *address = own->description->remote[index]->address;
        if (size)
            *size = own->description->remote[index]->size;
    }
    connection_leave();
    return status;
}

static acsim_status check_remote(const struct channel *channel, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < channel->description->n_remote; i++)
        if (range_covers(channel->description->remote[i]->address, channel->description->remote[i]->size, address,
                         size))
            return ACSIM_OK;
    return fail(ACSIM_ERR_RANGE, "%" PRIu64 " bytes at %#" PRIx64 " are in no region that the peer exposes", size,
                address);
}

static acsim_status check_aligned(const char *what, uint64_t address, uint64_t alignment)
{
    if (address % alignment == 0)
        return ACSIM_OK;
    return fail(ACSIM_ERR_ARGUMENT, "%s at %#" PRIx64 " is not aligned to %" PRIu64 " bytes", what, address, alignment);
}

#define KIND(name) ACSIM__POST__OPERATION__KIND__KIND_##name

static acsim_status check_kind(const struct channel *channel, const Acsim__Post__Operation *operation)
{
    switch (operation->kind) {
    case KIND(WRITE_NOTIFY): {
        acsim_status status = check_aligned("the notify word", operation->notify, sizeof(uint64_t));
        return status == ACSIM_OK ? check_remote(channel, operation->notify, sizeof(uint64_t)) : status;
    }
    case KIND(REDUCE):
        if (!urma_can_reduce(operation->reduce_type, operation->reduce_op))
            return fail(ACSIM_ERR_ARGUMENT, "there is no remote reduction %u of %s", operation->reduce_op,
                        acsim_dtype_name(operation->reduce_type));
        return check_aligned("the first element", operation->remote, acsim_dtype_bits(operation->reduce_type) / 8);
    case KIND(FETCH_ADD):
    case KIND(COMPARE_SWAP):
        if (operation->size != sizeof(uint32_t) && operation->size != sizeof(uint64_t))
            return fail(ACSIM_ERR_ARGUMENT, "an atomic operation takes 4 or 8 bytes, not %" PRIu64, operation->size);
        return check_aligned("the word", operation->remote, operation->size);
    default:
        return ACSIM_OK;
    }
}

static acsim_status check_operation(const struct channel *channel, const Acsim__Post__Operation *operation)
{
    if (operation->size > URMA_MAX_SIZE)
        return fail(ACSIM_ERR_LIMIT, "a transfer may move %d bytes, not %" PRIu64, URMA_MAX_SIZE, operation->size);
    acsim_status status = check_kind(channel, operation);
    if (status == ACSIM_OK)
        status = check_remote(channel, operation->remote, operation->size);
    return status == ACSIM_OK && operation->size ? mapping_check(operation->local, operation->size) : status;
}

static acsim_status append(struct channel *channel, const Acsim__Post__Operation *operation, uint32_t blocks)
{
    if (channel->staged_blocks + blocks > channel->description->depth)
        return fail(ACSIM_ERR_QUEUE_FULL, "uncommitted work fills the send queue's %u blocks: commit first",
                    channel->description->depth);
    if (channel->staged_count == channel->staged_capacity) {
        uint32_t capacity = 2 * channel->staged_capacity + 4;
        Acsim__Post__Operation *grown = reallocarray(channel->staged, capacity, sizeof *grown);
        if (!grown)
            return fail(ACSIM_ERR_NO_MEMORY, "out of host memory");
        channel->staged = grown;
        channel->staged_capacity = capacity;
    }
    channel->staged[channel->staged_count] = *operation;
    channel->staged[channel->staged_count++].ordered = channel->orders_next;
    channel->orders_next = false;
    channel->staged_blocks += blocks;
    return ACSIM_OK;
}

static acsim_status stage(acsim_channel *handle, uint32_t blocks, const Acsim__Post__Operation *operation)
{
    struct channel *channel;
    acsim_status status = object_enter(&channel_type, handle, &channel);
    if (status != ACSIM_OK)
        return status;
    status = check_operation(channel, operation);
    if (status == ACSIM_OK)
        status = append(channel, operation, blocks);
    connection_leave();
    return status;
}

#define OPERATION(name, ...) PB(Post__Operation, post__operation, .kind = KIND(name), __VA_ARGS__)

acsim_status acsim_channel_write(acsim_channel *channel, acsim_addr remote, acsim_addr local, size_t size)
{
    HOST_ENTER();
    return stage(channel, 1, OPERATION(WRITE, .remote = remote, .local = local, .size = size));
}

acsim_status acsim_channel_read(acsim_channel *channel, acsim_addr local, acsim_addr remote, size_t size)
{
    HOST_ENTER();
    return stage(channel, 1, OPERATION(READ, .remote = remote, .local = local, .size = size));
}

acsim_status acsim_channel_write_notify(acsim_channel *channel, acsim_addr remote, acsim_addr local, size_t size,
                                        acsim_addr notify, uint64_t value)
{
    HOST_ENTER();
    return stage(
        channel, 2,
        OPERATION(WRITE_NOTIFY, .remote = remote, .local = local, .size = size, .notify = notify, .value = value));
}

acsim_status acsim_channel_reduce(acsim_channel *channel, acsim_addr remote, acsim_addr local, size_t count,
                                  acsim_dtype type, acsim_remote_op op)
{
    HOST_ENTER();
    if (count > URMA_MAX_SIZE)
        return fail(ACSIM_ERR_LIMIT, "a transfer may move %d bytes, not %zu elements", URMA_MAX_SIZE, count);
    return stage(channel, 1,
                 OPERATION(REDUCE, .remote = remote, .local = local, .size = count * acsim_dtype_bits(type) / 8,
                           .reduce_type = type, .reduce_op = op));
}

acsim_status acsim_channel_fetch_add(acsim_channel *channel, acsim_addr remote, acsim_addr fetched, size_t size,
                                     uint64_t addend)
{
    HOST_ENTER();
    return stage(channel, 2, OPERATION(FETCH_ADD, .remote = remote, .local = fetched, .size = size, .value = addend));
}

acsim_status acsim_channel_compare_swap(acsim_channel *channel, acsim_addr remote, acsim_addr fetched, size_t size,
                                        uint64_t expected, uint64_t desired)
{
    HOST_ENTER();
    return stage(channel, 2,
                 OPERATION(COMPARE_SWAP, .remote = remote, .local = fetched, .size = size, .value = desired,
                           .expected = expected));
}

acsim_status acsim_channel_order(acsim_channel *channel)
{
    HOST_ENTER();
    struct channel *own;
    acsim_status status = object_enter(&channel_type, channel, &own);
    if (status != ACSIM_OK)
        return status;
    own->orders_next = true;
    connection_leave();
    return ACSIM_OK;
}

acsim_status acsim_channel_commit(acsim_channel *channel)
{
    HOST_ENTER();
    struct channel *own;
    acsim_status status = object_enter(&channel_type, channel, &own);
    if (status != ACSIM_OK)
        return status;
    /* Taken out of the channel, which another thread may post to or close while this one waits. */
    Acsim__Post__Operation *operations = own->staged, **pointers = calloc(own->staged_count + 1, sizeof *pointers);
    Acsim__Token token = *own->description->token;
    uint32_t count = own->staged_count;
    if (!pointers) {
        connection_leave();
        return fail(ACSIM_ERR_NO_MEMORY, "out of host memory");
    }
    own->staged = NULL;
    own->staged_count = own->staged_capacity = own->staged_blocks = 0;
    for (uint32_t i = 0; i < count; i++)
        pointers[i] = &operations[i];

    for (uint32_t sent = 0; sent < count && status == ACSIM_OK; sent += OPERATIONS_PER_REQUEST) {
        Acsim__Post *post =
            PB(Post, post, .channel = (uintptr_t)channel, .token = &token, .operations = pointers + sent,
               .n_operations = count - sent < OPERATIONS_PER_REQUEST ? count - sent : OPERATIONS_PER_REQUEST,
               .commit = true);
        status = connection_call(REQUEST(POST, post, post), NULL);
    }
    connection_leave();
    free(pointers);
    free(operations);
    return status;
}

acsim_status acsim_channel_drain(acsim_channel *channel)
{
    HOST_ENTER();
    struct channel *own;
    acsim_status status = object_enter(&channel_type, channel, &own);
    if (status != ACSIM_OK)
        return status;
    if (own->staged_count)
        status = fail(ACSIM_ERR_ARGUMENT, "posted work has not been committed, and draining never commits");
    else
        status = connection_call(NAMED(REQUEST(DRAIN, drain, PB_HANDLE(channel))), NULL);
    connection_leave();
    return status;
}

acsim_status acsim_channel_wait_notify(acsim_channel *channel, acsim_addr notify, uint64_t value, uint32_t timeout_ms)
{
    HOST_ENTER();
    Acsim__WaitNotify *wait =
        PB(WaitNotify, wait_notify, .channel = (uintptr_t)channel, .address = notify, .value = value);
    return ask(with_timeout(NAMED(REQUEST(WAIT_NOTIFY, wait_notify, wait)), timeout_ms), NULL);
}
