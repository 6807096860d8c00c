/* What the built-in compute kernels share: checks of a client's arguments, and a tile's way in and out of UB. */
#ifndef BUILTIN_TILES_H
#define BUILTIN_TILES_H

#include "builtin/builtin.h"
#include "ops/reduce/checks.h"

#include <acsim/builtin.h>
#include <acsim/kernel.h>

extern const struct builtin_kernel builtin_exp, builtin_quant, builtin_sum;

/* Bytes of input. Smaller tiles pay more for their calls, and larger ones leave the host's first cache. */
enum { TILE_SIZE = 16 << 10 };

struct gm_span {
    const char *name;
    uint64_t address;
    uint64_t size;
};

/* Stops the launch unless `count` elements from `address` are aligned and inside one allocation. */
struct gm_span checked_span(struct core *core, const char *name, uint64_t address, uint64_t count, uint32_t size);
void check_spans_apart(struct core *core, struct gm_span a, struct gm_span b);

/* a * b, or UINT64_MAX, which no allocation holds. */
uint64_t product_or_max(uint64_t a, uint64_t b);

uint32_t blocks_for(uint64_t elements, uint32_t limit);

/* This core's part, [first, end), of `count` pieces of work. */
struct share {
    uint64_t first;
    uint64_t end;
};
struct share share_of(uint64_t count);

/* The UB that holds tiles is a row of slots, each of TILE_SIZE bytes. */
acsim_local tile_slot(uint32_t index);

/* Both wait for the work before them, and the work after them waits too. */
void tile_load(acsim_local dst, uint64_t src, uint32_t element_size, uint64_t count);
void tile_store(uint64_t dst, acsim_local src, uint32_t element_size, uint64_t count);

#endif
