/* Send-queue and completion-queue entries, bit for bit as the hardware has them. */
#ifndef URMA_RINGS_H
#define URMA_RINGS_H

#include "core/range_map.h"

#include <acsim/hcomm.h>

enum { URMA_BLOCK_SIZE = 64, URMA_MAX_BLOCKS = 4, URMA_MAX_DEPTH = 32768, URMA_MAX_SIZE = 256 << 20 };
enum { URMA_TOKEN_ID_MASK = 0xFFFFF, URMA_CQ_DOORBELL_MASK = 0xFFFFFF };

enum { URMA_MAX_SEGMENTS = 13, URMA_MAX_NOTIFIED_SEGMENTS = 11, URMA_MAX_INLINE = 208, URMA_EID_SIZE = 16 };

/* Beside the flags of <acsim/hcomm.h>. */
enum { URMA_ORDER_MASK = ACSIM_HCOMM_RELAXED | ACSIM_HCOMM_STRONG, URMA_REDUCE = 1 << 7 };
enum { URMA_STRONG_DEFAULT = (ACSIM_HCOMM_DEFAULT & ~ACSIM_HCOMM_RELAXED) | ACSIM_HCOMM_STRONG };

enum urma_opcode {
    URMA_WRITE = 3,
    URMA_WRITE_WITH_NOTIFY = 5,
    URMA_READ = 6,
    URMA_COMPARE_SWAP = 7,
    URMA_FETCH_ADD = 11,
};

/* status << 8 | substatus, which is also what Drain returns. */
enum urma_status {
    URMA_SUCCESS = 0,
    URMA_NEVER_COMPLETES = 0xFF,
    URMA_UNSUPPORTED_OPCODE = 0x100,
    URMA_LOCAL_LENGTH = 0x201,
    URMA_LOCAL_ACCESS = 0x202,
    URMA_REMOTE_UNSUPPORTED = 0x301,
    URMA_REMOTE_ACCESS = 0x302,
    URMA_RETRIES_EXHAUSTED = 0x400,
    URMA_ACK_TIMEOUT = 0x500,
    URMA_FLUSHED = 0x600,
};

struct urma_sqe {
    uint32_t block_index : 16, flags : 8, : 4, token_enabled : 1, remote_jetty_type : 2, owner : 1;
    uint32_t target_hint : 8, opcode : 8, : 6, inline_size : 10;
    uint32_t tp_id : 24, segment_count : 8;
    uint32_t token_id : 20, : 12;
    uint8_t remote_eid[URMA_EID_SIZE];
    uint32_t token_value;
    uint32_t function_type : 8, reduce_type : 4, reduce_opcode : 4, : 16;
    uint64_t remote_address;
};

struct urma_segment {
    uint32_t size;
    uint32_t token_id;
    uint64_t address;
};

struct urma_notify {
    uint32_t token_id : 20, : 12;
    uint32_t token_value;
    uint64_t address;
    uint64_t value;
    uint64_t reserved;
};

union urma_wqe {
    struct {
        struct urma_sqe header;
        union {
            struct urma_segment segments[URMA_MAX_SEGMENTS];
            struct {
                struct urma_notify notify;
                struct urma_segment notified_segments[URMA_MAX_NOTIFIED_SEGMENTS];
            };
            struct {
                struct urma_segment fetched;
                uint8_t operands[2 * sizeof(uint64_t)]; /* the addend or new value; right after it the expected one */
            };
            uint8_t inline_data[URMA_MAX_INLINE];
        };
    };
    uint8_t blocks[URMA_MAX_BLOCKS][URMA_BLOCK_SIZE];
};

/* Stored last and in one piece: its owner bit publishes the entry. */
union urma_cqe_head {
    struct {
        uint32_t : 2, owner : 1, : 13, substatus : 8, status : 8;
        uint32_t entry_index : 16, : 16;
    };
    uint64_t word;
};

struct urma_cqe {
    uint64_t head;
    uint32_t unused[2];
    uint32_t byte_count;
    uint32_t rest[11];
};

_Static_assert(sizeof(struct urma_sqe) == 48 && offsetof(union urma_wqe, notified_segments) == 80, "SQE layout");
_Static_assert(sizeof(struct urma_cqe) == URMA_BLOCK_SIZE, "CQE layout");

static inline bool urma_is_atomic(uint32_t opcode)
{
    return opcode == URMA_COMPARE_SWAP || opcode == URMA_FETCH_ADD;
}

static inline bool urma_is_inline(const struct urma_sqe *header)
{
    return header->opcode == URMA_WRITE && header->flags & ACSIM_HCOMM_INLINE;
}

/* The bytes that an entry claims to have; more than a union urma_wqe if it is malformed. */
static inline uint32_t urma_entry_size(const struct urma_sqe *header)
{
    if (urma_is_atomic(header->opcode))
        return 2 * URMA_BLOCK_SIZE;
    if (urma_is_inline(header))
        return sizeof *header + header->inline_size;
    return sizeof *header + (header->opcode == URMA_WRITE_WITH_NOTIFY ? sizeof(struct urma_notify) : 0) +
           header->segment_count * sizeof(struct urma_segment);
}

static inline uint32_t urma_blocks_of(const struct urma_sqe *header)
{
    uint32_t size = urma_entry_size(header);
    return size > sizeof(union urma_wqe) ? 1 : (size + URMA_BLOCK_SIZE - 1) / URMA_BLOCK_SIZE;
}

/* acsimd's rings have depths that are powers of two, and a division would be much of a small transfer's time. */
static inline uint32_t urma_slot(uint32_t index, uint32_t depth)
{
    return depth & (depth - 1) ? index % depth : index & (depth - 1);
}

/* The owner bit of entry `index` of a ring: 1 on the first lap, so that a zeroed ring is empty. */
static inline uint32_t urma_owner_bit(uint32_t index, uint32_t depth)
{
    return depth & (depth - 1) ? ~(index / depth) & 1 : !(index & depth);
}

/* Ring words are plain in the hardware's structures, and shared with other threads and processes. */
#define SHARED_LOAD(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define SHARED_STORE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)

#endif
