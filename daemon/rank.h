/* An opened device. It is the unit that owns memory and streams, and that meets other ranks. */
#ifndef DAEMON_RANK_H
#define DAEMON_RANK_H

#include "object.h"

#include <acsim/soc.h>

struct rank {
    struct object object;
    uint32_t device;
    const acsim_soc *soc;
    char name[24]; /* "device 3"; "rank 3" from its first group on */
    bool has_joined;
    struct object *objects;
    struct slab_pool *pool;
    struct allocation *allocations;
    uint64_t allocation_count;
    uint64_t allocated_bytes;
    struct rank *prev, *next;
};

extern const struct object_type rank_type;

Acsim__Code handle_device_open(struct call *call, const Acsim__DeviceOpen *request);

#endif
