/* The only place where bytes cross to a peer. */
#ifndef URMA_PAYLOAD_H
#define URMA_PAYLOAD_H

#include "urma/rings.h"

/* The local side of a well-formed entry. */
struct urma_payload {
    const struct urma_segment *segments;
    uint32_t segment_count;
    uint64_t size; /* at the peer */
};

struct urma_payload urma_payload_of(const union urma_wqe *wqe);

/* Carries out an entry that has passed every check. */
void urma_transfer(const union urma_wqe *wqe);

#endif
