#include "ops/vector/overlap.h"

#include <string.h>

enum { MAX_UB_BLOCKS = (256 << 10) / BLOCK_SIZE };

/* An operand in UB offsets. */
struct layout {
    int64_t start;
    int64_t block_stride, repeat_stride;
    int64_t repeat_size; /* from the start of a repeat to the end of its last block */
    int64_t end;
    uint32_t bits, blocks;
};

static inline __attribute__((always_inline)) struct layout layout_of(const struct lanes *lanes,
                                                                     const struct operand *operand)
{
    const struct footprint *shape = &operand->footprint;
    struct layout layout = {operand->local.offset, shape->run_stride, lanes->repeats > 1 ? shape->repeat_stride : 0,
                            .bits = shape->lane_bits};
    layout.blocks = (lanes->span * layout.bits + BLOCK_BITS - 1) / BLOCK_BITS;
    layout.repeat_size = (layout.blocks - 1) * layout.block_stride + BLOCK_SIZE;
    layout.end =
        layout.start + (lanes_are_one_run(operand) ? (int64_t)shape->run_size
                                                   : (lanes->repeats - 1) * layout.repeat_stride + layout.repeat_size);
    return layout;
}

static bool coincide(const struct layout *a, const struct layout *b)
{
    return a->start == b->start && a->bits == b->bits && a->repeat_stride == b->repeat_stride &&
           a->repeat_size == b->repeat_size;
}

static bool repeats_are_apart(const struct layout *layout, uint32_t repeats)
{
    return repeats == 1 || layout->repeat_stride >= layout->repeat_size ||
           (layout->repeat_stride && layout->block_stride >= repeats * layout->repeat_stride);
}

/* Different columns of one matrix. */
static bool interleave(const struct layout *a, const struct layout *b)
{
    int64_t row = a->repeat_stride;
    if (row == 0 || row != b->repeat_stride)
        return false;
    int64_t column = ((b->start - a->start) % row + row) % row;
    return column >= a->repeat_size && column + b->repeat_size <= row;
}

/* A bit for each byte of each block that the first `span` lanes of a repeat touch. */
static void find_bytes(uint32_t bytes[REPEAT_BLOCKS], const struct lanes *lanes, uint32_t span, uint32_t bits)
{
    memset(bytes, 0, REPEAT_BLOCKS * sizeof *bytes);
    for (uint32_t lane = 0; lane < span; lane++) {
        uint32_t at = lane * bits / 8;
        if (lanes->mask[lane / 64] >> lane % 64 & 1)
            bytes[at / BLOCK_SIZE] |= ((1U << (bits + 7) / 8) - 1) << at % BLOCK_SIZE;
    }
}

struct walk {
    struct layout layout;
    uint32_t bytes[REPEAT_BLOCKS];
    int64_t blocks[REPEAT_BLOCKS]; /* this repeat's, numbered from the start of UB */
};

static void walk_to(struct walk *walk, const struct lanes *lanes, uint32_t repeat)
{
    const struct layout *layout = &walk->layout;
    if (repeat == 0 || lanes_span(lanes, repeat) != lanes->span)
        find_bytes(walk->bytes, lanes, lanes_span(lanes, repeat), layout->bits);
    for (uint32_t i = 0; i < layout->blocks; i++)
        walk->blocks[i] = (layout->start + repeat * layout->repeat_stride + i * layout->block_stride) / BLOCK_SIZE;
}

/* Whether some lane is written where another lane of the repeat is read. */
static bool lanes_cross(const struct walk *dst, const struct walk *src)
{
    for (uint32_t i = 0; i < dst->layout.blocks; i++)
        for (uint32_t j = 0; j < src->layout.blocks; j++)
            if (i != j && dst->blocks[i] == src->blocks[j] && dst->bytes[i] & src->bytes[j])
                return true;
    return false;
}

static void check_repeats(struct core *core, const struct lanes *lanes, struct walk *dst, struct walk *src,
                          const char *role, bool accumulates)
{
    uint32_t written[MAX_UB_BLOCKS];
    int64_t first = dst->layout.start / BLOCK_SIZE, end = (dst->layout.end + BLOCK_SIZE - 1) / BLOCK_SIZE;
    end = end < MAX_UB_BLOCKS ? end : MAX_UB_BLOCKS;
    memset(written + first, 0, (end - first) * sizeof *written);

    for (uint32_t repeat = 0; repeat < lanes->repeats; repeat++) {
        walk_to(dst, lanes, repeat);
        walk_to(src, lanes, repeat);
        /* Operands of different widths can never coincide, and casting in place is usual. */
        if (dst->layout.bits == src->layout.bits && lanes_cross(dst, src)) {
            core_error(core, FINDING_OVERLAP,
                       "dst at UB offset %u and %s at %u overlap in part in repeat %u; they must be the same or apart",
                       (uint32_t)dst->layout.start, role, (uint32_t)src->layout.start, repeat);
            return;
        }
        for (uint32_t i = 0; i < src->layout.blocks && !accumulates; i++) {
            if (src->blocks[i] >= first && src->blocks[i] < end && written[src->blocks[i]] & src->bytes[i]) {
                core_error(core, FINDING_OVERLAP,
                           "repeat %u reads %s at UB offset %u, which an earlier repeat wrote; the device may read "
                           "either value",
                           repeat, role, (uint32_t)src->blocks[i] * BLOCK_SIZE);
                return;
            }
        }
        for (uint32_t i = 0; i < dst->layout.blocks; i++)
            if (dst->bytes[i])
                written[dst->blocks[i]] |= dst->bytes[i];
    }
}

/* For two runs: no element is written beyond where it is read, and equal widths are a whole repeat apart. */
static bool dst_trails(const struct layout *dst, const struct layout *src)
{
    if (dst->bits == src->bits)
        return dst->start + REPEAT_SIZE <= src->start;
    return dst->start <= src->start && dst->end <= src->end;
}

bool check_overlap(struct core *core, const struct lanes *lanes, const struct operand *dst, const struct operand *src,
                   enum accumulation accumulation)
{
    struct layout to = layout_of(lanes, dst), from = layout_of(lanes, src);
    if (to.end <= from.start || from.end <= to.start)
        return false;
    bool accumulates = accumulation == ACCUMULATION_LEGAL && (to.repeat_stride == 0 || from.repeat_stride == 0);
    bool same = coincide(&to, &from);
    if (same && accumulation == ACCUMULATION_UNPROMISED && lanes->repeats > 1 && to.repeat_stride == 0) {
        core_warn(core, FINDING_OVERLAP,
                  "each repeat reads, through %s, what the one before wrote; the device promises that only for src1",
                  src->role);
        return false;
    }
    if (same ? accumulates || repeats_are_apart(&to, lanes->repeats) : interleave(&to, &from))
        return false;
    if (lanes_are_one_run(dst) && lanes_are_one_run(src) && dst_trails(&to, &from))
        return false;
    /* A misaligned operand has been reported already. */
    if ((to.start | from.start) % BLOCK_SIZE == 0)
        check_repeats(core, lanes, &(struct walk){to}, &(struct walk){from}, src->role, accumulates);
    return !same;
}
