/* How a matrix product is divided among cores and into the cube unit's blocks. */
#ifndef ACSIM_MATMUL_TILING_H
#define ACSIM_MATMUL_TILING_H

#include <acsim/half.h>
#include <acsim/sizing.h>
#include <acsim/tensor.h>

ACSIM_BEGIN_C

/* clang-format off */
#define ACSIM_CUBE_TILING_FIELDS(X)                                                                                    \
    X(int32_t, usedCoreNum) X(int32_t, M) X(int32_t, N) X(int32_t, Ka) X(int32_t, Kb) X(int32_t, singleCoreM)          \
    X(int32_t, singleCoreN) X(int32_t, singleCoreK) X(int32_t, baseM) X(int32_t, baseN) X(int32_t, baseK)              \
    X(int32_t, depthA1) X(int32_t, depthB1) X(int32_t, stepM) X(int32_t, stepN) X(int32_t, isBias)                     \
    X(int32_t, transLength) X(int32_t, iterateOrder) X(int32_t, shareMode) X(int32_t, shareL1Size)                     \
    X(int32_t, shareL0CSize) X(int32_t, shareUbSize) X(int32_t, batchM) X(int32_t, batchN) X(int32_t, singleBatchM)    \
    X(int32_t, singleBatchN) X(int32_t, stepKa) X(int32_t, stepKb) X(int32_t, depthAL1CacheUB)                         \
    X(int32_t, depthBL1CacheUB) X(int32_t, dbL0A) X(int32_t, dbL0B) X(int32_t, dbL0C) X(int32_t, ALayoutInfoB)         \
    X(int32_t, ALayoutInfoS) X(int32_t, ALayoutInfoN) X(int32_t, ALayoutInfoG) X(int32_t, ALayoutInfoD)                \
    X(int32_t, BLayoutInfoB) X(int32_t, BLayoutInfoS) X(int32_t, BLayoutInfoN) X(int32_t, BLayoutInfoG)                \
    X(int32_t, BLayoutInfoD) X(int32_t, CLayoutInfoB) X(int32_t, CLayoutInfoS1) X(int32_t, CLayoutInfoN)               \
    X(int32_t, CLayoutInfoG) X(int32_t, CLayoutInfoS2) X(int32_t, BatchNum) X(int32_t, mxTypePara)
/* clang-format on */

/* The bytes of a TCubeTiling. */
ACSIM_TILING(acsim_cube_tiling, ACSIM_CUBE_TILING_FIELDS);

/* The values are those of CubeFormat. */
typedef enum acsim_cube_format {
    ACSIM_FORMAT_ND,
    ACSIM_FORMAT_NZ,
    ACSIM_FORMAT_ND_ALIGN = 5,
    ACSIM_FORMAT_SCALAR,
    ACSIM_FORMAT_VECTOR,
    ACSIM_FORMAT_COLUMN_MAJOR
} acsim_cube_format;

/* The values are those of LayoutMode. */
typedef enum acsim_batch_layout {
    ACSIM_UNBATCHED,
    ACSIM_BSNGD,
    ACSIM_SBNGD,
    ACSIM_BNGS1S2,
    ACSIM_BMNK
} acsim_batch_layout;

/* A MatmulType. */
typedef struct acsim_matrix_type {
    acsim_dtype dtype;
    acsim_position position;
    acsim_cube_format format;
    bool transposed;
    acsim_batch_layout layout;
} acsim_matrix_type;

typedef struct acsim_matmul_types {
    acsim_matrix_type a, b, c, bias;
    bool sparse; /* B holds two of every four values along K */
} acsim_matmul_types;

typedef struct acsim_mnk {
    int32_t m, n, k;
} acsim_mnk;

/* A batch has b * n * g matrices, whose sides are s and d. */
typedef struct acsim_batch_axes {
    int32_t b, s, n, g, d;
} acsim_batch_axes;

/* The values are those of the host's ScheduleType. */
typedef enum acsim_schedule { ACSIM_INNER_PRODUCT, ACSIM_OUTER_PRODUCT, ACSIM_N_BUFFER_33 } acsim_schedule;

/* What a tiling class has been told. A number below 1 leaves the choice to the tiler. */
typedef struct acsim_tiling_request {
    const acsim_soc *soc;
    acsim_matmul_types types;
    bool has_bias;
    acsim_mnk shape; /* to compute; by default that of the stored matrices */
    int32_t stored_m, stored_n, stored_ka, stored_kb;
    int32_t cores;
    bool split_k;
    acsim_mnk single, single_least, single_most, single_multiple; /* one core's share */
    acsim_mnk base, base_least, base_most;
    bool n_first; /* Iterate goes along N before M */
    acsim_schedule schedule;
    int32_t l1_size, l0c_size, ub_size, bt_size;
    acsim_batch_axes a_axes, b_axes, c_axes;
    int32_t batches;
} acsim_tiling_request;

typedef struct acsim_tiling_plan {
    acsim_cube_tiling tiling;
    acsim_mnk parts; /* cores along each side */
} acsim_tiling_plan;

enum { ACSIM_REASON_SIZE = 240 };

/* False, with the reason, if no tiling meets the request. Among splits that load the cores about equally it prefers one
 * that leaves no core a shorter share. */
ACSIM_API bool acsim_plan_tiling(const acsim_tiling_request *request, acsim_tiling_plan *plan,
                                 char reason[ACSIM_REASON_SIZE]);

/* How many of `k_blocks` blocks along K to load at once, so that two such loads fit `room` bytes of L1. Each block
 * along K takes `block_size` bytes. */
ACSIM_CONSTEXPR int32_t acsim_k_step(int64_t block_size, int64_t k_blocks, int64_t room)
{
    int32_t step = 1;
    while (step < k_blocks && block_size * step * 4 <= room)
        step *= 2;
    return step < k_blocks ? step : (int32_t)k_blocks;
}

/* 2 if there is room for double buffering, else 1. */
ACSIM_CONSTEXPR int32_t acsim_buffer_count(int64_t size, int64_t room)
{
    return 2 * size <= room ? 2 : 1;
}

ACSIM_END_C

#endif
