/* Opening and closing channels. */
#include "channel.h"

#include <sys/random.h>
#include <utlist.h>

enum { DEFAULT_DEPTH = 1024, MAX_CHANNELS_AT_ONCE = 1024 };

static void revoke_target_region(struct channel *channel, uint32_t index)
{
    SHARED_STORE(&channel->target.regions[index].generation, 0);
    SHARED_STORE(&channel_memory(channel)->target.regions[index].generation, 0);
    if (channel->granted[index])
        grant_remove(channel->object.client, channel->granted[index]);
    channel->granted[index] = NULL;
}

void channel_withdraw(struct channel *channel, const struct region *region)
{
    for (uint32_t i = 0; i < channel->exposed.region_count; i++) {
        if (channel->exposed_regions[i] != region)
            continue;
        channel->exposed_regions[i] = NULL;
        channel->exposed.regions[i].generation = 0;
        if (channel->peer)
            revoke_target_region(channel->peer, i);
    }
}

void channel_free(struct channel *channel)
{
    for (uint32_t i = 0; i < channel->target.region_count; i++)
        free(channel->remote_tags[i]);
    free(channel);
}

/* The other end keeps its grants, so a transfer that it has begun completes. */
static void destroy_channel(struct object *object)
{
    struct channel *channel = (struct channel *)object, *peer = channel->peer;
    if (peer) {
        SHARED_STORE(&peer->target.gone, 1);
        SHARED_STORE(&channel_memory(peer)->target.gone, 1);
        peer->peer = NULL;
        wait_list_wake(&peer->changed);
    }
    for (uint32_t i = 0; i < channel->target.region_count; i++)
        revoke_target_region(channel, i);
    if (channel->memory)
        allocation_disown(channel->memory);
    DL_DELETE(channel->member->channels, channel);
    wait_list_wake(&channel->member->channel_connected);
    wait_list_wake(&channel->changed);
    channel->member = NULL;
    if (!channel->run)
        channel_free(channel);
}

const struct object_type channel_type = {"channel", sizeof(struct channel), destroy_channel};

static void attach(struct channel *channel, struct channel *peer)
{
    channel->peer = peer;
    channel->connected = true;
    channel->target = peer->exposed;
    for (uint32_t i = 0; i < channel->target.region_count; i++) {
        const struct region *region = peer->exposed_regions[i];
        channel->remote_tags[i] = region ? strdup(region->tag) : NULL;
        if (region && channel->remote_tags[i] && grant_add(channel->object.client, region->allocation, GM_REMOTE))
            channel->granted[i] = region->allocation;
        else
            channel->target.regions[i].generation = 0;
    }
    urma_channel_init(channel_memory(channel), channel->depth, &channel->exposed, &channel->target);
    wait_list_wake(&channel->member->channel_connected);
}

/* Pairs it with the peer's oldest end that is waiting for this rank. A rank's channel to itself is its own peer. */
static void try_to_connect(struct channel *channel)
{
    const struct member *other = channel->member->group->seats[channel->peer_rank].member;
    struct channel *peer;
    DL_FOREACH(other ? other->channels : NULL, peer) {
        if (peer->connected || peer->peer_rank != channel->member->rank)
            continue;
        attach(channel, peer);
        if (peer != channel)
            attach(peer, channel);
        return;
    }
}

static Acsim__Code check_end(struct call *call, const struct member *member, const Acsim__ChannelsOpen__End *end)
{
    if (end->peer >= member->group->size)
        return fail(call, CODE(ARGUMENT), "there is no rank %u in a group of %u", end->peer, member->group->size);
    if (end->depth == 1 || end->depth > URMA_MAX_DEPTH || (end->depth & (end->depth - 1)))
        return fail(call, CODE(ARGUMENT), "a queue's depth is a power of two from 2 to %d, not %u", URMA_MAX_DEPTH,
                    end->depth);
    if (end->n_regions > URMA_MAX_REGIONS)
        return fail(call, CODE(LIMIT), "a channel may expose %d regions, not %zu", URMA_MAX_REGIONS, end->n_regions);
    for (size_t i = 0; i < end->n_regions; i++) {
        const struct region *region = object_find(call, &region_type, end->regions[i]);
        if (!region)
            return call->failure;
        if (!region->allocation || region->object.rank != member->object.rank)
            return fail(call, CODE(ARGUMENT), "region \"%s\" %s", region->tag,
                        region->allocation ? "is on another device" : "has been freed");
    }
    return CODE(OK);
}

static struct channel *create_channel(struct call *call, struct member *member, const Acsim__ChannelsOpen__End *end)
{
    struct channel *channel = object_create(call, &channel_type, member->object.rank);
    if (!channel)
        return NULL;
    channel->member = member;
    channel->peer_rank = end->peer;
    channel->depth = end->depth ? end->depth : DEFAULT_DEPTH;
    DL_APPEND(member->channels, channel);

    struct urma_target *exposed = &channel->exposed;
    exposed->rank = member->rank;
    exposed->token_id = channel->object.handle & URMA_TOKEN_ID_MASK;
    (void)!getrandom(&exposed->token_value, sizeof exposed->token_value, GRND_NONBLOCK);
    exposed->region_count = end->n_regions;
    for (size_t i = 0; i < end->n_regions; i++) {
        struct region *region = channel->exposed_regions[i] = object_find(call, &region_type, end->regions[i]);
        exposed->regions[i] = (struct urma_region){region->address, region->size, 1};
    }
    channel->memory = allocation_create(call, member->object.rank, urma_channel_size(channel->depth), GM_CHANNEL);
    return channel;
}

/* The channels of one request have consecutive handles, from call->state. */
static struct channel *nth_channel(const struct call *call, size_t index)
{
    struct object *object = call->state ? object_lookup(call->client, call->state + index) : NULL;
    return object && object->type == &channel_type ? (struct channel *)object : NULL;
}

static Acsim__Code create_all(struct call *call, struct member *member, const Acsim__ChannelsOpen *request)
{
    if (request->n_ends == 0 || request->n_ends > MAX_CHANNELS_AT_ONCE)
        return fail(call, CODE(ARGUMENT), "one call opens 1 to %d channels, not %zu", MAX_CHANNELS_AT_ONCE,
                    request->n_ends);
    for (size_t i = 0; i < request->n_ends; i++)
        if (check_end(call, member, request->ends[i]) != CODE(OK))
            return call->failure;
    for (size_t i = 0; i < request->n_ends && call->failure == CODE(OK); i++) {
        const struct channel *channel = create_channel(call, member, request->ends[i]);
        if (channel && i == 0)
            call->state = channel->object.handle;
    }
    for (size_t i = 0; i < request->n_ends && call->failure == CODE(OK); i++)
        try_to_connect(nth_channel(call, i));
    return call->failure;
}

static Acsim__Channel *describe(struct arena *arena, const struct channel *channel)
{
    const struct urma_target *target = &channel->target;
    Acsim__Channel *message = arena_message(arena, &acsim__channel__descriptor);
    Acsim__Token *token = arena_message(arena, &acsim__token__descriptor);
    Acsim__Channel__Region *regions = arena_allocate(arena, target->region_count * sizeof *regions);
    Acsim__Channel__Region **pointers = arena_allocate(arena, target->region_count * sizeof *pointers);
    if (arena->failed)
        return NULL;
    for (uint32_t i = 0; i < target->region_count; i++) {
        regions[i] = *PB(Channel__Region, channel__region, .tag = channel->remote_tags[i],
                         .address = target->regions[i].address, .size = target->regions[i].size);
        pointers[i] = &regions[i];
    }
    *token = *PB(Token, token, .id = target->token_id, .value = target->token_value);
    *message = *PB(Channel, channel, .handle = channel->object.handle, .entity = channel->memory->range.base,
                   .depth = channel->depth, .token = token, .n_remote = target->region_count, .remote = pointers);
    return message;
}

static Acsim__Code reply_when_connected(struct call *call, struct member *member, size_t count)
{
    const struct channel *waiting = NULL;
    for (size_t i = count; i-- > 0;) {
        const struct channel *channel = nth_channel(call, i);
        if (!channel)
            return fail(call, CODE(HANDLE), "a channel was destroyed while it was being opened");
        if (!channel->connected && seat_is_gone(&member->group->seats[channel->peer_rank]))
            return fail_peer_lost(call, member->group, channel->peer_rank);
        waiting = channel->connected ? waiting : channel;
    }
    if (waiting)
        return call_wait(call, &member->channel_connected, &waiting->object, "rank %u to open its end of a channel",
                         waiting->peer_rank);

    Acsim__Channels *channels = arena_message(&call->arena, &acsim__channels__descriptor);
    Acsim__Channel **list = arena_allocate(&call->arena, count * sizeof *list);
    for (size_t i = 0; i < count && !call->arena.failed; i++)
        list[i] = describe(&call->arena, nth_channel(call, i));
    if (call->arena.failed)
        return fail_no_memory(call);
    channels->channels = list;
    channels->n_channels = count;
    call->reply.result_case = ACSIM__REPLY__RESULT_CHANNELS;
    call->reply.channels = channels;
    return CODE(OK);
}

Acsim__Code handle_channels_open(struct call *call, const Acsim__ChannelsOpen *request)
{
    struct member *member = member_find(call, request->group);
    if (member && (call->state || create_all(call, member, request) == CODE(OK)))
        reply_when_connected(call, member, request->n_ends);
    for (size_t i = 0; i < request->n_ends && call->failure != CODE(OK); i++) {
        struct channel *channel = nth_channel(call, i);
        if (channel)
            object_destroy(&channel->object);
    }
    return call->failure;
}
