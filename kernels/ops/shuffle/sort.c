/* Sort32 and MrgSort. */
#include "ops/shuffle/sort.h"

#include "ops/reduce/checks.h"

#include <string.h>

enum { QUEUES = ACSIM_MERGE_QUEUES, RECORD = ACSIM_RECORD_SIZE, LONGEST_QUEUE = 4095 };

/* Orders as the score does, with the zeros equal and a NaN by its sign beyond infinity. It is never INT32_MIN. */
static inline int32_t key_of(uint32_t score, uint32_t size)
{
    uint32_t bits = score << (32 - 8 * size);
    int32_t magnitude = (int32_t)(bits & INT32_MAX);
    return bits >> 31 ? -magnitude : magnitude;
}

static void sort_repeat(uint8_t *dst, const uint8_t *src, const uint8_t *src_indices, uint32_t size)
{
    uint16_t halves[SORTED_TOGETHER];
    uint32_t scores[SORTED_TOGETHER], indices[SORTED_TOGETHER];
    int32_t keys[SORTED_TOGETHER], ranks[SORTED_TOGETHER];
    memcpy(indices, src_indices, sizeof indices);
    if (size == 2) {
        memcpy(halves, src, sizeof halves);
        for (int i = 0; i < SORTED_TOGETHER; i++)
            scores[i] = halves[i];
    } else {
        memcpy(scores, src, sizeof scores);
    }
    for (int i = 0; i < SORTED_TOGETHER; i++)
        keys[i] = key_of(scores[i], size);
    SIMD_ACTIVE(rank_keys)(ranks, keys);
    for (int i = 0; i < SORTED_TOGETHER; i++)
        memcpy(dst + ranks[i] * RECORD, (uint32_t[]){scores[i], indices[i]}, RECORD);
}

void acsim_sort32(acsim_dtype type, acsim_local dst, acsim_local scores, acsim_local indices, int32_t repeats)
{
    struct core *core = CORE_ENTER("Sort32");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    check_range(core, "repeatTime", repeats, 0, MAX_REPEATS);
    size_t count = (size_t)repeats * SORTED_TOGETHER;
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, count * RECORD),
                                 local_operand("src0", ACCESS_READ, scores, count * size),
                                 local_operand("src1", ACCESS_READ, indices, count * 4)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    for (size_t i = 0; i < count; i += SORTED_TOGETHER)
        sort_repeat(operands[0].data + i * RECORD, operands[1].data + i * size, operands[2].data + i * 4, size);
}

/* Larger for the record that goes first; its low bits tell the queue. A queue that has ended loses to all. */
static inline int64_t priority(const uint8_t *record, const uint8_t *end, uint32_t queue, uint32_t size)
{
    if (record == end)
        return INT64_MIN;
    uint32_t score;
    memcpy(&score, record, sizeof score);
    return (int64_t)key_of(score, size) * QUEUES + (QUEUES - 1 - queue);
}

struct queues {
    const uint8_t *next[QUEUES];
    const uint8_t *end[QUEUES];
};

static inline int64_t first_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void merge_queues(uint8_t *dst, struct queues queues, size_t count, uint32_t size)
{
    int64_t heads[QUEUES];
    for (uint32_t queue = 0; queue < QUEUES; queue++)
        heads[queue] = priority(queues.next[queue], queues.end[queue], queue, size);
    for (size_t i = 0; i < count; i++) {
        uint32_t queue = ~first_of(first_of(heads[0], heads[1]), first_of(heads[2], heads[3])) & (QUEUES - 1);
        memmove(dst + i * RECORD, queues.next[queue], RECORD);
        queues.next[queue] += RECORD;
        heads[queue] = priority(queues.next[queue], queues.end[queue], queue, size);
    }
}

/* Merges each four neighbouring runs of `length` records, of which only the first `wanted` count. */
static void merge_runs(uint8_t *dst, const uint8_t *src, size_t count, size_t length, size_t wanted, uint32_t size)
{
    for (size_t first = 0; first < count; first += QUEUES * length) {
        struct queues queues;
        for (uint32_t queue = 0; queue < QUEUES; queue++) {
            size_t start = smaller(first + queue * length, count);
            queues.next[queue] = src + start * RECORD;
            queues.end[queue] = src + smaller(start + smaller(length, wanted), count) * RECORD;
        }
        merge_queues(dst + first * RECORD, queues, smaller(wanted, smaller(QUEUES * length, count - first)), size);
    }
}

void sort_records(uint8_t *dst, const uint8_t *scores, const uint8_t *indices, size_t count, size_t wanted,
                  uint32_t size)
{
    uint8_t runs[2][LONGEST_SORT * RECORD];
    for (size_t i = 0; i < count; i += SORTED_TOGETHER)
        sort_repeat(runs[0] + i * RECORD, scores + i * size, indices + i * 4, size);
    int now = 0;
    for (size_t length = SORTED_TOGETHER; length < count; length *= QUEUES, now = !now)
        merge_runs(runs[!now], runs[now], count, length, wanted, size);
    memcpy(dst, runs[now], wanted * RECORD);
}

/* Cuts the queues to what a merge has taken when the first of them ends, and gives those lengths as the register. */
static uint64_t cut_at_first_end(struct queues *queues, uint32_t count, uint32_t size)
{
    int64_t last = INT64_MIN;
    for (uint32_t queue = 0; queue < count; queue++) {
        const uint8_t *end = queues->end[queue];
        last = first_of(last, queues->next[queue] == end ? INT64_MAX : priority(end - RECORD, end, queue, size));
    }
    uint64_t taken = 0;
    for (uint32_t queue = 0; queue < count; queue++) {
        const uint8_t *cut = queues->next[queue];
        while (priority(cut, queues->end[queue], queue, size) >= last)
            cut += RECORD;
        queues->end[queue] = cut;
        taken |= (uint64_t)(cut - queues->next[queue]) / RECORD << 16 * queue;
    }
    return taken;
}

/* Gives the number of queues. */
static uint32_t check_merge(struct core *core, const acsim_merge *merge)
{
    if (merge->valid_bits != 3 && merge->valid_bits != 7 && merge->valid_bits != 15)
        core_fail(core, FINDING_BAD_ARGUMENT, "validBit is %u, and must be 3, 7 or 15", merge->valid_bits);
    check_range(core, "repeatTimes", merge->repeats, 0, MAX_REPEATS);
    uint32_t count = __builtin_popcount(merge->valid_bits);
    bool may_repeat = count == QUEUES && !merge->stop_when_one_ends;
    for (uint32_t queue = 0; queue < count; queue++) {
        check_range(core, "an entry of elementLengths", merge->lengths[queue], 0, LONGEST_QUEUE);
        may_repeat &= merge->lengths[queue] == merge->lengths[0] &&
                      merge->queues[queue].offset == merge->queues[0].offset + queue * merge->lengths[0] * RECORD;
    }
    if (merge->repeats > 1 && !may_repeat)
        core_fail(core, FINDING_BAD_ARGUMENT,
                  "repeatTimes is %d, which needs four adjoining queues of one length and no ifExhaustedSuspension",
                  merge->repeats);
    return count;
}

static size_t records_in(const struct queues *queues)
{
    size_t size = 0;
    for (uint32_t queue = 0; queue < QUEUES; queue++)
        size += (uintptr_t)queues->end[queue] - (uintptr_t)queues->next[queue];
    return size / RECORD;
}

static struct queues queues_at(const struct operand *sources, uint32_t count, size_t repeat)
{
    struct queues queues = {0};
    for (uint32_t queue = 0; queue < count; queue++) {
        if (sources[queue].footprint.run_size == 0)
            continue;
        queues.next[queue] = sources[queue].data + repeat * sources[queue].footprint.repeat_stride;
        queues.end[queue] = queues.next[queue] + sources[queue].footprint.run_size;
    }
    return queues;
}

void acsim_merge_sort(acsim_dtype type, acsim_local dst, const acsim_merge *merge)
{
    static const char *const ROLES[QUEUES] = {"src1", "src2", "src3", "src4"};
    struct core *core = CORE_ENTER("MrgSort");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES), count = check_merge(core, merge);
    if (merge->repeats == 0)
        return;
    struct operand operands[1 + QUEUES], *sources = operands + 1;
    size_t records = 0;
    for (uint32_t queue = 0; queue < count; queue++) {
        sources[queue] = local_operand(ROLES[queue], ACCESS_READ, merge->queues[queue], merge->lengths[queue] * RECORD);
        sources[queue].alignment = RECORD;
        sources[queue].footprint.repeats = merge->repeats;
        sources[queue].footprint.repeat_stride = QUEUES * merge->lengths[0] * RECORD;
        records += merge->lengths[queue];
    }
    if (merge->stop_when_one_ends) {
        /* The scores decide how much is written, so they are first read by an operation of its own. */
        issue_vector(core, FLOW_MIXED, sources, count);
        struct queues queues = queues_at(sources, count, 0);
        core->reduce.merged = cut_at_first_end(&queues, count, size);
        records = records_in(&queues);
        for (uint32_t queue = 0; queue < count; queue++)
            sources[queue].footprint.run_size = (core->reduce.merged >> 16 * queue & UINT16_MAX) * RECORD;
    }
    operands[0] = local_operand("dst", ACCESS_WRITE, dst, merge->repeats * records * RECORD);
    issue_vector(core, FLOW_SHUFFLE, operands, 1 + count);
    for (uint32_t queue = 0; queue < count; queue++)
        check_apart(core, &operands[0], &sources[queue]);
    for (size_t repeat = 0; records && repeat < (size_t)merge->repeats; repeat++)
        merge_queues(operands[0].data + repeat * records * RECORD, queues_at(sources, count, repeat), records, size);
}

uint64_t acsim_last_merged(void)
{
    struct core *core = CORE_ENTER("GetMrgSortResult");
    return read_register(core, core->reduce.merged);
}
