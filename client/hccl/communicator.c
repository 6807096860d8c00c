/* The process's communicators, and what can be asked of one. */
#include "communicator.h"

#include <hccl/hccl.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct communicator *communicators;

static void destroy(struct communicator *communicator)
{
    free(communicator->subsets);
    free(communicator);
}

HcclResult communicator_add(struct communicator *communicator, HcclComm *handle)
{
    pthread_mutex_lock(&lock);
    HASH_ADD_PTR(communicators, group, communicator);
    bool added = communicator->hh.tbl != NULL;
    pthread_mutex_unlock(&lock);
    if (added) {
        *handle = communicator->group;
        return HCCL_SUCCESS;
    }
    acsim_group_leave(communicator->group);
    destroy(communicator);
    return hccl_out_of_memory();
}

HcclResult communicator_find(HcclComm comm, struct communicator **communicator)
{
    HCCL_REQUIRE(comm);
    pthread_mutex_lock(&lock);
    HASH_FIND_PTR(communicators, &comm, *communicator);
    pthread_mutex_unlock(&lock);
    if (*communicator)
        return HCCL_SUCCESS;
    hccl_misuse(HCCL_E_PARA, "%p is no communicator of this process; it may have been destroyed", comm);
    return HCCL_E_PARA;
}

HcclResult HcclCommDestroy(HcclComm comm)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_TRY(communicator_find(comm, &communicator));
    if (communicator->release_channels)
        communicator->release_channels(communicator);
    pthread_mutex_lock(&lock);
    HASH_DEL(communicators, communicator);
    pthread_mutex_unlock(&lock);
    acsim_status status = acsim_group_leave(communicator->group);
    destroy(communicator);
    /* Resetting the device has taken the group along. */
    return status == ACSIM_ERR_HANDLE ? HCCL_SUCCESS : hccl_result(status);
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_REQUIRE(rank);
    HCCL_TRY(communicator_find(comm, &communicator));
    *rank = communicator->rank;
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_REQUIRE(rankSize);
    HCCL_TRY(communicator_find(comm, &communicator));
    *rankSize = communicator->size;
    return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm comm, char *commName)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_REQUIRE(commName);
    HCCL_TRY(communicator_find(comm, &communicator));
    memcpy(commName, communicator->name, strlen(communicator->name) + 1);
    return HCCL_SUCCESS;
}

HcclResult HcclCommGetHandleWithName(const char *commName, HcclComm *comm)
{
    HOST_ENTER();
    HCCL_REQUIRE(commName);
    HCCL_REQUIRE(comm);
    acsim_device *device;
    HCCL_TRY(hccl_current_device(&device));
    HcclComm found = NULL;
    pthread_mutex_lock(&lock);
    for (const struct communicator *next = communicators; next; next = next->hh.next)
        if (next->device == device && strcmp(next->name, commName) == 0)
            found = next->group;
    pthread_mutex_unlock(&lock);
    if (!found)
        return hccl_fail(HCCL_E_PARA, "this device has no communicator named \"%s\"", commName);
    *comm = found;
    return HCCL_SUCCESS;
}

HcclResult HcclCommGetStatus(HcclComm comm, HcclCommStatus *status)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_REQUIRE(status);
    HCCL_TRY(communicator_find(comm, &communicator));
    *status = HCCL_COMM_STATUS_READY;
    return HCCL_SUCCESS;
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError)
{
    HOST_ENTER();
    struct communicator *communicator;
    HCCL_REQUIRE(asyncError);
    HCCL_TRY(communicator_find(comm, &communicator));
    *asyncError = hccl_result(acsim_group_check(communicator->group));
    return HCCL_SUCCESS;
}
