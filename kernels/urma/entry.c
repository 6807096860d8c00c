#include "urma/entry.h"

#include <string.h>

enum { NO_REDUCE_CODE = 15 };

static uint32_t reduce_code(acsim_dtype type)
{
#define IF_TYPE(id, code)                                                                                              \
    if (type == ACSIM_##id)                                                                                            \
        return code;
    ACSIM_REMOTE_TYPES(IF_TYPE)
    return NO_REDUCE_CODE;
}

acsim_dtype urma_reduce_type(uint32_t given)
{
#define IF_CODE(id, code)                                                                                              \
    if (given == (code))                                                                                               \
        return ACSIM_##id;
    ACSIM_REMOTE_TYPES(IF_CODE)
    return ACSIM_DTYPE_COUNT;
}

bool urma_can_reduce(acsim_dtype type, uint32_t op)
{
    return reduce_code(type) != NO_REDUCE_CODE && op >= ACSIM_REMOTE_MAX && op <= ACSIM_REMOTE_SUM;
}

uint64_t urma_request_size(const struct urma_request *request)
{
    uint64_t size = request->inline_size;
    for (uint32_t i = 0; i < request->segment_count; i++)
        size += request->segments[i].len;
    return size;
}

static void encode_operands(union urma_wqe *wqe, const struct urma_request *request)
{
    uint32_t size = wqe->fetched.size == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
    memcpy(wqe->operands, &request->value, size);
    if (request->opcode == URMA_COMPARE_SWAP)
        memcpy(wqe->operands + size, &request->expected, size);
}

uint32_t urma_encode(union urma_wqe *wqe, const struct urma_route *route, const struct urma_request *request)
{
    wqe->header = (struct urma_sqe){
        .flags = request->flags & 0xFF,
        .token_enabled = 1,
        .remote_jetty_type = 1,
        .opcode = request->opcode,
        .inline_size = request->inline_size,
        .tp_id = route->tp_id,
        .segment_count = request->segment_count,
        .token_id = route->token_id,
        .token_value = route->token_value,
        .remote_address = request->remote,
    };
    memcpy(wqe->header.remote_eid, route->eid, URMA_EID_SIZE);
    if (request->flags & URMA_REDUCE) {
        wqe->header.reduce_type = reduce_code(request->reduce_type);
        wqe->header.reduce_opcode = request->reduce_op;
    }
    uint32_t blocks = urma_blocks_of(&wqe->header);
    wqe->segments[0] = (struct urma_segment){0};
    if (blocks > 1)
        memset(wqe->blocks[blocks - 1], 0, URMA_BLOCK_SIZE);

    struct urma_segment *segments = wqe->segments;
    if (request->opcode == URMA_WRITE_WITH_NOTIFY) {
        segments = wqe->notified_segments;
        wqe->notify = (struct urma_notify){.token_id = route->token_id,
                                           .token_value = route->token_value,
                                           .address = request->notify,
                                           .value = request->value};
    }
    for (uint32_t i = 0; i < request->segment_count; i++)
        segments[i] = (struct urma_segment){request->segments[i].len, 0, (uintptr_t)request->segments[i].addr};
    if (urma_is_atomic(request->opcode))
        encode_operands(wqe, request);
    else if (request->inline_size)
        memcpy(wqe->inline_data, &request->value, request->inline_size);
    return blocks;
}
