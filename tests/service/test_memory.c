#include "service/ranks.h"
#include "support/device.h"

#include <criterion/criterion.h>
#include <pthread.h>

static void start_small_daemon(void)
{
    daemon_start_with("--memory 64M --devices 2");
}

TestSuite(memory, .init = start_small_daemon, .fini = daemon_stop, .timeout = 120);

static acsim_device *open_device(void)
{
    acsim_device *device;
    MUST(acsim_device_open(0, NULL, &device));
    return device;
}

static uint64_t memory_in_use(void)
{
    uint64_t used, budget;
    MUST(acsim_memory_usage(&used, &budget));
    return used;
}

Test(memory, copies_outside_an_allocation_are_refused_and_change_nothing)
{
    acsim_addr address;
    char bytes[101] = {0};
    assert_ok(acsim_malloc(open_device(), 100, &address));
    assert_ok(acsim_fill(address, 7, 100));
    expect_error(acsim_write(address, bytes, 101), ACSIM_ERR_RANGE,
                 "101 bytes at offset 0 run past an allocation of 100");
    expect_error(acsim_fill(address + 1, 0, SIZE_MAX), ACSIM_ERR_RANGE, "run past");
    expect_error(acsim_read(bytes, address - 1, 1), ACSIM_ERR_RANGE, "no live device allocation");
    expect_error(acsim_copy(address, (acsim_addr)bytes, 1), ACSIM_ERR_RANGE, "no live device allocation");
    expect_error(acsim_read((void *)address, address, 1), ACSIM_ERR_ARGUMENT, "must be host memory");
    assert_ok(acsim_read(bytes, address, 100));
    for (int i = 0; i < 100; i++)
        cr_assert(bytes[i] == 7);
}

Test(memory, only_the_start_of_a_live_allocation_can_be_freed)
{
    acsim_addr address;
    assert_ok(acsim_malloc(open_device(), 4096, &address));
    expect_error(acsim_free(address + 64), ACSIM_ERR_RANGE, "the allocation starts at");
    assert_ok(acsim_free(address));
    expect_error(acsim_free(address), ACSIM_ERR_RANGE, "no live device allocation");
    expect_error(acsim_fill(address, 0, 1), ACSIM_ERR_RANGE, "no live device allocation");
}

Test(memory, stale_and_foreign_handles_are_refused)
{
    acsim_device *device = open_device(), *other;
    acsim_stream *stream;
    acsim_addr address;
    expect_error(acsim_device_open(2, NULL, &other), ACSIM_ERR_ARGUMENT, "this acsimd has 2");
    expect_error(acsim_device_open(0, "Ascend310", &other), ACSIM_ERR_ARGUMENT, "no known SoC");
    assert_ok(acsim_stream_create(device, &stream));
    expect_error(acsim_event_destroy((acsim_event *)stream), ACSIM_ERR_HANDLE, "no event");
    expect_error(acsim_malloc((acsim_device *)stream, 1, &address), ACSIM_ERR_HANDLE, "no device");
    assert_ok(acsim_device_close(device));
    expect_error(acsim_synchronize(stream), ACSIM_ERR_HANDLE, "no stream");
    expect_error(acsim_device_close(device), ACSIM_ERR_HANDLE, "no device");
}

Test(memory, exhaustion_is_an_error_and_freeing_makes_room)
{
    acsim_device *device = open_device();
    acsim_addr first, second;
    expect_error(acsim_malloc(device, SIZE_MAX, &first), ACSIM_ERR_NO_MEMORY, "no room");
    for (int round = 0; round < 5; round++) {
        assert_ok(acsim_malloc(device, 40 << 20, &first));
        expect_error(acsim_malloc(device, 40 << 20, &second), ACSIM_ERR_NO_MEMORY, "acsimd --memory");
        assert_ok(acsim_free(first));
    }
}

/* Each allocation holds its own byte throughout, so none overlaps another. */
static void *churn(void *seed_value)
{
    uint64_t seed = (uintptr_t)seed_value;
    acsim_device *device = open_device();
    struct {
        acsim_addr address;
        size_t size;
    } live[32] = {0};
    uint8_t *bytes = malloc(1 << 18);
    for (int step = 0; step < 600; step++) {
        size_t slot = test_random(&seed) % 32;
        uint8_t mark = (uintptr_t)seed_value * 32 + slot;
        if (live[slot].size) {
            MUST(acsim_read(bytes, live[slot].address, live[slot].size));
            REQUIRE(bytes[0] == mark && memcmp(bytes, bytes + 1, live[slot].size - 1) == 0);
            MUST(acsim_free(live[slot].address));
        }
        live[slot].size = 1 + (test_random(&seed) % (1 << 18) >> test_random(&seed) % 16);
        MUST(acsim_malloc(device, live[slot].size, &live[slot].address));
        REQUIRE(live[slot].address % 512 == 0);
        MUST(acsim_fill(live[slot].address, mark, live[slot].size));
    }
    free(bytes);
    MUST(acsim_device_close(device));
    return NULL;
}

Test(memory, threads_allocate_at_once_and_closing_gives_everything_back)
{
    pthread_t threads[4];
    for (uintptr_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    cr_expect(memory_in_use() == 0);
}

/* Enough rounds of this make acsimd hand the same addresses out again. */
static int find_zeros_and_leave_ones(void *argument)
{
    (void)argument;
    acsim_device *device = open_device();
    static uint8_t bytes[12 << 20], zeros[sizeof bytes];
    static const size_t sizes[] = {100, 100000, sizeof bytes};
    for (size_t i = 0; i < 3; i++) {
        acsim_addr address;
        MUST(acsim_malloc(device, sizes[i], &address));
        MUST(acsim_read(bytes, address, sizes[i]));
        REQUIRE(memcmp(bytes, zeros, sizes[i]) == 0);
        MUST(acsim_fill(address, 1, sizes[i]));
    }
    return 0;
}

Test(memory, a_process_never_sees_what_an_earlier_one_left)
{
    for (int round = 0; round < 12; round++)
        cr_assert(wait_for_child(start_child(find_zeros_and_leave_ones, NULL)) == 0);
}

static int use_after_fork(void *address)
{
    MUST_FAIL(acsim_fill(*(acsim_addr *)address, 2, 1), ACSIM_ERR_FORKED, "forked");
    return 0;
}

Test(memory, a_forked_child_is_refused_and_the_parent_goes_on)
{
    acsim_addr address;
    assert_ok(acsim_malloc(open_device(), 1, &address));
    cr_expect(wait_for_child(start_child(use_after_fork, &address)) == 0);
    assert_ok(acsim_free(address));
}
