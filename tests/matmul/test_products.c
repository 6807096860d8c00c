/* Values, against sums in double precision. Floating-point results may be off by 2^-20 of the sum of the products'
 * sizes, and by one rounding to C's type. Integers are exact. */
#include "scene.h"

#include <math.h>
#include <stdlib.h>

TestSuite(products, .timeout = 120);

enum { ROOM = 1200 << 10, MARK = 0x55 };
static uint8_t a[ROOM], b[ROOM], c[ROOM], bias[ROOM], untouched[ROOM];
static uint64_t scales[1024];

static double get(acsim_dtype type, const uint8_t *array, size_t index)
{
    return type == ACSIM_I4 ? ((array[index / 2] >> index % 2 * 4 & 15) ^ 8) - 8 : element(type, array, index);
}

static void randomise(uint64_t *seed, acsim_dtype type, uint8_t *array, size_t count)
{
    bool real = type == ACSIM_F16 || type == ACSIM_BF16 || type == ACSIM_F32;
    for (size_t i = 0; i < count; i++) {
        double value = (double)pick(seed, 0, 255) - 128;
        set_element(type == ACSIM_I4 ? ACSIM_I8 : type, array, i, real ? value / 61 : value);
    }
}

/* Of element (row, column) in a stored matrix of rows x columns. */
static size_t place(const acsim_matrix_type *type, int strip, int row, int column, int rows, int columns)
{
    if (type->transposed)
        return place(&(acsim_matrix_type){.format = type->format}, strip, column, row, columns, rows);
    if (type->format == ACSIM_FORMAT_NZ)
        return (size_t)column / strip * rows * strip + row * strip + column % strip;
    return (size_t)row * columns + column;
}

struct scene {
    acsim_matmul_kind kind;
    acsim_cube_tiling tiling;
    acsim_mnk share;
    bool by_blocks;
};

static void multiply(const void *args)
{
    const struct scene *scene = args;
    acsim_matmul mm = {0};
    acsim_matmul_init(&mm, &scene->kind, &scene->tiling);
    acsim_matmul_set_share(&mm, scene->share.m, scene->share.n, scene->share.k);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_A, IN_GM(a), scene->kind.types.a.transposed);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(b), scene->kind.types.b.transposed);
    if (scene->tiling.isBias)
        acsim_matmul_set_input(&mm, ACSIM_INPUT_BIAS, IN_GM(bias), false);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_SCALES, IN_GM(scales), false);
    const acsim_matmul_output output = {IN_GM(c), .wait = true};
    if (!scene->by_blocks)
        acsim_matmul_iterate_all(&mm, &output);
    while (acsim_matmul_iterate(&mm, false, true))
        acsim_matmul_get(&mm, &output, NULL);
}

static struct scene any_scene(uint64_t *seed, bool large)
{
    static const acsim_dtype rows[][3] = {{ACSIM_F16, ACSIM_F32, ACSIM_F16},   {ACSIM_F16, ACSIM_F16, ACSIM_F32},
                                          {ACSIM_BF16, ACSIM_BF16, ACSIM_F32}, {ACSIM_F32, ACSIM_F32, ACSIM_F32},
                                          {ACSIM_I8, ACSIM_I32, ACSIM_I32},    {ACSIM_I8, ACSIM_F16, ACSIM_I32},
                                          {ACSIM_I4, ACSIM_I32, ACSIM_I32}};
    const acsim_dtype *row = rows[pick(seed, 0, 6)];
    struct scene scene = {.by_blocks = pick(seed, 0, 1),
                          .share = {pick(seed, 1, 50), pick(seed, 1, 50), pick(seed, 1, 90)}};
    if (large)
        scene.share = pick(seed, 0, 1) ? (acsim_mnk){3, 530, 40} : (acsim_mnk){5, 9, 4300};
    scene.kind.types = (acsim_matmul_types){{row[0], 0, pick(seed, 0, 1), row[0] != ACSIM_I4 && pick(seed, 0, 1)},
                                            {row[0], 0, pick(seed, 0, 1), pick(seed, 0, 1)},
                                            {row[1], 0, pick(seed, 0, 1)},
                                            {row[2]}};
    acsim_mnk stored = {round_up_to(scene.share.m, 64), round_up_to(scene.share.n, 64), round_up_to(scene.share.k, 64)};
    scene.tiling = tiling_for((acsim_tiling_request){.types = scene.kind.types,
                                                     .has_bias = pick(seed, 0, 1),
                                                     .shape = stored,
                                                     .base = {16 * pick(seed, 1, 2), 16 * pick(seed, 1, 3), 64},
                                                     .n_first = pick(seed, 0, 1)});
    scene.tiling.stepM = pick(seed, 1, 3);
    scene.tiling.stepN = pick(seed, 1, 3);
    return scene;
}

static double scale_of(int column)
{
    return ldexp(1, -6 - column % 3);
}

static bool is_right(const struct scene *scene, int row, int column)
{
    const acsim_matmul_types *types = &scene->kind.types;
    const acsim_cube_tiling *t = &scene->tiling;
    int strip = 256 / (int)acsim_dtype_bits(types->a.dtype);
    double sum = t->isBias ? get(types->bias.dtype, bias, column) : 0, size = fabs(sum);
    for (int k = 0; k < scene->share.k; k++) {
        double product = get(types->a.dtype, a, place(&types->a, strip, row, k, t->M, t->Ka)) *
                         get(types->b.dtype, b, place(&types->b, strip, k, column, t->Kb, t->N));
        sum += product;
        size += fabs(product);
    }
    bool integers = types->bias.dtype == ACSIM_I32;
    if (integers && types->c.dtype == ACSIM_F16)
        sum *= scale_of(column);
    double rounding = types->c.dtype == ACSIM_F16 ? 0x1p-11 : types->c.dtype == ACSIM_BF16 ? 0x1p-8 : 0;
    size_t index = place(&types->c, 16, row, column, t->M, t->N);
    return fabs(get(types->c.dtype, c, index) - sum) <= (integers ? 0 : ldexp(size, -20)) + rounding * fabs(sum);
}

Test(products, every_type_layout_and_tail_matches_and_nothing_else_is_written)
{
    uint64_t seed = 2;
    memset(untouched, MARK, ROOM);
    for (int i = 0; i < 1024; i++)
        memcpy(&scales[i], &(float){(float)scale_of(i)}, sizeof(float));
    for (int i = 0; i < 90; i++) {
        struct scene scene = any_scene(&seed, i < 4);
        const acsim_matmul_types *types = &scene.kind.types;
        const acsim_cube_tiling *t = &scene.tiling;
        randomise(&seed, types->a.dtype, a, (size_t)t->M * t->Ka);
        randomise(&seed, types->b.dtype, b, (size_t)t->Kb * t->N);
        randomise(&seed, types->bias.dtype, bias, t->N);
        memset(c, MARK, ROOM);
        struct run_result result = run_kernel(multiply, &scene, (struct run_options){.type = ACSIM_KERNEL_CUBE});
        expect_clean(result);

        int written = round_up_to(scene.share.n, types->c.format == ACSIM_FORMAT_NZ ? 16 : 1);
        for (int row = 0; row < scene.share.m; row++)
            for (int column = 0; column < written; column++) {
                if (column < scene.share.n && !is_right(&scene, row, column))
                    cr_assert_fail("case %d, row %d, column %d", i, row, column);
                size_t size = size_of(types->c.dtype);
                memset(c + place(&types->c, 16, row, column, t->M, t->N) * size, MARK, size);
            }
        cr_assert(memcmp(c, untouched, ROOM) == 0, "case %d wrote outside its share", i);
    }
}

enum { SIDE = 24, DEPTH = 200 };

static void add_one_slice(const void *args)
{
    const struct scene *scene = args;
    int first = (int)acsim_block_idx * scene->tiling.singleCoreK, left = DEPTH - first;
    acsim_matmul mm = {0};
    acsim_matmul_init(&mm, &scene->kind, &scene->tiling);
    acsim_matmul_set_share(&mm, -1, -1, left < mm.single.k ? left : -1);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_A, IN_GM(a + 2 * first), false);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(b + 2 * first * SIDE), false);
    acsim_matmul_iterate_all(&mm, &(acsim_matmul_output){IN_GM(c), .atomic = 1});
}

Test(products, cores_that_split_k_add_up_atomically)
{
    uint64_t seed = 3;
    struct scene scene = {{half_to_float()}, .share = {SIDE, SIDE, DEPTH}};
    scene.tiling = tiling_for((acsim_tiling_request){
        .types = scene.kind.types, .shape = scene.share, .cores = 7, .split_k = true, .single = {SIDE, SIDE}});
    randomise(&seed, ACSIM_F16, a, SIDE * DEPTH);
    randomise(&seed, ACSIM_F16, b, SIDE * DEPTH);
    cr_assert(scene.tiling.usedCoreNum == 7);
    struct run_result result =
        run_kernel(add_one_slice, &scene, (struct run_options){.blocks = 7, .type = ACSIM_KERNEL_CUBE});
    expect_clean(result);
    for (int i = 0; i < SIDE * SIDE; i++)
        cr_assert(is_right(&scene, i / SIDE, i % SIDE), "element %d", i);
}

Test(products, a_triangular_policy_leaves_the_other_blocks_alone)
{
    uint64_t seed = 4;
    struct scene scene = {{half_to_float(), .triangle = ACSIM_LOWER_BLOCKS}, .share = {40, 40, 9}};
    scene.tiling =
        tiling_for((acsim_tiling_request){.types = scene.kind.types, .shape = scene.share, .base = {16, 16}});
    randomise(&seed, ACSIM_F16, a, 40 * 9);
    randomise(&seed, ACSIM_F16, b, 40 * 9);
    struct run_result result = run_kernel(multiply, &scene, (struct run_options){.type = ACSIM_KERNEL_CUBE});
    expect_clean(result);
    for (int i = 0; i < 40 * 40; i++)
        cr_assert(i / 40 / 16 >= i % 40 / 16 ? is_right(&scene, i / 40, i % 40) : get(ACSIM_F32, c, i) == 0);
}

enum { M = 5, N = 7, K = 11, HEADS = 2, GROUP = 3 };

static void multiply_batch(const void *args)
{
    const struct scene *scene = args;
    acsim_matmul mm = {0};
    acsim_matmul_init(&mm, &scene->kind, &scene->tiling);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_A, IN_GM(a), false);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(b), true);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_BIAS, IN_GM(bias), false);
    acsim_matmul_iterate_batch(&mm, &(acsim_matmul_batch){HEADS * GROUP, HEADS}, &(acsim_matmul_output){IN_GM(c)});
}

static size_t batch_place(acsim_batch_layout layout, int matrix, int matrices, int row, int rows, int column,
                          int columns)
{
    bool interleaved = layout == ACSIM_BSNGD || layout == ACSIM_SBNGD;
    return (size_t)(interleaved ? row * matrices + matrix : matrix * rows + row) * columns + column;
}

Test(products, a_batch_shares_each_b_within_its_group_in_every_layout)
{
    uint64_t seed = 5;
    for (acsim_batch_layout layout = ACSIM_BSNGD; layout <= ACSIM_BMNK; layout++) {
        struct scene scene = {{half_to_float()}};
        scene.kind.types.a.layout = scene.kind.types.b.layout = scene.kind.types.c.layout = layout;
        scene.tiling = tiling_for((acsim_tiling_request){.types = scene.kind.types,
                                                         .has_bias = true,
                                                         .shape = {M, N, K},
                                                         .a_axes = {1, M, HEADS, GROUP, K},
                                                         .b_axes = {1, N, HEADS, 1, K},
                                                         .c_axes = {1, M, HEADS, GROUP, N}});
        randomise(&seed, ACSIM_F16, a, HEADS * GROUP * M * K);
        randomise(&seed, ACSIM_F16, b, HEADS * N * K);
        randomise(&seed, ACSIM_F32, bias, HEADS * GROUP * N);
        struct run_result result = run_kernel(multiply_batch, &scene, (struct run_options){.type = ACSIM_KERNEL_CUBE});
        expect_clean(result);

        for (int i = 0; i < HEADS * GROUP * M * N; i++) {
            int matrix = i / (M * N), row = i / N % M, column = i % N;
            double sum = get(ACSIM_F32, bias, matrix * N + column);
            for (int k = 0; k < K; k++)
                sum += get(ACSIM_F16, a, batch_place(layout, matrix, HEADS * GROUP, row, M, k, K)) *
                       get(ACSIM_F16, b, batch_place(layout, matrix / GROUP, HEADS, column, N, k, K));
            double got = get(ACSIM_F32, c, batch_place(layout, matrix, HEADS * GROUP, row, M, column, N));
            cr_assert(fabs(got - sum) < 5e-5, "layout %d, element %d: %g, not %g", layout, i, got, sum);
        }
    }
}

static void multiply_sparse(const void *args)
{
    const struct scene *scene = args;
    acsim_matmul mm = {0};
    acsim_matmul_init(&mm, &scene->kind, &scene->tiling);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_A, IN_GM(a), false);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(untouched), true);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_INDEX, IN_GM(bias), false);
    acsim_matmul_iterate_all(&mm, &(acsim_matmul_output){IN_GM(c)});
}

Test(products, a_sparse_b_acts_as_its_dense_form)
{
    enum { ROWS = 3, COLUMNS = 20, LENGTH = 128 };
    uint64_t seed = 6;
    struct scene scene = {{{{ACSIM_I8}, {ACSIM_I8, .transposed = true}, {ACSIM_I32}, {ACSIM_I32}, true}},
                          .share = {ROWS, COLUMNS, LENGTH}};
    scene.tiling = tiling_for((acsim_tiling_request){.types = scene.kind.types, .shape = scene.share});
    randomise(&seed, ACSIM_I8, a, ROWS * LENGTH);
    randomise(&seed, ACSIM_I8, untouched, COLUMNS * LENGTH / 2);
    for (int four = 0; four < COLUMNS * LENGTH / 4; four++) {
        int column = four / (LENGTH / 4), byte = four % (LENGTH / 4) / 2;
        uint32_t first = pick(&seed, 0, 2), second = pick(&seed, first + 1, 3);
        b[4 * four + first] = untouched[2 * four];
        b[4 * four + second] = untouched[2 * four + 1];
        bias[(byte / 8 * 32 + column) * 8 + byte % 8] |= (first | (second - 1) << 2) << four % 2 * 4;
    }
    struct run_result result = run_kernel(multiply_sparse, &scene, (struct run_options){.type = ACSIM_KERNEL_CUBE});
    expect_clean(result);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        cr_assert(is_right(&scene, i / COLUMNS, i % COLUMNS), "element %d", i);
}

static void sum_columns(const void *args)
{
    const struct scene *scene = args;
    acsim_matmul mm = {0};
    acsim_matmul_init(&mm, &scene->kind, &scene->tiling);
    acsim_matmul_set_scalar(&mm, ACSIM_INPUT_A, 0x4000); /* 2 */
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(b), false);
    acsim_matmul_iterate_all(&mm, &(acsim_matmul_output){IN_GM(c)});
}

Test(products, a_scalar_a_is_a_row_of_that_value)
{
    uint64_t seed = 7;
    struct scene scene = {{half_to_float()}, .share = {1, SIDE, DEPTH}};
    scene.kind.types.a.format = ACSIM_FORMAT_SCALAR;
    scene.tiling = tiling_for((acsim_tiling_request){.types = scene.kind.types, .shape = scene.share});
    randomise(&seed, ACSIM_F16, b, SIDE * DEPTH);
    for (int k = 0; k < DEPTH; k++)
        set_element(ACSIM_F16, a, k, 2);
    struct run_result result = run_kernel(sum_columns, &scene, (struct run_options){.type = ACSIM_KERNEL_CUBE});
    expect_clean(result);
    for (int column = 0; column < SIDE; column++)
        cr_assert(is_right(&scene, 0, column), "column %d", column);
}

/* One round for each head, whose result goes to UB and from there to `untouched`. */
static void multiply_rounds(const void *args)
{
    const struct scene *scene = args;
    acsim_matmul mm = {.workspace = c};
    if (acsim_matmul_register(&mm, &scene->kind, &scene->tiling, c))
        return;
    acsim_matmul_set_input(&mm, ACSIM_INPUT_A, IN_GM(a), false);
    acsim_matmul_set_input(&mm, ACSIM_INPUT_B, IN_GM(b), true);
    acsim_matmul_iterate_batches(&mm, HEADS, &(acsim_matmul_batch){GROUP, GROUP}, (acsim_matmul_output){0});
    for (int head = 0; head < HEADS; head++) {
        acsim_local tensor = ub_at(0);
        acsim_matmul_get_batch(&mm, GROUP, GROUP, &tensor);
        acsim_copy_out(untouched + head * M * 8 * 4, tensor, 4, M * 8);
    }
}

Test(products, rounds_of_batches_sum_over_g_and_reach_ub_with_padded_rows)
{
    uint64_t seed = 8;
    struct scene scene = {{half_to_float(), .client = true}};
    acsim_matmul_types *types = &scene.kind.types;
    types->c = (acsim_matrix_type){ACSIM_F32, ACSIM_AT_VECIN, ACSIM_FORMAT_ND_ALIGN};
    types->a.layout = types->b.layout = types->c.layout = ACSIM_BNGS1S2;
    scene.tiling = tiling_for((acsim_tiling_request){.types = *types,
                                                     .shape = {M, N, K},
                                                     .a_axes = {1, M, HEADS, GROUP, K},
                                                     .b_axes = {1, N, HEADS, GROUP, K},
                                                     .c_axes = {1, M, HEADS, 1, N}});
    randomise(&seed, ACSIM_F16, a, HEADS * GROUP * M * K);
    randomise(&seed, ACSIM_F16, b, HEADS * GROUP * N * K);
    struct run_result result = run_kernel(multiply_rounds, &scene, (struct run_options){.type = ACSIM_KERNEL_MIX_1_1});
    expect_clean(result);
    for (int i = 0; i < HEADS * M * 8; i++) {
        int head = i / (M * 8), row = i / 8 % M, column = i % 8;
        double sum = 0;
        for (int matrix = head * GROUP; matrix < (head + 1) * GROUP && column < N; matrix++)
            for (int k = 0; k < K; k++)
                sum += get(ACSIM_F16, a, (matrix * M + row) * K + k) * get(ACSIM_F16, b, (matrix * N + column) * K + k);
        cr_assert(fabs(get(ACSIM_F32, untouched, i) - sum) < 1e-4, "element %d", i);
    }
}
