#include "ops/vector/lanes.h"

#include <inttypes.h>
#include <string.h>

/* Word `word` of a mask whose first `count` bits are set. */
static uint64_t first_bits(uint64_t count, uint32_t word)
{
    if (count >= (word + 1) * 64)
        return UINT64_MAX;
    return count <= word * 64 ? 0 : (UINT64_C(1) << count % 64) - 1;
}

static void set_mask(struct core *core, uint64_t high, uint64_t low)
{
    core->vector.masked_off[0] = ~low;
    core->vector.masked_off[1] = ~high;
}

static uint32_t checked_first(struct core *core, int64_t count, uint32_t per_repeat)
{
    if (count < 0)
        core_fail(core, FINDING_BAD_ARGUMENT, "mask is %" PRId64 ", outside 0..%u", count, per_repeat);
    if (count <= per_repeat)
        return (uint32_t)count;
    core_warn(core, FINDING_BAD_ARGUMENT, "mask is %" PRId64 ", outside 0..%u for this type, and acts as %u", count,
              per_repeat, per_repeat);
    return per_repeat;
}

static void select_total(struct core *core, struct lanes *lanes, const char *name, int64_t total)
{
    if (total < 0 || total > INT32_MAX)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s is %" PRId64 ", outside 0..%d", name, total, INT32_MAX);
    /* per_repeat is a power of two, and a division would be a good part of a short instruction. */
    lanes->repeats = ((uint32_t)total + lanes->per_repeat - 1) >> __builtin_ctz(lanes->per_repeat);
    lanes->span = lanes->per_repeat;
    lanes->last_span = (((uint32_t)total - 1) & (lanes->per_repeat - 1)) + 1;
    memset(lanes->mask, 0xff, sizeof lanes->mask);
}

static void select_by_counter(struct core *core, struct lanes *lanes, acsim_lanes given)
{
    if (given.form != ACSIM_LANES_CURRENT)
        set_mask(core, 0, given.form == ACSIM_LANES_BITS ? given.bits[0] : (uint64_t)given.count);
    select_total(core, lanes, "in counter mode, the mask", (int64_t)~core->vector.masked_off[0]);
}

static void select_by_mask(struct core *core, struct lanes *lanes, acsim_lanes given)
{
    bool current = given.form == ACSIM_LANES_CURRENT;
    if (current && lanes->per_repeat > 128)
        core_fail(core, FINDING_BAD_ARGUMENT, "isSetMask is false, but the core's mask does not cover 8-bit types");
    uint32_t limit = lanes->per_repeat, selected = 0;
    if (given.form == ACSIM_LANES_FIRST)
        limit = checked_first(core, given.count, limit);

    for (uint32_t word = 0; word * 64 < limit; word++) {
        uint64_t bits = first_bits(limit, word);
        if (given.form != ACSIM_LANES_FIRST)
            bits &= current ? ~core->vector.masked_off[word] : given.bits[word];
        lanes->mask[word] = bits;
        selected += __builtin_popcountll(bits);
        if (bits)
            lanes->span = (word + 1) * 64 - __builtin_clzll(bits);
    }
    if (!current)
        set_mask(core, lanes->mask[1], lanes->mask[0]);
    lanes->repeats = selected ? given.repeats : 0;
    lanes->last_span = lanes->span;
    lanes->has_gaps = selected != lanes->span;
}

struct lanes lanes_resolve(struct core *core, acsim_lanes given, uint32_t lane_bits, int32_t max_repeats)
{
    struct lanes lanes = {.per_repeat = REPEAT_BITS >> __builtin_ctz(lane_bits < 8 ? 8 : lane_bits)};
    if (given.form == ACSIM_LANES_COUNT) {
        lanes.dense = true;
        select_total(core, &lanes, "count", given.count);
        if (core->chip->arch == ACSIM_DAV_2201)
            vector_reset_mask(&core->vector);
    } else if (given.form == ACSIM_LANES_BITS && !given.bits) {
        core_fail(core, FINDING_BAD_ARGUMENT, "mask is a null pointer");
    } else if (core->vector.counter_mode) {
        select_by_counter(core, &lanes, given);
    } else if (given.repeats < 0 || given.repeats > max_repeats) {
        core_fail(core, FINDING_BAD_ARGUMENT, "repeatTime is %d, outside 0..%d; the device would run %u repeats",
                  given.repeats, max_repeats, (unsigned)given.repeats & (unsigned)max_repeats);
    } else {
        select_by_mask(core, &lanes, given);
    }
    return lanes;
}

static uint64_t bytes_of(uint64_t lanes, uint32_t bits)
{
    return (lanes * bits + 7) / 8;
}

void lanes_describe(const struct lanes *lanes, struct operand *operand, const char *role, unsigned access,
                    const acsim_strided *where, uint32_t bits)
{
    int64_t repeat_size = (int64_t)bytes_of(lanes->per_repeat, bits);
    /* Written in place, member by member: building it aside and copying it takes as long as a short instruction. */
    operand->role = role;
    operand->access = access;
    operand->alignment = BLOCK_SIZE;
    operand->local = where->view;
    operand->data = NULL;
    struct footprint *shape = &operand->footprint;
    *shape = (struct footprint){.run_size = bytes_of(lanes_length(lanes), bits), .lane_bits = bits};
    shape->run_stride = lanes->dense ? BLOCK_SIZE : (int64_t)where->block_stride * BLOCK_SIZE;
    shape->repeat_stride = lanes->dense ? repeat_size : (int64_t)where->repeat_stride * BLOCK_SIZE;

    bool blocks_adjoin = shape->run_stride == BLOCK_SIZE || lanes->span * bits <= BLOCK_BITS;
    bool repeats_adjoin =
        lanes->repeats == 1 || (lanes->span == lanes->per_repeat && shape->repeat_stride == repeat_size);
    if (lanes->repeats == 0 || (!lanes->has_gaps && blocks_adjoin && repeats_adjoin))
        return;

    shape->repeats = lanes->repeats;
    if (lanes->last_span != lanes->span)
        shape->byte_limit = shape->run_size;
    if (blocks_adjoin && !lanes->has_gaps) {
        shape->run_size = bytes_of(lanes->span, bits);
        return;
    }
    shape->run_size = BLOCK_SIZE;
    shape->runs = (lanes->span * bits + BLOCK_BITS - 1) / BLOCK_BITS;
    if (lanes->has_gaps || lanes->span * bits % BLOCK_BITS)
        shape->lane_mask = lanes->mask;
}

const uint8_t *lanes_load(const struct lanes *lanes, const struct operand *operand, uint32_t repeat,
                          uint8_t spare[REPEAT_SIZE])
{
    const struct footprint *shape = &operand->footprint;
    const uint8_t *block = operand->data + repeat * shape->repeat_stride;
    if (shape->run_stride == BLOCK_SIZE)
        return block;
    size_t size = bytes_of(lanes_span(lanes, repeat), shape->lane_bits), done = 0;
    for (; done + BLOCK_SIZE <= size; done += BLOCK_SIZE, block += shape->run_stride)
        memcpy(spare + done, block, BLOCK_SIZE);
    if (done < size)
        memcpy(spare + done, block, size - done);
    return spare;
}

/* Copies the lanes of one block whose bit is set. Inlined, so that `size` is a constant. */
static inline void copy_lanes(uint8_t *to, const uint8_t *from, uint64_t selected, size_t size)
{
    for (; selected; selected &= selected - 1) {
        size_t at = __builtin_ctzll(selected) * size;
        memcpy(to + at, from + at, size);
    }
}

static void copy_nibbles(uint8_t *to, const uint8_t *from, uint64_t selected)
{
    for (; selected; selected &= selected - 1) {
        int lane = __builtin_ctzll(selected), nibble = lane % 2 ? 0xf0 : 0x0f;
        to[lane / 2] = (to[lane / 2] & ~nibble) | (from[lane / 2] & nibble);
    }
}

static void store_part_of_block(uint8_t *to, const uint8_t *from, uint64_t selected, uint32_t bits)
{
    switch (bits) {
    case 4:
        copy_nibbles(to, from, selected);
        break;
    case 8:
        copy_lanes(to, from, selected, 1);
        break;
    case 16:
        copy_lanes(to, from, selected, 2);
        break;
    case 32:
        copy_lanes(to, from, selected, 4);
        break;
    default:
        copy_lanes(to, from, selected, 8);
    }
}

void lanes_store(const struct lanes *lanes, const struct operand *operand, uint32_t repeat, const uint8_t *from)
{
    const struct footprint *shape = &operand->footprint;
    uint32_t span = lanes_span(lanes, repeat), per_block = BLOCK_BITS >> __builtin_ctz(shape->lane_bits);
    uint64_t whole = first_bits(per_block, 0);
    uint8_t *block = operand->data + repeat * shape->repeat_stride;
    for (uint32_t lane = 0; lane < span; lane += per_block, block += shape->run_stride, from += BLOCK_SIZE) {
        uint64_t selected = lanes->mask[lane / 64] >> lane % 64 & whole & first_bits(span - lane, 0);
        if (selected == whole)
            memmove(block, from, BLOCK_SIZE);
        else
            store_part_of_block(block, from, selected, shape->lane_bits);
    }
}

void acsim_set_mask_count(void)
{
    struct core *core = CORE_ENTER("SetMaskCount");
    core->vector.counter_mode = true;
    core->vector.counter_mode_at = core->call.return_address;
}

void vector_core_end(struct core *core)
{
    if (!core->vector.counter_mode)
        return;
    struct api_call last = core->call;
    core->call = (struct api_call){"SetMaskCount", core->vector.counter_mode_at};
    core_warn(core, FINDING_MODE_LEAK,
              "counter mode is still on when the kernel ends, and the next kernel inherits it; call SetMaskNorm");
    core->call = last;
}

void acsim_set_mask_norm(void)
{
    CORE_ENTER("SetMaskNorm")->vector.counter_mode = false;
}

void acsim_set_vector_mask(uint64_t high, uint64_t low)
{
    set_mask(CORE_ENTER("SetVectorMask"), high, low);
}

void acsim_set_vector_mask_first(int64_t lanes, uint32_t element_bits)
{
    struct core *core = CORE_ENTER("SetVectorMask");
    checked_first(core, lanes, REPEAT_BITS / (element_bits < 8 ? 8 : element_bits));
    /* Lanes beyond a repeat stay set, for an instruction on a narrower type. */
    set_mask(core, first_bits(lanes, 1), first_bits(lanes, 0));
}

void acsim_reset_mask(void)
{
    set_mask(CORE_ENTER("ResetMask"), UINT64_MAX, UINT64_MAX);
}
