/* ReduceSum, ReduceMax and ReduceMin, and the registers that reductions leave. */
#include "ops/reduce/batch.h"

#include <string.h>

/* More than any temporary has room for. */
enum { MOST_REPEATS = (1 << 17) - 1 };
enum { TMP, DST, SRC };

/* How the repeats of a sum meet. */
enum sum_order { TREE_OF_TOTALS, TOTALS_IN_SEQUENCE, LANE_BY_LANE };

static enum sum_order order_of(const struct core *core, acsim_lanes given, const struct lanes *lanes)
{
    bool counted = given.form == ACSIM_LANES_COUNT || given.form == ACSIM_LANES_CURRENT;
    if (on_2201(core))
        return counted ? TOTALS_IN_SEQUENCE : TREE_OF_TOTALS;
    return (counted || core->vector.counter_mode) && lanes->repeats <= 4 ? LANE_BY_LANE : TREE_OF_TOTALS;
}

/* Reduces `count` results, which have room to be padded with zeros. */
static void collapse_padded(const struct tree *tree, uint8_t *values, size_t count)
{
    size_t width = tree_width(count);
    memset(values + count * tree->element_size, 0, (width - count) * tree->element_size);
    tree_collapse(tree, values, 1, width);
}

/* A batch is a power of two of repeats, and so a branch of the tree. */
static void sum_as_tree(struct batch *batch, uint8_t *result)
{
    uint8_t branches[(MOST_REPEATS + 1) / BATCH_REPEATS * 4 + TREE_SLACK];
    size_t size = batch->tree->element_size, count = 0;
    for (; batch_next(batch); count++) {
        batch_reduce(batch, batch->lanes->per_repeat);
        collapse_padded(batch->tree, batch->results, batch->count);
        memcpy(branches + count * size, batch->results, size);
    }
    collapse_padded(batch->tree, branches, count);
    memcpy(result, branches, size);
}

static void sum_in_sequence(struct batch *batch, uint8_t *result)
{
    uint8_t total[TREE_STEP * 4];
    size_t size = batch->tree->element_size;
    while (batch_next(batch)) {
        batch_reduce(batch, batch->lanes->per_repeat);
        if (batch->first == 0)
            memcpy(total, batch->results, sizeof total);
        for (uint32_t i = batch->first == 0; i < batch->count; i++)
            batch->tree->lane_by_lane(total, batch->results + i * size, TREE_STEP);
    }
    memcpy(result, total, size);
}

static void sum_lane_by_lane(struct batch *batch, uint8_t *result)
{
    uint8_t repeats[4][REPEAT_SIZE];
    batch_next(batch);
    memcpy(repeats, batch->data, batch->count * REPEAT_SIZE);
    for (uint32_t step = 1; step < batch->count; step *= 2)
        for (uint32_t i = 0; i + step < batch->count; i += 2 * step)
            batch->tree->lane_by_lane(repeats[i], repeats[i + step], batch->lanes->per_repeat);
    tree_collapse(batch->tree, repeats[0], 1, batch->lanes->per_repeat);
    memcpy(result, repeats[0], batch->tree->element_size);
}

struct outcome {
    uint64_t value;
    uint64_t index;
};

static struct outcome reduce_wide(acsim_lane_reduction reduction, acsim_dtype type, const uint8_t *src, size_t count)
{
    /* With these bits flipped, the better value is the larger unsigned one. */
    uint64_t flip = (type == ACSIM_I64 ? UINT64_C(1) << 63 : 0) ^ (reduction == ACSIM_REDUCE_MIN ? UINT64_MAX : 0);
    uint64_t sum = 0, best = 0, index = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value;
        memcpy(&value, src + i * sizeof value, sizeof value);
        sum += value;
        index = (value ^ flip) > best ? i : index;
        best = larger(best, value ^ flip);
    }
    return (struct outcome){reduction == ACSIM_REDUCE_SUM ? sum : best ^ flip, index};
}

static struct outcome reduce_narrow(struct core *core, acsim_lane_reduction reduction, acsim_dtype type,
                                    enum sum_order order, const struct lanes *lanes, const struct operand *src)
{
    static void (*const SUMS[])(struct batch *, uint8_t *) = {sum_as_tree, sum_in_sequence, sum_lane_by_lane};
    struct outcome outcome = {0};
    struct batch batch;
    batch_begin(&batch, core, reduction, type, lanes, src);
    if (reduction == ACSIM_REDUCE_SUM) {
        SUMS[order](&batch, (uint8_t *)&outcome.value);
        return outcome;
    }
    while (batch_next(&batch)) {
        batch_reduce(&batch, lanes->per_repeat);
        batch_update_extreme(&batch);
    }
    struct extreme best = batch.extreme;
    outcome.value = core->vector.saturating && type == ACSIM_F16 ? saturate_half(best.value) : best.value;
    outcome.index = best.repeat * src->footprint.repeat_stride * 8 / src->footprint.lane_bits + best.lane;
    return outcome;
}

/* dav-2201 keeps a value and an index for each repeat, and reduces those in further rounds. To find the index it
 * keeps every round. A count's last, partial repeat is handled apart. */
static uint64_t extreme_tmp_size(const struct lanes *lanes, uint32_t size, bool with_index)
{
    uint64_t repeats = lanes->dense ? larger(1, lanes_length(lanes) / lanes->per_repeat) : lanes->repeats;
    uint64_t round = repeats * 2 * size, kept = 0;
    if (with_index && lanes->repeats == 1)
        return 0;
    for (; with_index && round > 2 * size; round = round_up(round, REPEAT_SIZE) / REPEAT_SIZE * 2 * size)
        kept += round_up(round, BLOCK_SIZE);
    return kept + round;
}

static uint64_t tmp_size(const struct core *core, acsim_lane_reduction reduction, enum sum_order order,
                         const struct lanes *lanes, uint32_t size, bool with_index)
{
    if (reduction == ACSIM_REDUCE_SUM)
        return order == TREE_OF_TOTALS && size < 8 && lanes->repeats > 1 ? lanes->repeats * size : 0;
    return on_2201(core) ? extreme_tmp_size(lanes, size, with_index) : 0;
}

void acsim_reduce_all(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst, acsim_local src,
                      int32_t src_repeat_stride, acsim_local tmp, acsim_lanes given, bool with_index)
{
    bool sums = reduction == ACSIM_REDUCE_SUM;
    struct core *core = CORE_ENTER(sums ? "ReduceSum" : reduction == ACSIM_REDUCE_MAX ? "ReduceMax" : "ReduceMin");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    check_range(core, "reduceType", reduction, 0, ACSIM_LANE_REDUCTION_COUNT - 1);
    uint32_t size = checked_size(core, type, ACSIM_TYPES_FLOAT, sums ? ACSIM_SUM_TYPES_3510 : ACSIM_EXTREME_TYPES_3510);
    check_counted(core, type, given, 8);
    check_range(core, "srcRepStride", src_repeat_stride, 0, UINT16_MAX);
    struct lanes lanes = lanes_resolve(core, given, size * 8, INT32_MAX);
    if (lanes.repeats == 0)
        return;

    with_index &= !sums;
    enum sum_order order = order_of(core, given, &lanes);
    uint64_t needed = tmp_size(core, reduction, order, &lanes, size, with_index);
    struct operand operands[] = {
        scratch_operand(core, tmp, needed, needed), local_operand("dst", ACCESS_WRITE, dst, size << with_index),
        lanes_operand(&lanes, "src", ACCESS_READ, (acsim_strided){src, 1, src_repeat_stride}, size * 8)};
    operands[DST].alignment = size;
    ISSUE_VECTOR(core, FLOW_REPEATS, operands);
    check_range(core, "the number of repeats", lanes.repeats, 0, MOST_REPEATS);

    struct outcome outcome = size == 8 ? reduce_wide(reduction, type, operands[SRC].data, lanes_length(&lanes))
                                       : reduce_narrow(core, reduction, type, order, &lanes, &operands[SRC]);
    memcpy(operands[DST].data, &outcome.value, size);
    if (with_index)
        memcpy(operands[DST].data + size, &outcome.index, size);

    bool leaves_sum = sums && (lanes.dense || given.form == ACSIM_LANES_CURRENT);
    if (leaves_sum)
        core->reduce.sum = outcome.value;
    if (!sums)
        core->reduce.extreme = (uint32_t)outcome.value | outcome.index << 32;
    if (on_2201(core) ? !(with_index && lanes.repeats == 1) : leaves_sum && ACSIM_TYPES_FLOAT >> type & 1)
        pass_through_scalar(core, on_2201(core));
}

uint64_t acsim_last_sum(void)
{
    struct core *core = CORE_ENTER("GetReduceRepeatSumSpr");
    return read_register(core, core->reduce.sum);
}

uint64_t acsim_last_extreme(void)
{
    struct core *core = CORE_ENTER("GetReduceRepeatMaxMinSpr");
    return read_register(core, core->reduce.extreme);
}
