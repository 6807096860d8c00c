#include "ops/reduce/checks.h"
#include "ops/shuffle/zip.h"

#include <string.h>

enum { BY_BITS = 0, LAST_OF_TWO = 2, ALL = 7 };

/* GatherMask works through each repeat in pieces of 64 elements, which is one word of bits. */
enum { PIECE = 64 };

struct job {
    uint32_t pattern;
    const uint8_t *bits;
    int64_t bits_stride;
    uint32_t count; /* of a repeat */
};

static uint64_t selected_in(const struct job *job, uint32_t repeat, uint32_t first)
{
    static const uint8_t PATTERNS[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
    uint64_t bits = PATTERNS[job->pattern] * (UINT64_MAX / 0xff), count = job->count - first;
    const uint8_t *given = job->pattern == BY_BITS ? job->bits + repeat * job->bits_stride + first / 8 : NULL;
    if (given && count >= PIECE)
        memcpy(&bits, given, sizeof bits);
    else if (given)
        memcpy(&bits, given, (count + 7) / 8);
    return count >= PIECE ? bits : bits & ((UINT64_C(1) << count) - 1);
}

static uint64_t count_selected(const struct job *job, uint32_t repeats)
{
    bool all_alike = job->pattern != BY_BITS || job->bits_stride == 0;
    uint64_t total = 0;
    for (uint32_t repeat = 0; repeat < (all_alike ? 1 : repeats); repeat++)
        for (uint32_t first = 0; first < job->count; first += PIECE)
            total += __builtin_popcountll(selected_in(job, repeat, first));
    return all_alike ? total * repeats : total;
}

/* This and the next give the number of bytes written. */
ALWAYS_INLINE size_t pack_by_bits(uint8_t *dst, const uint8_t *src, uint64_t selected, size_t size)
{
    size_t done = 0;
    for (; selected; selected &= selected - 1, done += size)
        memmove(dst + done, src + __builtin_ctzll(selected) * size, size);
    return done;
}

static size_t pack_by_pattern(uint8_t *dst, const uint8_t *src, uint32_t pattern, size_t size)
{
    if (pattern == ALL) {
        memmove(dst, src, PIECE * size);
        return PIECE * size;
    }
    if (pattern <= LAST_OF_TWO) {
        unzip(dst, src, pattern == LAST_OF_TWO, PIECE / 2, size);
        return PIECE / 2 * size;
    }
    uint8_t pairs[REPEAT_SIZE / 2];
    uint32_t place = pattern - LAST_OF_TWO - 1;
    unzip(pairs, src, place / 2, PIECE / 4, 2 * size);
    unzip(dst, pairs, place % 2, PIECE / 4, size);
    return PIECE / 4 * size;
}

static void pack_repeat(const struct job *job, uint8_t **dst, const struct operand *src, uint32_t repeat, size_t size)
{
    int64_t stride = src->footprint.run_stride;
    for (uint32_t first = 0; first < job->count; first += PIECE) {
        uint8_t joined[REPEAT_SIZE];
        size_t count = smaller(PIECE, job->count - first);
        const uint8_t *piece = src->data + repeat * src->footprint.repeat_stride + first * size / BLOCK_SIZE * stride;
        if (stride != BLOCK_SIZE) {
            for (size_t block = 0; block * BLOCK_SIZE < count * size; block++)
                memcpy(joined + block * BLOCK_SIZE, piece + block * stride, BLOCK_SIZE);
            piece = joined;
        }
        if (job->pattern != BY_BITS && count == PIECE)
            *dst += pack_by_pattern(*dst, piece, job->pattern, size);
        else
            *dst += WITH_CONSTANT_SIZE(size, pack_by_bits, *dst, piece, selected_in(job, repeat, first));
    }
}

static struct operand source_operand(acsim_strided src, uint32_t repeats, uint64_t repeat_size)
{
    struct operand operand = local_operand("src0", ACCESS_READ, src.view, 0);
    operand.footprint = (struct footprint){repeat_size, 1, repeats, (int64_t)src.block_stride * BLOCK_SIZE,
                                           (int64_t)src.repeat_stride * BLOCK_SIZE};
    if (src.block_stride != 1) {
        operand.footprint.run_size = BLOCK_SIZE;
        operand.footprint.runs = round_up(repeat_size, BLOCK_SIZE) / BLOCK_SIZE;
    }
    return operand;
}

/* The bits decide how much is written, so reading them is an operation of its own. */
static struct operand read_bits(struct core *core, const struct job *job, acsim_local bits, uint32_t repeats)
{
    struct operand operand = local_operand("src1Pattern", ACCESS_READ | ACCESS_CONTROL, bits, (job->count + 7ULL) / 8);
    operand.footprint.repeats = repeats;
    operand.footprint.repeat_stride = job->bits_stride;
    issue_vector(core, FLOW_CONSUME, &operand, 1);
    return operand;
}

uint64_t acsim_gather_mask(acsim_dtype type, acsim_local dst, acsim_strided src, const acsim_selection *selection)
{
    struct core *core = CORE_ENTER("GatherMask");
    if (core_kind() == ACSIM_CORE_CUBE)
        return 0;
    uint64_t size = checked_size(core, type, ACSIM_GATHER_MASK_TYPES);
    check_range(core, "src1Pattern", selection->pattern, selection->bits.view.memory == ACSIM_GM, ALL);
    check_range(core, "repeatTimes", selection->repeats, 0, UINT16_MAX);
    check_range(core, "src0BlockStride", src.block_stride, 0, UINT8_MAX);
    check_range(core, "src0RepeatStride", src.repeat_stride, 0, UINT16_MAX);
    check_range(core, "src1RepeatStride", selection->bits.repeat_stride, 0, UINT8_MAX);
    if (selection->counted)
        check_range(core, "mask", selection->count, 1, UINT32_MAX - PIECE);
    core->vector.counter_mode = false;
    uint32_t repeats = selection->repeats;
    if (repeats == 0)
        return core->reduce.gathered = 0;

    struct job job = {selection->pattern, NULL, selection->bits.repeat_stride * BLOCK_SIZE,
                      selection->counted ? selection->count : REPEAT_SIZE / size};
    struct operand bits = {0};
    if (job.pattern == BY_BITS)
        bits = read_bits(core, &job, selection->bits.view, repeats);
    job.bits = bits.data;
    uint64_t total = count_selected(&job, repeats);
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, total * size),
                                 source_operand(src, repeats, job.count * size)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    /* Results that overwrote the bits would change how many there are. */
    if (job.pattern == BY_BITS && !check_apart(core, &operands[0], &bits))
        core_stop(core);

    uint8_t *next = operands[0].data;
    for (uint32_t repeat = 0; total && repeat < repeats; repeat++)
        pack_repeat(&job, &next, &operands[1], repeat, size);
    return core->reduce.gathered = total;
}

uint64_t acsim_last_gathered(void)
{
    struct core *core = CORE_ENTER("get_rsvd_cnt");
    return read_register(core, core->reduce.gathered);
}
