#ifndef RUNTIME_LAUNCH_H
#define RUNTIME_LAUNCH_H

#include <acsim/launch.h>

/* Completes `kernel` and queues it on an aclrtStream. Returns an aclError; a refusal is also a finding. */
int submit_kernel(acsim_kernel *kernel, int64_t blocks, void *stream);

#endif
