/* One-sided transfers from inside a kernel. They need dav-3510. */
#ifndef ACSIM_HCOMM_H
#define ACSIM_HCOMM_H

#include <acsim/channel.h>
#include <acsim/core.h>
#include <acsim/remote_op.h>

ACSIM_BEGIN_C

enum { ACSIM_HCOMM_SCRATCH_SIZE = 512 };

/* Bits of `flags`. The low byte is the work-queue entry's. */
enum {
    ACSIM_HCOMM_RELAXED = 1,
    ACSIM_HCOMM_STRONG = 2,
    ACSIM_HCOMM_COMPLETE_IN_ORDER = 4,
    ACSIM_HCOMM_FENCE = 1 << 3,
    ACSIM_HCOMM_SOLICIT = 1 << 4,
    ACSIM_HCOMM_COMPLETION = 1 << 5,
    ACSIM_HCOMM_INLINE = 1 << 6,
    ACSIM_HCOMM_COMMIT = 1 << 8,
    ACSIM_HCOMM_DEFAULT = ACSIM_HCOMM_RELAXED | ACSIM_HCOMM_COMPLETE_IN_ORDER | ACSIM_HCOMM_FENCE |
                          ACSIM_HCOMM_COMPLETION | ACSIM_HCOMM_COMMIT,
};

/* Starts zeroed. */
typedef struct acsim_hcomm {
    uint32_t *scratch;
} acsim_hcomm;

/* Binds `size` bytes of UB, of which `capacity` exist. -1 if they are too few. */
ACSIM_API int32_t acsim_hcomm_init(acsim_hcomm *hcomm, void *scratch, uint32_t size, uint32_t capacity);

/* These give 0, or -1 with nothing posted: the remote bytes are in no region of the channel, or the queue is full. */
ACSIM_API int32_t acsim_hcomm_write(acsim_hcomm *hcomm, uint64_t channel, void *remote, const void *local,
                                    uint64_t size, uint32_t flags);
ACSIM_API int32_t acsim_hcomm_read(acsim_hcomm *hcomm, uint64_t channel, void *local, const void *remote, uint64_t size,
                                   uint32_t flags);
ACSIM_API int32_t acsim_hcomm_write_notify(acsim_hcomm *hcomm, uint64_t channel, void *remote, const void *local,
                                           uint64_t size, void *notify, uint64_t value, uint32_t flags);

/* The low `size` bytes of `bits`, carried in the entry itself. `size` is 1, 2, 4 or 8. */
ACSIM_API int32_t acsim_hcomm_write_value(acsim_hcomm *hcomm, uint64_t channel, void *remote, uint64_t bits,
                                          uint32_t size, uint32_t flags);
/* Combines `count` elements of one of ACSIM_REMOTE_TYPES into the peer's, each indivisibly. */
ACSIM_API int32_t acsim_hcomm_write_reduce(acsim_hcomm *hcomm, uint64_t channel, void *remote, const void *local,
                                           uint64_t count, acsim_dtype type, acsim_remote_op op, uint32_t flags);
/* On an aligned integer of 4 or 8 bytes, whose old value lands at `fetched` in GM. */
ACSIM_API int32_t acsim_hcomm_fetch_add(acsim_hcomm *hcomm, uint64_t channel, void *remote, void *fetched,
                                        uint32_t size, uint64_t addend, uint32_t flags);
ACSIM_API int32_t acsim_hcomm_compare_swap(acsim_hcomm *hcomm, uint64_t channel, void *remote, void *fetched,
                                           uint32_t size, uint64_t expected, uint64_t desired, uint32_t flags);

/* Local bytes in GM. */
typedef struct acsim_hcomm_segment {
    uint8_t *addr;
    uint32_t len;
} acsim_hcomm_segment;

typedef enum acsim_hcomm_kind { ACSIM_HCOMM_WRITE, ACSIM_HCOMM_READ, ACSIM_HCOMM_WRITE_NOTIFY } acsim_hcomm_kind;

/* A transfer between contiguous remote bytes and 1 to 13 local segments; at most 11 with a notify. */
typedef struct acsim_hcomm_list {
    acsim_hcomm_kind kind;
    uint32_t flags;
    void *remote;
    const acsim_hcomm_segment *segments;
    uint32_t segment_count;
    void *notify;
    uint64_t value;
} acsim_hcomm_list;

ACSIM_API int32_t acsim_hcomm_post_list(acsim_hcomm *hcomm, uint64_t channel, const acsim_hcomm_list *list);

ACSIM_API int32_t acsim_hcomm_commit(acsim_hcomm *hcomm, uint64_t channel);

/* 0 once all is complete; else the first failure's status << 8 | substatus, or 0xFF for work that cannot complete. */
ACSIM_API int32_t acsim_hcomm_drain(acsim_hcomm *hcomm, uint64_t channel);

/* Cores that share a channel hold its lock around their calls. Unlocking a free one gives -1. */
ACSIM_API int32_t acsim_hcomm_lock(uint64_t channel);
ACSIM_API int32_t acsim_hcomm_unlock(uint64_t channel);

/* Entries that gather in UB, and reach the queue together. Nothing else may post to the queue while it is in use. */
typedef struct acsim_hcomm_batch {
    uint64_t channelHandle; /* 0 if it could not be made */
    uint64_t shared;        /* the MultiChannelHandle, or 0 */
    uint8_t *buffer;
    uint32_t capacity, staged; /* blocks */
    uint32_t head;             /* of the queue, as this batch left it */
    bool has_peer;
    uint32_t tp_id, token_id, token_value;
    uint8_t eid[16];
} acsim_hcomm_batch;

/* `handle` is a channel's or a shared queue's, and `size` bytes of UB, of which `capacity` exist, hold the entries.
 * `remote` is in the region to be reached, or NULL for the first. */
ACSIM_API acsim_hcomm_batch acsim_hcomm_batch_make(uint64_t handle, void *buffer, uint32_t size, uint32_t capacity,
                                                   const void *remote);
/* On a shared queue, chooses where the next entries go. */
ACSIM_API void acsim_hcomm_batch_select(acsim_hcomm_batch *batch, uint32_t channel_index, const void *remote);
/* -1 if the buffer is full. The remote range is checked only when the transfer runs. */
ACSIM_API int32_t acsim_hcomm_batch_add(acsim_hcomm_batch *batch, const acsim_hcomm_list *list);
ACSIM_API int32_t acsim_hcomm_batch_commit(acsim_hcomm_batch *batch);
/* As acsim_hcomm_drain; -1 while entries are staged. */
ACSIM_API int32_t acsim_hcomm_batch_drain(acsim_hcomm_batch *batch);

ACSIM_END_C

#endif
