/* The core that the calling thread is: its identity and its on-chip memory.
 *
 * Inside a launch that is one of the launch's cores. Anywhere else it is the thread's implicit core, which treats any
 * host memory as GM. A kernel call that cannot be carried out does not return: it reports a finding and stops the
 * launch, or on an implicit core exits the process with status 66. */
#ifndef ACSIM_CORE_H
#define ACSIM_CORE_H

#include <acsim/soc.h>

ACSIM_BEGIN_C

/* The values are those of pipe_t. */
typedef enum acsim_pipe {
    ACSIM_PIPE_S = 0,
    ACSIM_PIPE_V = 1,
    ACSIM_PIPE_M = 2,
    ACSIM_PIPE_MTE1 = 3,
    ACSIM_PIPE_MTE2 = 4,
    ACSIM_PIPE_MTE3 = 5,
    ACSIM_PIPE_ALL = 6,
    ACSIM_PIPE_FIX = 10,
    ACSIM_PIPE_LIMIT
} acsim_pipe;

/* The values are those of g_coreType. An implicit core starts as ACSIM_CORE_ANY and runs both kinds of work. */
typedef enum acsim_core_kind { ACSIM_CORE_ANY, ACSIM_CORE_CUBE, ACSIM_CORE_VECTOR } acsim_core_kind;

/* A view of on-chip memory; what a LocalTensor holds. */
typedef struct acsim_local {
    uint32_t offset; /* bytes from the start of the memory */
    uint32_t size;   /* bytes from `offset` to the end of the view */
    uint32_t buffer; /* the allocation that accesses must stay in; 0 if the view was placed by hand */
    uint32_t memory; /* an acsim_memory */
} acsim_local;

/* The dialect's block_idx, block_num and g_coreType. A unit test may assign them on an implicit core. */
ACSIM_API extern __thread int64_t acsim_block_idx;
ACSIM_API extern __thread int64_t acsim_block_num;
ACSIM_API extern __thread int32_t acsim_core_type;
/* For a debugger: the start of this core's UB. */
ACSIM_API extern __thread uint8_t *acsim_ub;

/* This core's number among the launch's cores of its kind, and how many of those one block has. */
ACSIM_API int64_t acsim_core_index(void);
ACSIM_API int64_t acsim_cores_per_block(void);
/* Which of its block's vector cores this is. */
ACSIM_API int64_t acsim_sub_block_index(void);
ACSIM_API const acsim_soc *acsim_core_soc(void);
ACSIM_API uint64_t acsim_tiling_key(void);

/* A real pointer to the start of a view. */
ACSIM_API void *acsim_local_pointer(acsim_local view);
/* The view from `pointer` to the end of `memory`. A value below the memory's size is taken as an offset. */
ACSIM_API acsim_local acsim_local_at(acsim_memory memory, const volatile void *pointer);

/* Says that the next call stands for `name` of the pointer-based API. Findings use that name, and the compiler's
 * automatic synchronisation does not cover it. */
ACSIM_API void acsim_pointer_call(const char *name);

/* Reports that the kernel asked for something acsim does not implement, and stops the launch. */
ACSIM_API __attribute__((noreturn)) void acsim_unsupported(const char *what);

static inline acsim_local acsim_local_advance(acsim_local view, uint32_t bytes)
{
    view.offset += bytes;
    view.size = bytes < view.size ? view.size - bytes : 0;
    return view;
}

ACSIM_END_C

#endif
