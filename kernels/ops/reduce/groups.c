/* Reductions of each repeat, block or pair. */
#include "ops/reduce/batch.h"

#include <string.h>

enum { DST, SRC };

static struct lanes resolve(struct core *core, acsim_lane_reduction reduction, uint32_t size, int32_t dst_stride,
                            acsim_strided src, acsim_lanes given)
{
    check_range(core, "reduceType", reduction, 0, ACSIM_LANE_REDUCTION_COUNT - 1);
    check_range(core, "dstRepStride", dst_stride, 0, UINT16_MAX);
    check_range(core, "srcBlkStride", src.block_stride, 0, UINT16_MAX);
    check_range(core, "srcRepStride", src.repeat_stride, 0, UINT16_MAX);
    return lanes_resolve(core, given, size * 8, MAX_REPEATS);
}

static bool saturates_extremes(const struct core *core, acsim_lane_reduction reduction, acsim_dtype type)
{
    return core->vector.saturating && type == ACSIM_F16 && reduction != ACSIM_REDUCE_SUM;
}

/* The value and the index each have `size` bytes. */
static uint64_t arrange(acsim_reduce_order order, uint32_t value, uint32_t index, uint32_t size)
{
    uint64_t low_value = size == 2 ? (uint16_t)value : value;
    if (order == ACSIM_ONLY_INDEX)
        return index;
    return order == ACSIM_INDEX_VALUE ? index | low_value << 8 * size : low_value | (uint64_t)index << 8 * size;
}

static void store_record(uint8_t *to, uint64_t record, uint32_t size)
{
    if (size == 2)
        memcpy(to, &record, 2);
    else if (size == 4)
        memcpy(to, &record, 4);
    else
        memcpy(to, &record, 8);
}

void acsim_reduce_repeats(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst, int32_t dst_stride,
                          acsim_strided src, acsim_lanes given, acsim_reduce_order order)
{
    struct core *core = CORE_ENTER("ReduceRepeat");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_TYPES_FLOAT, ACSIM_REPEAT_TYPES_3510);
    struct lanes lanes = resolve(core, reduction, size, dst_stride, src, given);
    bool sums = reduction == ACSIM_REDUCE_SUM, saturates = saturates_extremes(core, reduction, type);
    order = sums ? ACSIM_ONLY_VALUE : order;
    check_range(core, "order", order, ACSIM_VALUE_INDEX, ACSIM_ONLY_INDEX);
    if (lanes.repeats == 0)
        return;

    uint32_t value_size = sums && type != ACSIM_F16 ? 4 : size;
    uint32_t record_size = order == ACSIM_ONLY_VALUE ? value_size : order == ACSIM_ONLY_INDEX ? 4 : 2 * size;
    struct lanes records = {.per_repeat = 1, .repeats = lanes.repeats, .span = 1, .last_span = 1};
    int64_t stride = (int64_t)dst_stride * record_size;
    struct operand operands[] = {packed_operand(&records, "dst", ACCESS_WRITE, dst, record_size, stride),
                                 lanes_operand(&lanes, "src", ACCESS_READ, src, size * 8)};
    operands[DST].alignment = record_size;
    ISSUE_VECTOR(core, FLOW_REPEATS, operands);

    struct batch batch;
    for (batch_begin(&batch, core, reduction, type, &lanes, &operands[SRC]); batch_next(&batch);) {
        batch_reduce(&batch, lanes.per_repeat);
        if (!sums)
            batch_update_extreme(&batch);
        /* Every index is found before any store, since the results may replace the source. */
        uint32_t indices[BATCH_REPEATS] = {0};
        for (uint32_t i = 0; order != ACSIM_ONLY_VALUE && i < batch.count; i++)
            indices[i] = batch_find_lane(&batch, i);
        for (uint32_t i = 0; i < batch.count; i++) {
            uint32_t value = saturates ? saturate_half(batch_result(&batch, i)) : batch_result(&batch, i);
            store_record(operands[DST].data + (batch.first + i) * stride, arrange(order, value, indices[i], value_size),
                         record_size);
        }
    }
    if (!sums)
        core->reduce.extreme =
            arrange(ACSIM_VALUE_INDEX, saturates ? saturate_half(batch.extreme.value) : batch.extreme.value,
                    batch.extreme.repeat * lanes.per_repeat + batch.extreme.lane, 4);
}

/* dav-2201 writes nothing for a group with no selected lane. dav-3510 writes the neutral value. */
static struct lanes written_groups(const struct core *core, const struct lanes *lanes, uint32_t group)
{
    struct lanes groups = {.per_repeat = lanes->per_repeat / group, .repeats = lanes->repeats, .mask = {UINT64_MAX}};
    groups.span = groups.last_span = on_2201(core) ? (lanes->span + group - 1) / group : groups.per_repeat;
    if (lanes->last_span != lanes->span)
        groups.last_span = (lanes->last_span + group - 1) / group;
    for (uint32_t i = 0; on_2201(core) && lanes->has_gaps && i < groups.span; i++) {
        if ((lanes->mask[i * group / 64] >> i * group % 64 & ((1U << group) - 1)) == 0) {
            groups.mask[0] &= ~(UINT64_C(1) << i);
            groups.has_gaps = true;
        }
    }
    return groups;
}

static void saturate_halves(uint8_t *halves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t bits;
        memcpy(&bits, halves + 2 * i, 2);
        store_record(halves + 2 * i, saturate_half(bits), 2);
    }
}

static void reduce_groups(struct core *core, acsim_lane_reduction reduction, acsim_dtype type, bool pairs,
                          acsim_local dst, int32_t dst_stride, acsim_strided src, acsim_lanes given)
{
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES), group = pairs ? 2 : BLOCK_SIZE / size;
    struct lanes lanes = resolve(core, reduction, size, dst_stride, src, given);
    if (lanes.repeats == 0)
        return;
    struct lanes groups = written_groups(core, &lanes, group);
    uint32_t unit = groups.per_repeat * size;
    struct operand operands[] = {packed_operand(&groups, "dst", ACCESS_WRITE, dst, size, (int64_t)dst_stride * unit),
                                 lanes_operand(&lanes, "src", ACCESS_READ, src, size * 8)};
    operands[DST].alignment = smaller(unit, BLOCK_SIZE);
    operands[DST].footprint.group_size = size;
    operands[SRC].footprint.group_size = group * size;
    ISSUE_VECTOR(core, FLOW_REPEATS, operands);

    bool one_run = dst_stride == 1 && !groups.has_gaps && groups.span == groups.per_repeat;
    struct batch batch;
    for (batch_begin(&batch, core, reduction, type, &lanes, &operands[SRC]); batch_next(&batch);) {
        batch_reduce(&batch, group);
        if (saturates_extremes(core, reduction, type))
            saturate_halves(batch.results, batch.count * groups.per_repeat);
        size_t done = (size_t)batch.first * unit;
        if (one_run)
            memcpy(operands[DST].data + done, batch.results,
                   smaller(batch.count * unit, lanes_length(&groups) * size - done));
        for (uint32_t i = 0; !one_run && i < batch.count; i++)
            lanes_store(&groups, &operands[DST], batch.first + i, batch.results + i * unit);
    }
}

void acsim_reduce_blocks(acsim_lane_reduction reduction, acsim_dtype type, acsim_local dst, int32_t dst_stride,
                         acsim_strided src, acsim_lanes lanes)
{
    reduce_groups(CORE_ENTER("ReduceDataBlock"), reduction, type, false, dst, dst_stride, src, lanes);
}

void acsim_reduce_pairs(acsim_dtype type, acsim_local dst, int32_t dst_stride, acsim_strided src, acsim_lanes lanes)
{
    reduce_groups(CORE_ENTER("ReducePairElem"), ACSIM_REDUCE_SUM, type, true, dst, dst_stride, src, lanes);
}
