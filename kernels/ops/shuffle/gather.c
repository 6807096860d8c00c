/* Instructions that take their addresses from a tensor of offsets. */
#include "ops/shuffle/blocks.h"
#include "ops/shuffle/scattered.h"
#include "ops/shuffle/shuffle_loops.h"
#include "ops/shuffle/zip.h"

/* The side of an instruction that offsets address. Addresses wrap at 32 bits. */
struct table {
    const struct lanes *lanes;
    const uint8_t *offsets;
    uint32_t base; /* in UB */
    struct address_range range;
    struct operand operand;
};

ALWAYS_INLINE uint32_t address_of(const struct table *table, size_t entry)
{
    uint32_t offset;
    memcpy(&offset, table->offsets + entry * sizeof offset, sizeof offset);
    return table->base + offset;
}

/* The instruction may overwrite its own offsets after they were checked, so each is confined again. */
ALWAYS_INLINE uint8_t *piece_at(const struct table *table, size_t entry)
{
    uint32_t at = address_of(table, entry) - table->range.lowest, last = table->range.highest - table->range.lowest;
    return table->operand.data + (at < last ? at : last);
}

static bool entry_is_selected(const struct lanes *lanes, size_t entry)
{
    size_t lane = entry & (lanes->per_repeat - 1);
    return lanes->mask[lane / 64] >> lane % 64 & 1;
}

static void find_range(struct table *table)
{
    const struct lanes *lanes = table->lanes;
    size_t length = lanes_length(lanes), run = lanes->span == lanes->per_repeat ? length : lanes->span;
    table->range = (struct address_range){.lowest = UINT32_MAX};
    for (size_t entry = 0; lanes->has_gaps && entry < length; entry++)
        if (entry_is_selected(lanes, entry))
            address_range_include(&table->range, address_of(table, entry));
    for (size_t entry = 0; !lanes->has_gaps && entry < length; entry += larger(run, lanes->per_repeat))
        SIMD_ACTIVE(include_addresses)(&table->range, table->base, table->offsets + entry * 4, run);
}

/* Reads the offsets, as an operation of its own, and describes the pieces of `size` bytes that they name in `data`. */
static struct table read_table(struct core *core, const struct lanes *lanes, acsim_local offsets, struct operand data,
                               uint32_t base, uint32_t size, scattered_mask mask)
{
    struct operand entries =
        packed_operand(lanes, "the offset tensor", ACCESS_READ | ACCESS_CONTROL, offsets, 4, lanes->per_repeat * 4);
    issue_vector(core, FLOW_CONSUME, &entries, 1);
    struct table table = {lanes, entries.data, data.local.offset + base, .operand = data};
    find_range(&table);

    if (data.local.offset % BLOCK_SIZE)
        core_error(core, FINDING_MISALIGNED, "%s starts at offset %u of UB, which is not a multiple of 32", data.role,
                   data.local.offset);
    size_t length = lanes_length(lanes);
    for (size_t entry = 0; table.range.any_bits % size && entry < length; entry++)
        if (entry_is_selected(lanes, entry) && address_of(&table, entry) % size)
            core_fail(core, FINDING_MISALIGNED, "offset %zu names byte %u of %s, which is not a multiple of %u", entry,
                      address_of(&table, entry) - data.local.offset, data.role, size);

    if (scattered_begin(core, &table.operand, mask, table.range.lowest, (uint64_t)table.range.highest + size, size))
        for (size_t entry = 0; entry < length; entry++)
            if (entry_is_selected(lanes, entry))
                scattered_mark(&table.operand, mask, address_of(&table, entry), size);
    return table;
}

/* Issues the instruction that moves between the table and an operand of lanes. */
static void issue(struct core *core, struct table *table, struct operand *other)
{
    struct operand operands[] = {table->operand, *other};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    table->operand = operands[0];
    *other = operands[1];
}

ALWAYS_INLINE void gather_lanes(struct table table, uint8_t *dst, size_t first, size_t count, size_t size)
{
    for (size_t lane = 0; lane < count; lane++)
        memcpy(dst + lane * size, piece_at(&table, first + lane), size);
}

void acsim_gather(acsim_dtype type, acsim_local dst, int32_t dst_repeat_stride, acsim_local src, acsim_local offsets,
                  uint32_t base, acsim_lanes given)
{
    struct core *core = CORE_ENTER("Gather");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_GATHER_TYPES);
    check_counted(core, type, given, 1);
    check_range(core, "dstRepStride", dst_repeat_stride, 0, UINT16_MAX);
    struct lanes lanes = lanes_resolve(core, given, size * 8, MAX_REPEATS);
    if (lanes.repeats == 0)
        return;
    scattered_mask mask;
    struct table table = read_table(core, &lanes, offsets, local_operand("src", ACCESS_READ, src, 0), base, size, mask);
    struct operand to =
        lanes_operand(&lanes, "dst", ACCESS_WRITE, (acsim_strided){dst, 1, dst_repeat_stride}, size * 8);
    issue(core, &table, &to);
    warn_in_place(core, dst, acsim_local_advance(src, base));

    for (uint32_t repeat = 0; repeat < lanes.repeats; repeat++) {
        uint8_t gathered[REPEAT_SIZE];
        WITH_CONSTANT_SIZE(size, gather_lanes, table, gathered, repeat * lanes.per_repeat, lanes_span(&lanes, repeat));
        lanes_store(&lanes, &to, repeat, gathered);
    }
}

ALWAYS_INLINE void scatter_lanes(struct table table, const uint8_t *src, size_t first, size_t count, size_t size)
{
    bool all = !table.lanes->has_gaps;
    for (size_t lane = 0; lane < count; lane++)
        if (all || entry_is_selected(table.lanes, lane))
            memmove(piece_at(&table, first + lane), src + lane * size, size);
}

void acsim_scatter(acsim_dtype type, acsim_local dst, acsim_local src, int32_t src_repeat_stride, acsim_local offsets,
                   uint32_t base, acsim_lanes given)
{
    struct core *core = CORE_ENTER("Scatter");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_SCATTER_TYPES);
    check_counted(core, type, given, 1);
    check_range(core, "srcRepStride", src_repeat_stride, 0, UINT8_MAX);
    struct lanes lanes = lanes_resolve(core, given, size * 8, MAX_REPEATS);
    if (lanes.repeats == 0)
        return;
    scattered_mask mask;
    struct table table =
        read_table(core, &lanes, offsets, local_operand("dst", ACCESS_WRITE, dst, 0), base, size, mask);
    struct operand from =
        lanes_operand(&lanes, "src", ACCESS_READ, (acsim_strided){src, 1, src_repeat_stride}, size * 8);
    issue(core, &table, &from);

    for (uint32_t repeat = 0; repeat < lanes.repeats; repeat++) {
        uint8_t loaded[REPEAT_SIZE];
        uint32_t span = lanes_span(&lanes, repeat);
        memcpy(loaded, from.data + repeat * from.footprint.repeat_stride, span * size);
        WITH_CONSTANT_SIZE(size, scatter_lanes, table, loaded, repeat * lanes.per_repeat, span);
    }
}

/* One offset for each block of `repeats` repeats. */
static struct lanes block_entries(uint32_t repeats)
{
    return (struct lanes){REPEAT_BLOCKS, repeats, REPEAT_BLOCKS, REPEAT_BLOCKS, .mask = {UINT64_MAX}};
}

void acsim_gather_blocks(acsim_dtype type, acsim_strided dst, acsim_local src, acsim_local offsets, int32_t repeats)
{
    struct core *core = CORE_ENTER("Gatherb");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    checked_size(core, type, ACSIM_GATHER_BLOCKS_TYPES);
    if (on_2201(core) && dst.block_stride == 0)
        dst.block_stride = 1;
    struct operand to = whole_repeats(core, dst, repeats);
    if (repeats == 0)
        return;
    scattered_mask mask;
    struct lanes entries = block_entries(repeats);
    struct table table =
        read_table(core, &entries, offsets, local_operand("src", ACCESS_READ, src, 0), 0, BLOCK_SIZE, mask);
    issue(core, &table, &to);
    warn_in_place(core, dst.view, src);
    for (size_t block = 0; block < (size_t)repeats * REPEAT_BLOCKS; block++)
        memmove(block_at(&to, block), piece_at(&table, block), BLOCK_SIZE);
}

static void check_interpolation(struct core *core, const acsim_interpolation *job)
{
    check_range(core, "hRepeat", job->terms, 1, MAX_REPEATS);
    check_range(core, "vRepeat", job->rows, 1, MAX_REPEATS);
    if (on_2201(core))
        check_range(core, "hRepeat * vRepeat", job->terms * job->rows, 1, MAX_REPEATS);
    check_range(core, "dstBlkStride", job->dst_block_stride, 0, UINT16_MAX);
    check_range(core, "vROffset", job->dst_row_stride, REPEAT_SIZE / 2, UINT16_MAX - 1);
    if (job->dst_row_stride * 2 % BLOCK_SIZE)
        core_fail(core, FINDING_MISALIGNED, "vROffset is %d, which is not a multiple of 16", job->dst_row_stride);
}

void acsim_interpolate(acsim_local dst, const acsim_interpolation *job, acsim_local tmp, acsim_lanes given)
{
    struct core *core = CORE_ENTER("BilinearInterpolation");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    check_interpolation(core, job);
    given.repeats = job->rows;
    core->vector.counter_mode = false;
    struct lanes lanes = lanes_resolve(core, given, 16, MAX_REPEATS), entries = block_entries(job->terms * job->rows);
    if (lanes.repeats == 0)
        return;

    scattered_mask mask;
    struct table table =
        read_table(core, &entries, job->offsets, local_operand("src0", ACCESS_READ, job->src, 0), 0, BLOCK_SIZE, mask);
    uint32_t blocks_per_weight = job->weight_per_block ? 1 : REPEAT_BLOCKS;
    uint64_t weights = lanes_length(&entries) / blocks_per_weight;
    /* dav-2201 keeps the gathered blocks, and a block for each weight. */
    uint64_t tmp_size = on_2201(core) ? (lanes_length(&entries) + weights) * BLOCK_SIZE : 0;
    acsim_strided rows = {dst, job->dst_block_stride, job->dst_row_stride * 2 / BLOCK_SIZE};
    struct operand operands[] = {table.operand, local_operand("src1", ACCESS_READ, job->weights, weights * 2),
                                 scratch_operand(core, tmp, tmp_size, tmp_size),
                                 lanes_operand(&lanes, "dst", ACCESS_WRITE, rows, 16)};
    ISSUE_VECTOR(core, FLOW_MIXED, operands);
    table.operand = operands[0];

    for (uint32_t row = 0, block = 0; row < lanes.repeats; row++) {
        uint8_t sums[REPEAT_BLOCKS][BLOCK_SIZE] = {0};
        for (uint32_t end = block + job->terms * REPEAT_BLOCKS; block < end; block++)
            SIMD_ACTIVE(add_weighted_block)
        (sums[block % REPEAT_BLOCKS], piece_at(&table, block), operands[1].data + block / blocks_per_weight * 2,
         core->vector.saturating);
        lanes_store(&lanes, &operands[3], row, (uint8_t *)sums);
    }
}
