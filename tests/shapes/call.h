/* Where the tests put their operands, and how they run one call. */
#ifndef SHAPES_CALL_H
#define SHAPES_CALL_H

#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <string.h>

enum { SRC = 0, SRC1 = 32 << 10, DST = 64 << 10, DST1 = 96 << 10, TMP = 128 << 10 };

#define DIMS(...) ((acsim_shape){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

/* An ample one if `size` is 0. */
static inline acsim_local tmp_of(uint32_t size)
{
    return (acsim_local){TMP, size ? size : 56 << 10, 0, ACSIM_UB};
}

static inline uint32_t up(uint32_t value, uint32_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Element `to` of DST is to be element `from` of SRC. */
static inline void expect_moved(size_t to, size_t from, size_t size)
{
    memcpy(expected + DST + to * size, ub + SRC + from * size, size);
}

#define expect_refused(kernel, call, name, fragment)                                                                   \
    do {                                                                                                               \
        struct run_result result = run_in_ub(CHIPS[0], kernel, &(call));                                               \
        expect_finding(result, name, fragment);                                                                        \
    } while (0)

#endif
