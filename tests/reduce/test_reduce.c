#include "reduce/selection.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(reduce, .timeout = 60);

enum { SRC = 0, DST = 64 << 10, TMP = 128 << 10, REGISTER = 150 << 10, MOST_REPEATS = 80 };
enum kind { REPEATS, BLOCKS, PAIRS, ALL };

struct call {
    enum kind kind;
    acsim_lane_reduction reduction;
    acsim_dtype type;
    struct selection lanes;
    acsim_strided src;
    acsim_local dst, tmp;
    int32_t dst_stride;
    acsim_reduce_order order;
    bool with_index, saturating;
    uint64_t (*read_register)(void);
};

static void reduce(const void *args)
{
    const struct call *c = args;
    acsim_lanes lanes = apply(&c->lanes);
    test_saturate(c->saturating);
    if (c->kind == REPEATS)
        acsim_reduce_repeats(c->reduction, c->type, c->dst, c->dst_stride, c->src, lanes, c->order);
    else if (c->kind == BLOCKS)
        acsim_reduce_blocks(c->reduction, c->type, c->dst, c->dst_stride, c->src, lanes);
    else if (c->kind == PAIRS)
        acsim_reduce_pairs(c->type, c->dst, c->dst_stride, c->src, lanes);
    else
        acsim_reduce_all(c->reduction, c->type, c->dst, c->src.view, c->src.repeat_stride, c->tmp, lanes,
                         c->with_index);
    if (c->read_register)
        *(uint64_t *)acsim_local_pointer(ub_at(REGISTER)) = c->read_register();
    test_saturate(false);
    unapply();
}

/* Besides numbers, the source may hold ties, infinities and NaNs. */
static struct call random_call(uint64_t *seed, enum kind kind, acsim_lane_reduction reduction, acsim_dtype type,
                               unsigned forms)
{
    struct call c = {kind, reduction, type, random_selection(seed, size_of(type), forms, MOST_REPEATS)};
    c.src = random_strides(seed, &c.lanes, SRC);
    c.src.block_stride = kind == ALL ? 1 : c.src.block_stride;
    c.dst = ub_at(DST);
    c.tmp = ub_at(TMP);
    c.dst_stride = (int32_t)pick(seed, 1, 3);
    uint32_t count = c.lanes.repeats * c.src.repeat_stride * 32 / size_of(type), oddities = pick(seed, 0, 5);
    ub_randomise(seed);
    ub_numbers(seed, type, SRC, count);
    bool real = type == ACSIM_F16 || type == ACSIM_F32;
    for (uint32_t i = 0; oddities < 3 && i < count; i += pick(seed, 1, oddities ? 150 : 1)) {
        double odd[] = {pick(seed, 0, 3), real ? (pick(seed, 0, 1) ? INFINITY : -INFINITY) : 7, real ? -NAN : 0};
        set_element(type, ub, i, odd[oddities]);
    }
    memcpy(expected, ub, DST);
    return c;
}

static double lane_of(const struct call *c, uint32_t repeat, uint32_t lane)
{
    return selects(&c->lanes, repeat, lane) ? element(c->type, ub + place_of(c->src, repeat, lane, size_of(c->type)), 0)
                                            : 0;
}

struct result {
    bool any;
    double value;
    uint32_t repeat, lane;
};

static void consider(const struct call *c, struct result *best, struct result next)
{
    bool better = c->reduction == ACSIM_REDUCE_MAX ? next.value > best->value : next.value < best->value;
    if (next.value == 0 && best->value == 0 && !signbit(next.value) != !signbit(best->value))
        better = (c->reduction == ACSIM_REDUCE_MAX) == !signbit(next.value);
    if (next.any && (!best->any || (!isnan(best->value) && (better || isnan(next.value)))))
        *best = next;
}

static struct result reduce_lanes(const struct call *c, uint32_t repeat, uint32_t first, uint32_t count)
{
    struct result best = {false, c->reduction == ACSIM_REDUCE_MAX ? -INFINITY : INFINITY};
    double values[128];
    for (uint32_t i = 0; i < count; i++) {
        values[i] = lane_of(c, repeat, first + i);
        consider(c, &best, (struct result){selects(&c->lanes, repeat, first + i), values[i], repeat, first + i});
    }
    if (c->reduction == ACSIM_REDUCE_SUM)
        best.value = tree_sum(c->type, values, count, count);
    return best;
}

static void expect_call(int chip, const struct call *c, int round)
{
    expect_ub(CHIPS[chip], reduce, c, "round %d: reduction %d of %u repeats of %s, form %d", round, c->reduction,
              c->lanes.repeats, acsim_dtype_name(c->type), c->lanes.form);
}

static void put_index(uint8_t *to, uint64_t index, uint32_t size)
{
    memcpy(to, &index, size);
}

static const acsim_dtype TYPES[] = {ACSIM_F16, ACSIM_F32, ACSIM_I32, ACSIM_U32,
                                    ACSIM_I64, ACSIM_U64, ACSIM_I16, ACSIM_U16};

static void expect_record(const struct call *c, uint32_t repeat, struct result result)
{
    uint32_t size = size_of(c->type), at = repeat * c->dst_stride;
    if (c->reduction == ACSIM_REDUCE_SUM) {
        set_element(c->type == ACSIM_F16 || c->type == ACSIM_F32 ? c->type : ACSIM_I32, expected + DST, at,
                    result.value);
    } else if (c->order == ACSIM_ONLY_VALUE) {
        set_element(c->type, expected + DST, at, result.value);
    } else if (c->order == ACSIM_ONLY_INDEX) {
        put_index(expected + DST + at * 4, result.lane, 4);
    } else {
        set_element(c->type, expected + DST, 2 * at + (c->order == ACSIM_INDEX_VALUE), result.value);
        put_index(expected + DST + (2 * at + (c->order == ACSIM_VALUE_INDEX)) * size, result.lane, size);
    }
}

Test(reduce, each_repeat_gives_its_sum_or_its_first_extreme)
{
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        int chip = round % 2;
        acsim_dtype type = TYPES[chip && pick(&seed, 0, 2) == 0 ? pick(&seed, 6, 7) : pick(&seed, 0, chip ? 3 : 1)];
        struct call c = random_call(&seed, REPEATS, pick(&seed, 0, 2), type, MASK_FORMS | CURRENT_FORM);
        c.order = pick(&seed, 0, 3);
        struct result best = {0};
        for (uint32_t repeat = 0; repeat < c.lanes.repeats; repeat++) {
            struct result result = reduce_lanes(&c, repeat, 0, c.lanes.per_repeat);
            expect_record(&c, repeat, result);
            consider(&c, &best, result);
        }
        if (chip == 0 && c.reduction != ACSIM_REDUCE_SUM) {
            c.read_register = acsim_last_extreme;
            put_index(expected + REGISTER, (uint64_t)(best.repeat * c.lanes.per_repeat + best.lane) << 32, 8);
            set_element(type, expected + REGISTER, 0, best.value);
        }
        expect_call(chip, &c, round);
    }
}

Test(reduce, blocks_and_pairs_with_no_lane_are_skipped_on_2201_and_neutral_on_3510)
{
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        int chip = round % 2, pairs = round % 3 == 0;
        acsim_dtype type = TYPES[pick(&seed, 0, 1)];
        struct call c = random_call(&seed, pairs ? PAIRS : BLOCKS, pairs ? ACSIM_REDUCE_SUM : pick(&seed, 0, 2), type,
                                    MASK_FORMS | CURRENT_FORM);
        uint32_t group = pairs ? 2 : 32 / size_of(type), groups = c.lanes.per_repeat / group;
        for (uint32_t i = 0; i < c.lanes.repeats * groups; i++) {
            struct result result = reduce_lanes(&c, i / groups, i % groups * group, group);
            if (result.any || (chip && !c.lanes.counter_mode))
                set_element(type, expected + DST, i / groups * groups * c.dst_stride + i % groups, result.value);
        }
        expect_call(chip, &c, round);
    }
}

static double whole_sum(int chip, const struct call *c)
{
    double totals[128], sequence = 0;
    for (uint32_t repeat = 0; repeat < c->lanes.repeats; repeat++) {
        totals[repeat] = reduce_lanes(c, repeat, 0, c->lanes.per_repeat).value;
        sequence = round_to(c->type, sequence + totals[repeat]);
    }
    if (chip == 0 && (c->lanes.form == ACSIM_LANES_COUNT || c->lanes.form == ACSIM_LANES_CURRENT))
        return sequence;
    if (chip == 0 || !is_total(&c->lanes) || c->lanes.repeats > 4)
        return tree_sum(c->type, totals, c->lanes.repeats, 128);
    for (uint32_t lane = 0; lane < c->lanes.per_repeat; lane++) {
        double column[] = {lane_of(c, 0, lane), lane_of(c, 1, lane), lane_of(c, 2, lane), lane_of(c, 3, lane)};
        totals[lane] = tree_sum(c->type, column, 4, 4);
    }
    return tree_sum(c->type, totals, c->lanes.per_repeat, 128);
}

Test(reduce, a_whole_sum_adds_repeats_in_the_order_of_its_chip_and_form)
{
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        int chip = round % 2;
        acsim_dtype type = TYPES[pick(&seed, 0, chip && round % 4 == 1 ? 5 : 1)];
        unsigned forms = size_of(type) == 8 ? COUNT_FORM : COUNT_FORM | MASK_FORMS | (chip ? 0 : CURRENT_FORM);
        struct call c = random_call(&seed, ALL, ACSIM_REDUCE_SUM, type, forms);
        c.dst = ub_at(DST + size_of(type));
        set_element(type, expected + DST, 1, whole_sum(chip, &c));
        if (c.lanes.form == ACSIM_LANES_COUNT) {
            c.read_register = acsim_last_sum;
            put_index(expected + REGISTER, 0, 8);
            set_element(type, expected + REGISTER, 0, whole_sum(chip, &c));
        }
        expect_call(chip, &c, round);
    }
}

Test(reduce, a_whole_extreme_comes_with_its_first_index_in_the_source)
{
    uint64_t seed = 4;
    for (int round = 0; round < 300; round++) {
        int chip = round % 2;
        acsim_dtype type = TYPES[pick(&seed, 0, chip ? 7 : 1)];
        uint32_t size = size_of(type);
        struct call c = random_call(&seed, ALL, pick(&seed, 1, 2), type, COUNT_FORM | (size == 8 ? 0 : MASK_FORMS));
        c.with_index = pick(&seed, 0, 2);
        struct result best = {0};
        for (uint32_t repeat = 0; repeat < c.lanes.repeats; repeat++)
            consider(&c, &best, reduce_lanes(&c, repeat, 0, c.lanes.per_repeat));
        set_element(type, expected + DST, 0, best.value);
        if (c.with_index)
            put_index(expected + DST + size, place_of(c.src, best.repeat, best.lane, size) / size, size);
        expect_call(chip, &c, round);
    }
}

static struct call first_lanes(enum kind kind, acsim_lane_reduction reduction, acsim_lanes_form form, uint32_t count)
{
    return (struct call){
        kind,       reduction,  ACSIM_F16, {form, .repeats = 1, .count = count}, acsim_dense(ub_at(SRC)),
        ub_at(DST), ub_at(TMP), 1};
}

Test(reduce, the_saturating_mode_clamps_each_node_of_a_sum_and_the_result_of_an_extreme)
{
    const struct {
        acsim_lane_reduction reduction;
        double values[4], usual, saturated;
    } cases[] = {{ACSIM_REDUCE_SUM, {60000, 60000, -30000, 100}, INFINITY, 35584},
                 {ACSIM_REDUCE_SUM, {1, 1, 1, NAN}, NAN, 2},
                 {ACSIM_REDUCE_MAX, {1, 1, NAN, 1}, NAN, 0},
                 {ACSIM_REDUCE_MIN, {1, -INFINITY, 1, 1}, -INFINITY, -65504}};
    uint64_t seed = 5;
    for (int round = 0; round < 4 * 6; round++) {
        enum kind kind = (enum kind[]){REPEATS, BLOCKS, ALL}[round % 3];
        struct call c = first_lanes(kind, cases[round / 6].reduction, ACSIM_LANES_FIRST, 4);
        c.order = ACSIM_ONLY_VALUE;
        c.saturating = round % 2;
        ub_randomise(&seed);
        for (int i = 0; i < 4; i++)
            set_element(ACSIM_F16, ub, i, cases[round / 6].values[i]);
        memcpy(expected, ub, 8);
        set_element(ACSIM_F16, expected + DST, 0, c.saturating ? cases[round / 6].saturated : cases[round / 6].usual);
        expect_call(0, &c, round);
    }
}

static void expect_refusal(struct call c, const char *kind, const char *text)
{
    struct run_result result = run_in_ub(CHIPS[0], reduce, &c);
    expect_finding(result, kind, text);
}

Test(reduce, misuse_is_reported_with_the_values)
{
    struct call c = first_lanes(REPEATS, ACSIM_REDUCE_MAX, ACSIM_LANES_FIRST, 128);
    c.dst = ub_at(DST + 2);
    expect_refusal(c, "misaligned", "not a multiple of 4");
    c.lanes.repeats = 256;
    expect_refusal(c, "bad-argument", "repeatTime is 256");
    c.type = ACSIM_I32;
    expect_refusal(c, "bad-argument", "int32_t");

    /* The reference's own example: 65 repeats with an index take 144 + 16 elements, and then a value and an index. */
    c = first_lanes(ALL, ACSIM_REDUCE_MAX, ACSIM_LANES_COUNT, 8320);
    c.with_index = true;
    c.tmp.size = 320;
    expect_refusal(c, "local-overflow", "holds 320 bytes, and the device needs 324");
    c.reduction = ACSIM_REDUCE_SUM;
    c.tmp = (acsim_local){0};
    expect_refusal(c, "", "");
}

Test(reduce, the_printed_sum_agrees)
{
    json_t *answer = known_answer("reducesum_count");
    struct call c = first_lanes(ALL, ACSIM_REDUCE_SUM, ACSIM_LANES_COUNT, known_input(answer, "src", ACSIM_F16, SRC));
    run_in_ub(CHIPS[0], reduce, &c);
    expect_known_output(answer, ACSIM_F16, DST);
}
