#include "urma/channel.h"

#include <string.h>

_Static_assert(sizeof(struct acsim_channel_entity) == 256 && offsetof(struct acsim_channel_entity, sqHead) == 144,
               "ChannelEntity layout");
_Static_assert(sizeof(struct acsim_sq_context) == 128 && sizeof(struct acsim_cq_context) == 128, "context layout");
_Static_assert(sizeof(struct acsim_registered_buffer) == 64 && sizeof(struct acsim_registered_notify) == 64,
               "table layout");
_Static_assert(sizeof(struct acsim_multi_channel) == 24 && sizeof(struct acsim_multi_channel_peer) == 32,
               "MultiChannelEntity layout");
_Static_assert(sizeof(struct urma_eid) == URMA_EID_SIZE, "EID layout");

struct urma_queue urma_channel_queue(struct urma_channel *channel, uint32_t depth)
{
    return (struct urma_queue){
        .entity = &channel->entity,
        .sq = channel->rings,
        .cq = (struct urma_cqe *)(channel->rings + (size_t)depth * URMA_BLOCK_SIZE),
        .sq_depth = depth,
        .cq_depth = depth,
        .sq_head = &channel->sq_head,
        .sq_tail = &channel->sq_tail,
        .sq_doorbell = &channel->sq_doorbell,
        .cq_tail = &channel->cq_tail,
        .cq_doorbell = &channel->cq_doorbell,
    };
}

static void describe_regions(struct acsim_registered_buffer *buffers, const struct urma_target *target,
                             enum acsim_buffer_type type)
{
    for (uint32_t i = 0; i < target->region_count; i++) {
        buffers[i].type = type;
        buffers[i].bufferInfo.rma.addr = target->regions[i].address;
        buffers[i].bufferInfo.rma.size = target->regions[i].size;
        buffers[i].bufferInfo.rma.protectionInfo =
            (struct acsim_protection){PROTECTION_TYPE_UB, {.ub = {target->token_id, target->token_value}}};
    }
}

static void describe_queues(struct urma_channel *channel, const struct urma_connection *connection)
{
    uint32_t depth = connection->depth, id = connection->local->token_id, peer = connection->remote->rank;
    struct urma_queue queue = urma_channel_queue(connection->queue, depth);
    channel->sq_context =
        (struct acsim_sq_context){SQ_CONTEXT_TYPE_UB_JFS,
                                  {.ubJfs = {(uintptr_t)queue.sq, (uintptr_t)queue.sq_head, (uintptr_t)queue.sq_tail,
                                             (uintptr_t)queue.sq_doorbell, id, URMA_BLOCK_SIZE, depth, peer}}};
    channel->cq_context = (struct acsim_cq_context){
        CQ_CONTEXT_TYPE_UB_JFC,
        {.ubJfc = {(uintptr_t)queue.cq, (uintptr_t)&connection->queue->cq_lock, (uintptr_t)queue.cq_tail,
                   (uintptr_t)queue.cq_doorbell, id, URMA_BLOCK_SIZE, depth}}};
    memcpy(channel->sq_context.contextInfo.ubJfs.remoteEID, &(struct urma_eid){(uintptr_t)channel, peer},
           URMA_EID_SIZE);
    channel->entity.sqNum = channel->entity.cqNum = 1;
    channel->entity.sqContextAddr = &channel->sq_context;
    channel->entity.cqContextAddr = &channel->cq_context;
}

void urma_channel_connect(struct urma_channel *channel, const struct urma_connection *connection)
{
    struct acsim_channel_entity *entity = &channel->entity;
    struct acsim_registered_buffer *remote = channel->buffers, *local = remote + connection->remote->region_count;
    enum acsim_buffer_type type = connection->queue ? REGED_BUFFER_RMA : REGED_BUFFER_IPC;
    channel->target = *connection->remote;
    describe_regions(remote, connection->remote, type);
    describe_regions(local, connection->local, type);

    entity->abiHeader = (struct acsim_abi_header){.version = 1, .size = sizeof *entity};
    entity->engine = COMM_ENGINE_AIV;
    entity->protocol = connection->queue ? COMM_PROTOCOL_UBC_CTP : COMM_PROTOCOL_UB_MEM;
    entity->localBufferNum = connection->local->region_count;
    entity->remoteBufferNum = connection->remote->region_count;
    entity->localBufferAddr = local;
    entity->remoteBufferAddr = remote;
    if (connection->queue)
        describe_queues(channel, connection);
}

const struct urma_region *urma_target_find(const struct urma_target *target, uint64_t address, uint64_t size)
{
    const struct urma_region *revoked = NULL;
    for (uint32_t i = 0; i < target->region_count && i < URMA_MAX_REGIONS; i++) {
        const struct urma_region *region = &target->regions[i];
        if (!range_covers(region->address, region->size, address, size))
            continue;
        if (SHARED_LOAD(&region->generation))
            return region;
        revoked = region;
    }
    return revoked;
}
