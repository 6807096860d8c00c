/* The run-time half of <<<>>> and of ICPU_RUN_KF, which the C++ headers forward to. It is part of libacsim. */
#ifndef ACSIM_LAUNCH_H
#define ACSIM_LAUNCH_H

#include <acsim/base.h>

ACSIM_BEGIN_C

enum { ACSIM_SYSTEM_WORKSPACE_SIZE = 16 << 20 };

/* A launch whose kernel is about to be called. The caller owns it, from arming to disarming. */
typedef struct acsim_armed_launch {
    struct acsim_armed_launch *outer; /* a kernel's arguments may launch other kernels */
    const void *return_address;
    void *stream; /* an aclrtStream */
    int64_t blocks;
    uint64_t dynamic_ub_size;
    bool taken;
    int status; /* an aclError, once taken */
} acsim_armed_launch;

ACSIM_API void acsim_launch_arm(acsim_armed_launch *launch, int64_t blocks, uint64_t dynamic_ub_size, void *stream);
/* Ends the launch that this thread armed last, and gives its aclError. It is an error if no kernel took it. */
ACSIM_API int acsim_launch_finish(void);
/* Forgets a launch that an exception kept from finishing; otherwise does nothing. */
ACSIM_API void acsim_launch_disarm(acsim_armed_launch *launch);

/* The body of every __global__ function: submits `kernel` if this thread has armed a launch, else runs it at once. */
ACSIM_API void acsim_kernel_call(acsim_kernel *kernel);

/* The tiling key of the launches that follow. */
ACSIM_API void acsim_set_next_tiling_key(uint64_t key);
ACSIM_API uint64_t acsim_next_tiling_key(void);

/* Kernels compiled once for each kind of core. The cube cores' copy is added before main. */
ACSIM_API void acsim_cube_half_add(const char *name, void (*entry)(const void *args));
ACSIM_API void (*acsim_cube_half_find(const char *name))(const void *args);

/* Device memory that the host may read and write directly. A failure is reported, and ends the process. */
ACSIM_API void *acsim_gm_alloc(size_t size);
ACSIM_API void acsim_gm_free(void *memory);

/* The cores of the blocking launches that follow; one cube core and two vector cores to a block at first. */
ACSIM_API void acsim_set_blocking_type(acsim_kernel_type type);
/* Launches `kernel` on the thread's device, and waits for it. */
ACSIM_API void acsim_launch_blocking(acsim_kernel *kernel, int64_t blocks);

ACSIM_END_C

#endif
