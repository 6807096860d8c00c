#include "rank.h"

#include "memory.h"
#include "slab.h"

#include <utlist.h>

static void destroy_rank(struct object *object)
{
    struct rank *rank = (struct rank *)object;
    while (rank->objects)
        object_destroy(rank->objects->prev);
    while (rank->allocations)
        allocation_disown(rank->allocations);
    if (rank->pool)
        slab_pool_close(rank->pool);
    DL_DELETE(object->client->ranks, rank);
    free(rank);
}

const struct object_type rank_type = {"device", sizeof(struct rank), destroy_rank};

Acsim__Code handle_device_open(struct call *call, const Acsim__DeviceOpen *request)
{
    if (request->index >= server.devices)
        return fail(call, CODE(ARGUMENT), "there is no device %u: this acsimd has %u (see acsimd --devices)",
                    request->index, server.devices);
    const acsim_soc *soc = acsim_soc_find(request->soc);
    if (!soc)
        return fail(call, CODE(ARGUMENT), "\"%.64s\" is no known SoC; dav-2201 and dav-3510 name the default ones",
                    request->soc);
    struct rank *rank = object_create(call, &rank_type, NULL);
    if (!rank)
        return call->failure;

    DL_APPEND(call->client->ranks, rank);
    rank->device = request->index;
    rank->soc = soc;
    snprintf(rank->name, sizeof rank->name, "device %u", rank->device);
    rank->pool = slab_pool_create();
    if (!rank->pool) {
        object_destroy(&rank->object);
        return fail_no_memory(call);
    }
    return reply_handle(call, rank->object.handle);
}
