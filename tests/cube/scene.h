/* Cube instructions on the test's own implicit core, whose memories it reads and writes directly. */
#ifndef CUBE_SCENE_H
#define CUBE_SCENE_H

#include "ops/simd/dispatch.h"
#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These tests look at values, and put no flags between their instructions. */
static inline void skip_ordering_checks(void)
{
    setenv("ACSIM_CHECK", "0", 1);
}

static inline acsim_local in(acsim_memory memory, uintptr_t offset)
{
    return acsim_local_at(memory, (void *)offset);
}

static inline uint8_t *bytes_in(acsim_memory memory)
{
    return (uint8_t *)acsim_local_pointer(in(memory, 0));
}

static inline void randomise(uint64_t *seed, void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = test_random(seed);
        memcpy((uint8_t *)bytes + at, &word, sizeof word);
    }
}

static inline uint32_t padded(uint32_t count, uint32_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

static inline uint32_t get_bits(const void *array, uint32_t bits, size_t index)
{
    uint32_t value = 0;
    memcpy(&value, (const uint8_t *)array + index * bits / 8, (bits + 7) / 8);
    return bits == 4 ? value >> index % 2 * 4 & 15 : value;
}

static inline void set_bits(void *array, uint32_t bits, size_t index, uint32_t value)
{
    uint8_t *at = (uint8_t *)array + index * bits / 8;
    if (bits == 4)
        value = index % 2 ? (*at & 15) | value << 4 : (*at & 0xf0) | (value & 15);
    memcpy(at, &value, (bits + 7) / 8);
}

/* Where element (row, column) is. `width` is that of a fractal, and the other sizes are padded to whole fractals. */
static inline size_t in_zz(size_t row, size_t column, size_t columns, size_t width)
{
    return row / 16 * 16 * columns + column / width * 16 * width + row % 16 * width + column % width;
}

static inline size_t in_nz(size_t row, size_t column, size_t rows, size_t width)
{
    return column / width * rows * width + row * width + column % width;
}

#endif
