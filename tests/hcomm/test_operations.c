/* Atomics, reductions, lists, batches and locks, from kernels and over the socket. */
#include "service/ranks.h"
#include "support/device.h"

#include <acsim/half.h>
#include <criterion/criterion.h>

TestSuite(operations, .init = daemon_start, .fini = daemon_stop, .timeout = 120);

enum { FLAGS = ACSIM_HCOMM_DEFAULT, DEFERRED = FLAGS & ~ACSIM_HCOMM_COMMIT, BUFFER_SIZE = 64 << 10 };

static uint8_t *own(const struct mesh *mesh)
{
    return (uint8_t *)mesh->buffers[mesh->rank];
}

static const char *run_alone(void (*body)(struct mesh *mesh), uint32_t depth, int status)
{
    return run_mesh((struct mesh_job){1, BUFFER_SIZE, depth, body, {status}});
}

/* Even ranks work from a kernel and odd ones over the socket, all on rank 0's words at once. */
enum { RANKS = 4, ROUNDS = 500, ELEMENTS = 37 };

struct counters {
    uint64_t wide;
    uint32_t narrow, neighbour;
    uint64_t swapped;
    uint64_t tickets[ROUNDS], fetched;
    float ones[ELEMENTS], sums[ELEMENTS];
};

static void count_in_kernel(const void *argument)
{
    const struct mesh *mesh = argument;
    struct counters *shared = (void *)mesh->buffers[0], *mine = (void *)own(mesh);
    acsim_hcomm hcomm = start_hcomm();
    uint64_t channel = mesh->handles[0], guess = 0;
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE(!acsim_hcomm_fetch_add(&hcomm, channel, &shared->wide, &mine->tickets[round], 8, 1ULL << 32, FLAGS));
        REQUIRE(!acsim_hcomm_fetch_add(&hcomm, channel, &shared->narrow, &mine->fetched, 4, -1, FLAGS));
        REQUIRE(!acsim_hcomm_write_reduce(&hcomm, channel, shared->sums, mine->ones, ELEMENTS, ACSIM_F32,
                                          ACSIM_REMOTE_SUM, FLAGS));
        for (bool won = false; !won; guess = mine->fetched + won) {
            REQUIRE(!acsim_hcomm_compare_swap(&hcomm, channel, &shared->swapped, &mine->fetched, 8, guess, guess + 1,
                                              FLAGS));
            REQUIRE(!acsim_hcomm_drain(&hcomm, channel));
            won = mine->fetched == guess;
        }
    }
}

static void count_over_socket(const struct mesh *mesh)
{
    struct counters *shared = (void *)mesh->buffers[0], *mine = (void *)own(mesh);
    acsim_channel *channel = mesh->channels[0];
    acsim_addr fetched = (acsim_addr)&mine->fetched;
    uint64_t guess = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MUST(acsim_channel_fetch_add(channel, (acsim_addr)&shared->wide, (acsim_addr)&mine->tickets[round], 8,
                                     1ULL << 32));
        MUST(acsim_channel_fetch_add(channel, (acsim_addr)&shared->narrow, fetched, 4, -1));
        MUST(acsim_channel_reduce(channel, (acsim_addr)shared->sums, (acsim_addr)mine->ones, ELEMENTS, ACSIM_F32,
                                  ACSIM_REMOTE_SUM));
        for (bool won = false; !won; guess = mine->fetched + won) {
            MUST(acsim_channel_compare_swap(channel, (acsim_addr)&shared->swapped, fetched, 8, guess, guess + 1));
            MUST(acsim_channel_commit(channel));
            MUST(acsim_channel_drain(channel));
            won = mine->fetched == guess;
        }
    }
}

static void count_together(struct mesh *mesh)
{
    struct counters *mine = (void *)own(mesh);
    for (int i = 0; i < ELEMENTS; i++)
        mine->ones[i] = (float)i;
    MUST(acsim_barrier(mesh->group));
    if (mesh->rank % 2)
        count_over_socket(mesh);
    else
        MUST(run_on_core(mesh, count_in_kernel));

    uint64_t sum = 0, sums[RANKS], total = (uint64_t)RANKS * ROUNDS;
    for (int round = 0; round < ROUNDS; round++)
        sum += mine->tickets[round] >> 32;
    MUST(acsim_group_exchange(mesh->group, &sum, sizeof sum, sums));
    REQUIRE(sums[0] + sums[1] + sums[2] + sums[3] == total * (total - 1) / 2);
    if (mesh->rank != 0)
        return;
    REQUIRE(mine->wide == total << 32 && mine->swapped == total);
    REQUIRE(mine->narrow == (uint32_t)-total && mine->neighbour == 0);
    for (int i = 0; i < ELEMENTS; i++)
        REQUIRE(mine->sums[i] == (float)(i * total));
}

Test(operations, atomics_and_reductions_are_indivisible_across_ranks)
{
    expect_silence(run_mesh((struct mesh_job){RANKS, BUFFER_SIZE, 0, count_together}));
}

/* Small whole numbers are exact in every type. */
static void store_number(acsim_dtype type, uint8_t *array, size_t index, int number)
{
    union {
        float real;
        int32_t bits;
    } value = {.bits = number};
    if (type == ACSIM_F32)
        value.real = (float)number;
    else if (type == ACSIM_F16 || type == ACSIM_BF16)
        value.bits = type == ACSIM_F16 ? acsim_float_to_half((float)number) : acsim_float_to_bfloat16((float)number);
    size_t size = acsim_dtype_bits(type) / 8;
    memcpy(array + index * size, &value, size);
}

static void check_reduction(const struct mesh *mesh, acsim_dtype type, acsim_remote_op op, uint64_t *seed)
{
    uint8_t expected[(ELEMENTS + 2) * 4], *target = own(mesh), *source = target + 1024;
    size_t size = acsim_dtype_bits(type) / 8;
    for (size_t i = 0; i < ELEMENTS + 2; i++) {
        int a = (int)(test_random(seed) % 121) - 60, b = (int)(test_random(seed) % 121) - 60;
        bool a_is_greater = type == ACSIM_U32 ? (uint32_t)a > (uint32_t)b : a > b;
        int result = op == ACSIM_REMOTE_SUM ? a + b : a_is_greater == (op == ACSIM_REMOTE_MAX) ? a : b;
        store_number(type, target, i, a);
        store_number(type, source, i, b);
        store_number(type, expected, i, i == 0 || i > ELEMENTS ? a : result);
    }
    acsim_hcomm hcomm = start_hcomm();
    REQUIRE(
        !acsim_hcomm_write_reduce(&hcomm, mesh->handles[0], target + size, source + size, ELEMENTS, type, op, FLAGS));
    REQUIRE(!acsim_hcomm_drain(&hcomm, mesh->handles[0]));
    REQUIRE(memcmp(target, expected, (ELEMENTS + 2) * size) == 0);
}

static void reduce_each_way(const void *mesh)
{
    static const acsim_dtype types[] = {ACSIM_I8, ACSIM_I16, ACSIM_I32, ACSIM_U32, ACSIM_F16, ACSIM_F32, ACSIM_BF16};
    uint64_t seed = 4;
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++)
        for (acsim_remote_op op = ACSIM_REMOTE_MAX; op <= ACSIM_REMOTE_SUM; op++)
            check_reduction(mesh, types[i], op, &seed);
}

static void write_values(const void *argument)
{
    const struct mesh *mesh = argument;
    acsim_hcomm hcomm = start_hcomm();
    memset(own(mesh), 0, 32);
    for (uint32_t size = 1, at = 1; size <= 8; at += size + 1, size *= 2)
        REQUIRE(!acsim_hcomm_write_value(&hcomm, mesh->handles[0], own(mesh) + at, 0x0807060504030201, size, FLAGS));
    REQUIRE(!acsim_hcomm_drain(&hcomm, mesh->handles[0]));
    REQUIRE(memcmp(own(mesh), "\0\1\0\1\2\0\1\2\3\4\0\1\2\3\4\5\6\7\10\0", 20) == 0);
}

/* Entries of one to four blocks, in a ring of eight, so that they wrap at every place. */
static void gather_and_scatter(const void *argument)
{
    const struct mesh *mesh = argument;
    uint8_t *source = own(mesh), *packed = source + 4096, *spread = source + 8192;
    uint64_t seed = 7, channel = mesh->handles[0], *notify = (uint64_t *)(source + 12288);
    acsim_hcomm hcomm = start_hcomm();
    for (uint32_t round = 1; round <= 200; round++) {
        bool notifies = round % 2;
        uint32_t count = 1 + test_random(&seed) % (notifies ? 11 : 13), total = 0;
        acsim_hcomm_segment from[13], to[13];
        uint8_t expected[4096] = {0};
        memset(packed, 0, 8192);
        for (uint32_t i = 0; i < count; total += from[i++].len) {
            from[i] = (acsim_hcomm_segment){source + (size_t)(12 - i) * 256, test_random(&seed) % 200};
            to[i] = (acsim_hcomm_segment){spread + (size_t)i * 256, from[i].len};
            for (uint32_t byte = 0; byte < from[i].len; byte++)
                expected[total + byte] = from[i].addr[byte] = test_random(&seed);
        }
        acsim_hcomm_kind kind = notifies ? ACSIM_HCOMM_WRITE_NOTIFY : ACSIM_HCOMM_WRITE;
        REQUIRE(!acsim_hcomm_post_list(&hcomm, channel,
                                       &(acsim_hcomm_list){kind, FLAGS, packed, from, count, notify, round}));
        REQUIRE(!acsim_hcomm_drain(&hcomm, channel));
        REQUIRE(memcmp(packed, expected, sizeof expected) == 0 && *notify == round - !notifies);
        REQUIRE(
            !acsim_hcomm_post_list(&hcomm, channel, &(acsim_hcomm_list){ACSIM_HCOMM_READ, FLAGS, packed, to, count}));
        REQUIRE(!acsim_hcomm_drain(&hcomm, channel));
        for (uint32_t i = 0; i < count; i++)
            REQUIRE(memcmp(to[i].addr, from[i].addr, from[i].len) == 0 && to[i].addr[to[i].len] == 0);
    }
}

static acsim_hcomm_batch make_batch(const struct mesh *mesh, uint32_t size)
{
    void *buffer = acsim_local_pointer(acsim_local_place(ACSIM_AT_VECCALC, 1024, 1024));
    return acsim_hcomm_batch_make(mesh->handles[0], buffer, size, 1024, NULL);
}

static int32_t stage_word(acsim_hcomm_batch *batch, uint64_t *to, uint64_t *from)
{
    acsim_hcomm_segment word = {(uint8_t *)from, sizeof *from};
    return acsim_hcomm_batch_add(batch, &(acsim_hcomm_list){ACSIM_HCOMM_WRITE, DEFERRED, to, &word, 1});
}

static void write_in_batches(const void *mesh)
{
    uint64_t *from = memset(own(mesh), 0, 4096), *to = from + 256;
    acsim_hcomm_batch batch = make_batch(mesh, 3 * 64);
    for (uint32_t i = 0; i < 99; i++) {
        from[i] = i + 1;
        REQUIRE(!stage_word(&batch, &to[i], &from[i]) && to[i] == 0);
        if (i % 3 == 2)
            REQUIRE(!acsim_hcomm_batch_commit(&batch));
    }
    REQUIRE(!acsim_hcomm_batch_drain(&batch) && memcmp(from, to, 100 * sizeof *to) == 0);
}

static void move_each_way(struct mesh *mesh)
{
    MUST(run_on_core(mesh, reduce_each_way));
    MUST(run_on_core(mesh, write_values));
    MUST(run_on_core(mesh, gather_and_scatter));
    MUST(run_on_core(mesh, write_in_batches));
}

Test(operations, reductions_values_lists_and_batches_move_exactly_their_bytes)
{
    expect_silence(run_alone(move_each_way, 8, 0));
}

enum { LARGE = (8 << 20) + 77 };

static void write_large(struct mesh *mesh)
{
    uint8_t *from = own(mesh) + 3, *to = from + LARGE + 30;
    for (size_t i = 0; i < LARGE; i++)
        from[i] = i % 251 + 1;
    MUST(acsim_channel_write(mesh->channels[0], (acsim_addr)to, (acsim_addr)from, LARGE));
    MUST(acsim_channel_commit(mesh->channels[0]));
    MUST(acsim_channel_drain(mesh->channels[0]));
    REQUIRE(memcmp(to, from, LARGE) == 0 && to[-1] == 0 && to[LARGE] == 0);
}

Test(operations, a_write_past_the_caches_keeps_its_ragged_ends)
{
    expect_silence(run_mesh((struct mesh_job){1, (size_t)2 * LARGE + 64, 0, write_large}));
}

enum { DEEPEST = 32768 };

/* Entries of two sizes, more than one frame holds. */
static void fill_deepest_queue(struct mesh *mesh)
{
    uint64_t *words = (uint64_t *)own(mesh);
    acsim_addr base = mesh->buffers[0];
    words[1] = 3;
    for (int i = 0; i < DEEPEST / 3; i++) {
        MUST(acsim_channel_fetch_add(mesh->channels[0], base, base + 16, 8, 1));
        MUST(acsim_channel_reduce(mesh->channels[0], base, base + 8, 1, ACSIM_U32, ACSIM_REMOTE_SUM));
    }
    MUST(acsim_channel_commit(mesh->channels[0]));
    MUST(acsim_channel_drain(mesh->channels[0]));
    REQUIRE(words[0] == (uint64_t)DEEPEST / 3 * 4);
}

Test(operations, one_commit_can_fill_the_deepest_queue)
{
    expect_silence(run_alone(fill_deepest_queue, DEEPEST, 0));
}

enum { CORES = 8, TURNS = 200 };

/* A read, then a write of one more: only the lock makes that a count. */
static void count_under_lock(const void *argument)
{
    const struct mesh *mesh = argument;
    uint64_t channel = mesh->handles[0], *counter = (uint64_t *)own(mesh), *copy = counter + 8 * (1 + acsim_block_idx);
    acsim_hcomm hcomm = start_hcomm();
    for (int turn = 0; turn < TURNS; turn++) {
        REQUIRE(!acsim_hcomm_lock(channel));
        REQUIRE(!acsim_hcomm_read(&hcomm, channel, copy, counter, 8, FLAGS) && !acsim_hcomm_drain(&hcomm, channel));
        REQUIRE(!acsim_hcomm_write_value(&hcomm, channel, counter, *copy + 1, 8, FLAGS));
        REQUIRE(!acsim_hcomm_drain(&hcomm, channel) && !acsim_hcomm_unlock(channel));
    }
}

static void share_between_cores(struct mesh *mesh)
{
    MUST(acsim_launch(mesh->stream, &(acsim_kernel){"count", count_under_lock, mesh, sizeof *mesh, CORES}));
    MUST(acsim_synchronize(mesh->stream));
    REQUIRE(*(uint64_t *)own(mesh) == (uint64_t)CORES * TURNS);
}

Test(operations, the_lock_lets_cores_share_a_channel)
{
    expect_silence(run_alone(share_between_cores, 0, 0));
}

static void make_refused_calls(const void *argument)
{
    const struct mesh *mesh = argument;
    uint64_t channel = mesh->handles[0], *words = (uint64_t *)own(mesh);
    acsim_hcomm hcomm = start_hcomm();
    acsim_hcomm_segment many[14] = {0};
    REQUIRE(acsim_hcomm_post_list(&hcomm, channel, &(acsim_hcomm_list){ACSIM_HCOMM_WRITE, FLAGS, words, many, 14}) ==
            -1);
    REQUIRE(acsim_hcomm_unlock(channel) == -1);
    REQUIRE(make_batch(mesh, 2048).channelHandle == 0);

    acsim_hcomm_batch batch = make_batch(mesh, 64);
    REQUIRE(stage_word(&batch, words, words + 1) == 0);
    REQUIRE(stage_word(&batch, words, words + 1) == -1);
    REQUIRE(acsim_hcomm_batch_drain(&batch) == -1);
    REQUIRE(!acsim_hcomm_write(&hcomm, channel, words, words + 1, 8, FLAGS & ~ACSIM_HCOMM_COMPLETION));
    REQUIRE(!acsim_hcomm_drain(&hcomm, channel));
    REQUIRE(!acsim_hcomm_write(&hcomm, channel, words, words + 1, 8, DEFERRED));
}

static void commit_only(const void *argument)
{
    acsim_hcomm hcomm = start_hcomm();
    REQUIRE(!acsim_hcomm_commit(&hcomm, ((const struct mesh *)argument)->handles[0]));
}

static void be_warned(struct mesh *mesh)
{
    MUST(run_on_core(mesh, make_refused_calls));
    MUST(run_on_core(mesh, commit_only));
    acsim_addr base = mesh->buffers[0];
    MUST_FAIL(acsim_channel_fetch_add(mesh->channels[0], base + 4, base, 8, 1), ACSIM_ERR_ARGUMENT, "not aligned to 8");
    MUST_FAIL(acsim_channel_fetch_add(mesh->channels[0], base, base, 2, 1), ACSIM_ERR_ARGUMENT, "4 or 8 bytes, not 2");
    MUST_FAIL(acsim_channel_reduce(mesh->channels[0], base, base, 1, ACSIM_F64, ACSIM_REMOTE_SUM), ACSIM_ERR_ARGUMENT,
              "of double");
}

Test(operations, calls_that_fail_or_leave_work_behind_are_warned_of)
{
    const char *errors = run_alone(be_warned, 0, 0);
    expect_text(errors, "the list has 14 segments; it must have 1 to 13");
    expect_text(errors, "Unlock: returns -1, as the channel is not locked");
    expect_text(errors, "buffLen is 2048");
    expect_text(errors, "the batch's buffer is full");
    expect_text(errors, "the batch has staged work");
    expect_text(errors, "posted with cqe = 0");
    expect_text(errors, "test_kernel ends with work that has not started: call Commit [hcomm-misuse]");
    expect_text(errors, "without knowing that its transfers are complete: call Drain");
}

static void post_beside_a_batch(const void *argument)
{
    const struct mesh *mesh = argument;
    acsim_hcomm hcomm = start_hcomm();
    acsim_hcomm_batch batch = make_batch(mesh, 64);
    acsim_hcomm_write(&hcomm, mesh->handles[0], own(mesh), own(mesh) + 8, 8, FLAGS);
    acsim_hcomm_batch_commit(&batch);
}

static void lock_twice(const void *argument)
{
    for (int i = 0; i < 2; i++)
        acsim_hcomm_lock(((const struct mesh *)argument)->handles[0]);
}

static void misuse(struct mesh *mesh)
{
    MUST_FAIL(run_on_core(mesh, post_beside_a_batch), ACSIM_ERR_KERNEL, "which this batch owns");
    MUST_FAIL(run_on_core(mesh, lock_twice), ACSIM_ERR_KERNEL, "holds the lock already");
}

Test(operations, a_shared_batch_and_a_nested_lock_are_errors)
{
    const char *errors = run_alone(misuse, 0, 66);
    expect_text(errors, "test_operations.c:");
}
