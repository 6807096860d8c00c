/* Devices, contexts, and which of them a thread is using. A process opens each device once, so that a rank is a
 * process and a device. */
#include "capture.h"

#include <acsim/acl_bridge.h>
#include <inttypes.h>
#include <utlist.h>

pthread_mutex_t acl_lock = PTHREAD_MUTEX_INITIALIZER;

static struct acl_device *devices;
static struct context *contexts;

static __thread aclrtContext chosen_context;
/* The thread returns to this device's primary context when the chosen one is destroyed. */
static __thread int32_t chosen_device = -1;

void *acl_new_handle(void)
{
    static uintptr_t serial = 0xac100000;
    return (void *)++serial;
}

aclError acl_check_device_id(int64_t index)
{
    uint32_t count;
    ACL_TRY(acl_result(acsim_device_count(&count)));
    if (index < 0 || index >= count)
        return acl_misuse(ACL_ERROR_RT_INVALID_DEVICEID, "there is no device %" PRId64 "; acsimd has devices 0..%u",
                          index, count - 1);
    return ACL_SUCCESS;
}

static struct acl_device *device_find(int64_t index)
{
    struct acl_device *device;
    LL_SEARCH_SCALAR(devices, device, index, index);
    return device;
}

aclError device_find_open(int64_t index, acsim_device **rank)
{
    struct acl_device *device = device_find(index);
    *rank = device ? device->rank : NULL;
    return device ? ACL_SUCCESS
                  : acl_fail(ACL_ERROR_RT_CONTEXT_NULL, "device %" PRId64 " is not in use; call aclrtSetDevice", index);
}

static struct context *context_find(aclrtContext handle)
{
    struct context *context;
    HASH_FIND_PTR(contexts, &handle, context);
    return context;
}

struct context *context_of_thread(void)
{
    struct context *context = context_find(chosen_context);
    if (context)
        return context;
    struct acl_device *device = device_find(chosen_device);
    return device ? device->primary : NULL;
}

static aclError no_context(aclError (*refuse)(aclError, const char *, ...))
{
    return refuse(ACL_ERROR_RT_CONTEXT_NULL,
                  "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext in it");
}

aclError context_current(struct context **context)
{
    *context = context_of_thread();
    return *context ? ACL_SUCCESS : no_context(acl_misuse);
}

aclError acl_current_device(acsim_device **device)
{
    struct context *context;
    ACL_LOCKED();
    ACL_TRY(context_current(&context));
    *device = context->device->rank;
    return ACL_SUCCESS;
}

static aclError device_open(int32_t index, struct acl_device **opened)
{
    acsim_device *rank;
    ACL_TRY(acl_check_device_id(index));
    ACL_TRY(acl_result(acsim_device_open(index, NULL, &rank)));
    struct acl_device *device = *opened = malloc(sizeof *device);
    if (!device) {
        acsim_device_close(rank);
        return acl_out_of_memory();
    }
    *device = (struct acl_device){.index = index, .rank = rank};
    LL_PREPEND(devices, device);
    return ACL_SUCCESS;
}

/* Also makes it the thread's. */
static aclError context_create(int32_t index, struct context **created)
{
    struct acl_device *device = device_find(index);
    if (!device)
        ACL_TRY(device_open(index, &device));
    struct context *context = *created = malloc(sizeof *context);
    if (!context)
        return acl_out_of_memory();
    *context = (struct context){.handle = acl_new_handle(), .device = device};
    HASH_ADD_PTR(contexts, handle, context);
    device->context_count++;
    chosen_context = context->handle;
    return ACL_SUCCESS;
}

/* What is left to release of a context that no thread can reach any more. */
struct remains {
    struct acl_stream *streams;
    struct model *models;
    acsim_device *rank; /* if it was the device's last */
};

static struct remains context_detach(struct context *context)
{
    struct acl_device *device = context->device;
    struct remains remains = {.streams = streams_detach(context)};
    remains.models = models_detach(context);
    HASH_DEL(contexts, context);
    free(context);
    if (--device->context_count == 0) {
        remains.rank = device->rank;
        events_forget(device);
        LL_DELETE(devices, device);
        free(device);
    }
    return remains;
}

static aclError release(struct remains remains)
{
    aclError result = streams_destroy(remains.streams);
    models_release(remains.models);
    acsim_status closed = remains.rank ? acsim_device_close(remains.rank) : ACSIM_OK;
    return result != ACL_SUCCESS ? result : acl_result(closed);
}

static aclError set_device(int32_t index)
{
    struct acl_device *device = device_find(index);
    struct context *primary = device ? device->primary : NULL;
    if (!primary)
        ACL_TRY(context_create(index, &primary));
    primary->device->primary = primary;
    primary->device->set_count++;
    chosen_context = primary->handle;
    chosen_device = index;
    return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId)
{
    HOST_ENTER();
    ACL_LOCKED();
    return set_device(deviceId);
}

acsim_device *acsim_acl_device(void)
{
    HOST_ENTER();
    ACL_LOCKED();
    if (!context_of_thread() && set_device(0) != ACL_SUCCESS)
        return NULL;
    return context_of_thread()->device->rank;
}

static aclError reset_device(int32_t index, bool force)
{
    struct remains remains = {0};
    {
        ACL_LOCKED();
        struct acl_device *device = device_find(index);
        if (!device || !device->primary) {
            ACL_TRY(acl_check_device_id(index));
            /* A program that uses only aclrtCreateContext may still reset its device at the end. */
            return force ? acl_fail(ACL_ERROR_RT_CONTEXT_NULL, "device %d is not set", index) : ACL_SUCCESS;
        }
        device->set_count = force ? 0 : device->set_count - 1;
        if (device->set_count == 0) {
            struct context *primary = device->primary;
            device->primary = NULL;
            remains = context_detach(primary);
        }
    }
    return release(remains);
}

aclError aclrtResetDevice(int32_t deviceId)
{
    HOST_ENTER();
    return reset_device(deviceId, false);
}

aclError aclrtResetDeviceForce(int32_t deviceId)
{
    HOST_ENTER();
    return reset_device(deviceId, true);
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    HOST_ENTER();
    ACL_REQUIRE(deviceId);
    ACL_LOCKED();
    struct context *context = context_of_thread();
    if (!context)
        return no_context(acl_fail);
    *deviceId = context->device->index;
    return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId)
{
    HOST_ENTER();
    ACL_REQUIRE(context);
    ACL_LOCKED();
    struct context *created;
    ACL_TRY(context_create(deviceId, &created));
    *context = chosen_context;
    return ACL_SUCCESS;
}

static aclError context_require(aclrtContext handle, struct context **context)
{
    *context = context_find(handle);
    return *context ? ACL_SUCCESS : acl_misuse(ACL_ERROR_RT_CONTEXT_NULL, "%p is not a live context", handle);
}

aclError aclrtDestroyContext(aclrtContext context)
{
    HOST_ENTER();
    ACL_REQUIRE(context);
    struct remains remains;
    {
        ACL_LOCKED();
        struct context *found;
        ACL_TRY(context_require(context, &found));
        if (found == found->device->primary)
            return acl_misuse(ACL_ERROR_RT_CONTEXT_NULL,
                              "aclrtSetDevice made this context, and only aclrtResetDevice releases it");
        remains = context_detach(found);
    }
    return release(remains);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    HOST_ENTER();
    ACL_REQUIRE(context);
    ACL_LOCKED();
    struct context *found;
    ACL_TRY(context_require(context, &found));
    chosen_context = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    HOST_ENTER();
    ACL_REQUIRE(context);
    ACL_LOCKED();
    struct context *current = context_of_thread();
    if (!current)
        return no_context(acl_fail);
    *context = current->handle;
    return ACL_SUCCESS;
}

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t *flags, int32_t *active)
{
    HOST_ENTER();
    ACL_REQUIRE(active);
    ACL_TRY(acl_check_device_id(deviceId));
    ACL_LOCKED();
    struct acl_device *device = device_find(deviceId);
    *active = device && device->primary;
    if (flags)
        *flags = 0;
    return ACL_SUCCESS;
}
