/* Where the ACL runtime meets libacsim. An aclrtStream is an acsim_stream *. */
#ifndef ACSIM_ACL_BRIDGE_H
#define ACSIM_ACL_BRIDGE_H

#include <acsim/base.h>

ACSIM_BEGIN_C

typedef struct acsim_device acsim_device;

/* Queues `kernel` on an aclrtStream, or records it while that stream is being captured. A null `stream` is the
 * default stream of the thread's context. Returns an aclError, and reports a refusal as a finding too, because
 * `<<<>>>` gives the program no result. */
ACSIM_API int acsim_acl_launch(void *stream, const acsim_kernel *kernel);

/* The device of the thread's context. A thread that has none is given device 0 first, as by aclrtSetDevice.
 * NULL on failure, which acsim_last_error() explains. */
ACSIM_API acsim_device *acsim_acl_device(void);

ACSIM_END_C

#endif
