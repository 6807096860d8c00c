/* Plain arithmetic for expected values, and a UB that a test fills and reads directly. */
#ifndef REDUCE_REFERENCE_H
#define REDUCE_REFERENCE_H

#include "support/device.h"

#include <acsim/kernel.h>
#include <jansson.h>

ACSIM_BEGIN_C

enum { TEST_UB_SIZE = 160 << 10 };

/* What UB holds when run_in_ub's kernel starts, and held when it ended. */
extern uint8_t ub[TEST_UB_SIZE];
/* Set by ub_randomise to the same bytes; a test writes its expected results here. */
extern uint8_t expected[TEST_UB_SIZE];

extern const char *const CHIPS[2];

struct run_result run_in_ub(const char *chip, void (*entry)(const void *args), const void *args);
void ub_randomise(uint64_t *seed);

/* Runs the kernel with plain and with SIMD loops. Each must be silent and leave exactly `expected`. */
void expect_ub(const char *chip, void (*entry)(const void *args), const void *args, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static inline acsim_local ub_at(uint32_t offset)
{
    acsim_local view = {offset, TEST_UB_SIZE - offset, 0, ACSIM_UB};
    return view;
}

static inline uint32_t size_of(acsim_dtype type)
{
    return acsim_dtype_bits(type) / 8;
}

static inline void test_saturate(bool on)
{
    acsim_set_ctrl(ACSIM_CTRL_KEEP_INFINITIES, ACSIM_CTRL_KEEP_INFINITIES, !on);
}

/* From `low` to `high`, both included. */
uint32_t pick(uint64_t *seed, uint32_t low, uint32_t high);

/* These use no conversion of acsim's. Integers wrap, and every NaN is stored with all bits set but the sign. */
double round_to(acsim_dtype type, double value);
double element(acsim_dtype type, const void *array, size_t index);
void set_element(acsim_dtype type, void *array, size_t index, double value);

/* Values of mixed sign and size, whose sum depends on the order of additions. Fills `ub` and `expected` alike. */
void ub_numbers(uint64_t *seed, acsim_dtype type, uint32_t offset, size_t count);
double random_number(uint64_t *seed, acsim_dtype type);

/* Over `width` values, a power of two; those from `count` on are 0. */
double tree_sum(acsim_dtype type, const double *values, size_t count, size_t width);

/* A case of the vendor's printed examples. Skips the test where that file is absent. The result is never freed. */
json_t *known_answer(const char *id);
double known_parameter(json_t *answer, const char *name);
/* Puts an input in `ub` and gives its length. */
uint32_t known_input(json_t *answer, const char *name, acsim_dtype type, uint32_t offset);
void expect_known_output(json_t *answer, acsim_dtype type, uint32_t offset);

ACSIM_END_C

#endif
