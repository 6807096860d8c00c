#include "batch.h"

#include "acl/runtime.h"

#include <hccl/hccl.h>
#include <utlist.h>

/* The messages for one stream, or a communicator that is still forming. */
struct held {
    HcclComm comm;
    aclrtStream stream;
    aclrtContext context;
    acsim_collective *calls;
    uint32_t count;
    uint32_t capacity;
    struct held *next;
};

static __thread uint32_t depth;
static __thread struct held *held;

static HcclResult submit(aclrtStream stream, struct acl_task task)
{
    return acl_submit(stream, &task) == ACL_SUCCESS ? HCCL_SUCCESS : HCCL_E_RUNTIME;
}

static acsim_status queue_calls(acsim_stream *stream, const struct acl_task *task)
{
    return acsim_communicate(stream, task->args, task->args_size / sizeof(acsim_collective));
}

static HcclResult submit_calls(aclrtStream stream, const acsim_collective *calls, uint32_t count)
{
    return submit(stream, (struct acl_task){calls->name, queue_calls, calls, count * sizeof *calls});
}

/* A capture has moved the slices along with the call. */
static acsim_status queue_sliced(acsim_stream *stream, const struct acl_task *task)
{
    const struct sliced_call *sliced = task->args;
    acsim_collective call = sliced->call;
    call.send_slices = sliced->slices;
    call.receive_slices = sliced->slices + (task->args_size - sizeof *sliced) / sizeof(acsim_rank_slice) / 2;
    return acsim_communicate(stream, &call, 1);
}

HcclResult submit_sliced(aclrtStream stream, const struct sliced_call *sliced, uint32_t ranks)
{
    size_t size = sizeof *sliced + 2 * sizeof(acsim_rank_slice) * ranks;
    return submit(stream, (struct acl_task){sliced->call.name, queue_sliced, sliced, size});
}

HcclResult submit_collective(aclrtStream stream, const acsim_collective *call)
{
    return submit_calls(stream, call, 1);
}

static struct held *hold(HcclComm comm, aclrtStream stream)
{
    struct held *entry = calloc(1, sizeof *entry);
    if (entry) {
        *entry = (struct held){comm, stream};
        aclrtGetCurrentContext(&entry->context);
        LL_APPEND(held, entry);
    }
    return entry;
}

static HcclResult hold_messages(aclrtStream stream, const acsim_collective *calls, uint32_t count)
{
    struct held *entry;
    LL_SEARCH_SCALAR(held, entry, stream, stream);
    if (!entry && !(entry = hold(NULL, stream)))
        return hccl_out_of_memory();
    if (entry->count + count > ACSIM_MAX_COLLECTIVES_AT_ONCE)
        return hccl_misuse(HCCL_E_PARA, "a group may have %d messages on one stream", ACSIM_MAX_COLLECTIVES_AT_ONCE);
    if (entry->count + count > entry->capacity) {
        uint32_t capacity = 2 * (entry->count + count);
        acsim_collective *grown = reallocarray(entry->calls, capacity, sizeof *grown);
        if (!grown)
            return hccl_out_of_memory();
        entry->calls = grown;
        entry->capacity = capacity;
    }
    memcpy(entry->calls + entry->count, calls, count * sizeof *calls);
    entry->count += count;
    return HCCL_SUCCESS;
}

HcclResult submit_messages(aclrtStream stream, const acsim_collective *calls, uint32_t count)
{
    if (count == 0)
        return HCCL_SUCCESS;
    return depth ? hold_messages(stream, calls, count) : submit_calls(stream, calls, count);
}

bool batch_is_open(void)
{
    return depth > 0;
}

HcclResult batch_await_ranks(HcclComm comm)
{
    return hold(comm, NULL) ? HCCL_SUCCESS : hccl_out_of_memory();
}

HcclResult HcclGroupStart(void)
{
    depth++;
    return HCCL_SUCCESS;
}

/* One thread may have made the calls of several devices. */
static HcclResult release(const struct held *entry)
{
    if (entry->comm)
        return communicator_await_ranks(entry->comm);
    if (entry->count == 0)
        return HCCL_SUCCESS;
    aclrtContext current = NULL;
    bool switches = aclrtGetCurrentContext(&current) == ACL_SUCCESS && entry->context && entry->context != current;
    if (switches)
        aclrtSetCurrentContext(entry->context);
    HcclResult result = submit_calls(entry->stream, entry->calls, entry->count);
    if (switches)
        aclrtSetCurrentContext(current);
    return result;
}

HcclResult HcclGroupEnd(void)
{
    HOST_ENTER();
    if (depth == 0)
        return hccl_misuse(HCCL_E_NOT_SUPPORT, "this thread has not called HcclGroupStart");
    if (--depth > 0)
        return HCCL_SUCCESS;
    HcclResult first = HCCL_SUCCESS;
    while (held) {
        struct held *entry = held;
        held = entry->next;
        HcclResult result = release(entry);
        first = first != HCCL_SUCCESS ? first : result;
        free(entry->calls);
        free(entry);
    }
    return first;
}
