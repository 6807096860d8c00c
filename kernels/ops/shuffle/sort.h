/* Sort32 and MrgSort together, on plain memory. */
#ifndef OPS_SHUFFLE_SORT_H
#define OPS_SHUFFLE_SORT_H

#include "ops/shuffle/shuffle_loops.h"

enum { LONGEST_SORT = UINT8_MAX * SORTED_TOGETHER };

/* Gives the first `wanted` records of `count`, a multiple of 32 up to LONGEST_SORT. A score has `size` bytes. */
void sort_records(uint8_t *dst, const uint8_t *scores, const uint8_t *indices, size_t count, size_t wanted,
                  uint32_t size);

#endif
