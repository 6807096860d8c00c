/* Groups and registered regions. */
#include "lib/objects.h"

const struct object_type group_type = {"group", sizeof(struct object), true};

acsim_status acsim_group_join(acsim_device *device, const char *name, uint32_t rank, uint32_t size, uint32_t timeout_ms,
                              acsim_group **group)
{
    HOST_ENTER();
    REQUIRE_POINTER(name);
    REQUIRE_POINTER(group);
    Acsim__GroupJoin *join =
        PB(GroupJoin, group_join, .device = (uintptr_t)device, .name = (char *)name, .rank = rank, .size = size);
    uint64_t handle;
    acsim_status status = ask(with_timeout(NAMED(REQUEST(GROUP_JOIN, group_join, join)), timeout_ms), &handle);
    if (status != ACSIM_OK || (status = connection_enter()) != ACSIM_OK)
        return status;
    if (object_add(&group_type, handle, (uintptr_t)device))
        *group = (acsim_group *)handle;
    else
        status = ACSIM_ERR_NO_MEMORY;
    connection_leave();
    return status;
}

acsim_status acsim_group_leave(acsim_group *group)
{
    HOST_ENTER();
    return object_destroy(group_type.name, group);
}

acsim_status acsim_group_exchange(acsim_group *group, const void *mine, size_t size, void *all)
{
    HOST_ENTER();
    if (size) {
        REQUIRE_POINTER(mine);
        REQUIRE_POINTER(all);
    }
    acsim_status status = connection_enter();
    if (status != ACSIM_OK)
        return status;
    struct answer answer = {0};
    Acsim__GroupExchange *exchange =
        PB(GroupExchange, group_exchange, .group = (uintptr_t)group, .data = {size, (uint8_t *)mine});
    status = connection_call(NAMED(REQUEST(GROUP_EXCHANGE, group_exchange, exchange)), &answer);
    connection_leave();
    if (status == ACSIM_OK && size)
        memcpy(all, answer.reply->data.data, answer.reply->data.len);
    arena_free(&answer.arena);
    return status;
}

acsim_status acsim_barrier(acsim_group *group)
{
    HOST_ENTER();
    return acsim_group_exchange(group, NULL, 0, NULL);
}

acsim_status acsim_region_register(acsim_device *device, const char *tag, acsim_addr address, size_t size,
                                   acsim_region **region)
{
    HOST_ENTER();
    REQUIRE_POINTER(tag);
    REQUIRE_POINTER(region);
    uint64_t handle;
    acsim_status status = ask(REQUEST(REGION_REGISTER, region_register,
                                      PB(RegionRegister, region_register, .device = (uintptr_t)device,
                                         .tag = (char *)tag, .address = address, .size = size)),
                              &handle);
    if (status == ACSIM_OK)
        *region = (acsim_region *)handle;
    return status;
}

acsim_status acsim_region_deregister(acsim_region *region)
{
    HOST_ENTER();
    return object_destroy("region", region);
}
