/* libacsim between ranks: meeting, collectives, exposing memory, and one-sided transfers. Part of <acsim/acsim.h>. */
#ifndef ACSIM_RANKS_H
#define ACSIM_RANKS_H

#include <acsim/acsim.h>
#include <acsim/collectives.h>
#include <acsim/remote_op.h>

ACSIM_BEGIN_C

typedef struct acsim_region acsim_region;
typedef struct acsim_channel acsim_channel;

/* Waits until `size` ranks have joined under `name`, which is then free again. Each `acsim run` has names of its own.
 * ACSIM_ERR_MISMATCH: the rank is taken, or the others gave another size. */
ACSIM_API acsim_status acsim_group_join(acsim_device *device, const char *name, uint32_t rank, uint32_t size,
                                        uint32_t timeout_ms, acsim_group **group);
/* Waits for this rank's collectives, and closes the channels opened through it. To the other ranks this one is then
 * gone. */
ACSIM_API acsim_status acsim_group_leave(acsim_group *group);
/* Every rank gives `size` bytes of host memory, at most 1024, and gets all of them in rank order. */
ACSIM_API acsim_status acsim_group_exchange(acsim_group *group, const void *mine, size_t size, void *all);
ACSIM_API acsim_status acsim_barrier(acsim_group *group);

/* Queues collectives or messages as one task, in which they do not block each other. The descriptions are copied.
 * Every rank makes the collectives of a group in the same order. If they disagree, or a rank that a call needs has
 * gone, the next synchronisation fails, and so does every later call on the group.
 * ACSIM_ERR_RANGE: a buffer is not inside one allocation. */
ACSIM_API acsim_status acsim_communicate(acsim_stream *stream, const acsim_collective *calls, uint32_t count);
/* Gives the failure that has broken the group, or ACSIM_ERR_PEER_LOST if one of its ranks has died. */
ACSIM_API acsim_status acsim_group_check(acsim_group *group);

/* Makes bytes of one allocation available to expose on channels. Peers find them by `tag`. */
ACSIM_API acsim_status acsim_region_register(acsim_device *device, const char *tag, acsim_addr address, size_t size,
                                             acsim_region **region);
/* From now on transfers to it fail. */
ACSIM_API acsim_status acsim_region_deregister(acsim_region *region);

typedef struct acsim_channel_spec {
    uint32_t peer;
    acsim_region *const *regions; /* what the peer may reach through its end */
    uint32_t region_count;
    uint32_t depth; /* 64-byte blocks in the send queue; 0 for 1024 */
} acsim_channel_spec;

/* Opens `count` channels, and waits until each peer has opened one to this rank; several to one peer pair up in order.
 * Open those of a ring or a mesh in one call, or the ranks will wait for each other. */
ACSIM_API acsim_status acsim_channels_open(acsim_group *group, const acsim_channel_spec *specs, uint32_t count,
                                           acsim_channel **channels);
ACSIM_API acsim_status acsim_channel_close(acsim_channel *channel);
/* The ChannelHandle that kernels pass to Hcomm. Use a channel from kernels or from the host, not both at once. */
ACSIM_API acsim_status acsim_channel_handle(acsim_channel *channel, acsim_addr *handle);
/* The peer's region with that tag. `size` may be NULL. */
ACSIM_API acsim_status acsim_channel_find_remote(acsim_channel *channel, const char *tag, acsim_addr *address,
                                                 size_t *size);

/* These post a transfer between device memories, of at most 256 MiB. It starts at the next commit, and local bytes are
 * in use until the drain after that. Transfers may take effect in any order unless acsim_channel_order says otherwise.
 * ACSIM_ERR_RANGE: the remote bytes are not inside one region, or the local ones not inside one allocation.
 * ACSIM_ERR_QUEUE_FULL: uncommitted work fills the send queue. Notifies and atomics take two blocks, the rest one. */
ACSIM_API acsim_status acsim_channel_write(acsim_channel *channel, acsim_addr remote, acsim_addr local, size_t size);
ACSIM_API acsim_status acsim_channel_read(acsim_channel *channel, acsim_addr local, acsim_addr remote, size_t size);
/* After the data, stores `value` in the peer's aligned 64-bit word at `notify`. */
ACSIM_API acsim_status acsim_channel_write_notify(acsim_channel *channel, acsim_addr remote, acsim_addr local,
                                                  size_t size, acsim_addr notify, uint64_t value);
/* Combines `count` elements of one of ACSIM_REMOTE_TYPES into the peer's, each indivisibly. */
ACSIM_API acsim_status acsim_channel_reduce(acsim_channel *channel, acsim_addr remote, acsim_addr local, size_t count,
                                            acsim_dtype type, acsim_remote_op op);
/* On the peer's aligned integer of 4 or 8 bytes, whose old value lands at the local `fetched`. */
ACSIM_API acsim_status acsim_channel_fetch_add(acsim_channel *channel, acsim_addr remote, acsim_addr fetched,
                                               size_t size, uint64_t addend);
ACSIM_API acsim_status acsim_channel_compare_swap(acsim_channel *channel, acsim_addr remote, acsim_addr fetched,
                                                  size_t size, uint64_t expected, uint64_t desired);
/* The next transfer that is posted starts only when all earlier ones on the channel are complete. */
ACSIM_API acsim_status acsim_channel_order(acsim_channel *channel);
ACSIM_API acsim_status acsim_channel_commit(acsim_channel *channel);
/* Waits for all committed transfers; it never commits. After one has failed, so does every later one.
 * ACSIM_ERR_REMOTE_ACCESS: the region is no longer registered. ACSIM_ERR_PEER_LOST: the peer has gone. */
ACSIM_API acsim_status acsim_channel_drain(acsim_channel *channel);
/* Waits until this rank's word at `notify` is at least `value`.
 * ACSIM_ERR_PEER_LOST: the channel's peer has gone without writing it. */
ACSIM_API acsim_status acsim_channel_wait_notify(acsim_channel *channel, acsim_addr notify, uint64_t value,
                                                 uint32_t timeout_ms);

ACSIM_END_C

#endif
