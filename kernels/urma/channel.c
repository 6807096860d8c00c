#include "urma/channel.h"

#include <string.h>

_Static_assert(sizeof(struct acsim_channel_entity) == 256 && offsetof(struct acsim_channel_entity, sqHead) == 144,
               "ChannelEntity layout");
_Static_assert(sizeof(struct acsim_sq_context) == 128 && sizeof(struct acsim_cq_context) == 128, "context layout");
_Static_assert(sizeof(struct acsim_registered_buffer) == 64, "RegedBufferEntity layout");

struct urma_queue urma_channel_queue(struct urma_channel *channel, uint32_t depth, uint32_t remote_rank)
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
        .tp_id = remote_rank,
        .remote_eid = channel->sq_context.contextInfo.ubJfs.remoteEID,
    };
}

static void describe_regions(struct acsim_registered_buffer *buffers, const struct urma_target *target)
{
    for (uint32_t i = 0; i < target->region_count; i++) {
        buffers[i].type = REGED_BUFFER_RMA;
        buffers[i].bufferInfo.rma.addr = target->regions[i].address;
        buffers[i].bufferInfo.rma.size = target->regions[i].size;
        buffers[i].bufferInfo.rma.protectionInfo =
            (struct acsim_protection){PROTECTION_TYPE_UB, {.ub = {target->token_id, target->token_value}}};
    }
}

void urma_channel_init(struct urma_channel *channel, uint32_t depth, const struct urma_target *local,
                       const struct urma_target *remote)
{
    struct urma_queue queue = urma_channel_queue(channel, depth, remote->rank);
    *channel = (struct urma_channel){
        .entity = {.abiHeader = {.version = 1, .size = sizeof channel->entity},
                   .engine = COMM_ENGINE_AIV,
                   .protocol = COMM_PROTOCOL_UBC_CTP,
                   .localBufferNum = local->region_count,
                   .remoteBufferNum = remote->region_count,
                   .sqNum = 1,
                   .cqNum = 1,
                   .localBufferAddr = channel->local_buffers,
                   .remoteBufferAddr = channel->remote_buffers,
                   .sqContextAddr = &channel->sq_context,
                   .cqContextAddr = &channel->cq_context},
        .sq_context = {SQ_CONTEXT_TYPE_UB_JFS,
                       {.ubJfs = {(uintptr_t)queue.sq, (uintptr_t)queue.sq_head, (uintptr_t)queue.sq_tail,
                                  (uintptr_t)queue.sq_doorbell, local->token_id, URMA_BLOCK_SIZE, depth, queue.tp_id}}},
        .cq_context = {CQ_CONTEXT_TYPE_UB_JFC,
                       {.ubJfc = {(uintptr_t)queue.cq, (uintptr_t)&channel->cq_lock, (uintptr_t)queue.cq_tail,
                                  (uintptr_t)queue.cq_doorbell, local->token_id, URMA_BLOCK_SIZE, depth}}},
        .depth = depth,
        .target = *remote,
    };
    memcpy(channel->sq_context.contextInfo.ubJfs.remoteEID, &remote->rank, sizeof remote->rank);
    describe_regions(channel->local_buffers, local);
    describe_regions(channel->remote_buffers, remote);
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
