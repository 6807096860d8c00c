/* The table in device memory by which a kernel reaches each peer of a shared queue. */
#include "hccl/channels/resources.h"

static acsim_status describe_peer(ChannelHandle channel, acsim_addr place)
{
    struct acsim_channel_entity entity;
    struct acsim_sq_context context;
    acsim_status status = acsim_read(&entity, channel, sizeof entity);
    if (status != ACSIM_OK || (status = acsim_read(&context, (uintptr_t)entity.sqContextAddr, sizeof context)))
        return status;
    uint64_t eid[2];
    memcpy(eid, context.contextInfo.ubJfs.remoteEID, sizeof eid);
    struct acsim_multi_channel_peer peer = {(uintptr_t)entity.remoteBufferAddr, entity.remoteBufferNum,
                                            context.contextInfo.ubJfs.tpID, eid[0], eid[1]};
    return acsim_write(place, &peer, sizeof peer);
}

HcclResult multi_channel_create(struct resources *resources, const ChannelHandle *channels, uint32_t count,
                                MultiChannelHandle *handle)
{
    struct acsim_multi_channel table = {channels[0], count, ACSIM_MULTI_CHANNEL_MARK};
    size_t peer_size = sizeof(struct acsim_multi_channel_peer);
    void *memory;
    HCCL_TRY(context_create(resources, NULL, COMM_ENGINE_AIV, sizeof table + count * peer_size, &memory));
    table.remoteInfoAddr = (uintptr_t)memory + sizeof table;
    for (uint32_t i = 0; i < count; i++)
        HCCL_TRY(hccl_result(describe_peer(channels[i], table.remoteInfoAddr + i * peer_size)));
    *handle = (uintptr_t)memory;
    return hccl_result(acsim_write(*handle, &table, sizeof table));
}
