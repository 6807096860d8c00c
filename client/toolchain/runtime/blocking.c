/* GmAlloc and ICPU_RUN_KF. Neither can return a failure, so each reports its own. */
#include "launch.h"
#include "lib/call.h"

#include <acsim/acl_bridge.h>
#include <stdlib.h>

static _Atomic acsim_kernel_type blocking_type = ACSIM_KERNEL_MIX_1_2;

static void report_last_error(void)
{
    host_report(FINDING_HOST_MISUSE, SEVERITY_ERROR, "%s", acsim_last_error());
}

void *acsim_gm_alloc(size_t size)
{
    host_enter("GmAlloc", __builtin_return_address(0));
    acsim_device *device = acsim_acl_device();
    acsim_addr address;
    /* Programs ask for an empty workspace, and free it later. */
    if (!device || acsim_malloc(device, size ? size : 1, &address) != ACSIM_OK) {
        report_last_error();
        exit(FINDING_EXIT_STATUS);
    }
    return (void *)(uintptr_t)address;
}

void acsim_gm_free(void *memory)
{
    host_enter("GmFree", __builtin_return_address(0));
    if (memory && acsim_free((uintptr_t)memory) != ACSIM_OK)
        report_last_error();
}

void acsim_set_blocking_type(acsim_kernel_type type)
{
    blocking_type = type;
}

void acsim_launch_blocking(acsim_kernel *kernel, int64_t blocks)
{
    host_enter("ICPU_RUN_KF", __builtin_return_address(0));
    kernel->type = blocking_type;
    acsim_device *device = acsim_acl_device();
    if (device && submit_kernel(kernel, blocks, NULL) != 0)
        return;
    acsim_status status = device ? acsim_device_synchronize(device) : ACSIM_ERR_DAEMON;
    if (status != ACSIM_OK && status != ACSIM_ERR_KERNEL)
        report_last_error();
}
