#include "service/ranks.h"

#include <criterion/criterion.h>

TestSuite(channels, .init = daemon_start, .fini = daemon_stop, .timeout = 120);

enum { DEPTH = 8, WORDS = 100, SMALL_SIZE = 4096, NOTIFY_AT = SMALL_SIZE - 8, LARGE_SIZE = 8 << 20 };
enum { DEFERRED = ACSIM_HCOMM_DEFAULT & ~ACSIM_HCOMM_COMMIT };

static void fill_words(const struct mesh *mesh, size_t count)
{
    uint64_t *words = malloc(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = 1000 + i;
    MUST(acsim_write(mesh->buffers[mesh->rank], words, count * sizeof *words));
    free(words);
}

static void require_words(const struct mesh *mesh, size_t count, size_t zeros)
{
    uint64_t *words = malloc((count + zeros) * sizeof *words);
    MUST(acsim_read(words, mesh->buffers[mesh->rank], (count + zeros) * sizeof *words));
    for (size_t i = 0; i < count + zeros; i++)
        REQUIRE(words[i] == (i < count ? 1000 + i : 0));
    free(words);
}

/* Entries of one and of two blocks alternate, so that some straddle the end of the ring. */
static void wrap_in_kernel(const void *args)
{
    const struct mesh *mesh = args;
    acsim_hcomm hcomm = start_hcomm();
    uint64_t *local = (uint64_t *)mesh->buffers[0], *remote = (uint64_t *)mesh->buffers[1];
    for (int i = WORDS / 2; i < WORDS; i++)
        REQUIRE((i % 2 ? acsim_hcomm_write_notify(&hcomm, mesh->handles[1], remote + i, local + i, 8,
                                                  (char *)remote + NOTIFY_AT, i, ACSIM_HCOMM_DEFAULT)
                       : acsim_hcomm_write(&hcomm, mesh->handles[1], remote + i, local + i, 8, ACSIM_HCOMM_DEFAULT)) ==
                0);
    REQUIRE(acsim_hcomm_drain(&hcomm, mesh->handles[1]) == 0);
}

static void wrap(struct mesh *mesh)
{
    acsim_addr local = mesh->buffers[0], remote = mesh->buffers[1];
    if (mesh->rank == 0) {
        fill_words(mesh, WORDS);
        for (acsim_addr at = 0; at < WORDS / 2 * 8; at += 8) {
            MUST(at % 16
                     ? acsim_channel_write_notify(mesh->channels[1], remote + at, local + at, 8, remote + NOTIFY_AT, 1)
                     : acsim_channel_write(mesh->channels[1], remote + at, local + at, 8));
            MUST(acsim_channel_commit(mesh->channels[1]));
        }
        MUST(acsim_channel_drain(mesh->channels[1]));
        MUST(run_on_core(mesh, wrap_in_kernel));
    }
    MUST(acsim_barrier(mesh->group));
    require_words(mesh, WORDS, 10);
}

Test(channels, host_and_kernel_take_turns_on_a_ring_that_wraps_many_times)
{
    cr_expect_str_empty(run_mesh((struct mesh_job){2, SMALL_SIZE, DEPTH, wrap}));
}

static void overfill_in_kernel(const void *args)
{
    const struct mesh *mesh = args;
    acsim_hcomm hcomm = start_hcomm();
    uint64_t *local = (uint64_t *)mesh->buffers[0], *remote = (uint64_t *)mesh->buffers[1];
    for (int i = DEPTH; i <= 2 * DEPTH; i++)
        REQUIRE(acsim_hcomm_write(&hcomm, mesh->handles[1], remote + i, local + i, 8, DEFERRED) ==
                (i < 2 * DEPTH ? 0 : -1));
    REQUIRE(acsim_hcomm_commit(&hcomm, mesh->handles[1]) == 0 && acsim_hcomm_drain(&hcomm, mesh->handles[1]) == 0);
}

static void overfill(struct mesh *mesh)
{
    acsim_channel *channel = mesh->channels[1];
    if (mesh->rank == 0) {
        fill_words(mesh, WORDS);
        for (acsim_addr at = 0; at < DEPTH * 8; at += 8)
            MUST(acsim_channel_write(channel, mesh->buffers[1] + at, mesh->buffers[0] + at, 8));
        MUST_FAIL(acsim_channel_write(channel, mesh->buffers[1] + 400, mesh->buffers[0], 8), ACSIM_ERR_QUEUE_FULL,
                  "commit first");
        MUST_FAIL(acsim_channel_drain(channel), ACSIM_ERR_ARGUMENT, "never commits");
        MUST(acsim_channel_commit(channel));
        MUST(acsim_channel_drain(channel));
        MUST(run_on_core(mesh, overfill_in_kernel));
    }
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank == 1)
        require_words(mesh, 2 * DEPTH, WORDS);
}

Test(channels, a_full_queue_refuses_the_next_entry_and_loses_none)
{
    expect_text(run_mesh((struct mesh_job){2, SMALL_SIZE, DEPTH, overfill}), "fills the queue's 8 blocks");
}

static void read_in_kernel(const void *args)
{
    const struct mesh *mesh = args;
    acsim_hcomm hcomm = start_hcomm();
    REQUIRE(acsim_hcomm_read(&hcomm, mesh->handles[0], (void *)mesh->buffers[2], (void *)mesh->buffers[0], LARGE_SIZE,
                             ACSIM_HCOMM_DEFAULT) == 0);
    REQUIRE(acsim_hcomm_drain(&hcomm, mesh->handles[0]) == 0);
}

static void read_large(struct mesh *mesh)
{
    if (mesh->rank == 0)
        fill_words(mesh, LARGE_SIZE / 8);
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank == 1) {
        MUST(acsim_channel_read(mesh->channels[0], mesh->buffers[1], mesh->buffers[0], LARGE_SIZE));
        MUST(acsim_channel_commit(mesh->channels[0]));
        MUST(acsim_channel_drain(mesh->channels[0]));
    } else if (mesh->rank == 2) {
        MUST(run_on_core(mesh, read_in_kernel));
    }
    require_words(mesh, LARGE_SIZE / 8, 0);
    MUST(acsim_barrier(mesh->group));
}

Test(channels, large_reads_arrive_whole)
{
    cr_expect_str_empty(run_mesh((struct mesh_job){3, LARGE_SIZE, .body = read_large}));
}

static void overrun_in_kernel(const void *args)
{
    const struct mesh *mesh = args;
    acsim_hcomm hcomm = start_hcomm();
    REQUIRE(acsim_hcomm_write(&hcomm, mesh->handles[1], (void *)(mesh->buffers[1] + 8), (void *)mesh->buffers[0],
                              SMALL_SIZE, ACSIM_HCOMM_DEFAULT) == -1);
}

static void overrun(struct mesh *mesh)
{
    acsim_channel *channel = mesh->channels[1];
    if (mesh->rank == 0) {
        fill_words(mesh, WORDS);
        MUST_FAIL(acsim_channel_write(channel, mesh->buffers[1] + 8, mesh->buffers[0], SMALL_SIZE), ACSIM_ERR_RANGE,
                  "in no region that");
        MUST_FAIL(acsim_channel_write(channel, mesh->buffers[1], mesh->buffers[0] + 8, SMALL_SIZE), ACSIM_ERR_RANGE,
                  "run past an allocation of 4096 bytes");
        MUST_FAIL(acsim_write(mesh->buffers[1], "x", 1), ACSIM_ERR_RANGE, "another rank's memory");
        MUST_FAIL(acsim_channel_wait_notify(channel, mesh->buffers[0] + NOTIFY_AT, 1, 0), ACSIM_ERR_TIMEOUT, "rank 1");
        MUST(run_on_core(mesh, overrun_in_kernel));
    }
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank == 1)
        require_words(mesh, 0, SMALL_SIZE / 8);
}

Test(channels, a_range_past_a_buffer_is_refused_and_writes_nothing)
{
    const char *errors = run_mesh((struct mesh_job){2, SMALL_SIZE, .body = overrun});
    expect_text(errors, "warning: WriteNbi: returns -1");
}

static void write_and_expect_refusal(const void *args)
{
    const struct mesh *mesh = args;
    acsim_hcomm hcomm = start_hcomm();
    REQUIRE(acsim_hcomm_write(&hcomm, mesh->handles[0], (void *)mesh->buffers[0], (void *)mesh->buffers[mesh->rank], 8,
                              ACSIM_HCOMM_DEFAULT) == 0);
    REQUIRE(acsim_hcomm_drain(&hcomm, mesh->handles[0]) == 0x302);
}

static void use_wrong_token(struct mesh *mesh)
{
    if (mesh->rank == 1) {
        struct acsim_channel_entity entity;
        struct acsim_registered_buffer remote;
        fill_words(mesh, 1);
        MUST(acsim_read(&entity, mesh->handles[0], sizeof entity));
        MUST(acsim_read(&remote, (acsim_addr)entity.remoteBufferAddr, sizeof remote));
        remote.bufferInfo.rma.protectionInfo.memInfo.ub.tokenValue++;
        MUST(acsim_write((acsim_addr)entity.remoteBufferAddr, &remote, sizeof remote));
        MUST_FAIL(run_on_core(mesh, write_and_expect_refusal), ACSIM_ERR_REMOTE_ACCESS, "refused the token");
    }
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank == 0)
        require_words(mesh, 0, 1);
}

Test(channels, a_wrong_token_is_an_error_at_the_kernels_line)
{
    const char *errors = run_mesh((struct mesh_job){2, SMALL_SIZE, .body = use_wrong_token, .expected = {0, 66}});
    expect_text(errors, "test_channels.c:");
    expect_text(errors, "[remote-access]");
}

static void use_freed_region(struct mesh *mesh)
{
    if (mesh->rank == 0)
        MUST(acsim_free(mesh->buffers[0]));
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank == 1) {
        MUST(acsim_channel_write(mesh->channels[0], mesh->buffers[0], mesh->buffers[1], 8));
        MUST(acsim_channel_commit(mesh->channels[0]));
        MUST_FAIL(acsim_channel_drain(mesh->channels[0]), ACSIM_ERR_REMOTE_ACCESS, "freed or deregistered");
    } else if (mesh->rank == 2) {
        MUST_FAIL(run_on_core(mesh, write_and_expect_refusal), ACSIM_ERR_REMOTE_ACCESS, "freed or deregistered");
    }
    MUST(acsim_barrier(mesh->group));
}

Test(channels, freeing_a_buffer_revokes_it)
{
    run_mesh((struct mesh_job){3, SMALL_SIZE, .body = use_freed_region, .expected = {0, 0, 66}});
}

static void write_and_leave(struct mesh *mesh)
{
    acsim_addr notify = mesh->buffers[1] + NOTIFY_AT;
    if (mesh->rank == 0) {
        fill_words(mesh, WORDS);
        MUST(acsim_channel_write_notify(mesh->channels[1], mesh->buffers[1], mesh->buffers[0], WORDS * 8, notify, 1));
        MUST(acsim_channel_commit(mesh->channels[1]));
        MUST(acsim_channel_drain(mesh->channels[1]));
        return;
    }
    MUST_FAIL(acsim_barrier(mesh->group), ACSIM_ERR_PEER_LOST, "rank 0 of group \"mesh\" has left");
    MUST(acsim_channel_wait_notify(mesh->channels[0], notify, 1, ACSIM_FOREVER));
    require_words(mesh, WORDS, 1);
    MUST_FAIL(acsim_channel_wait_notify(mesh->channels[0], notify, 2, ACSIM_FOREVER), ACSIM_ERR_PEER_LOST, "has left");
}

Test(channels, the_finished_writes_of_a_rank_that_has_left_stand)
{
    cr_expect_str_empty(run_mesh((struct mesh_job){2, SMALL_SIZE, .body = write_and_leave}));
}

static void disagree(struct mesh *mesh)
{
    acsim_group *other;
    uint32_t mine[2] = {10 + mesh->rank}, all[6];
    MUST_FAIL(acsim_group_exchange(mesh->group, mine, mesh->rank ? 4 : 8, all), ACSIM_ERR_MISMATCH, "different sizes");
    MUST(acsim_group_exchange(mesh->group, mine, sizeof mine[0], all));
    REQUIRE(all[0] == 10 && all[1] == 11 && all[2] == 12);
    MUST_FAIL(acsim_group_join(mesh->device, "other", 3, 3, 0, &other), ACSIM_ERR_ARGUMENT, "no rank 3");
    MUST_FAIL(acsim_group_join(mesh->device, "other", mesh->rank, 4, 1, &other), ACSIM_ERR_TIMEOUT, "to join");
    MUST(acsim_barrier(mesh->group));
}

Test(channels, a_group_survives_calls_that_its_ranks_disagree_on)
{
    cr_expect_str_empty(run_mesh((struct mesh_job){3, SMALL_SIZE, .body = disagree}));
}
