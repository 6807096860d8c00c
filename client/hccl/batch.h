/* Queueing calls, and holding them back between HcclGroupStart and HcclGroupEnd. */
#ifndef HCCL_BATCH_H
#define HCCL_BATCH_H

#include "communicator.h"

#include <acl/acl.h>

/* Whether this thread is between the two. */
bool batch_is_open(void);
/* Has HcclGroupEnd wait until the other ranks have joined. */
HcclResult batch_await_ranks(HcclComm comm);

/* One call, and behind it the slices of its two sides, if it has any. */
struct sliced_call {
    acsim_collective call;
    acsim_rank_slice slices[];
};

/* These take calls that have been admitted, and copy them. */
HcclResult submit_collective(aclrtStream stream, const acsim_collective *call);
HcclResult submit_sliced(aclrtStream stream, const struct sliced_call *sliced, uint32_t ranks);
HcclResult submit_messages(aclrtStream stream, const acsim_collective *calls, uint32_t count);

#endif
