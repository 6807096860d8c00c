#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(sort, .timeout = 60);

enum { SRC = 0, INDICES = 32 << 10, DST = 64 << 10, REGISTER = 150 << 10 };

struct call {
    acsim_dtype type;
    acsim_merge merge;
};

static void sort32(const void *args)
{
    const struct call *c = args;
    acsim_sort32(c->type, ub_at(DST), ub_at(SRC), ub_at(INDICES), c->merge.repeats);
}

static void merge(const void *args)
{
    const struct call *c = args;
    acsim_merge_sort(c->type, ub_at(DST), &c->merge);
    if (c->merge.stop_when_one_ends)
        *(uint64_t *)acsim_local_pointer(ub_at(REGISTER)) = acsim_last_merged();
}

Test(sort, each_32_scores_fall_and_equal_ones_keep_their_order)
{
    const double ties[] = {0, -0.0, 1, -1, INFINITY, -INFINITY};
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32, {.repeats = (int32_t)pick(&seed, 0, 12)}};
        uint32_t count = c.merge.repeats * 32, size = size_of(c.type);
        ub_randomise(&seed);
        for (uint32_t i = 0; i < count; i++)
            set_element(c.type, ub, i, pick(&seed, 0, 2) ? random_number(&seed, c.type) : ties[pick(&seed, 0, 5)]);
        memcpy(expected, ub, INDICES);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t first = i / 32 * 32, place = first;
            for (uint32_t other = first; other < first + 32; other++) {
                double own = element(c.type, ub, i), score = element(c.type, ub, other);
                place += score > own || (score == own && other < i);
            }
            memcpy(memset(expected + DST + place * 8, 0, 4), ub + i * size, size);
            memcpy(expected + DST + place * 8 + 4, ub + INDICES + i * 4, 4);
        }
        expect_ub(CHIPS[round / 2 % 2], sort32, &c, "round %d", round);
    }
}

static void expect_merged(const struct call *c, uint32_t queues, uint32_t skipped)
{
    const acsim_merge *m = &c->merge;
    uint16_t taken[4] = {0};
    for (uint8_t *to = expected + DST + skipped;; to += 8) {
        const uint8_t *best = NULL;
        uint32_t from = 0;
        bool one_ended = false;
        for (uint32_t queue = 0; queue < queues; queue++) {
            const uint8_t *next = ub + skipped + m->queues[queue].offset + taken[queue] * 8;
            one_ended |= taken[queue] == m->lengths[queue];
            if (taken[queue] < m->lengths[queue] && (!best || element(c->type, next, 0) > element(c->type, best, 0))) {
                best = next;
                from = queue;
            }
        }
        if (!best || (one_ended && m->stop_when_one_ends))
            break;
        memcpy(to, best, 8);
        taken[from]++;
    }
    if (m->stop_when_one_ends)
        memcpy(expected + REGISTER, taken, sizeof taken);
}

Test(sort, merging_prefers_the_earlier_queue_and_can_stop_when_one_ends)
{
    uint64_t seed = 2;
    for (int round = 0; round < 150; round++) {
        bool repeats = round % 3 == 0;
        uint32_t queues = repeats ? 4 : pick(&seed, 2, 4), length = pick(&seed, 1, 60), end = SRC;
        struct call c = {round % 2 ? ACSIM_F16 : ACSIM_F32,
                         {.valid_bits = (1 << queues) - 1, round % 3 == 1, repeats ? (int32_t)pick(&seed, 0, 4) : 1}};
        ub_randomise(&seed);
        for (uint32_t i = 0; i < queues * c.merge.repeats || i < queues; i++) {
            uint32_t records = repeats ? length : pick(&seed, 0, length);
            if (i < queues) {
                c.merge.queues[i] = ub_at(end);
                c.merge.lengths[i] = records;
            }
            for (double score = pick(&seed, 0, 20); records--; end += 8)
                set_element(c.type, ub + end, 0, score -= pick(&seed, 0, 3) / 2.0);
        }
        memcpy(expected, ub, DST);
        for (int32_t repeat = 0; repeat < c.merge.repeats; repeat++)
            expect_merged(&c, queues, repeat * 4 * length * 8);
        expect_ub(CHIPS[round / 2 % 2], merge, &c, "round %d", round);
    }
}

Test(sort, misuse_is_reported_with_the_values)
{
    const struct {
        acsim_merge merge;
        const char *kind, *text;
    } cases[] = {
        {{{ub_at(0), ub_at(64)}, {8, 8}, 5, false, 1}, "bad-argument", "validBit is 5"},
        {{{ub_at(0), ub_at(64)}, {8, 8}, 3, false, 2}, "bad-argument", "repeatTimes is 2"},
        {{{ub_at(0), ub_at(64)}, {8, 4096}, 3, false, 1}, "bad-argument", "4096, outside 0..4095"},
        {{{ub_at(0), ub_at(68)}, {8, 8}, 3, false, 1}, "misaligned", "src2"},
        {{{ub_at(0), ub_at(DST + 64)}, {8, 8}, 3, false, 1}, "overlap", "dst and src2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct run_result result = run_in_ub(CHIPS[0], merge, &(struct call){ACSIM_F32, cases[i].merge});
        expect_finding(result, cases[i].kind, cases[i].text);
    }
}
