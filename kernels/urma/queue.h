/* The sender's side of a channel: posting entries, ringing the doorbell and consuming completions.
 * Kernels and acsimd share it. Nothing here waits, or trusts a counter further than taking it modulo the depth. */
#ifndef URMA_QUEUE_H
#define URMA_QUEUE_H

#include "urma/rings.h"

struct urma_queue {
    struct acsim_channel_entity *entity;
    uint8_t *sq;
    struct urma_cqe *cq;
    uint32_t sq_depth;
    uint32_t cq_depth;
    uint32_t *sq_head, *sq_tail, *sq_doorbell, *cq_tail, *cq_doorbell;
};

/* Consumes completions while `blocks` do not fit. False if they still do not. */
bool urma_make_room(const struct urma_queue *queue, uint32_t blocks);

/* Needs room. Stamps the entry with its place, and gives the new head. */
uint32_t urma_post(const struct urma_queue *queue, union urma_wqe *wqe);

/* The same for whole entries that lie one after the other. */
void urma_post_all(const struct urma_queue *queue, const uint8_t *entries, uint32_t blocks);

/* Copies out the entry that starts at block `index`, and gives its blocks. */
uint32_t urma_fetch(const struct urma_queue *queue, uint32_t index, union urma_wqe *wqe);

void urma_commit(const struct urma_queue *queue);

bool urma_completion_ready(const struct urma_queue *queue);

enum urma_backlog { URMA_DRAINED, URMA_IN_FLIGHT, URMA_UNCOMMITTED };

/* Consumes the completions that are there, and says what remains. */
enum urma_backlog urma_collect(const struct urma_queue *queue);

/* The first failure consumed since this was last asked. */
enum urma_status urma_take_failure(const struct urma_queue *queue);

#endif
