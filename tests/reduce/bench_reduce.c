/* Each instruction that is not element-wise on a tile in UB, beside an Add of as many bytes. */
#include "bench/bench.h"
#include "support/device.h"

#include <acsim/kernel.h>
#include <stdio.h>

enum { TILE = 8 << 10, REPEATS = TILE / 256 };

static acsim_dtype type;
static uint32_t size, count;
static const acsim_local SRC = {0, 9 << 10, 0, ACSIM_UB}, DST = {9 << 10, 4 * TILE, 0, ACSIM_UB};
static const acsim_local OFFSETS = {48 << 10, 4 * TILE, 0, ACSIM_UB}, TMP = {80 << 10, 8 * TILE, 0, ACSIM_UB};

static acsim_lanes first(uint32_t lanes)
{
    return (acsim_lanes){ACSIM_LANES_FIRST, REPEATS, {lanes}};
}

static acsim_lanes with_gaps(void)
{
    static const uint64_t BITS[] = {0x5555555555555555, 0x5555555555555555};
    return (acsim_lanes){ACSIM_LANES_BITS, REPEATS, .bits = BITS};
}

static void transpose_lists(void)
{
    acsim_local dst[16], src[16];
    for (uint32_t i = 0; i < 16; i++) {
        dst[i] = acsim_local_advance(DST, i * 32);
        src[i] = acsim_local_advance(SRC, i * TILE / 16);
    }
    for (int half = 0; half < (size == 1 ? 2 : 1); half++)
        acsim_transpose_views(type, dst, src, (acsim_block_lists){half, half, 16, 16, 1});
}

/* The queues are not sorted, which gives the least predictable order of all. */
static void merge(void)
{
    acsim_merge queues = {.valid_bits = 15, .repeats = 1};
    for (uint32_t i = 0; i < 4; i++) {
        queues.queues[i] = acsim_local_advance(SRC, i * TILE / 4);
        queues.lengths[i] = TILE / 4 / ACSIM_RECORD_SIZE;
    }
    acsim_merge_sort(type, DST, &queues);
}

#define REPEAT(reduction, lanes, order)                                                                                \
    acsim_reduce_repeats(ACSIM_REDUCE_##reduction, type, DST, 1, acsim_dense(SRC), lanes, ACSIM_##order)
#define BLOCKS(reduction)                                                                                              \
    acsim_reduce_blocks(ACSIM_REDUCE_##reduction, type, DST, 1, acsim_dense(SRC), first(256 / size))
#define WHOLE(reduction) acsim_reduce_all(ACSIM_REDUCE_##reduction, type, DST, SRC, 8, TMP, acsim_count(count), true)
#define PACK(pattern) acsim_gather_mask(type, DST, acsim_dense(SRC), &(acsim_selection){pattern, {SRC, 1, 1}, REPEATS})
#define REPEAT_TYPES ACSIM_TYPES_FLOAT, ACSIM_REPEAT_TYPES_3510

/* clang-format off */
#define JOBS(X)                                                                                                        \
    X(sum_repeats, "ReduceRepeat sum", REPEAT(SUM, first(256 / size), ONLY_VALUE), REPEAT_TYPES)                       \
    X(sum_short, "ReduceRepeat sum, short", REPEAT(SUM, first(50), ONLY_VALUE), ACSIM_FLOAT_TYPES)                     \
    X(sum_gaps, "ReduceRepeat sum, gaps", REPEAT(SUM, with_gaps(), ONLY_VALUE), ACSIM_FLOAT_TYPES)                     \
    X(max_repeats, "ReduceRepeat max", REPEAT(MAX, first(256 / size), ONLY_VALUE), REPEAT_TYPES)                       \
    X(min_repeats, "ReduceRepeat min, index", REPEAT(MIN, first(256 / size), VALUE_INDEX), REPEAT_TYPES)               \
    X(sum_blocks, "ReduceDataBlock sum", BLOCKS(SUM), ACSIM_FLOAT_TYPES)                                               \
    X(max_blocks, "ReduceDataBlock max", BLOCKS(MAX), ACSIM_FLOAT_TYPES)                                               \
    X(pairs, "ReducePairElem", acsim_reduce_pairs(type, DST, 1, acsim_dense(SRC), first(256 / size)),                  \
      ACSIM_FLOAT_TYPES)                                                                                               \
    X(sum_all, "ReduceSum", WHOLE(SUM), ACSIM_TYPES_FLOAT, ACSIM_SUM_TYPES_3510)                                       \
    X(max_all, "ReduceMax", WHOLE(MAX), ACSIM_TYPES_FLOAT, ACSIM_EXTREME_TYPES_3510)                                   \
    X(gather, "Gather", acsim_gather(type, DST, 8, SRC, OFFSETS, 0, acsim_count(count)), ACSIM_GATHER_TYPES)           \
    X(scatter, "Scatter", acsim_scatter(type, DST, SRC, 8, OFFSETS, 0, acsim_count(count)), ACSIM_SCATTER_TYPES)       \
    X(gatherb, "Gatherb", acsim_gather_blocks(type, acsim_dense(DST), SRC, OFFSETS, REPEATS), 1 << ACSIM_U16, 0)       \
    X(pack_two, "GatherMask 1 of 2", PACK(2), ACSIM_GATHER_MASK_TYPES)                                                 \
    X(pack_four, "GatherMask 1 of 4", PACK(5), ACSIM_GATHER_MASK_TYPES)                                                \
    X(pack_bits, "GatherMask by bits", PACK(0), ACSIM_GATHER_MASK_TYPES)                                               \
    X(bilinear, "BilinearInterpolation",                                                                               \
      acsim_interpolate(DST, &(acsim_interpolation){SRC, OFFSETS, SRC, true, 4, REPEATS / 4, 1, 128}, TMP, first(128)),\
      1 << ACSIM_F16, 0)                                                                                               \
    X(brcb, "Brcb", acsim_broadcast_blocks(type, acsim_dense(DST), SRC, REPEATS), ACSIM_BROADCAST_TYPES)               \
    X(indices, "CreateVecIndex", acsim_create_index(type, acsim_dense(DST), &(uint64_t){0}, acsim_count(count)),       \
      ACSIM_INDEX_TYPES)                                                                                               \
    X(interleave, "Interleave", acsim_interleave(type, DST, TMP, SRC, SRC, count / 2), ACSIM_INTERLEAVE_TYPES)         \
    X(deinterleave, "DeInterleave", acsim_deinterleave(type, DST, TMP, SRC, NULL, count), ACSIM_INTERLEAVE_TYPES)      \
    X(squares, "Transpose 16x16", for (int i = 0; i < 16; i++) acsim_transpose(type, DST, SRC), ACSIM_SQUARE_TYPES)    \
    X(images, "Transpose to NHWC",                                                                                     \
      acsim_transpose_images(type, DST, SRC, TMP, (acsim_images){ACSIM_NCHW_TO_NHWC, 1, 32, 1, count / 32}),           \
      ACSIM_TRANSPOSE_TYPES)                                                                                           \
    X(lists, "TransDataTo5HD", transpose_lists(), ACSIM_TRANSPOSE_TYPES)                                               \
    X(sort32, "Sort32", acsim_sort32(type, DST, SRC, OFFSETS, count / 32), ACSIM_FLOAT_TYPES)                          \
    X(merges, "MrgSort", merge(), ACSIM_FLOAT_TYPES)
/* clang-format on */

#define AS_STEP(id, name, call, ...)                                                                                   \
    static void id##_step(void *unused)                                                                                \
    {                                                                                                                  \
        (void)unused;                                                                                                  \
        call;                                                                                                          \
    }
JOBS(AS_STEP)
AS_STEP(add, "Add",
        acsim_vector_binary(acsim_op_on(ACSIM_OP_ADD, ACSIM_I32), acsim_dense(DST), acsim_dense(SRC),
                            acsim_dense(OFFSETS), acsim_count(TILE / 4)),
        0)

static const struct job {
    const char *name;
    void (*step)(void *);
    unsigned types_2201, types_3510;
} ALL_JOBS[] = {
#define AS_JOB(id, name, call, ...) {name, id##_step, __VA_ARGS__},
    JOBS(AS_JOB)};

static void fill_sources(void)
{
    uint64_t seed = 1;
    uint8_t *src = acsim_local_pointer(SRC);
    uint32_t *offsets = acsim_local_pointer(OFFSETS);
    for (uint32_t i = 0; i < TILE; i++) {
        src[i] = test_random(&seed) & (i % 2 ? 0xbf : 0xff); /* no infinities or NaNs */
        offsets[i] = test_random(&seed) % REPEATS * 256;
    }
}

/* Each type is measured on the first chip that has it. Types of one width that move alike are measured once. */
static void sweep(const void *args)
{
    bool is_3510 = *(const bool *)args;
    fill_sources();
    double add = bench_cpu_time(add_step, NULL);
    for (const struct job *job = ALL_JOBS; job < ALL_JOBS + sizeof ALL_JOBS / sizeof *job; job++) {
        unsigned types = is_3510 ? job->types_3510 & ~job->types_2201 : job->types_2201, sizes_seen = 0;
        for (type = 0; type < ACSIM_DTYPE_COUNT; type++) {
            size = acsim_dtype_bits(type) / 8;
            if (!(types >> type & 1) || (sizes_seen & size && job->step != indices_step))
                continue;
            sizes_seen |= size;
            count = TILE / size;
            double seconds = bench_cpu_time(job->step, NULL);
            char row[96];
            snprintf(row, sizeof row, "%-23s %-8s %5.3f ns/B", job->name, acsim_dtype_name(type), seconds * 1e9 / TILE);
            bench_row(row, seconds, "Add", add, 0);
        }
    }
}

int main(void)
{
    for (int chip = 0; chip < 2; chip++) {
        struct run_result result =
            run_kernel(sweep, &(bool){chip}, (struct run_options){.soc = chip ? "dav-3510" : "dav-2201"});
        if (result.errors + result.warnings) {
            fprintf(stderr, "%s\n", result.message);
            return 1;
        }
    }
}
