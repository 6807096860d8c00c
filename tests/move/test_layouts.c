#include "move/scene.h"

TestSuite(layouts, .timeout = 60);

/* Three dimensions of floats: bursts along the first, single elements along the others. */
static void sliced(struct scene *s)
{
    uint32_t burst = pick(s, 1, 2), counts[] = {pick(s, 1, 3), pick(s, 1, 3), pick(s, 1, 2)};
    acsim_slice gm[3], ub[3];
    uint32_t gm_shape[3], ub_shape[3];
    bool own_shapes = pick(s, 0, 1), inwards = pick(s, 0, 1);
    for (int d = 0; d < 3; d++) {
        uint32_t piece = d ? 1 : 8 * burst, gap = pick(s, 0, 2), first = pick(s, 0, 1), unit = d ? 1 : 8;
        gm_shape[d] = first + counts[d] * (piece + gap) - gap + pick(s, 0, 1);
        gm[d] = (acsim_slice){first, first + counts[d] * (piece + gap) - gap - 1, gap, d ? 1 : burst,
                              own_shapes ? 0 : gm_shape[d]};
        gap = unit * pick(s, 0, 1);
        ub_shape[d] = unit + counts[d] * (piece + gap) - gap;
        ub[d] = (acsim_slice){unit, ub_shape[d] - 1, gap, d ? 1 : burst, own_shapes ? 0 : ub_shape[d]};
    }
    acsim_slicing in_gm = {gm, gm_shape}, in_ub = {ub, ub_shape};
    if (inwards)
        acsim_copy_in_slices(ub_at(0), s->gm, 4, in_ub, in_gm, 3);
    else
        acsim_copy_out_slices(s->gm, ub_at(0), 4, in_gm, in_ub, 3);

#define PLACE(side, shape)                                                                                             \
    (4 * (((side[2].first + z * (1 + side[2].gap)) * shape[1] + side[1].first + y * (1 + side[1].gap)) * shape[0] +    \
          side[0].first + x * (8 * burst + side[0].gap)))
    for (uint32_t z = 0; z < counts[2]; z++)
        for (uint32_t y = 0; y < counts[1]; y++)
            for (uint32_t x = 0; x < counts[0]; x++) {
                uint8_t *outer = s->want_gm + PLACE(gm, gm_shape), *inner = s->want_ub + PLACE(ub, ub_shape);
                memcpy(inwards ? inner : outer, inwards ? outer : inner, 32 * burst);
            }
}

Test(layouts, slices_move_in_both_directions)
{
    check_property(sliced, "dav-2201");
}

static void to_nz(struct scene *s)
{
    uint32_t size = 1 << pick(s, 0, 2), c0 = 32 / size, rows = pick(s, 0, 9), columns = pick(s, 1, 40);
    acsim_nd_to_nz l = {pick(s, 1, 2),   rows,          columns, 600, columns + pick(s, 0, 9),
                        pick(s, 18, 20), pick(s, 1, 2), 100 * c0};
    acsim_copy_in_nz(ub_at(0), s->gm, size, &l);
    for (uint64_t m = 0; m < l.matrices; m++)
        for (uint64_t i = 0; i < rows; i++)
            for (uint64_t j = 0; j < (columns + c0 - 1) / c0 * c0; j++) {
                uint64_t to =
                    m * l.dst_matrix_stride + (j / c0 * l.dst_column_stride + i * l.dst_row_stride) * c0 + j % c0;
                const uint8_t *from = s->want_gm + size * (m * 600 + i * l.src_row_stride + j);
                memcpy(s->want_ub + size * to, j < columns ? from : (uint8_t[4]){0}, size);
            }
}

Test(layouts, matrices_become_fractals_padded_with_zeros)
{
    check_property(to_nz, "dav-3510");
}

static void floats_to_l1(const void *args)
{
    acsim_local l1 = acsim_local_at(ACSIM_L1, NULL);
    acsim_copy_in_nz(l1, args, 4, &(acsim_nd_to_nz){1, 2, 9, 0, 9, 2, 1, 0, true});
    acsim_copy_out((void *)args, l1, 4, 32);
}

Test(layouts, fractals_in_l1_are_one_block_wide)
{
    float gm[32] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
    float expected[32] = {1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 17, 9, [24] = 18};
    struct run_result result = run_kernel(floats_to_l1, gm, (struct run_options){.type = ACSIM_KERNEL_CUBE});
    expect_clean(result);
    cr_expect_arr_eq(gm, expected, sizeof gm);
}

static void to_nd(struct scene *s)
{
    uint32_t size = 2 << pick(s, 0, 1), rows = pick(s, 1, 9), columns = 16 * pick(s, 1, 3);
    acsim_nz_to_nd l = {pick(s, 0, 2),           rows, columns, pick(s, 1, 3), rows + pick(s, 0, 3),
                        columns + pick(s, 0, 5), 700};
    acsim_copy_out_nd(s->gm, ub_at(0), size, &l);
    for (uint32_t m = 0; m < l.matrices; m++)
        for (uint32_t i = 0; i < rows; i++)
            for (uint32_t j = 0; j < columns; j++)
                memcpy(s->want_gm + size * (m * 700 + i * l.dst_row_stride + j),
                       s->want_ub +
                           size * (m * l.src_matrix_stride * 256 + (j / 16 * l.src_column_stride + i) * 16 + j % 16),
                       size);
}

Test(layouts, fractals_become_matrices)
{
    check_property(to_nd, "dav-2201");
}

static void nddma(struct scene *s)
{
    uint64_t src_stride[4];
    uint32_t dst_stride[4], sizes[4], total = 1, size = 1 << pick(s, 0, 2);
    uint8_t left[4], right[4];
    acsim_nddma l = {pick(s, 1, 4), src_stride,        dst_stride,        sizes,         left,
                     right,         ACSIM_NDDMA_UNSET, ACSIM_NDDMA_UNSET, pick(s, 0, 1), 0x11223344};
    for (uint32_t d = 0; d < l.dimensions; d++) {
        sizes[d] = pick(s, 1, 3);
        left[d] = pick(s, 0, 2);
        right[d] = pick(s, 0, 1);
        src_stride[d] = pick(s, 0, 20);
        dst_stride[d] = total;
        total *= left[d] + sizes[d] + right[d];
    }
    acsim_copy_in_nddma(ub_at(0), s->gm, size, &l);
    for (uint32_t at = 0; at < total; at++) {
        uint64_t from = 0;
        bool outside = false;
        for (uint32_t d = 0; d < l.dimensions; d++) {
            int64_t i = (int64_t)(at / dst_stride[d] % (left[d] + sizes[d] + right[d])) - left[d];
            int64_t nearest = i < 0 ? 0 : i >= sizes[d] ? sizes[d] - 1 : i;
            outside |= nearest != i;
            from += nearest * src_stride[d];
        }
        memcpy(s->want_ub + at * size,
               outside && !l.pad_with_nearest ? (uint8_t *)&l.pad_value : s->want_gm + from * size, size);
    }
}

Test(layouts, nddma_strides_and_pads_every_dimension)
{
    check_property(nddma, "dav-3510");
}
