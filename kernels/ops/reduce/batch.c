#include "ops/reduce/batch.h"

#include <string.h>

static uint32_t neutral_bits(acsim_lane_reduction reduction, acsim_dtype type)
{
    static const uint32_t BITS[ACSIM_DTYPE_COUNT][ACSIM_LANE_REDUCTION_COUNT] = {
        [ACSIM_F16] = {0, 0xfc00fc00, 0x7c007c00}, [ACSIM_F32] = {0, 0xff800000, 0x7f800000},
        [ACSIM_I16] = {0, 0x80008000, 0x7fff7fff}, [ACSIM_I32] = {0, 0x80000000, 0x7fffffff},
        [ACSIM_U16] = {0, 0, 0xffffffff},          [ACSIM_U32] = {0, 0, 0xffffffff},
    };
    return BITS[type][reduction];
}

void batch_begin(struct batch *batch, const struct core *core, acsim_lane_reduction reduction, acsim_dtype type,
                 const struct lanes *lanes, const struct operand *src)
{
    batch->tree = tree_find(reduction, type, core->vector.saturating);
    batch->lanes = lanes;
    batch->src = src;
    batch->reduction = reduction;
    batch->type = type;
    batch->repeat_size = lanes->per_repeat * batch->tree->element_size;
    batch->neutral = neutral_bits(reduction, type);
    batch->first = batch->count = 0;
    batch->extreme = (struct extreme){0};
    uint32_t shift = src->footprint.lane_bits / 16;
    for (uint32_t byte = 0; lanes->has_gaps && byte < REPEAT_SIZE; byte++)
        batch->selected[byte] = lanes_selects(lanes, 0, byte >> shift) ? 0xff : 0;
}

static void stage_repeat(const struct batch *batch, uint8_t *to, uint32_t repeat)
{
    uint32_t words[REPEAT_SIZE / 4], selected[REPEAT_SIZE / 4], neutral = batch->neutral;
    uint8_t spare[REPEAT_SIZE];
    for (size_t i = 0; i < REPEAT_SIZE / 4; i++)
        words[i] = neutral;
    size_t size = lanes_span(batch->lanes, repeat) * batch->src->footprint.lane_bits / 8;
    memcpy(words, lanes_load(batch->lanes, batch->src, repeat, spare), size);
    if (batch->lanes->has_gaps) {
        memcpy(selected, batch->selected, sizeof selected);
        for (size_t i = 0; i < REPEAT_SIZE / 4; i++)
            words[i] = (words[i] & selected[i]) | (neutral & ~selected[i]);
    }
    memcpy(to, words, REPEAT_SIZE);
}

static void widen_repeat(uint8_t *repeat, bool is_signed)
{
    int16_t narrow[REPEAT_SIZE / 2];
    int32_t wide[REPEAT_SIZE / 2], kept = is_signed ? -1 : 0xffff;
    memcpy(narrow, repeat, sizeof narrow);
    for (size_t i = 0; i < REPEAT_SIZE / 2; i++)
        wide[i] = narrow[i] & kept;
    memcpy(repeat, wide, sizeof wide);
}

bool batch_next(struct batch *batch)
{
    const struct lanes *lanes = batch->lanes;
    batch->first += batch->count;
    batch->count = smaller(BATCH_REPEATS, lanes->repeats - batch->first);
    if (batch->count == 0)
        return false;

    bool widens = batch->repeat_size > REPEAT_SIZE;
    if (!widens && lanes_are_one_run(batch->src) &&
        lanes_span(lanes, batch->first + batch->count - 1) == lanes->per_repeat) {
        batch->data = batch->src->data + (size_t)batch->first * REPEAT_SIZE;
        return true;
    }
    batch->data = batch->staged;
    for (uint32_t i = 0; i < batch->count; i++) {
        stage_repeat(batch, batch->staged + i * batch->repeat_size, batch->first + i);
        if (widens)
            widen_repeat(batch->staged + i * batch->repeat_size, batch->type == ACSIM_I16);
    }
    return true;
}

void batch_reduce(struct batch *batch, uint32_t group)
{
    uint32_t count = batch->count * batch->lanes->per_repeat;
    if (group == 2) {
        batch->tree->of_two(batch->results, batch->data, count / 2);
        return;
    }
    batch->tree->of_eight(batch->results, batch->data, count / 8);
    tree_collapse(batch->tree, batch->results, count / group, group / 8);
}

uint32_t batch_result(const struct batch *batch, uint32_t repeat)
{
    uint32_t bits;
    memcpy(&bits, batch->results + repeat * batch->tree->element_size, sizeof bits);
    return batch->type == ACSIM_F16 ? (uint16_t)bits : bits;
}

uint32_t batch_find_lane(const struct batch *batch, uint32_t repeat)
{
    return SIMD_ACTIVE(find_lane)(batch->type, batch->data + repeat * batch->repeat_size, batch->lanes->mask,
                                  batch_result(batch, repeat));
}

/* Larger for the better of two results. A tree gives every NaN the same bits. */
static int64_t merit(const struct batch *batch, uint32_t bits)
{
    int64_t order = batch->type == ACSIM_U32 ? (int64_t)bits : (int32_t)bits;
    if (batch->type == ACSIM_F16 || batch->type == ACSIM_F32) {
        uint32_t magnitude = batch->type == ACSIM_F16 ? INT16_MAX : INT32_MAX;
        if (bits == magnitude)
            return INT64_MAX;
        order = bits > magnitude ? ~(int64_t)(bits & magnitude) : bits;
    }
    return batch->reduction == ACSIM_REDUCE_MAX ? order : -order;
}

void batch_update_extreme(struct batch *batch)
{
    int64_t before = batch->extreme.found ? merit(batch, batch->extreme.value) : INT64_MIN, best = before;
    uint32_t at = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        int64_t next = merit(batch, batch_result(batch, i));
        at = next > best ? i : at;
        best = next > best ? next : best;
    }
    if (best > before)
        batch->extreme = (struct extreme){true, batch_result(batch, at), batch->first + at, batch_find_lane(batch, at)};
}
