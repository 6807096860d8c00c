/* One end of a URMA channel. The client can write all of the channel's memory, so what matters is kept here. */
#ifndef DAEMON_CHANNEL_H
#define DAEMON_CHANNEL_H

#include "memory.h"
#include "region.h"
#include "urma/engine.h"

struct channel {
    struct object object;
    struct member *member;
    uint32_t peer_rank;
    struct channel *peer; /* the other end, while both exist */
    bool connected;       /* stays set when the other end goes */
    struct allocation *memory;
    uint32_t depth;

    struct urma_target exposed;
    struct region *exposed_regions[URMA_MAX_REGIONS]; /* NULL where withdrawn */
    struct urma_target target;
    struct allocation *granted[URMA_MAX_REGIONS]; /* behind the target's regions; NULL where withdrawn */
    char *remote_tags[URMA_MAX_REGIONS];

    struct engine_run *run; /* while a worker runs the engine */
    enum urma_status failure;
    char fault[URMA_FAULT_SIZE];
    struct wait_list changed;    /* either end's engine has run, or the other end has gone */
    struct channel *prev, *next; /* among the member's */
};

extern const struct object_type channel_type;

static inline struct urma_channel *channel_memory(const struct channel *channel)
{
    return (struct urma_channel *)channel->memory->range.base;
}

/* Ends the peer's access to `region` through this channel. */
void channel_withdraw(struct channel *channel, const struct region *region);

/* Frees a channel whose handle is gone. */
void channel_free(struct channel *channel);

Acsim__Code handle_channels_open(struct call *call, const Acsim__ChannelsOpen *request);

/* In transfer.c. */
Acsim__Code handle_post(struct call *call, const Acsim__Post *request);
Acsim__Code handle_drain(struct call *call, const Acsim__Handle *request);
Acsim__Code handle_wait_notify(struct call *call, const Acsim__WaitNotify *request);

#endif
