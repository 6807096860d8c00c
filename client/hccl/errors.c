/* The codes that failures have in HCCL. */
#include "communicator.h"

#include "acl/runtime.h"

#include <hccl/hccl.h>
#include <stdarg.h>
#include <stdio.h>

HcclResult hccl_fail(HcclResult code, const char *format, ...)
{
    char cause[FINDING_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    acl_fail(ACL_ERROR_RT_PARAM_INVALID, "%s", cause);
    return code;
}

static const struct {
    const char *name;
    const char *meaning;
} RESULTS[] = {
#define RESULT(name, meaning) [name] = {#name, meaning}
    RESULT(HCCL_SUCCESS, "no error"),
    RESULT(HCCL_E_PARA, "an argument is wrong"),
    RESULT(HCCL_E_PTR, "a pointer is null"),
    RESULT(HCCL_E_MEMORY, "memory could not be had or reached"),
    RESULT(HCCL_E_INTERNAL, "the library failed"),
    RESULT(HCCL_E_NOT_SUPPORT, "not supported"),
    RESULT(HCCL_E_NOT_FOUND, "not found"),
    RESULT(HCCL_E_UNAVAIL, "a resource is not available"),
    RESULT(HCCL_E_SYSCALL, "a system call failed"),
    RESULT(HCCL_E_TIMEOUT, "the wait did not end"),
    RESULT(HCCL_E_OPEN_FILE_FAILURE, "a file could not be opened"),
    RESULT(HCCL_E_TCP_CONNECT, "a TCP connection failed"),
    RESULT(HCCL_E_ROCE_CONNECT, "a RoCE connection failed"),
    RESULT(HCCL_E_TCP_TRANSFER, "a TCP transfer failed"),
    RESULT(HCCL_E_ROCE_TRANSFER, "a RoCE transfer failed"),
    RESULT(HCCL_E_RUNTIME, "the runtime refused a call"),
    RESULT(HCCL_E_DRV, "the driver refused a call"),
    RESULT(HCCL_E_PROFILING, "the profiler refused a call"),
    RESULT(HCCL_E_CCE, "the compute engine refused a call"),
    RESULT(HCCL_E_NETWORK, "the network failed"),
    RESULT(HCCL_E_AGAIN, "try again"),
    RESULT(HCCL_E_REMOTE, "another rank failed"),
    RESULT(HCCL_E_SUSPENDING, "the communicator is suspended"),
    RESULT(HCCL_E_OPRETRY_FAIL, "the operation could not be retried"),
    RESULT(HCCL_E_OOM, "out of memory"),
#undef RESULT
};

static bool is_listed(HcclResult code)
{
    return (unsigned)code < sizeof RESULTS / sizeof RESULTS[0];
}

const char *HcclGetErrorString(HcclResult code)
{
    return is_listed(code)            ? RESULTS[code].meaning
           : code == HCCL_E_IN_STATUS ? "the status is an error"
                                      : "unknown error";
}

HcclResult hccl_misuse(HcclResult code, const char *format, ...)
{
    char cause[FINDING_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    host_report(FINDING_BAD_ARGUMENT, SEVERITY_WARNING, "%s; the call returns %s", cause,
                is_listed(code) ? RESULTS[code].name : "an error");
    return hccl_fail(code, "%s", cause);
}

static HcclResult code_of(acsim_status status)
{
    switch (status) {
    case ACSIM_ERR_ARGUMENT:
    case ACSIM_ERR_HANDLE:
    case ACSIM_ERR_RANGE:
    case ACSIM_ERR_MISMATCH:
        return HCCL_E_PARA;
    case ACSIM_ERR_NO_MEMORY:
        return HCCL_E_OOM;
    case ACSIM_ERR_LIMIT:
        return HCCL_E_UNAVAIL;
    case ACSIM_ERR_UNSUPPORTED:
        return HCCL_E_NOT_SUPPORT;
    case ACSIM_ERR_REMOTE_ACCESS:
    case ACSIM_ERR_PEER_LOST:
        return HCCL_E_REMOTE;
    case ACSIM_ERR_TIMEOUT:
    case ACSIM_ERR_DEADLOCK:
        return HCCL_E_TIMEOUT;
    case ACSIM_ERR_QUEUE_FULL:
        return HCCL_E_AGAIN;
    case ACSIM_ERR_DAEMON:
    case ACSIM_ERR_VERSION:
        return HCCL_E_DRV;
    default:
        return HCCL_E_RUNTIME;
    }
}

HcclResult hccl_result(acsim_status status)
{
    return status == ACSIM_OK ? HCCL_SUCCESS : hccl_fail(code_of(status), "%s", acsim_last_error());
}

HcclResult hccl_checked_result(acsim_status status)
{
    return status != ACSIM_OK && code_of(status) == HCCL_E_PARA ? hccl_misuse(HCCL_E_PARA, "%s", acsim_last_error())
                                                                : hccl_result(status);
}
