/* Synchronisation between the pipes of a core, and between the cores of a launch. */
#ifndef ACSIM_SYNC_H
#define ACSIM_SYNC_H

#include <acsim/core.h>

ACSIM_BEGIN_C

enum { ACSIM_EVENT_IDS = 8, ACSIM_MUTEX_IDS = 32 };

/* A flag between pipes that this kind of core lacks is skipped. A wait needs an earlier set. */
ACSIM_API void acsim_flag_set(acsim_pipe from, acsim_pipe to, int64_t id);
ACSIM_API void acsim_flag_wait(acsim_pipe from, acsim_pipe to, int64_t id);
ACSIM_API void acsim_pipe_barrier(acsim_pipe pipe);
/* Orders scalar accesses to ACSIM_GM, to ACSIM_UB, or with ACSIM_MEMORY_COUNT to both. */
ACSIM_API void acsim_data_barrier(acsim_memory memory);

/* The lowest event id that is not reserved. Only acsim_event_alloc reserves it. */
ACSIM_API int32_t acsim_event_fetch(acsim_pipe from, acsim_pipe to);
ACSIM_API int32_t acsim_event_alloc(acsim_pipe from, acsim_pipe to);
ACSIM_API void acsim_event_release(acsim_pipe from, acsim_pipe to, int64_t id);

/* dav-3510 only. */
ACSIM_API void acsim_mutex_lock(acsim_pipe pipe, uint32_t id);
ACSIM_API void acsim_mutex_unlock(acsim_pipe pipe, uint32_t id);
ACSIM_API uint32_t acsim_mutex_alloc(void);
ACSIM_API void acsim_mutex_release(uint32_t id);

/* The values are those of CrossCoreSetFlag's modeId. */
typedef enum acsim_cross_mode {
    ACSIM_CROSS_ALL = 0,     /* all cores of the caller's kind */
    ACSIM_CROSS_VECTORS = 1, /* the vector cores of one block */
    ACSIM_CROSS_BLOCK = 2,   /* a block's cube core and all its vector cores */
    ACSIM_CROSS_PAIR = 4,    /* a block's cube core and one of its vector cores; dav-3510 only */
} acsim_cross_mode;

ACSIM_API void acsim_cross_core_set(uint32_t mode, acsim_pipe pipe, uint32_t id);
ACSIM_API void acsim_cross_core_wait(uint32_t mode, acsim_pipe pipe, uint32_t id);
/* Meets all cores of the caller's kind, or of both kinds. */
ACSIM_API void acsim_sync_all(bool vector_only);
/* The first of those, signalling after the work of `trigger` and holding up only `waiter`. */
ACSIM_API void acsim_sync_all_pipes(acsim_pipe trigger, acsim_pipe waiter);

/* These meet through a workspace in GM, with 32 bytes for each core, and do nothing on a cube core. `ub` is scratch.
 * `vector_only` is false where a block has two vector cores. */
ACSIM_API void acsim_sync_all_in_gm(int32_t *gm, acsim_local ub, int32_t cores, bool vector_only);
ACSIM_API void acsim_mailbox_set(int32_t *gm, acsim_local ub, int32_t block, int32_t event, bool vector_only);
ACSIM_API void acsim_mailbox_wait(int32_t *gm, acsim_local ub, int32_t block, int32_t event, bool vector_only);
/* Blocks take turns in ascending order. `ub` needs 32 bytes more, where the round is kept. */
ACSIM_API void acsim_turns_init(int32_t *gm, acsim_local ub);
ACSIM_API void acsim_turns_wait(int32_t *gm, acsim_local ub);
ACSIM_API void acsim_turns_pass(int32_t *gm, acsim_local ub);

/* One core's view of a barrier at which `waiters` cores wait for `arrivers` others, any number of times. */
typedef struct acsim_core_group {
    uint8_t *workspace; /* zeroed GM */
    uint32_t arrivers, waiters;
    /* The rest starts zeroed. */
    uint32_t rounds;
    bool arrived;
} acsim_core_group;

ACSIM_API uint64_t acsim_core_group_workspace_size(const acsim_core_group *barrier);
ACSIM_API void acsim_core_group_arrive(acsim_core_group *barrier, uint32_t index);
ACSIM_API void acsim_core_group_wait(acsim_core_group *barrier, uint32_t index);

ACSIM_END_C

#endif
