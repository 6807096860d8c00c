/* Peer access and IPC memory. */
#include "sharing.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <utlist.h>

#define KEY_PREFIX "acsim-"

/* One export or import by this process. */
struct shared_memory {
    uint64_t key;
    acsim_export *exported;
    acsim_import *imported;
    struct shared_memory *next;
};

static struct shared_memory *shared;

static aclError check_pair(int32_t device, int32_t peer)
{
    ACL_TRY(acl_check_device_id(device));
    ACL_TRY(acl_check_device_id(peer));
    return device == peer ? acl_fail(ACL_ERROR_INVALID_PARAM, "device %d cannot be its own peer", device) : ACL_SUCCESS;
}

aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId)
{
    HOST_ENTER();
    ACL_REQUIRE(canAccessPeer);
    ACL_TRY(check_pair(deviceId, peerDeviceId));
    *canAccessPeer = 1;
    return ACL_SUCCESS;
}

static aclError set_peer_access(int32_t peer, bool enabled)
{
    int32_t device;
    ACL_TRY(aclrtGetDevice(&device));
    ACL_TRY(check_pair(device, peer));
    return acl_result(acsim_peer_access_set(device, peer, enabled));
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags)
{
    HOST_ENTER();
    if (flags != 0)
        return acl_fail(ACL_ERROR_FEATURE_UNSUPPORTED, "flags is %u, and must be 0", flags);
    return set_peer_access(peerDeviceId, true);
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId)
{
    HOST_ENTER();
    return set_peer_access(peerDeviceId, false);
}

aclError aclrtDevicePeerAccessStatus(int32_t deviceId, int32_t peerDeviceId, int32_t *status)
{
    HOST_ENTER();
    ACL_REQUIRE(status);
    ACL_TRY(acl_check_device_id(deviceId));
    ACL_TRY(acl_check_device_id(peerDeviceId));
    *status = acsim_peer_access(deviceId, peerDeviceId);
    return ACL_SUCCESS;
}

aclError aclrtDeviceGetBareTgid(int32_t *pid)
{
    HOST_ENTER();
    ACL_REQUIRE(pid);
    *pid = getpid();
    return ACL_SUCCESS;
}

void acl_key_format(uint64_t key, char text[ACL_KEY_SIZE])
{
    memset(text, 0, ACL_KEY_SIZE);
    snprintf(text, ACL_KEY_SIZE, KEY_PREFIX "%016" PRIx64, key);
}

aclError acl_key_parse(const char *text, uint64_t *key)
{
    ACL_REQUIRE(text);
    if (strncmp(text, KEY_PREFIX, strlen(KEY_PREFIX)) != 0)
        return acl_misuse(ACL_ERROR_RT_PARAM_INVALID, "the key did not come from an export");
    *key = strtoull(text + strlen(KEY_PREFIX), NULL, 16);
    return ACL_SUCCESS;
}

aclError acl_check_key_room(const char *key, size_t len)
{
    ACL_REQUIRE(key);
    return len > ACL_KEY_SIZE ? ACL_SUCCESS : acl_fail(ACL_ERROR_INVALID_PARAM, "len is %zu, and a key needs 65", len);
}

aclError acl_import(uint64_t key, bool with_peer_access, acsim_import **imported, acsim_addr *address)
{
    acsim_device *device;
    uint32_t own, owner;
    ACL_TRY(acl_current_device(&device));
    acsim_status status = acsim_import_memory(device, key, imported, address);
    if (status == ACSIM_ERR_REMOTE_ACCESS) {
        host_report(FINDING_REMOTE_ACCESS, SEVERITY_WARNING, "this process is not on the exporter's list of pids");
        return acl_fail(ACL_ERROR_RT_DRV_INTERNAL_ERROR, "this process is not on the exporter's list of pids");
    }
    ACL_TRY(acl_result(status));
    ACL_TRY(acl_result(acsim_device_describe(device, &own, NULL)));
    ACL_TRY(acl_result(acsim_memory_find(*address, NULL, NULL, &owner)));
    return with_peer_access && own != owner ? acl_result(acsim_peer_access_set(own, owner, true)) : ACL_SUCCESS;
}

static aclError close_shared(struct shared_memory entry)
{
    return acl_result(entry.exported ? acsim_export_close(entry.exported) : acsim_import_close(entry.imported));
}

static aclError remember(struct shared_memory entry)
{
    struct shared_memory *kept = malloc(sizeof *kept);
    if (!kept) {
        close_shared(entry);
        return acl_out_of_memory();
    }
    *kept = entry;
    ACL_LOCKED();
    LL_PREPEND(shared, kept);
    return ACL_SUCCESS;
}

aclError aclrtIpcMemGetExportKey(void *devPtr, size_t size, char *key, size_t len, uint64_t flags)
{
    HOST_ENTER();
    ACL_REQUIRE(devPtr);
    ACL_TRY(acl_check_key_room(key, len));
    if (size == 0 || flags > ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "size must not be 0, and flags must be 0 or 1");
    struct shared_memory entry = {0};
    ACL_TRY(acl_result(acsim_export_memory((acsim_addr)devPtr, size,
                                           ACSIM_EXPORT_CLOSES_LAST | (flags ? ACSIM_EXPORT_TO_ALL : 0),
                                           &entry.exported, &entry.key)));
    acl_key_format(entry.key, key);
    return remember(entry);
}

aclError aclrtIpcMemSetImportPid(const char *key, int32_t *pid, size_t num)
{
    HOST_ENTER();
    uint64_t wanted = 0;
    ACL_REQUIRE(pid);
    ACL_TRY(acl_key_parse(key, &wanted));
    ACL_LOCKED();
    for (const struct shared_memory *entry = shared; entry; entry = entry->next)
        if (entry->key == wanted && entry->exported)
            return acl_result(acsim_export_admit(entry->exported, pid, num));
    return acl_misuse(ACL_ERROR_RT_PARAM_INVALID, "this process has no memory exported under that key");
}

aclError aclrtIpcMemImportByKey(void **devPtr, const char *key, uint64_t flags)
{
    HOST_ENTER();
    struct shared_memory entry = {0};
    acsim_addr address = 0;
    ACL_REQUIRE(devPtr);
    if (flags > ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "flags must be 0 or 1");
    ACL_TRY(acl_key_parse(key, &entry.key));
    ACL_TRY(acl_import(entry.key, flags != 0, &entry.imported, &address));
    *devPtr = (void *)address;
    return remember(entry);
}

aclError aclrtIpcMemClose(const char *key)
{
    HOST_ENTER();
    uint64_t wanted = 0;
    struct shared_memory *entry;
    ACL_TRY(acl_key_parse(key, &wanted));
    ACL_LOCKED();
    LL_SEARCH_SCALAR(shared, entry, key, wanted);
    if (!entry)
        return acl_misuse(ACL_ERROR_RT_PARAM_INVALID, "this process has no memory exported or imported under that key");
    LL_DELETE(shared, entry);
    aclError result = close_shared(*entry);
    free(entry);
    return result;
}
