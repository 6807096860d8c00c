/* A channel as one Hcomm call of a kernel has it open. */
#ifndef URMA_PORT_H
#define URMA_PORT_H

#include "core/core.h"
#include "urma/channel.h"
#include "urma/entry.h"

enum { HCOMM_FAILED = -1 };

struct urma_port {
    struct core *core;
    const struct acsim_channel_entity *entity; /* the one that the handle names */
    struct urma_channel *channel;              /* has the rings; NULL for a channel that acsimd did not make */
    struct urma_queue queue;
};

/* Stops the launch unless `address` is the start of `size` bytes of GM. `what` is the kind of handle. */
const void *urma_follow_handle(struct core *core, uint64_t address, size_t size, const char *what);

/* Stops the launch unless `handle` is a channel with queues. */
void urma_port_open(struct urma_port *port, struct core *core, uint64_t handle);

/* The first of a table's regions that holds the bytes, or NULL. */
const struct acsim_registered_buffer *urma_find_buffer(const struct acsim_registered_buffer *buffers, uint32_t count,
                                                       uint64_t address, uint64_t size);

/* Gives the call's name as the user wrote it. */
const char *urma_list_name(const acsim_hcomm_list *list);
/* False, after a warning, if no entry can hold it. */
bool urma_request_of_list(struct core *core, const acsim_hcomm_list *list, struct urma_request *request);

/* Waits for committed work until `blocks` fit. False, after a warning, if they never will. */
bool urma_port_reserve(const struct urma_port *port, uint32_t blocks);
void urma_port_ring(const struct urma_port *port);
/* Gives what Drain does. */
int32_t urma_port_drain(const struct urma_port *port);

int32_t urma_port_lock(const struct urma_port *port);
int32_t urma_port_unlock(const struct urma_port *port);

#endif
