/* What other vendor-named libraries, such as HCCL, need from the ACL runtime.
 * A failure has already been noted for aclGetRecentErrMsg and aclrtGetLastError. */
#ifndef ACL_RUNTIME_H
#define ACL_RUNTIME_H

#include "lib/call.h"

#include <acl/acl.h>

/* Notes a failure of the current call and returns `code`. */
__attribute__((format(printf, 2, 3))) aclError acl_fail(aclError code, const char *format, ...);
/* The same with a host-misuse warning, for a mistake that programs make without looking at the result. */
__attribute__((format(printf, 2, 3))) aclError acl_misuse(aclError code, const char *format, ...);
/* The same with an `unsupported` error. */
aclError acl_unsupported(const char *what);
/* The aclError for the result of a libacsim call. */
aclError acl_result(acsim_status status);

/* The device of the thread's context. */
aclError acl_current_device(acsim_device **device);
/* The stream itself, or for NULL the default stream of the thread's context. Work that is queued on it directly is
 * not captured: prefer acl_submit. */
aclError acl_resolve_stream(aclrtStream stream, acsim_stream **queue);

/* Work for a stream, in a form that a capture can keep and queue any number of times. */
struct acl_task {
    const char *name; /* must outlive any capture */
    acsim_status (*queue)(acsim_stream *stream, const struct acl_task *task);
    const void *args; /* a capture keeps a copy */
    size_t args_size;
    acsim_kernel kernel; /* for a launch */
};

/* Queues the task, or records it while the stream is being captured. */
aclError acl_submit(aclrtStream stream, const struct acl_task *task);

#endif
