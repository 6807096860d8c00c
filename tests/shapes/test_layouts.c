/* Transpose, TransData, Broadcast, Pad and UnPad. */
#include "shapes/call.h"

TestSuite(layouts, .timeout = 60);

struct call {
    acsim_dtype type;
    uint32_t kind;
    int64_t dims[5];
    uint32_t left, right;
    uint32_t tmp_size;
};

static void transpose(const void *args)
{
    const struct call *c = args;
    const acsim_shape shape = {c->dims, c->kind == ACSIM_TRANSPOSE_MATRIX ? 2 : 4};
    const acsim_transpose_tiling tiling = acsim_transpose_tile(shape, 1024, size_of(c->type), c->kind);
    const acsim_local tmp = tmp_of(c->tmp_size);
    acsim_transpose_tiled(c->type, ub_at(DST), ub_at(SRC), &tmp, c->kind, &tiling);
}

/* Element [row, column] of matrix `matrix` in a stack of NZ matrices. */
static size_t in_nz(size_t matrix, size_t rows, size_t columns, size_t row, size_t column)
{
    return matrix * rows * up(columns, 16) + (column / 16 * rows + row) * 16 + column % 16;
}

static void expect_heads(const struct call *c)
{
    const size_t B = c->dims[0], N = c->dims[1], S = up(c->dims[2], 16), size = size_of(c->type);
    const size_t D = c->kind <= ACSIM_SWAP_TO_NZ ? up(c->dims[3], 16) : c->dims[3], H = N * D;
    memset(expected + DST, 0, B * S * (c->kind >= ACSIM_JOIN_TO_ND ? up(H, 16) : N * up(D, 16)) * size);
    for (size_t i = 0; i < B * N * S * D; i++) {
        const size_t d = i % D, s = i / D % S, n = i / D / S % N, b = i / D / S / N;
        const size_t split = in_nz(b * N + n, S, D, s, d), joined = in_nz(b, S, H, s, n * D + d);
        const size_t places[][2] = {[ACSIM_SWAP_TO_ND] = {((b * S + s) * N + n) * D + d, split},
                                    [ACSIM_SWAP_TO_NZ] = {in_nz(b * S + s, N, D, n, d), split},
                                    [ACSIM_SPLIT_TO_NZ] = {split, joined},
                                    [ACSIM_SPLIT_TO_ND] = {((b * N + n) * S + s) * up(D, 16) + d, joined},
                                    [ACSIM_JOIN_TO_ND] = {(b * S + s) * up(H, 16) + n * D + d, split},
                                    [ACSIM_JOIN_TO_NZ] = {joined, split}};
        expect_moved(places[c->kind][0], places[c->kind][1], size);
    }
}

Test(layouts, transpose_moves_heads_between_layouts)
{
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 48; round++) {
        struct call c = {round / 6 % 2 ? ACSIM_F16 : ACSIM_I32,
                         1 + round % 6,
                         {pick(&seed, 1, 2), pick(&seed, 1, 3), pick(&seed, 1, 32), pick(&seed, 1, 32)}};
        c.dims[3] = round < 12 ? 32 : c.dims[3];
        ub_randomise(&seed);
        expect_heads(&c);
        expect_ub(CHIPS[round / 24], transpose, &c, "Transpose, round %u", round);
    }
    struct call cramped = {ACSIM_F16, ACSIM_JOIN_TO_ND, {1, 2, 16, 16}, .tmp_size = 992};
    expect_refused(transpose, cramped, "local-overflow", "needs 1024");
}

Test(layouts, transpose_turns_a_matrix)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2; round++) {
        struct call c = {round ? ACSIM_F16 : ACSIM_F32, ACSIM_TRANSPOSE_MATRIX, {48, 80}};
        ub_randomise(&seed);
        for (size_t i = 0; i < (size_t)48 * 80; i++)
            expect_moved(i % 80 * 48 + i / 80, i, size_of(c.type));
        expect_ub(CHIPS[round], transpose, &c, "a matrix");
    }
    expect_refused(transpose, ((struct call){ACSIM_F32, ACSIM_TRANSPOSE_MATRIX, {8, 16}}), "misaligned", "height is 8");
}

/* `left` is set to unpack, and `right` is added to the packed depth. */
static void trans_data(const void *args)
{
    const struct call *c = args;
    const int64_t n = c->dims[0], groups = up(c->dims[1], 16) / 16, d = c->dims[2] + c->right, h = c->dims[3],
                  w = c->dims[4];
    const acsim_formatted plain = {ACSIM_NCDHW, {c->dims, 5}};
    const acsim_formatted packed = {c->kind, c->kind == ACSIM_NDC1HWC0 ? DIMS(n, d, groups, h, w, 16)
                                                                       : DIMS(d, groups, h, w, up(n, 16) / 16, 16, 16)};
    const acsim_local tmp = tmp_of(c->tmp_size);
    acsim_trans_data(c->type, ub_at(DST), ub_at(SRC), &tmp, c->left ? plain : packed, c->left ? packed : plain);
}

Test(layouts, trans_data_packs_and_unpacks_ragged_volumes)
{
    const int64_t shapes[][5] = {
        {1, 1, 1, 1, 1}, {2, 19, 1, 2, 3}, {17, 5, 1, 3, 2}, {3, 16, 2, 4, 4}, {2, 3, 1, 3, 7}};
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        struct call c = {ACSIM_BF16, round % 2 ? ACSIM_NDC1HWC0 : ACSIM_FRACTAL_Z_3D, .left = round / 2 % 2};
        memcpy(c.dims, shapes[round / 4], sizeof c.dims);
        const size_t N = c.dims[0], C = c.dims[1], D = c.dims[2], P = c.dims[3] * c.dims[4], C1 = up(C, 16) / 16;
        ub_randomise(&seed);
        memset(expected + DST, 0, 2 * (c.left ? N * C * D * up(P, 16) : (round % 2 ? N : up(N, 16)) * D * C1 * P * 16));
        for (size_t i = 0; i < N * C * D * P; i++) {
            const size_t p = i % P, d = i / P % D, k = i / P / D % C, n = i / P / D / C, plain = i / P * up(P, 16) + p;
            const size_t block =
                round % 2 ? ((n * D + d) * C1 + k / 16) * P + p : ((d * C1 + k / 16) * P + p) * up(N, 16) + n;
            expect_moved(c.left ? plain : block * 16 + k % 16, c.left ? block * 16 + k % 16 : plain, 2);
        }
        expect_ub(CHIPS[round % 3 == 0], trans_data, &c, "TransData, round %d", round);
    }
    struct call mismatched = {ACSIM_F16, ACSIM_NDC1HWC0, {1, 16, 2, 4, 4}, .right = 1};
    expect_refused(trans_data, mismatched, "bad-argument", "NDC1HWC0");
}

static void expand(const void *args)
{
    const struct call *c = args;
    const uint32_t to[] = {c->dims[0], c->dims[1]}, from[] = {c->dims[2], c->dims[3]};
    const acsim_local tmp = tmp_of(c->tmp_size);
    acsim_expand(c->type, ub_at(DST), ub_at(SRC), &tmp, 2, (int32_t)c->kind, to, from);
}

Test(layouts, broadcast_repeats_rows_columns_or_one_element)
{
    const acsim_dtype types[] = {ACSIM_U8, ACSIM_F16, ACSIM_F32, ACSIM_I64};
    const int64_t shapes[][4] = {{5, 19, 5, 1}, {33, 64, 33, 1}, {7, 48, 1, 48}, {3, 7, 1, 1}, {3, 7, 3, 7}};
    uint64_t seed = 4;
    for (int round = 0; round < 20; round++) {
        const int64_t *s = shapes[round / 4];
        struct call c = {types[round % 4], s[3] == 1, {s[0], s[1], s[2], s[3]}};
        ub_randomise(&seed);
        for (int64_t i = 0; i < s[0] * s[1]; i++)
            expect_moved(i, i / s[1] % s[2] * s[3] + i % s[1] % s[3], size_of(c.type));
        expect_ub(CHIPS[c.type == ACSIM_I64], expand, &c, "Broadcast, round %d", round);
    }
    expect_refused(expand, ((struct call){ACSIM_F32, 1, {4, 8, 2, 1}}), "bad-argument", "does not broadcast");
    expect_refused(expand, ((struct call){ACSIM_F32, 0, {4, 8, 4, 1}}), "bad-argument", "axis is 0");
    expect_refused(expand, ((struct call){ACSIM_F32, 0, {4, 9, 1, 9}}), "misaligned", "srcShape[1] is 9");
    expect_refused(expand, ((struct call){ACSIM_F32, 1, {4, 9, 4, 1}, .tmp_size = 736}), "local-overflow", "needs 768");
}

static const uint32_t FILLER = 0x12345678;

static void pad(const void *args)
{
    const struct call *c = args;
    const acsim_pad_tiling tiling =
        acsim_pad_tile((acsim_shape){c->dims, 2}, DIMS(c->dims[0], c->dims[2]), 1024, size_of(c->type));
    const acsim_local tmp = tmp_of(c->tmp_size);
    acsim_pad(c->type, ub_at(DST), ub_at(SRC), &tmp, c->left, c->right, FILLER, &tiling);
}

static void unpad(const void *args)
{
    const struct call *c = args;
    const acsim_unpad_tiling tiling = acsim_unpad_tile((acsim_shape){c->dims, 2});
    acsim_unpad(c->type, ub_at(DST), ub_at(SRC), c->right, &tiling);
}

Test(layouts, pad_adds_or_replaces_columns_and_unpad_drops_them)
{
    uint64_t seed = 5;
    for (int round = 0; round < 24; round++) {
        const acsim_dtype type = round % 2 ? ACSIM_F16 : ACSIM_U32;
        const uint32_t size = size_of(type), rows = pick(&seed, 1, 40), padded = 32 / size * pick(&seed, 1, 4),
                       valid = padded - pick(&seed, 1, 32 / size - 1), width = round / 2 % 2 ? padded : valid,
                       left = width == padded ? 0 : pick(&seed, 0, padded - valid);
        struct call c = {type, 0, {rows, width, valid}, left, padded - valid - left};
        ub_randomise(&seed);
        for (size_t i = 0; i < (size_t)rows * padded; i++) {
            if (i % padded >= left && i % padded < left + valid)
                expect_moved(i, i / padded * width + i % padded - left, size);
            else
                memcpy(expected + DST + i * size, &FILLER, size);
        }
        expect_ub(CHIPS[round / 12], pad, &c, "Pad, round %d", round);

        c = (struct call){type, 0, {rows, padded}, .right = padded - valid};
        ub_randomise(&seed);
        for (size_t i = 0; i < (size_t)rows * valid; i++)
            expect_moved(i, i / valid * padded + i % valid, size);
        expect_ub(CHIPS[round / 12], unpad, &c, "UnPad, round %d", round);
    }
    expect_refused(pad, ((struct call){ACSIM_F16, 0, {16, 15, 15}, 1, 1}), "bad-argument", "width of 15 to 16");
    expect_refused(pad, ((struct call){ACSIM_F16, 0, {16, 15, 15}, 0, 1, 512}), "local-overflow", "needs 1024");
    expect_refused(unpad, ((struct call){ACSIM_F16, 0, {16, 15}, 0, 1}), "misaligned", "width is 15");
}
