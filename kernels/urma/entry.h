/* Writing a transfer as a send-queue entry. */
#ifndef URMA_ENTRY_H
#define URMA_ENTRY_H

#include "urma/rings.h"

/* Whom an entry goes to, and what admits it there. */
struct urma_route {
    uint32_t tp_id;
    uint32_t token_id;
    uint32_t token_value;
    const uint8_t *eid;
};

struct urma_request {
    enum urma_opcode opcode;
    uint32_t flags;
    uint64_t remote;
    const acsim_hcomm_segment *segments; /* as many as the entry holds; none with ACSIM_HCOMM_INLINE */
    uint32_t segment_count;
    uint32_t inline_size;
    uint64_t notify;
    uint64_t value; /* for the notify word, inline, the addend, or the new value */
    uint64_t expected;
    acsim_dtype reduce_type; /* these two with URMA_REDUCE */
    acsim_remote_op reduce_op;
};

/* A size that the field cannot hold must fail in the engine, not shrink. */
static inline acsim_hcomm_segment urma_segment_of(const void *address, uint64_t size)
{
    return (acsim_hcomm_segment){(uint8_t *)address, size > UINT32_MAX ? UINT32_MAX : (uint32_t)size};
}

/* The bytes that it reaches at the peer. */
uint64_t urma_request_size(const struct urma_request *request);

/* Gives the entry's blocks. */
uint32_t urma_encode(union urma_wqe *wqe, const struct urma_route *route, const struct urma_request *request);

/* The type that an entry's code stands for, or ACSIM_DTYPE_COUNT. */
acsim_dtype urma_reduce_type(uint32_t code);
bool urma_can_reduce(acsim_dtype type, uint32_t op);

#endif
