/* Every collective against a plain reference. Each rank works out what it should get from the formula of the inputs. */
#include "world.h"

#include <acsim/half.h>
#include <acsim/soc.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(values, .init = world_start, .fini = daemon_stop, .timeout = 240);

#define TYPE(name) HCCL_DATA_TYPE_##name

enum { MAX_RANKS = 64, GUARD = 64, UNTOUCHED = 0xa5 };

static size_t size_of(HcclDataType type)
{
    static const uint8_t SIZES[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 0, 0, 1, 1, 1, 1};
    return SIZES[type];
}

static bool is_real(HcclDataType type)
{
    return type == TYPE(FP16) || type == TYPE(BFP16) || type == TYPE(FP32) || type == TYPE(FP64);
}

/* An element is held as its bits, in the low bytes of a word. */
static uint64_t encode(HcclDataType type, double value)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } element = {0};
    if (type == TYPE(FP32))
        element.single = (float)value;
    else if (type == TYPE(FP64))
        element.wide = value;
    else
        element.bits = type == TYPE(FP16) ? acsim_double_to_half(value) : acsim_double_to_bfloat16(value);
    return element.bits;
}

static double decode(HcclDataType type, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } element = {bits};
    if (type == TYPE(FP32) || type == TYPE(FP64))
        return type == TYPE(FP32) ? element.single : element.wide;
    return type == TYPE(FP16) ? acsim_half_to_float(bits) : acsim_bfloat16_to_float(bits);
}

/* Reals are near 1 in size, so that products stay finite, and have enough digits that the order of a sum shows. */
static uint64_t input(HcclDataType type, uint32_t rank, uint64_t index)
{
    uint64_t bits = (index * MAX_RANKS + rank + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    bits ^= bits >> 32;
    return is_real(type) ? encode(type, (bits & 1 ? -1 : 1) * (0.75 + (double)(bits >> 11) * 0x1p-54)) : bits;
}

static uint64_t combine(HcclDataType type, HcclReduceOp op, uint64_t a, uint64_t b)
{
    unsigned spare_bits = 64 - 8 * size_of(type);
    bool less = is_real(type)          ? decode(type, a) < decode(type, b)
                : type == TYPE(UINT64) ? a < b
                                       : (int64_t)(a << spare_bits) < (int64_t)(b << spare_bits);
    if (op == HCCL_REDUCE_MAX || op == HCCL_REDUCE_MIN)
        return less == (op == HCCL_REDUCE_MIN) ? a : b;
    if (!is_real(type))
        return op == HCCL_REDUCE_SUM ? a + b : a * b;
    return encode(type, op == HCCL_REDUCE_SUM ? decode(type, a) + decode(type, b) : decode(type, a) * decode(type, b));
}

/* One allocation holds both buffers, with guards, and all of it is compared afterwards. */
struct scene {
    const struct rank *rank;
    HcclDataType type;
    HcclReduceOp op;
    uint64_t count;
    bool in_place;

    size_t bytes;
    uint8_t *device, *expected;
    uint8_t *send, *receive;
};

static void put(const struct scene *scene, const uint8_t *buffer, uint64_t index, uint64_t bits)
{
    memcpy(scene->expected + (buffer - scene->device) + index * size_of(scene->type), &bits, size_of(scene->type));
}

/* In place, the smaller buffer starts `own` elements into the larger. */
static void prepare(struct scene *scene, uint64_t sent, uint64_t received, uint64_t own)
{
    size_t element = size_of(scene->type);
    scene->bytes = (sent + received) * element + 3 * (size_t)GUARD;
    OK(aclrtMalloc((void **)&scene->device, scene->bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    scene->expected = memset(malloc(scene->bytes), UNTOUCHED, scene->bytes);
    scene->send = scene->receive = scene->device + GUARD;
    if (!scene->in_place)
        scene->receive += sent * element + GUARD;
    else
        *(sent < received ? &scene->send : &scene->receive) += own * element;
    for (uint64_t i = 0; i < sent; i++)
        put(scene, scene->send, i, input(scene->type, scene->rank->id, i));
    OK(aclrtMemcpy(scene->device, scene->bytes, scene->expected, scene->bytes, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void expect_copy(const struct scene *scene, uint64_t at, uint32_t rank, uint64_t from, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        put(scene, scene->receive, at + i, input(scene->type, rank, from + i));
}

static void expect_reduction(const struct scene *scene, uint64_t from, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t result = input(scene->type, 0, from + i);
        for (uint32_t rank = 1; rank < scene->rank->size; rank++)
            result = combine(scene->type, scene->op, result, input(scene->type, rank, from + i));
        put(scene, scene->receive, i, result);
    }
}

static void verify(struct scene *scene, const char *name)
{
    uint8_t *found = malloc(scene->bytes);
    OK(aclrtSynchronizeStream(scene->rank->stream));
    OK(aclrtMemcpy(found, scene->bytes, scene->device, scene->bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    bool same = memcmp(found, scene->expected, scene->bytes) == 0;
    if (!same)
        fprintf(stderr, "%s of %zu, type %d, op %d, in place %d, on rank %u of %u\n", name, (size_t)scene->count,
                scene->type, scene->op, scene->in_place, scene->rank->id, scene->rank->size);
    CHECK(same);
    free(found);
    free(scene->expected);
    OK(aclrtFree(scene->device));
}

#define ON_STREAM s.rank->comm, s.rank->stream

static void all_reduce(struct scene s)
{
    prepare(&s, s.count, s.count, 0);
    OK(HcclAllReduce(s.send, s.receive, s.count, s.type, s.op, ON_STREAM));
    expect_reduction(&s, 0, s.count);
    verify(&s, __func__);
}

static void reduce(struct scene s)
{
    uint32_t root = s.rank->size / 2;
    prepare(&s, s.count, s.count, 0);
    OK(HcclReduce(s.send, s.receive, s.count, s.type, s.op, root, ON_STREAM));
    expect_reduction(&s, 0, s.rank->id == root ? s.count : 0);
    verify(&s, __func__);
}

static void reduce_scatter(struct scene s)
{
    prepare(&s, s.count * s.rank->size, s.count, s.count * s.rank->id);
    OK(HcclReduceScatter(s.send, s.receive, s.count, s.type, s.op, ON_STREAM));
    expect_reduction(&s, s.count * s.rank->id, s.count);
    verify(&s, __func__);
}

static void broadcast(struct scene s)
{
    uint32_t root = s.rank->size - 1;
    s.in_place = true;
    prepare(&s, s.count, s.count, 0);
    OK(HcclBroadcast(s.send, s.count, s.type, root, ON_STREAM));
    expect_copy(&s, 0, root, 0, s.count);
    verify(&s, __func__);
}

static void scatter(struct scene s)
{
    uint32_t root = s.rank->size / 2;
    prepare(&s, s.count * s.rank->size, s.count, s.count * s.rank->id);
    OK(HcclScatter(s.rank->id == root ? s.send : NULL, s.receive, s.count, s.type, root, ON_STREAM));
    expect_copy(&s, 0, root, s.count * s.rank->id, s.count);
    verify(&s, __func__);
}

static void all_gather(struct scene s)
{
    prepare(&s, s.count, s.count * s.rank->size, s.count * s.rank->id);
    OK(HcclAllGather(s.send, s.receive, s.count, s.type, ON_STREAM));
    for (uint32_t rank = 0; rank < s.rank->size; rank++)
        expect_copy(&s, rank * s.count, rank, 0, s.count);
    verify(&s, __func__);
}

static void all_to_all(struct scene s)
{
    s.in_place = false;
    prepare(&s, s.count * s.rank->size, s.count * s.rank->size, 0);
    OK(HcclAlltoAll(s.send, s.count, s.type, s.receive, s.count, s.type, ON_STREAM));
    for (uint32_t rank = 0; rank < s.rank->size; rank++)
        expect_copy(&s, rank * s.count, rank, s.rank->id * s.count, s.count);
    verify(&s, __func__);
}

/* Uneven, and rank 1 neither sends nor receives. */
static uint64_t share(const struct scene *s, uint32_t from, uint32_t to)
{
    return from == 1 || to == 1 ? 0 : s->count - (3 * from + to) % 4 * s->count / 4;
}

/* Slices lie in reverse order, with gaps. */
static uint64_t place(const struct scene *s, uint32_t rank)
{
    return (s->rank->size - 1 - rank) * (s->count + 1);
}

static uint64_t lay_out(const struct scene *s, uint64_t *counts, uint64_t *places)
{
    for (uint32_t rank = 0; rank < s->rank->size; rank++) {
        counts[rank] = share(s, rank, 0);
        places[rank] = place(s, rank);
    }
    return s->rank->size * (s->count + 1);
}

static void all_gather_v(struct scene s)
{
    uint64_t counts[MAX_RANKS] = {0}, places[MAX_RANKS] = {0}, room = lay_out(&s, counts, places);
    prepare(&s, counts[s.rank->id], room, places[s.rank->id]);
    OK(HcclAllGatherV(s.send, counts[s.rank->id], s.receive, counts, places, s.type, ON_STREAM));
    for (uint32_t rank = 0; rank < s.rank->size; rank++)
        expect_copy(&s, places[rank], rank, 0, counts[rank]);
    verify(&s, __func__);
}

static void reduce_scatter_v(struct scene s)
{
    uint64_t counts[MAX_RANKS] = {0}, places[MAX_RANKS] = {0}, room = lay_out(&s, counts, places);
    prepare(&s, room, counts[s.rank->id], places[s.rank->id]);
    OK(HcclReduceScatterV(s.send, counts, places, s.receive, counts[s.rank->id], s.type, s.op, ON_STREAM));
    expect_reduction(&s, places[s.rank->id], counts[s.rank->id]);
    verify(&s, __func__);
}

static void all_to_all_v(struct scene s)
{
    uint64_t sent[MAX_RANKS] = {0}, received[MAX_RANKS] = {0}, places[MAX_RANKS] = {0};
    uint64_t room = lay_out(&s, sent, places);
    s.in_place = false;
    prepare(&s, room, room, 0);
    for (uint32_t rank = 0; rank < s.rank->size; rank++) {
        sent[rank] = share(&s, s.rank->id, rank);
        received[rank] = share(&s, rank, s.rank->id);
        expect_copy(&s, places[rank], rank, place(&s, s.rank->id), received[rank]);
    }
    OK(HcclAlltoAllV(s.send, sent, places, s.type, s.receive, received, places, s.type, ON_STREAM));
    verify(&s, __func__);
}

static void all_to_all_vc(struct scene s)
{
    uint64_t matrix[MAX_RANKS * MAX_RANKS], at = 0;
    s.in_place = false;
    prepare(&s, s.count * s.rank->size, s.count * s.rank->size, 0);
    for (uint32_t from = 0; from < s.rank->size; from++) {
        uint64_t before_mine = 0;
        for (uint32_t to = 0; to < s.rank->size; to++) {
            matrix[from * s.rank->size + to] = share(&s, from, to);
            before_mine += to < s.rank->id ? share(&s, from, to) : 0;
        }
        expect_copy(&s, at, from, before_mine, share(&s, from, s.rank->id));
        at += share(&s, from, s.rank->id);
    }
    OK(HcclAlltoAllVC(s.send, matrix, s.type, s.receive, s.type, ON_STREAM));
    verify(&s, __func__);
}

/* Two messages round the ring, which must keep their order. In place stands for a batch, and otherwise a group. */
static void ring(struct scene s)
{
    uint32_t next = (s.rank->id + 1) % s.rank->size, previous = (s.rank->id + s.rank->size - 1) % s.rank->size;
    size_t half = s.count * size_of(s.type);
    bool batch = s.in_place;
    s.in_place = false;
    prepare(&s, 2 * s.count, 2 * s.count, 0);
    HcclSendRecvItem items[] = {{HCCL_SEND, s.send, s.count, s.type, next},
                                {HCCL_SEND, s.send + half, s.count, s.type, next},
                                {HCCL_RECV, s.receive, s.count, s.type, previous},
                                {HCCL_RECV, s.receive + half, s.count, s.type, previous}};
    if (batch) {
        OK(HcclBatchSendRecv(items, 4, ON_STREAM));
    } else {
        OK(HcclGroupStart());
        for (const HcclSendRecvItem *item = items; item < items + 4; item++)
            OK((item->sendRecvType == HCCL_SEND ? HcclSend : HcclRecv)(item->buf, item->count, item->dataType,
                                                                       item->remoteRank, ON_STREAM));
        OK(HcclGroupEnd());
    }
    expect_copy(&s, 0, previous, 0, 2 * s.count);
    verify(&s, __func__);
}

/* Each rank passes on what it got, so all end with rank 0's. */
static void chain(struct scene s)
{
    s.in_place = true;
    prepare(&s, s.count, s.count, 0);
    if (s.rank->id > 0)
        OK(HcclRecv(s.receive, s.count, s.type, s.rank->id - 1, ON_STREAM));
    if (s.rank->id + 1 < s.rank->size)
        OK(HcclSend(s.receive, s.count, s.type, s.rank->id + 1, ON_STREAM));
    expect_copy(&s, 0, 0, 0, s.count);
    verify(&s, __func__);
}

static void every_move(struct scene scene)
{
    void (*const moves[])(struct scene) = {broadcast,    scatter,       all_gather, all_gather_v, all_to_all,
                                           all_to_all_v, all_to_all_vc, ring,       chain};
    for (size_t i = 0; i < sizeof moves / sizeof moves[0]; i++)
        moves[i](scene);
}

static void every_reduction(struct scene scene)
{
    all_reduce(scene);
    reduce(scene);
    reduce_scatter(scene);
    if (scene.type != TYPE(UINT64) && scene.type != TYPE(FP64))
        reduce_scatter_v(scene);
}

static void every_call(const struct rank *rank, HcclDataType type, uint64_t count)
{
    for (int in_place = 0; in_place < 2; in_place++) {
        every_move((struct scene){rank, type, HCCL_REDUCE_SUM, count, in_place});
        every_reduction((struct scene){rank, type, HCCL_REDUCE_SUM, count, in_place});
    }
}

/* The last count is past what acsimd moves on its loop, and is cut into pieces. */
static void odd_and_zero_counts(struct rank *rank)
{
    every_call(rank, TYPE(FP32), 0);
    every_call(rank, TYPE(FP16), 1);
    every_call(rank, TYPE(FP32), rank->size == MAX_RANKS ? 67 : 100003 / rank->size);
    OK(HcclBarrier(rank->comm, rank->stream));
    OK(aclrtSynchronizeStream(rank->stream));
}

Test(values, every_call_gives_the_reference_on_processes)
{
    const uint32_t sizes[] = {1, 2, 3, 8, MAX_RANKS};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++)
        expect_clean(run_world(sizes[i], AS_PROCESSES, odd_and_zero_counts));
}

Test(values, every_call_gives_the_reference_on_threads)
{
    expect_clean(run_world(3, AS_THREADS, odd_and_zero_counts));
    expect_clean(run_world(8, AS_THREADS, odd_and_zero_counts));
}

static void types_and_reductions(struct rank *rank)
{
    const HcclDataType reducible[] = {TYPE(INT8), TYPE(INT16), TYPE(INT32), TYPE(INT64), TYPE(UINT64),
                                      TYPE(FP16), TYPE(BFP16), TYPE(FP32),  TYPE(FP64)};
    for (HcclDataType type = 0; type <= TYPE(FP8E8M0); type++)
        if (size_of(type))
            every_move((struct scene){rank, type, .count = 37});
    for (size_t i = 0; i < sizeof reducible / sizeof reducible[0]; i++)
        for (HcclReduceOp op = 0; op <= HCCL_REDUCE_MIN; op++)
            if (op != HCCL_REDUCE_PROD || (reducible[i] != TYPE(INT16) && reducible[i] != TYPE(BFP16)))
                every_reduction((struct scene){rank, reducible[i], op, 101});
}

Test(values, every_type_and_reduction_is_bit_exact_in_rank_order)
{
    acsim_soc_declare("dav-3510");
    expect_clean(run_world(4, AS_PROCESSES, types_and_reductions));
}

static void beyond_the_caches(struct rank *rank)
{
    all_reduce((struct scene){rank, TYPE(INT64), HCCL_REDUCE_SUM, 600011});
    all_gather((struct scene){rank, TYPE(INT64), .count = 300007, .in_place = true});
    all_to_all((struct scene){rank, TYPE(INT64), .count = 200003});
}

Test(values, buffers_too_large_for_the_caches_arrive_whole)
{
    expect_clean(run_world(3, AS_PROCESSES, beyond_the_caches));
}

/* Each rank queues on the two in its own order; with a stream for each, that is no deadlock. */
static void two_communicators(struct rank *rank)
{
    uint32_t members[] = {rank->id % 2 + 2, rank->id % 2};
    struct rank pair = {rank->id < 2, 2};
    HcclCommConfig config;
    HcclCommConfigInit(&config);
    OK(HcclCreateSubCommConfig(&rank->comm, 2, members, rank->id % 2, pair.id, &config, &pair.comm));
    OK(aclrtCreateStream(&pair.stream));
    struct scene scenes[] = {{rank, TYPE(FP32), HCCL_REDUCE_SUM, 70001}, {&pair, TYPE(INT32), HCCL_REDUCE_MAX, 90001}};
    for (uint32_t i = 0; i < 2; i++) {
        struct scene *s = &scenes[(i + rank->id / 2) % 2];
        prepare(s, s->count, s->count, 0);
        OK(HcclAllReduce(s->send, s->receive, s->count, s->type, s->op, s->rank->comm, s->rank->stream));
        expect_reduction(s, 0, s->count);
    }
    verify(&scenes[0], "the world");
    verify(&scenes[1], "the pair");
    OK(HcclCommDestroy(pair.comm));
}

Test(values, two_communicators_work_at_once)
{
    expect_clean(run_world(4, AS_PROCESSES, two_communicators));
    expect_clean(run_world(4, AS_THREADS, two_communicators));
}
