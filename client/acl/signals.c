/* Stream signals, and notifies. A notify is a word of device memory, which is all that sharing one takes. */
#include "sharing.h"

struct signal {
    acsim_addr word;
    uint64_t value;
    acsim_condition condition; /* 0 to write */
    bool clear;
    uint32_t timeout_ms;
};

struct notify {
    aclrtNotify handle;
    acsim_addr word;
    acsim_export *exported;
    uint64_t key;
    acsim_import *imported;
    UT_hash_handle hh;
};

static struct notify *live;

static acsim_status queue_signal(acsim_stream *stream, const struct acl_task *task)
{
    const struct signal *signal = task->args;
    if (!signal->condition)
        return acsim_stream_write_word(stream, signal->word, signal->value);
    return acsim_stream_wait_word(stream, signal->word, signal->condition, signal->value, signal->clear,
                                  signal->timeout_ms);
}

static aclError submit_signal(aclrtStream stream, struct signal signal)
{
    return acl_submit(stream, &(struct acl_task){host_current_call().name, queue_signal, &signal, sizeof signal});
}

aclError aclrtValueWrite(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
    HOST_ENTER();
    ACL_REQUIRE(devAddr);
    if (flag != 0)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "flag is %u, and must be 0", flag);
    return submit_signal(stream, (struct signal){(acsim_addr)devAddr, value});
}

aclError aclrtValueWait(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
    HOST_ENTER();
    static const acsim_condition conditions[] = {ACSIM_AT_LEAST, ACSIM_EQUAL, ACSIM_ANY_BIT, ACSIM_ANY_BIT_CLEAR};
    ACL_REQUIRE(devAddr);
    if (flag > ACL_STREAM_WAIT_VALUE_NOR)
        return acl_fail(ACL_ERROR_RT_PARAM_INVALID, "flag is %u, which is no ACL_STREAM_WAIT_VALUE_ constant", flag);
    return submit_signal(stream, (struct signal){(acsim_addr)devAddr, value, conditions[flag], false, ACSIM_FOREVER});
}

static aclError release(const struct notify *notify)
{
    if (notify->exported)
        acsim_export_close(notify->exported);
    return acl_result(notify->imported ? acsim_import_close(notify->imported) : acsim_free(notify->word));
}

static aclError keep(struct notify notify, aclrtNotify *handle)
{
    struct notify *kept = malloc(sizeof *kept);
    if (!kept) {
        release(&notify);
        return acl_out_of_memory();
    }
    ACL_LOCKED();
    *kept = notify;
    *handle = kept->handle = acl_new_handle();
    HASH_ADD_PTR(live, handle, kept);
    return ACL_SUCCESS;
}

/* Needs the lock. */
static aclError find(aclrtNotify notify, struct notify **found)
{
    HASH_FIND_PTR(live, &notify, *found);
    return *found ? ACL_SUCCESS : acl_misuse(ACL_ERROR_RT_INVALID_HANDLE, "%p is not a live notify", notify);
}

static aclError word_of(aclrtNotify notify, acsim_addr *word)
{
    struct notify *found;
    ACL_LOCKED();
    ACL_TRY(find(notify, &found));
    *word = found->word;
    return ACL_SUCCESS;
}

aclError aclrtCreateNotify(aclrtNotify *notify, uint64_t flag)
{
    HOST_ENTER();
    acsim_device *device;
    struct notify created = {0};
    ACL_REQUIRE(notify);
    if (flag != ACL_NOTIFY_DEFAULT)
        return acl_unsupported("notifies that only the device uses");
    ACL_TRY(acl_current_device(&device));
    ACL_TRY(acl_result(acsim_malloc(device, sizeof(uint64_t), &created.word)));
    ACL_TRY(acl_result(acsim_fill(created.word, 0, sizeof(uint64_t))));
    return keep(created, notify);
}

aclError aclrtDestroyNotify(aclrtNotify notify)
{
    HOST_ENTER();
    struct notify *found;
    ACL_LOCKED();
    ACL_TRY(find(notify, &found));
    HASH_DEL(live, found);
    aclError result = release(found);
    free(found);
    return result;
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream)
{
    HOST_ENTER();
    acsim_addr word = 0;
    ACL_TRY(word_of(notify, &word));
    return submit_signal(stream, (struct signal){word, 1});
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout)
{
    HOST_ENTER();
    acsim_addr word = 0;
    ACL_TRY(word_of(notify, &word));
    uint32_t timeout_ms = timeout == 0 || timeout >= ACSIM_FOREVER / 1000 ? ACSIM_FOREVER : timeout * 1000;
    return submit_signal(stream, (struct signal){word, 1, ACSIM_EQUAL, true, timeout_ms});
}

aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t *notifyId)
{
    HOST_ENTER();
    ACL_REQUIRE(notifyId);
    ACL_TRY(word_of(notify, &(acsim_addr){0}));
    *notifyId = (uint32_t)(uintptr_t)notify;
    return ACL_SUCCESS;
}

aclError aclrtNotifyBatchReset(aclrtNotify *notifies, size_t num)
{
    HOST_ENTER();
    ACL_REQUIRE(notifies);
    for (size_t i = 0; i < num; i++) {
        acsim_addr word = 0;
        ACL_TRY(word_of(notifies[i], &word));
        ACL_TRY(acl_result(acsim_fill(word, 0, sizeof(uint64_t))));
    }
    return ACL_SUCCESS;
}

aclError aclrtNotifyGetExportKey(aclrtNotify notify, char *key, size_t len, uint64_t flags)
{
    HOST_ENTER();
    struct notify *found;
    ACL_TRY(acl_check_key_room(key, len));
    if (flags & ~ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "flags must be 0 or 2");
    ACL_LOCKED();
    ACL_TRY(find(notify, &found));
    if (!found->exported)
        ACL_TRY(acl_result(acsim_export_memory(found->word, sizeof(uint64_t), flags ? ACSIM_EXPORT_TO_ALL : 0,
                                               &found->exported, &found->key)));
    acl_key_format(found->key, key);
    return ACL_SUCCESS;
}

aclError aclrtNotifySetImportPid(aclrtNotify notify, int32_t *pid, size_t num)
{
    HOST_ENTER();
    struct notify *found;
    ACL_REQUIRE(pid);
    ACL_LOCKED();
    ACL_TRY(find(notify, &found));
    if (!found->exported)
        return acl_misuse(ACL_ERROR_RT_PARAM_INVALID, "the notify has not been exported");
    return acl_result(acsim_export_admit(found->exported, pid, num));
}

aclError aclrtNotifyImportByKey(aclrtNotify *notify, const char *key, uint64_t flags)
{
    HOST_ENTER();
    struct notify imported = {0};
    ACL_REQUIRE(notify);
    if (flags & ~ACL_RT_NOTIFY_IMPORT_FLAG_ENABLE_PEER_ACCESS)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "flags must be 0 or 2");
    ACL_TRY(acl_key_parse(key, &imported.key));
    ACL_TRY(acl_import(imported.key, flags != 0, &imported.imported, &imported.word));
    return keep(imported, notify);
}
