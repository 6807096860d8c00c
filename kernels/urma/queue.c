#include "urma/queue.h"

#include <string.h>

static uint32_t blocks_in_use(const struct urma_queue *queue)
{
    return SHARED_LOAD(queue->sq_head) - SHARED_LOAD(queue->sq_tail);
}

/* With nothing outstanding the tails are the truth, whoever moved them. */
static void settle_if_idle(const struct urma_queue *queue)
{
    if (blocks_in_use(queue) == 0)
        queue->entity->cqHead = queue->entity->committed_completions = SHARED_LOAD(queue->cq_tail);
}

static bool peek_completion(const struct urma_queue *queue, union urma_cqe_head *head)
{
    uint32_t tail = SHARED_LOAD(queue->cq_tail);
    head->word = SHARED_LOAD(&queue->cq[urma_slot(tail, queue->cq_depth)].head);
    return blocks_in_use(queue) != 0 && head->owner == urma_owner_bit(tail, queue->cq_depth);
}

bool urma_completion_ready(const struct urma_queue *queue)
{
    return peek_completion(queue, &(union urma_cqe_head){0});
}

static bool consume_completion(const struct urma_queue *queue)
{
    union urma_cqe_head head;
    if (!peek_completion(queue, &head))
        return false;
    struct acsim_channel_entity *entity = queue->entity;
    if (!entity->first_failure)
        entity->first_failure = head.status << 8 | head.substatus;

    /* One completion also retires the entries before it that asked for none. */
    uint32_t depth = queue->sq_depth, sq_tail = SHARED_LOAD(queue->sq_tail), cq_tail = SHARED_LOAD(queue->cq_tail) + 1;
    sq_tail += urma_slot(head.entry_index + depth - urma_slot(sq_tail, depth), depth) + 1;
    entity->sqTail = sq_tail;
    entity->cqTail = cq_tail;
    SHARED_STORE(queue->sq_tail, sq_tail);
    SHARED_STORE(queue->cq_tail, cq_tail);
    SHARED_STORE(queue->cq_doorbell, cq_tail & URMA_CQ_DOORBELL_MASK);
    return true;
}

bool urma_make_room(const struct urma_queue *queue, uint32_t blocks)
{
    for (uint32_t consumed = 0; (uint64_t)blocks_in_use(queue) + blocks > queue->sq_depth; consumed++)
        if (consumed == queue->cq_depth || !consume_completion(queue))
            return false;
    return true;
}

static uint8_t *block_at(const struct urma_queue *queue, uint32_t index)
{
    return queue->sq + (size_t)urma_slot(index, queue->sq_depth) * URMA_BLOCK_SIZE;
}

uint32_t urma_post(const struct urma_queue *queue, union urma_wqe *wqe)
{
    settle_if_idle(queue);
    uint32_t head = SHARED_LOAD(queue->sq_head), blocks = urma_blocks_of(&wqe->header);
    bool completes = wqe->header.flags & ACSIM_HCOMM_COMPLETION;
    wqe->header.block_index = urma_slot(head, queue->sq_depth);
    wqe->header.owner = urma_owner_bit(head, queue->sq_depth);
    for (uint32_t i = 0; i < blocks; i++)
        memcpy(block_at(queue, head + i), wqe->blocks[i], URMA_BLOCK_SIZE);
    queue->entity->cqHead += completes;
    queue->entity->last_is_silent = !completes;
    queue->entity->sqHead = head + blocks;
    SHARED_STORE(queue->sq_head, head + blocks);
    return head + blocks;
}

uint32_t urma_fetch(const struct urma_queue *queue, uint32_t index, union urma_wqe *wqe)
{
    memcpy(wqe->blocks[0], block_at(queue, index), URMA_BLOCK_SIZE);
    uint32_t blocks = urma_blocks_of(&wqe->header);
    for (uint32_t i = 1; i < blocks; i++)
        memcpy(wqe->blocks[i], block_at(queue, index + i), URMA_BLOCK_SIZE);
    return blocks;
}

void urma_post_all(const struct urma_queue *queue, const uint8_t *entries, uint32_t blocks)
{
    struct urma_queue staged = {.sq = (uint8_t *)entries, .sq_depth = blocks};
    for (uint32_t block = 0; block < blocks;) {
        union urma_wqe wqe;
        block += urma_fetch(&staged, block, &wqe);
        urma_post(queue, &wqe);
    }
}

void urma_commit(const struct urma_queue *queue)
{
    uint32_t head = SHARED_LOAD(queue->sq_head);
    SHARED_STORE(&queue->entity->committed_head, head);
    queue->entity->committed_completions = queue->entity->cqHead;
    SHARED_STORE(queue->sq_doorbell, head);
}

enum urma_backlog urma_collect(const struct urma_queue *queue)
{
    for (uint32_t consumed = 0; consumed < queue->cq_depth && consume_completion(queue); consumed++) {
    }
    settle_if_idle(queue);
    uint32_t tail = SHARED_LOAD(queue->cq_tail);
    if ((int32_t)(queue->entity->cqHead - tail) <= 0)
        return URMA_DRAINED;
    return (int32_t)(queue->entity->committed_completions - tail) > 0 ? URMA_IN_FLIGHT : URMA_UNCOMMITTED;
}

enum urma_status urma_take_failure(const struct urma_queue *queue)
{
    enum urma_status failure = queue->entity->first_failure;
    queue->entity->first_failure = URMA_SUCCESS;
    return failure;
}
