/* The library's sorts, transforms and filters on a tile in UB, beside an Add of as many bytes. */
#include "bench/bench.h"
#include "support/device.h"

#include <acsim/kernel.h>
#include <stdio.h>

enum { TILE = 8 << 10, WIDTH = 128 };

static acsim_dtype type;
static uint32_t size, rows;
static const acsim_local SRC = {0, 4 * TILE, 0, ACSIM_UB}, DST = {4 * TILE, 4 * TILE, 0, ACSIM_UB},
                         SRC1 = {8 * TILE, 2 * TILE, 0, ACSIM_UB}, DST1 = {10 * TILE, 2 * TILE, 0, ACSIM_UB},
                         TMP = {12 * TILE, 4 * TILE, 0, ACSIM_UB};

#define DIMS(...) ((acsim_shape){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

static void top_k(void)
{
    const acsim_top_k_shape shape = {(int32_t)rows, WIDTH, 8, .largest = true};
    const acsim_top_k_tiling tiling = acsim_top_k_tile(ACSIM_DAV_2201, shape, size);
    acsim_top_k(type, &(acsim_top_k_operands){DST, DST1, SRC, .length = WIDTH}, &TMP, shape, &tiling);
}

static void transpose(acsim_shape shape, uint32_t kind)
{
    const acsim_transpose_tiling tiling = acsim_transpose_tile(shape, TILE, size, kind);
    acsim_transpose_tiled(type, DST, SRC, &TMP, kind, &tiling);
}

static void pad(void)
{
    const acsim_pad_tiling tiling = acsim_pad_tile(DIMS(rows, WIDTH - 1), DIMS(rows, WIDTH - 1), TILE, size);
    acsim_pad(type, DST, SRC, &TMP, 0, 1, 0, &tiling);
}

static acsim_row_mask mask(uint32_t width)
{
    return (acsim_row_mask){SRC1, ACSIM_U8, rows, WIDTH, width};
}

#define JOBS(X)                                                                                                        \
    X(sort, "Sort", acsim_sort(type, DST, SRC, SRC1, TMP, WIDTH *rows / 32, true))                                     \
    X(extract, "Extract", acsim_extract(type, DST, DST1, SRC, WIDTH *rows / 32))                                       \
    X(top_k, "TopK, 8 of 128", top_k())                                                                                \
    X(heads, "Transpose of heads", transpose(DIMS(1, 4, rows, WIDTH / 4), ACSIM_SWAP_TO_ND))                           \
    X(matrix, "Transpose of a matrix", transpose(DIMS(rows, WIDTH), ACSIM_TRANSPOSE_MATRIX))                           \
    X(pack, "TransData",                                                                                               \
      acsim_trans_data(ACSIM_F16, DST, SRC, &TMP, (acsim_formatted){ACSIM_NDC1HWC0, DIMS(1, 1, 2, 8, 16, 16)},         \
                       (acsim_formatted){ACSIM_NCDHW, DIMS(1, 32, 1, 8, 16)}))                                         \
    X(expand, "Broadcast", acsim_expand(type, DST, SRC, &TMP, 2, 1, (uint32_t[]){rows, WIDTH}, (uint32_t[]){rows, 1})) \
    X(pad, "Pad", pad())                                                                                               \
    X(unpad, "UnPad", acsim_unpad(type, DST, SRC, 1, &(acsim_unpad_tiling){rows, WIDTH}))                              \
    X(select, "Select", acsim_select_bytes(type, DST, SRC, 0, false, mask(WIDTH), true, TMP))                          \
    X(drop_bytes, "DropOut by bytes", acsim_drop_out(type, DST, SRC, mask(WIDTH), &TMP, 0.9F, 0))                      \
    X(drop_bits, "DropOut by bits", acsim_drop_out(type, DST, SRC, mask(WIDTH / 8), &TMP, 0.9F, 0))                    \
    X(arange, "Arange", acsim_arange(type, DST, 0, size == 2 ? 0x3c00 : 0x3f800000, rows * WIDTH))

#define AS_STEP(id, name, call)                                                                                        \
    static void id##_step(void *unused)                                                                                \
    {                                                                                                                  \
        (void)unused;                                                                                                  \
        call;                                                                                                          \
    }
JOBS(AS_STEP)
AS_STEP(add, "Add",
        acsim_vector_binary(acsim_op_on(ACSIM_OP_ADD, ACSIM_I32), acsim_dense(DST), acsim_dense(SRC), acsim_dense(SRC1),
                            acsim_count(TILE / 4)))

static void measure(const char *name, void (*step)(void *), double add)
{
    if (step == pack_step && size != 2)
        return; /* TransData takes only 16-bit types. */
    double seconds = bench_cpu_time(step, NULL);
    char row[96];
    snprintf(row, sizeof row, "%-22s %-6s %5.3f ns/B", name, acsim_dtype_name(type), seconds * 1e9 / TILE);
    bench_row(row, seconds, "Add", add, 0);
}

static void sweep(const void *args)
{
    (void)args;
    uint64_t seed = 1;
    uint8_t *src = acsim_local_pointer(SRC), *flags = acsim_local_pointer(SRC1);
    for (uint32_t i = 0; i < TILE; i++) {
        src[i] = i % 2 ? (test_random(&seed) & 0x8f) | 0x30 : test_random(&seed); /* normal numbers of either type */
        flags[i] = test_random(&seed) & 1;
    }
    for (size = 2; size <= 4; size += 2) {
        type = size == 2 ? ACSIM_F16 : ACSIM_F32;
        rows = TILE / size / WIDTH;
        double add = bench_cpu_time(add_step, NULL);
#define AS_MEASUREMENT(id, name, call) measure(name, id##_step, add);
        JOBS(AS_MEASUREMENT)
    }
}

int main(void)
{
    struct run_result result = run_kernel(sweep, NULL, (struct run_options){.soc = "dav-2201"});
    if (result.errors + result.warnings) {
        fprintf(stderr, "%s\n", result.message);
        return 1;
    }
}
