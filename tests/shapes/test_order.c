/* Sort, Extract, TopK and Arange. */
#include "shapes/call.h"

#include <math.h>
#include <stdlib.h>

TestSuite(order, .timeout = 60);

struct call {
    acsim_dtype type;
    int32_t count;
    bool flag;
    uint32_t tmp_size;
    acsim_top_k_shape shape;
    int32_t tiled_k;
    uint64_t first, step;
};

struct entry {
    double value;
    uint32_t place;
};

static int falling(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (!isnan(a->value) != !isnan(b->value))
        return isnan(a->value) ? -1 : 1;
    return a->value > b->value ? -1 : a->value < b->value ? 1 : (int)a->place - (int)b->place;
}

static const struct entry *ranked(acsim_dtype type, size_t first, uint32_t count, double sign)
{
    static struct entry entries[4096];
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (struct entry){sign * element(type, ub + SRC, first + i), i};
    qsort(entries, count, sizeof *entries, falling);
    return entries;
}

/* With many ties. */
static void put_scores(uint64_t *seed, acsim_dtype type, size_t count)
{
    const double special[] = {INFINITY, -INFINITY, NAN, 0.0, -0.0};
    ub_randomise(seed);
    for (size_t i = 0; i < count; i++)
        set_element(type, ub + SRC, i, pick(seed, 0, 30) ? pick(seed, 0, 200) / 4.0 - 25 : special[pick(seed, 0, 4)]);
    memcpy(expected, ub, sizeof ub);
}

static void sort(const void *args)
{
    const struct call *c = args;
    acsim_sort(c->type, ub_at(DST), ub_at(SRC), ub_at(SRC1), tmp_of(c->tmp_size), c->count / 32, c->flag);
}

static void extract(const void *args)
{
    const struct call *c = args;
    acsim_extract(c->type, ub_at(DST), ub_at(DST1), ub_at(SRC), c->count / 32);
}

Test(order, sort_is_stable_and_falling)
{
    uint64_t seed = 1;
    for (int round = 0; round < 24; round++) {
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32, 32 * (round < 12 ? round : (int)pick(&seed, 12, 128)),
                         round % 3};
        put_scores(&seed, c.type, c.count);
        const size_t size = size_of(c.type), run = c.flag ? c.count : 32;
        memset(expected + DST, 0, (size_t)c.count * 8);
        for (size_t first = 0; first < (size_t)c.count; first += run) {
            const struct entry *entries = ranked(c.type, first, run, 1);
            for (size_t i = 0; i < run; i++) {
                uint8_t *record = expected + DST + (first + i) * 8;
                memcpy(record, ub + SRC + (first + entries[i].place) * size, size);
                memcpy(record + 4, ub + SRC1 + (first + entries[i].place) * 4, 4);
            }
        }
        expect_ub(CHIPS[round / 2 % 2], sort, &c, "Sort of %d", c.count);
    }
    expect_refused(sort, ((struct call){ACSIM_F32, 64, true, 480}), "local-overflow", "needs 512");
}

Test(order, extract_parts_the_records)
{
    uint64_t seed = 2;
    for (int round = 0; round < 4; round++) {
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32, round < 2 ? 96 : 255 * 32};
        ub_randomise(&seed);
        for (size_t i = 0, size = size_of(c.type); i < (size_t)c.count; i++) {
            expect_moved(i, i * 8 / size, size);
            memcpy(expected + DST1 + i * 4, ub + SRC + i * 8 + 4, 4);
        }
        expect_ub(CHIPS[0], extract, &c, "Extract of %d", c.count);
    }
}

enum { FINISHED = DST - 32 };

static void top_k(const void *args)
{
    const struct call *c = args;
    acsim_top_k_shape tiled = c->shape;
    tiled.k += c->tiled_k;
    const acsim_top_k_tiling tiling = acsim_top_k_tile(ACSIM_DAV_2201, tiled, size_of(c->type));
    const acsim_top_k_operands operands = {ub_at(DST),      ub_at(DST1), ub_at(SRC), ub_at(SRC1),
                                           ub_at(FINISHED), c->flag,     c->count};
    const acsim_local tmp = tmp_of(c->tmp_size);
    acsim_top_k(c->type, &operands, &tmp, c->shape, &tiling);
}

static void expect_top_row(const struct call *c, size_t row)
{
    const acsim_top_k_shape s = c->shape;
    const size_t size = size_of(c->type), first = row * s.width;
    const struct entry *entries = ranked(c->type, first, s.width, s.largest ? 1 : -1);
    for (size_t i = 0; i < (size_t)s.k; i++) {
        size_t place = entries[i].place;
        expect_moved(row * (s.small ? (size_t)s.k : up(s.k, 32 / size)) + i, first + place, size);
        double index = s.has_indices ? element(ACSIM_I32, ub + SRC1, place + (s.small ? first : 0)) : (double)place;
        set_element(ACSIM_I32, expected + DST1, row * (s.small ? (size_t)s.k : up(s.k, 8)) + i,
                    c->flag && ub[FINISHED + row] ? c->count : index);
    }
}

Test(order, top_k_takes_nans_first_and_then_the_extremes)
{
    uint64_t seed = 3;
    for (int round = 0; round < 48; round++) {
        bool small = round % 3 == 0;
        int32_t width = small ? 32 : 32 * (int32_t)pick(&seed, 1, 60), length = width - (int32_t)pick(&seed, 0, 20);
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32, length, !small && pick(&seed, 0, 1)};
        c.shape = (acsim_top_k_shape){(int32_t)pick(&seed, 1, 4),
                                      width,
                                      (int32_t)pick(&seed, 1, round % 5 ? 12 : length),
                                      small,
                                      round / 2 % 2,
                                      round / 4 % 2};
        put_scores(&seed, c.type, (size_t)c.shape.rows * width);
        for (int row = 0; row < c.shape.rows; row++) {
            expected[FINISHED + row] = ub[FINISHED + row] = pick(&seed, 0, 1);
            expect_top_row(&c, row);
        }
        expect_ub(CHIPS[round / 8 % 2], top_k, &c, "TopK, round %d", round);
    }
}

Test(order, top_k_refuses_bad_arguments)
{
    expect_refused(top_k, ((struct call){ACSIM_F32, 40, .shape = {1, 40, 3}}), "misaligned", "inner is 40");
    expect_refused(top_k, ((struct call){ACSIM_F32, 20, .shape = {1, 32, 21}}), "bad-argument", "k is 21");
    expect_refused(top_k, ((struct call){ACSIM_F32, 32, .shape = {1, 32, 3}, 1}), "bad-argument", "made for 32 and 4");
    expect_refused(top_k, ((struct call){ACSIM_F32, 32, false, 608, {1, 32, 3}}), "local-overflow", "needs 640");
}

static void arange(const void *args)
{
    const struct call *c = args;
    acsim_arange(c->type, ub_at(DST), c->first, c->step, c->count);
}

Test(order, arange_adds_by_blocks_and_then_by_repeats)
{
    const acsim_dtype types[] = {ACSIM_I16, ACSIM_I32, ACSIM_F16, ACSIM_F32};
    const int32_t counts[] = {1, 7, 16, 17, 64, 100, 129, 3001};
    uint64_t seed = 4;
    for (int round = 0; round < 64; round++) {
        struct call c = {types[round % 4], counts[round / 4 % 8]};
        set_element(c.type, &c.first, 0, round % 4 < 2 ? -50 : -3.3);
        set_element(c.type, &c.step, 0, round % 4 < 2 ? 37 : 0.1);
        const double first = element(c.type, &c.first, 0), step = element(c.type, &c.step, 0);
        const uint32_t block = 32 / size_of(c.type), count = c.count;
        ub_randomise(&seed);
        for (uint32_t i = 0; i < (round < 32 && count > block ? up(count, block) : count); i++) {
            uint32_t period = i < 8 * block ? block : 8 * block;
            set_element(c.type, expected + DST, i,
                        i < block ? round_to(ACSIM_F32, first + round_to(ACSIM_F32, step * i))
                                  : element(c.type, expected + DST, i - period) + step * period);
        }
        expect_ub(CHIPS[round / 32], arange, &c, "Arange of %d %s", c.count, acsim_dtype_name(c.type));
    }
}
