/* Brcb and CreateVecIndex. */
#include "ops/reduce/tree.h"
#include "ops/shuffle/blocks.h"
#include "ops/shuffle/zip.h"

#include <acsim/half.h>
#include <string.h>

ALWAYS_INLINE void broadcast(struct operand dst, const uint8_t *src, size_t size)
{
    const uint64_t ones = UINT64_MAX / (UINT64_MAX >> (64 - 8 * size));
    for (size_t first = 0; first < dst.footprint.repeats * REPEAT_BLOCKS; first += REPEAT_BLOCKS) {
        uint8_t elements[REPEAT_BLOCKS * sizeof(uint64_t)];
        memcpy(elements, src + first * size, REPEAT_BLOCKS * size);
        for (size_t i = 0; i < REPEAT_BLOCKS; i++) {
            uint64_t bits = 0;
            memcpy(&bits, elements + i * size, size);
            bits *= ones;
            memcpy(block_at(&dst, first + i), (uint64_t[]){bits, bits, bits, bits}, BLOCK_SIZE);
        }
    }
}

void acsim_broadcast_blocks(acsim_dtype type, acsim_strided dst, acsim_local src, int32_t repeats)
{
    struct core *core = CORE_ENTER("Brcb");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint64_t size = checked_size(core, type, ACSIM_BROADCAST_TYPES);
    struct operand operands[] = {whole_repeats(core, dst, repeats),
                                 local_operand("src", ACCESS_READ, src, repeats * size * REPEAT_BLOCKS)};
    if (repeats == 0)
        return;
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    warn_in_place(core, dst.view, src);
    WITH_CONSTANT_SIZE(size, broadcast, operands[0], operands[1].data);
}

union repeat {
    uint8_t bytes[REPEAT_SIZE];
    uint16_t words16[REPEAT_SIZE / 2];
    uint32_t words32[REPEAT_SIZE / 4];
    uint64_t words64[REPEAT_SIZE / 8];
    float floats[REPEAT_SIZE / 4];
};

ALWAYS_INLINE void count_integers(union repeat *indices, uint64_t first, size_t size)
{
    for (uint32_t i = 0; i < REPEAT_SIZE / size; i++) {
        if (size == 1)
            indices->bytes[i] = first + i;
        else if (size == 2)
            indices->words16[i] = first + i;
        else if (size == 4)
            indices->words32[i] = first + i;
        else
            indices->words64[i] = first + i;
    }
}

static void create_integers(const struct lanes *lanes, const struct operand *dst, const void *first, size_t size)
{
    uint64_t next = 0;
    memcpy(&next, first, size);
    for (uint32_t repeat = 0; repeat < lanes->repeats; repeat++, next += lanes->per_repeat) {
        union repeat indices;
        WITH_CONSTANT_SIZE(size, count_integers, &indices, next);
        lanes_store(lanes, dst, repeat, indices.bytes);
    }
}

static union repeat floats_of(acsim_dtype type, float value)
{
    union repeat repeat;
    uint32_t bits = type == ACSIM_F32 ? ACSIM_BIT_CAST(float, uint32_t, value) : acsim_float_to_half(value) * 0x10001U;
    for (size_t i = 0; i < REPEAT_SIZE / 4; i++)
        repeat.words32[i] = bits;
    return repeat;
}

/* Each repeat is the one before plus its length, rounded. So is each block of the first repeat if `by_blocks`. */
static void create_floats(const struct core *core, const struct lanes *lanes, const struct operand *dst,
                          acsim_dtype type, const void *first, bool by_blocks)
{
    const struct tree *adder = tree_find(ACSIM_REDUCE_SUM, type, core->vector.saturating);
    uint32_t size = adder->element_size, direct = by_blocks ? BLOCK_SIZE / size : lanes->per_repeat;
    union repeat indices, step = floats_of(type, (float)direct);
    memcpy(indices.bytes, first, size);
    float start = type == ACSIM_F32 ? indices.floats[0] : acsim_half_to_float(indices.words16[0]);
    for (uint32_t i = 0; i < direct; i++) {
        if (type == ACSIM_F32)
            indices.floats[i] = start + (float)i;
        else
            indices.words16[i] = acsim_float_to_half(start + (float)i);
    }
    for (size_t at = direct * size; at < REPEAT_SIZE; at += BLOCK_SIZE)
        adder->lane_by_lane(memcpy(indices.bytes + at, indices.bytes + at - BLOCK_SIZE, BLOCK_SIZE), step.bytes,
                            direct);

    step = floats_of(type, (float)lanes->per_repeat);
    for (uint32_t repeat = 0; repeat < lanes->repeats; repeat++) {
        lanes_store(lanes, dst, repeat, indices.bytes);
        adder->lane_by_lane(indices.bytes, step.bytes, lanes->per_repeat);
    }
}

void acsim_create_index(acsim_dtype type, acsim_strided dst, const void *first, acsim_lanes given)
{
    struct core *core = CORE_ENTER("CreateVecIndex");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_INDEX_TYPES);
    check_counted(core, type, given, 1);
    check_counted(core, type, given, 8);
    check_range(core, "dstBlkStride", dst.block_stride, 0, UINT16_MAX);
    check_range(core, "dstRepStride", dst.repeat_stride, 0, UINT8_MAX);
    struct lanes lanes = lanes_resolve(core, given, size * 8, MAX_REPEATS);
    struct operand operand = lanes_operand(&lanes, "dst", ACCESS_WRITE, dst, size * 8);
    issue_vector(core, FLOW_LANES, &operand, 1);
    if (ACSIM_TYPES_FLOAT >> type & 1)
        create_floats(core, &lanes, &operand, type, first, on_2201(core) && given.form != ACSIM_LANES_BITS);
    else
        create_integers(&lanes, &operand, first, size);
}
