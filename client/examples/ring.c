/* Each rank writes a greeting into the next rank's device memory, through acsimd.
 *
 *     acsim cc ring.c -o ring && acsim run -n 4 ./ring */
#include <acsim/acsim.h>
#include <stdio.h>
#include <stdlib.h>

struct mailbox {
    char outgoing[56];
    char incoming[56];
    uint64_t arrived;
};

static void check(acsim_status status)
{
    if (status != ACSIM_OK) {
        fprintf(stderr, "ring: %s\n", acsim_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint32_t setting(const char *name, uint32_t fallback)
{
    return getenv(name) ? (uint32_t)strtoul(getenv(name), NULL, 10) : fallback;
}

int main(void)
{
    uint32_t rank = setting("RANK", 0), ranks = setting("WORLD_SIZE", 1);
    struct mailbox mail = {0};
    snprintf(mail.outgoing, sizeof mail.outgoing, "hello from rank %u", rank);

    acsim_device *device;
    acsim_addr mine, theirs;
    acsim_region *region;
    check(acsim_device_open(rank, NULL, &device));
    check(acsim_malloc(device, sizeof mail, &mine));
    check(acsim_write(mine, &mail, sizeof mail));
    check(acsim_region_register(device, "mailbox", mine, sizeof mail, &region));

    acsim_group *group;
    acsim_channel *channels[2];
    acsim_channel_spec neighbours[2] = {{(rank + 1) % ranks, &region, 1, 0},
                                        {(rank + ranks - 1) % ranks, &region, 1, 0}};
    check(acsim_group_join(device, "ring", rank, ranks, ACSIM_FOREVER, &group));
    check(acsim_channels_open(group, neighbours, 2, channels));
    acsim_channel *next = channels[0], *previous = channels[1];

    check(acsim_channel_find_remote(next, "mailbox", &theirs, NULL));
    check(acsim_channel_write_notify(next, theirs + offsetof(struct mailbox, incoming), mine, sizeof mail.outgoing,
                                     theirs + offsetof(struct mailbox, arrived), 1));
    check(acsim_channel_commit(next));
    check(acsim_channel_drain(next));
    check(acsim_channel_wait_notify(previous, mine + offsetof(struct mailbox, arrived), 1, ACSIM_FOREVER));

    check(acsim_read(&mail, mine, sizeof mail));
    printf("rank %u got \"%s\"\n", rank, mail.incoming);
    check(acsim_device_close(device));
    return EXIT_SUCCESS;
}
