/* A random choice of lanes in any of the forms, and a plain reading of it. */
#ifndef REDUCE_SELECTION_H
#define REDUCE_SELECTION_H

#include "reduce/reference.h"

struct selection {
    acsim_lanes_form form;
    bool counter_mode;
    uint32_t per_repeat;
    uint32_t repeats; /* those that run */
    uint32_t count;
    uint64_t bits[2];
};

static inline bool is_total(const struct selection *s)
{
    return s->form == ACSIM_LANES_COUNT || s->counter_mode;
}

/* `forms` has a bit for each acsim_lanes_form that may be chosen. */
static inline struct selection random_selection(uint64_t *seed, uint32_t size, unsigned forms, uint32_t most_repeats)
{
    struct selection s = {.per_repeat = 256 / size, .repeats = pick(seed, 1, pick(seed, 0, 2) ? 5 : most_repeats)};
    do
        s.form = pick(seed, ACSIM_LANES_COUNT, ACSIM_LANES_CURRENT);
    while (!(forms >> s.form & 1));
    s.counter_mode = s.form != ACSIM_LANES_COUNT && pick(seed, 0, 4) == 0;
    s.count = pick(seed, 0, 2) ? pick(seed, 1, s.per_repeat) : s.per_repeat;
    if (is_total(&s))
        s.count += (s.repeats - 1) * s.per_repeat;
    for (uint32_t lane = 0, odds = 1 << pick(seed, 0, 5); lane < s.per_repeat && lane < 128; lane++)
        s.bits[lane / 64] |= (uint64_t)(pick(seed, 1, odds) == 1 || lane + 1 == s.count) << lane % 64;
    if (s.counter_mode)
        s.bits[0] = s.count;
    return s;
}

static inline bool selects(const struct selection *s, uint32_t repeat, uint32_t lane)
{
    if (is_total(s))
        return repeat * s->per_repeat + lane < s->count;
    return s->form == ACSIM_LANES_FIRST ? lane < s->count : s->bits[lane / 64] >> lane % 64 & 1;
}

/* In a kernel: sets the core's modes, and gives the argument. */
static inline acsim_lanes apply(const struct selection *s)
{
    if (s->counter_mode)
        acsim_set_mask_count();
    if (s->form == ACSIM_LANES_CURRENT)
        acsim_set_vector_mask(s->counter_mode ? 0 : s->bits[1], s->bits[0]);
    acsim_lanes lanes = {s->form, s->counter_mode ? 1 : (int32_t)s->repeats, {s->count}};
    if (s->form == ACSIM_LANES_BITS)
        lanes.bits = s->bits;
    return lanes;
}

static inline void unapply(void)
{
    acsim_set_mask_norm();
    acsim_reset_mask();
}

/* Strides under which no two blocks coincide. The count form has none. */
static inline acsim_strided random_strides(uint64_t *seed, const struct selection *s, uint32_t offset)
{
    if ((s && s->form == ACSIM_LANES_COUNT) || pick(seed, 0, 1))
        return acsim_dense(ub_at(offset));
    int32_t block = (int32_t)pick(seed, 1, 2);
    return (acsim_strided){ub_at(offset), block, 8 * block + (int32_t)pick(seed, 0, 3)};
}

/* The byte of UB where a lane starts. */
static inline uint32_t place_of(acsim_strided where, uint32_t repeat, uint32_t lane, uint32_t size)
{
    return where.view.offset + (repeat * where.repeat_stride + lane * size / 32 * where.block_stride) * 32 +
           lane * size % 32;
}

enum { COUNT_FORM = 1, MASK_FORMS = 2 | 4, CURRENT_FORM = 8 };

#endif
