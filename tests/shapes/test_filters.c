/* Select with a mask of whole elements, and DropOut. */
#include "shapes/call.h"

#include <math.h>

TestSuite(filters, .timeout = 60);

struct call {
    acsim_dtype type;
    acsim_row_mask mask;
    uint32_t tmp_size;
    bool scalar_first, reuse;
    float keep;
};

static const uint32_t SCALAR = 0xffc1fe01; /* a NaN of either width, whose bits must survive */

static void select_bytes(const void *args)
{
    const struct call *c = args;
    acsim_select_bytes(c->type, ub_at(DST), ub_at(SRC), SCALAR, c->scalar_first, c->mask, c->reuse,
                       tmp_of(c->tmp_size));
}

static void expect_compacted_mask(size_t rows, size_t used, size_t stride)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(expected + SRC1 + row * used, ub + SRC1 + row * stride, used);
}

Test(filters, select_takes_the_second_source_where_the_mask_is_set)
{
    const acsim_dtype masks[] = {ACSIM_U8, ACSIM_I16, ACSIM_U32};
    uint64_t seed = 1;
    for (int round = 0; round < 48; round++) {
        const uint32_t rows = pick(&seed, 1, 9), width = round < 12 ? pick(&seed, 1, 70) : 16 * pick(&seed, 1, 5),
                       stride = round < 12 ? width : up(width + 1, 32), chip = round >= 36;
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32,
                         {ub_at(SRC1), masks[round % 3], rows, width, stride},
                         .scalar_first = round / 2 % 2,
                         .reuse = round / 4 % 2};
        const size_t size = size_of(c.type), mask_size = size_of(c.mask.type);
        ub_randomise(&seed);
        for (size_t i = 0; i < (size_t)rows * width; i++) {
            const size_t at = i / width * stride + i % width;
            const bool set = pick(&seed, 0, 1);
            set_element(c.mask.type, ub + SRC1, at, set ? 1 << pick(&seed, 0, 8 * mask_size - 2) : 0);
            memcpy(expected + SRC1 + at * mask_size, ub + SRC1 + at * mask_size, mask_size);
            memcpy(expected + DST + i * size, set == c.scalar_first ? ub + SRC + i * size : (const uint8_t *)&SCALAR,
                   size);
        }
        if (c.reuse && chip == 0)
            expect_compacted_mask(rows, width * mask_size, stride * mask_size);
        expect_ub(CHIPS[chip], select_bytes, &c, "Select, round %d", round);
    }
    struct call cramped = {ACSIM_F16, {ub_at(SRC1), ACSIM_BOOL, 4, 16, 32}, 1024};
    expect_refused(select_bytes, cramped, "local-overflow", "needs 1088");
    struct call ragged = {ACSIM_F16, {ub_at(SRC1), ACSIM_BOOL, 4, 16, 24}};
    expect_refused(select_bytes, ragged, "misaligned", "maskLastAxis is 24");
}

static void drop_out(const void *args)
{
    const struct call *c = args;
    const acsim_local tmp = tmp_of(c->tmp_size);
    test_saturate(false);
    acsim_drop_out(c->type, ub_at(DST), ub_at(SRC), c->mask, &tmp, c->keep, ACSIM_DROP_BY_SHAPE);
}

Test(filters, drop_out_scales_what_it_keeps)
{
    const acsim_dtype types[] = {ACSIM_F16, ACSIM_F32, ACSIM_BF16};
    const uint32_t widths[][2] = {{37, 37}, {48, 64}, {40, 5}, {80, 32}};
    uint64_t seed = 2;
    for (int round = 0; round < 24; round++) {
        const uint32_t rows = pick(&seed, 1, 9), width = widths[round % 4][0], stride = widths[round % 4][1];
        const bool bits = stride < width;
        struct call c = {types[round % 3], {ub_at(SRC1), ACSIM_U8, rows, width, stride}, .keep = 0.7F};
        ub_randomise(&seed);
        for (size_t i = 0; i < (size_t)rows * width; i++)
            set_element(c.type, ub + SRC, i, i % 11 ? (pick(&seed, 0, 255) - 128.0) / 8 : i % 2 ? INFINITY : NAN);
        for (size_t i = 0; !bits && i < (size_t)rows * stride; i++)
            ub[SRC1 + i] &= 1;
        memcpy(expected, ub, sizeof ub);
        for (size_t i = 0; i < (size_t)rows * width; i++) {
            const uint8_t *flags = ub + SRC1 + i / width * stride;
            const double x = element(c.type, ub + SRC, i);
            const double kept = !bits ? x * flags[i % width] : flags[i % width / 8] >> i % width % 8 & 1 ? x : 0;
            set_element(c.type, expected + DST, i, kept * round_to(c.type, 1 / c.keep));
        }
        if (c.type != ACSIM_BF16)
            expect_compacted_mask(rows, bits ? width / 8 : width, stride);
        expect_ub(CHIPS[c.type == ACSIM_BF16], drop_out, &c, "DropOut, round %d", round);
    }
    struct call c = {ACSIM_F16, {ub_at(SRC1), ACSIM_U8, 2, 32, 32}, 256};
    expect_refused(drop_out, c, "bad-argument", "keepProb is 0");
    c.keep = 0.5F;
    expect_refused(drop_out, c, "local-overflow", "needs 512");
}
