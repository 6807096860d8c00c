/* One-sided transfers from inside a kernel. They need dav-3510. */
#ifndef ACSIM_HCOMM_H
#define ACSIM_HCOMM_H

#include <acsim/channel.h>
#include <acsim/core.h>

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

ACSIM_API int32_t acsim_hcomm_commit(acsim_hcomm *hcomm, uint64_t channel);

/* 0 once all is complete; else the first failure's status << 8 | substatus, or 0xFF for work that cannot complete. */
ACSIM_API int32_t acsim_hcomm_drain(acsim_hcomm *hcomm, uint64_t channel);

ACSIM_END_C

#endif
