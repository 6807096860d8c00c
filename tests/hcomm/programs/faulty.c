/* Two ranks for faults on demand. Usage: faulty kernel|socket SCENARIO. Status 3 means that stale data was seen. */
#include <acsim/acsim.h>
#include <acsim/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 30, COUNT = 12, STALE = 3, STRONG = ACSIM_HCOMM_DEFAULT ^ ACSIM_HCOMM_RELAXED ^ ACSIM_HCOMM_STRONG };

struct memory {
    uint64_t data, flag, acknowledged;
    uint64_t source, counter, tickets[COUNT];
};

static struct {
    uint32_t rank;
    bool in_kernel, stale;
    acsim_group *group;
    acsim_stream *stream;
    acsim_channel *channels[2];
    acsim_addr handles[2];
    struct memory *own, *peer;
    acsim_hcomm hcomm;
} me;

static void check(acsim_status status)
{
    if (status != ACSIM_OK) {
        fprintf(stderr, "rank %u: %s\n", me.rank, acsim_last_error());
        exit(EXIT_FAILURE);
    }
}

static void put(int channel, uint64_t *remote, uint64_t *local, bool ordered)
{
    if (me.in_kernel) {
        acsim_hcomm_write(&me.hcomm, me.handles[channel], remote, local, 8, ordered ? STRONG : ACSIM_HCOMM_DEFAULT);
        return;
    }
    if (ordered)
        check(acsim_channel_order(me.channels[channel]));
    check(acsim_channel_write(me.channels[channel], (acsim_addr)remote, (acsim_addr)local, 8));
    check(acsim_channel_commit(me.channels[channel]));
}

static int drain(int channel)
{
    return me.in_kernel ? acsim_hcomm_drain(&me.hcomm, me.handles[channel])
                        : (int)acsim_channel_drain(me.channels[channel]);
}

static void wait_for(uint64_t *word, uint64_t value)
{
    if (!me.in_kernel)
        check(acsim_channel_wait_notify(me.channels[0], (acsim_addr)word, value, ACSIM_FOREVER));
    while (me.in_kernel && acsim_gm_load_uncached(word, 8) < value) {
    }
}

/* Data, then a flag. Only a strong flag on the data's channel is promised to come second. */
static void signal_after_data(int flag_channel, bool ordered)
{
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        me.own->source = round;
        if (me.rank == 0) {
            put(0, &me.peer->data, &me.own->source, false);
            put(flag_channel, &me.peer->flag, &me.own->source, ordered);
            wait_for(&me.own->acknowledged, round);
        } else {
            wait_for(&me.own->flag, round);
            me.stale |= __atomic_load_n(&me.own->data, __ATOMIC_ACQUIRE) != round;
            put(0, &me.peer->acknowledged, &me.own->source, false);
        }
        drain(0);
        drain(1);
    }
}

static void reuse_source_early(void)
{
    if (me.rank == 1) {
        wait_for(&me.own->flag, 1);
        for (int i = 0; i < COUNT; i++)
            me.stale |= me.own->tickets[i] != 1;
        return;
    }
    for (int i = 0; i < COUNT; i++) {
        me.own->source = 1;
        put(0, &me.peer->tickets[i], &me.own->source, false);
        me.own->source = 0;
        drain(0);
    }
    me.own->source = 1;
    put(0, &me.peer->flag, &me.own->source, true);
    drain(0);
}

/* The tickets that unfenced additions draw spell out the order in which they ran. */
static void print_order(void)
{
    for (int i = 0; i < COUNT; i++)
        acsim_hcomm_fetch_add(&me.hcomm, me.handles[0], &me.peer->counter, &me.own->tickets[i], 8, 1,
                              ACSIM_HCOMM_DEFAULT & ~ACSIM_HCOMM_FENCE & ~ACSIM_HCOMM_COMMIT);
    acsim_hcomm_commit(&me.hcomm, me.handles[0]);
    drain(0);
    for (int i = 0; i < COUNT && me.rank == 0; i++)
        printf("%d%c", (int)me.own->tickets[i], i + 1 < COUNT ? ' ' : '\n');
}

/* Rank 0 alternates between its channels, and says how each transfer ended. */
static void print_results(void)
{
    for (int i = 0; i < 5 && me.rank == 0; i++) {
        put(i % 2, &me.peer->data, &me.own->source, false);
        int result = drain(i % 2);
        printf(me.in_kernel ? "%#x," : "%d,", result);
        fflush(stdout);
    }
}

static void run_scenario(const void *name)
{
    if (me.in_kernel)
        acsim_hcomm_init(&me.hcomm, acsim_local_pointer(acsim_local_place(ACSIM_AT_VECCALC, 0, 512)), 512, 512);
    if (strcmp(name, "reuse") == 0)
        reuse_source_early();
    else if (strcmp(name, "order") == 0)
        print_order();
    else if (strcmp(name, "results") == 0)
        print_results();
    else
        signal_after_data(strcmp(name, "two-channels") == 0, strcmp(name, "relaxed") != 0);
}

static void connect(void)
{
    acsim_device *device;
    acsim_region *region;
    acsim_addr own, peer;
    check(acsim_device_open(me.rank, "dav-3510", &device));
    check(acsim_stream_create(device, &me.stream));
    check(acsim_malloc(device, sizeof *me.own, &own));
    check(acsim_fill(own, 0, sizeof *me.own));
    check(acsim_region_register(device, "memory", own, sizeof *me.own, &region));
    check(acsim_group_join(device, "pair", me.rank, 2, ACSIM_FOREVER, &me.group));
    acsim_channel_spec spec = {1 - me.rank, &region, 1};
    check(acsim_channels_open(me.group, (acsim_channel_spec[]){spec, spec}, 2, me.channels));
    check(acsim_channel_find_remote(me.channels[0], "memory", &peer, NULL));
    for (int i = 0; i < 2; i++)
        check(acsim_channel_handle(me.channels[i], &me.handles[i]));
    me.own = (struct memory *)own;
    me.peer = (struct memory *)peer;
}

static void sum_three_times(void)
{
    acsim_collective sum = {.kind = ACSIM_ALL_REDUCE,
                            .type = ACSIM_I64,
                            .send = (acsim_addr)&me.own->source,
                            .receive = (acsim_addr)&me.own->data,
                            .count = 1};
    for (int i = 1; i <= 3; i++) {
        sum.group = me.group;
        check(acsim_communicate(me.stream, &sum, 1));
        check(acsim_synchronize(me.stream));
        if (me.rank == 0)
            fprintf(stderr, "sum %d done\n", i);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    me.rank = strcmp(getenv("RANK"), "1") == 0;
    me.in_kernel = strcmp(argv[1], "kernel") == 0;
    connect();
    if (strcmp(argv[2], "collectives") == 0) {
        sum_three_times();
    } else if (me.in_kernel) {
        check(acsim_launch(me.stream, &(acsim_kernel){"scenario", run_scenario, argv[2], strlen(argv[2]) + 1, 1}));
        check(acsim_synchronize(me.stream));
    } else {
        run_scenario(argv[2]);
    }
    check(acsim_barrier(me.group));
    return me.stale ? STALE : EXIT_SUCCESS;
}
