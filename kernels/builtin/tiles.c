#include "builtin/tiles.h"

#include <inttypes.h>

/* Less than this is done sooner than another thread wakes. */
enum { ELEMENTS_PER_BLOCK = 64 << 10 };

uint64_t product_or_max(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

struct gm_span checked_span(struct core *core, const char *name, uint64_t address, uint64_t count, uint32_t size)
{
    struct gm_span span = {name, address, product_or_max(count, size)};
    if (count == 0)
        return span;
    const struct gm_range *range = core_resolve(core, address);
    if (!range || range->kind == GM_REMOTE)
        core_fail(core, FINDING_GM_OUT_OF_BOUNDS, "%s is %#" PRIx64 ", which is in no live device allocation", name,
                  address);
    uint64_t room = range->size - smaller(address - range->base, range->size);
    if (span.size > room)
        core_fail(core, FINDING_GM_OUT_OF_BOUNDS,
                  "%s needs %" PRIu64 " elements, and its allocation has room for %" PRIu64, name, count, room / size);
    if (address % size)
        core_fail(core, FINDING_MISALIGNED, "%s is %#" PRIx64 ", which is not a multiple of %u", name, address, size);
    return span;
}

void check_spans_apart(struct core *core, struct gm_span a, struct gm_span b)
{
    if (larger(a.address, b.address) < smaller(a.address + a.size, b.address + b.size))
        core_fail(core, FINDING_OVERLAP, "%s and %s overlap", a.name, b.name);
}

uint32_t blocks_for(uint64_t elements, uint32_t limit)
{
    return (uint32_t)larger(1, smaller(elements / ELEMENTS_PER_BLOCK, limit));
}

struct share share_of(uint64_t count)
{
    uint64_t index = acsim_block_idx, each = count / acsim_block_num, extra = count % acsim_block_num;
    uint64_t first = index * each + smaller(index, extra);
    return (struct share){first, first + each + (index < extra)};
}

acsim_local tile_slot(uint32_t index)
{
    return acsim_local_place(ACSIM_AT_VECCALC, (uint64_t)index * TILE_SIZE, TILE_SIZE);
}

static acsim_bursts one_burst(uint64_t size)
{
    return (acsim_bursts){.count = 1, .length = (int64_t)size};
}

void tile_load(acsim_local dst, uint64_t src, uint32_t element_size, uint64_t count)
{
    acsim_pipe_barrier(ACSIM_PIPE_ALL);
    acsim_copy_in_bytes(dst, (const void *)src, element_size, one_burst(count * element_size), (acsim_padding){0});
    acsim_pipe_barrier(ACSIM_PIPE_ALL);
}

void tile_store(uint64_t dst, acsim_local src, uint32_t element_size, uint64_t count)
{
    acsim_pipe_barrier(ACSIM_PIPE_ALL);
    acsim_copy_out_bytes((void *)dst, src, element_size, one_burst(count * element_size), false);
    acsim_pipe_barrier(ACSIM_PIPE_ALL);
}
