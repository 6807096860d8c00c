#include "core/operation.h"

/* Sizes and strides can be anything; in this width no product of two overflows. */
typedef __int128 wide;

struct span {
    wide first;
    wide end;
};

static void include(struct span *span, wide first, wide end)
{
    if (first >= end)
        return;
    bool empty = span->first >= span->end;
    if (empty || first < span->first)
        span->first = first;
    if (empty || end > span->end)
        span->end = end;
}

/* Adds `count` copies of `unit`, `stride` apart. */
static void include_copies(struct span *span, struct span unit, wide count, int64_t stride)
{
    if (count == 0)
        return;
    include(span, unit.first, unit.end);
    include(span, unit.first + (count - 1) * stride, unit.end + (count - 1) * stride);
}

static bool lane_is_on(const uint64_t *mask, uint64_t lane)
{
    return mask[lane / 64] >> lane % 64 & 1;
}

/* The span of the first `size` bytes of one repeat. */
static struct span repeat_span(const struct footprint *shape, wide size)
{
    struct span span = {0, 0};
    wide whole_runs = size / shape->run_size, rest = size % shape->run_size;
    if (!shape->lane_mask) {
        include_copies(&span, (struct span){0, shape->run_size}, whole_runs, shape->run_stride);
        include(&span, whole_runs * shape->run_stride, whole_runs * shape->run_stride + rest);
        return span;
    }
    uint64_t lanes = shape->run_size * 8 / shape->lane_bits;
    for (uint64_t run = 0; run <= whole_runs; run++) {
        uint64_t low = 0, high = run < whole_runs ? lanes : (uint64_t)rest * 8 / shape->lane_bits;
        while (high > 0 && !lane_is_on(shape->lane_mask, run * lanes + high - 1))
            high--;
        while (low < high && !lane_is_on(shape->lane_mask, run * lanes + low))
            low++;
        wide start = (wide)run * shape->run_stride;
        include(&span, start + low * shape->lane_bits / 8, start + (high * shape->lane_bits + 7) / 8);
    }
    return span;
}

static int64_t narrow(wide value)
{
    const int64_t far = INT64_MAX / 4;
    return value > far ? far : value < -far ? -far : (int64_t)value;
}

struct extent footprint_extent(const struct footprint *footprint)
{
    if (footprint->run_size == 0)
        return (struct extent){0, 0};
    /* Most are small and run forwards, and need no wide arithmetic. */
    uint64_t sizes = footprint->run_size | (uint64_t)footprint->run_stride | (uint64_t)footprint->repeat_stride;
    if (!footprint->lane_mask && !footprint->byte_limit && sizes < 1 << 28)
        return (struct extent){0, (footprint->repeats ? footprint->repeats - 1 : 0) * footprint->repeat_stride +
                                      (footprint->runs ? footprint->runs - 1 : 0) * footprint->run_stride +
                                      (int64_t)footprint->run_size};
    wide repeat_size = (wide)footprint->run_size * (footprint->runs ? footprint->runs : 1);
    wide repeats = footprint->repeats ? footprint->repeats : 1, rest = 0;
    if (footprint->byte_limit && footprint->byte_limit / repeat_size < repeats) {
        repeats = footprint->byte_limit / repeat_size;
        rest = footprint->byte_limit % repeat_size;
    }

    struct span span = {0, 0};
    include_copies(&span, repeat_span(footprint, repeat_size), repeats, footprint->repeat_stride);
    if (rest) {
        struct span last = repeat_span(footprint, rest);
        wide start = repeats * footprint->repeat_stride;
        include(&span, start + last.first, start + last.end);
    }
    return (struct extent){narrow(span.first), narrow(span.end)};
}
