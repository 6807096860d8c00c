/* With an argument it stops after the ping-pong. */
#include "speed.h"

#include <acsim/acsim.h>
#include <acsim/kernel.h>

/* In a rank's memory, after the bytes that arrive. */
struct words {
    uint64_t payload, notify;
    _Alignas(64) uint64_t outgoing;
};

static uint32_t rank;
static acsim_stream *stream;
static acsim_channel *channel;
static acsim_addr handle, source, own, peer;
static uint64_t rounds;

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "rank %u: status %d: %s\n", rank, status, acsim_last_error());
        exit(EXIT_FAILURE);
    }
}

static acsim_hcomm start_hcomm(void)
{
    acsim_hcomm hcomm = {0};
    check(acsim_hcomm_init(&hcomm, acsim_local_pointer(acsim_local_place(ACSIM_AT_VECCALC, 0, 512)), 512, 512));
    return hcomm;
}

static void run_kernel(void (*kernel)(const void *writes), const struct writes *writes)
{
    check(acsim_launch(stream, &(acsim_kernel){"speed", kernel, writes, writes ? sizeof *writes : 0, 1}));
    check(acsim_synchronize(stream));
}

static void bounce_kernel(const void *unused)
{
    (void)unused;
    struct words *mine = (struct words *)(own + LARGEST), *theirs = (struct words *)(peer + LARGEST);
    acsim_hcomm hcomm = start_hcomm();
    for (uint64_t round = rounds + 1; round <= rounds + BOUNCES; round++) {
        while (rank == 1 && acsim_gm_load_uncached(&mine->notify, 8) != round) {
        }
        check(acsim_hcomm_write_notify(&hcomm, handle, &theirs->payload, &mine->outgoing, 8, &theirs->notify, round,
                                       ACSIM_HCOMM_DEFAULT));
        check(acsim_hcomm_drain(&hcomm, handle));
        while (rank == 0 && acsim_gm_load_uncached(&mine->notify, 8) != round) {
        }
    }
}

static void bounce(const struct writes *unused)
{
    run_kernel(bounce_kernel, unused);
    rounds += BOUNCES;
}

static void write_kernel(const void *argument)
{
    const struct writes *writes = argument;
    acsim_hcomm hcomm = start_hcomm();
    for (int repeat = 0; repeat < writes->repeats; repeat++) {
        check(acsim_hcomm_write(&hcomm, handle, (void *)peer, (void *)source, writes->size, ACSIM_HCOMM_DEFAULT));
        check(acsim_hcomm_drain(&hcomm, handle));
    }
}

static void write_from_kernel(const struct writes *writes)
{
    run_kernel(write_kernel, writes);
}

static void write_over_socket(const struct writes *writes)
{
    for (int repeat = 0; repeat < writes->repeats; repeat++) {
        for (size_t at = 0; at < writes->at_once * writes->size; at += writes->size)
            check(acsim_channel_write(channel, peer + at, source + at, writes->size));
        check(acsim_channel_commit(channel));
        check(acsim_channel_drain(channel));
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    acsim_device *device;
    acsim_region *region;
    acsim_group *group;
    size_t size = LARGEST + sizeof(struct words);
    rank = strtoul(getenv("RANK"), NULL, 10);
    check(acsim_device_open(rank, "dav-3510", &device));
    check(acsim_stream_create(device, &stream));
    check(acsim_malloc(device, LARGEST, &source) || acsim_fill(source, 1, LARGEST));
    check(acsim_malloc(device, size, &own) || acsim_fill(own, 0, size));
    check(acsim_region_register(device, "memory", own, size, &region));
    check(acsim_group_join(device, "pair", rank, 2, ACSIM_FOREVER, &group));
    check(acsim_channels_open(group, &(acsim_channel_spec){1 - rank, &region, 1, 32768}, 1, &channel));
    check(acsim_channel_find_remote(channel, "memory", &peer, NULL) || acsim_channel_handle(channel, &handle));

    double one_way = time_batches(bounce, NULL, 2 * BOUNCES);
    if (rank == 0)
        printf("%g\n", one_way);
    if (rank == 0 && argc == 1) {
        print_writes(write_from_kernel, &MEBIBYTE);
        print_writes(write_from_kernel, &LARGE);
        print_writes(write_over_socket, &MEBIBYTE);
        print_writes(write_over_socket, &LARGE);
        print_writes(write_over_socket, &WORDS);
    }
    check(acsim_barrier(group));
    return EXIT_SUCCESS;
}
