/* acsimd's own checks of a collective, which libacsim's would hide. */
#include "service/wire.h"
#include "support/process.h"

#include <acsim/collectives.h>
#include <criterion/criterion.h>
#include <unistd.h>

TestSuite(requests, .init = daemon_start, .fini = daemon_stop, .timeout = 60);

#define KIND(name) ACSIM__COLLECTIVE__KIND__KIND_##name
#define CALL(rank, ...) PB(Collective, collective, .group = (rank).group, .type = ACSIM_I32, __VA_ARGS__)

struct rank {
    int socket;
    uint64_t stream, group, memory;
};

static struct rank open_rank(uint32_t id, uint32_t size, uint64_t bytes)
{
    struct rank rank = {wire_open()};
    Acsim__DeviceOpen *open = PB(DeviceOpen, device_open, .soc = "dav-2201");
    uint64_t device = wire_must(rank.socket, REQUEST(DEVICE_OPEN, device_open, open))->handle;
    Acsim__Allocate *allocate = PB(Allocate, allocate, .device = device, .size = bytes);
    Acsim__GroupJoin *join =
        PB(GroupJoin, group_join, .device = device, .name = "g", .rank = id, .size = size, .at_once = true);
    rank.memory = wire_must(rank.socket, REQUEST(ALLOCATE, allocate, allocate))->address;
    rank.stream = wire_must(rank.socket, REQUEST(STREAM_CREATE, stream_create, PB_HANDLE(device)))->handle;
    rank.group = wire_must(rank.socket, REQUEST(GROUP_JOIN, group_join, join))->handle;
    return rank;
}

static const Acsim__Reply *queue(struct rank rank, Acsim__Collective *call)
{
    return wire_ask(rank.socket, REQUEST(COMMUNICATE, communicate,
                                         PB(Communicate, communicate, .stream = rank.stream, .n_calls = call != NULL,
                                            .calls = &call)));
}

static const Acsim__Reply *synchronize(struct rank rank)
{
    return wire_ask(rank.socket,
                    REQUEST(SYNCHRONIZE, synchronize, PB(Synchronize, synchronize, .stream = rank.stream)));
}

static bool succeeded(const Acsim__Reply *reply)
{
    return reply && reply->result_case != ACSIM__REPLY__RESULT_ERROR;
}

Test(requests, a_malformed_call_is_refused)
{
    struct rank rank = open_rank(0, 1, 64);
    uint64_t slices[] = {0, 1, 0};
    expect_refusal(queue(rank, NULL), CODE(LIMIT), "a batch has 1 to");
    expect_refusal(queue(rank, PB(Collective, collective, .group = rank.stream)), CODE(HANDLE), "group");
    expect_refusal(queue(rank, CALL(rank, .kind = 99)), CODE(ARGUMENT), "no kind");
    expect_refusal(queue(rank, CALL(rank, .kind = KIND(ALL_REDUCE), .reduction = 4)), CODE(ARGUMENT), "no reduction");
    expect_refusal(queue(rank, CALL(rank, .kind = KIND(SEND), .rank = 1)), CODE(ARGUMENT), "peer is rank 1");
    expect_refusal(queue(rank, CALL(rank, .kind = KIND(SEND), .send = UINT64_MAX)), CODE(ARGUMENT),
                   "no device address");
    expect_refusal(queue(rank, CALL(rank, .kind = KIND(ALL_GATHER_V))), CODE(ARGUMENT), "slices are missing");
    expect_refusal(queue(rank, CALL(rank, .kind = KIND(ALL_GATHER_V), .n_receive_slices = 3, .receive_slices = slices)),
                   CODE(ARGUMENT), "for each of the 1 ranks");
    expect_refusal(queue(rank, PB(Collective, collective, .group = rank.group, .kind = KIND(SCATTER), .type = 77)),
                   CODE(ARGUMENT), "does not take elements");
    cr_expect(succeeded(synchronize(rank)));
}

Test(requests, a_rank_cannot_name_another_ranks_memory_as_its_buffer)
{
    struct rank owner = open_rank(0, 2, 64), other = open_rank(1, 2, 64);
    cr_assert(succeeded(queue(owner, CALL(owner, .kind = KIND(SEND), .rank = 1, .send = owner.memory, .count = 4))));
    cr_assert(succeeded(queue(other, CALL(other, .kind = KIND(RECEIVE), .receive = owner.memory + 32, .count = 4))));
    expect_refusal(synchronize(owner), CODE(RANGE), "the receive buffer of rank 1");
}

/* Wherever among its queued calls it goes, some of which are moving data. */
Test(requests, a_rank_that_disconnects_in_mid_flight_fails_only_its_group)
{
    enum { BYTES = 8 << 20 };
    for (int calls = 0; calls < 4; calls++) {
        struct rank ranks[] = {open_rank(0, 2, BYTES), open_rank(1, 2, BYTES)};
        for (int i = 0; i < 4 + calls; i++) {
            struct rank rank = ranks[i >= 4];
            cr_assert(succeeded(queue(rank, CALL(rank, .kind = KIND(ALL_REDUCE), .send = rank.memory,
                                                 .receive = rank.memory, .count = BYTES / 4))));
        }
        close(ranks[1].socket);
        expect_refusal(synchronize(ranks[0]), CODE(PEER_LOST), "rank 1 has died");
        close(ranks[0].socket);
    }
}
