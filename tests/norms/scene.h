/* Arrays in UB, and what a call should leave in them by arithmetic in double. */
#ifndef NORMS_SCENE_H
#define NORMS_SCENE_H

#include "reduce/reference.h"

ACSIM_BEGIN_C

struct array {
    acsim_local view;
    acsim_dtype type;
};

/* Forgets all arrays and wishes. */
void scene_begin(uint64_t *seed);

/* Exactly `count` elements, drawn from low..high. */
struct array numbers(acsim_dtype type, size_t count, double low, double high);
/* For a result; the call may write nothing else. */
struct array room(acsim_dtype type, size_t count);
acsim_local temporary(uint64_t size);

double get(struct array array, size_t index);
void put(struct array array, size_t index, double value);
/* Puts NaN in each row from `length` to `stride`. */
void spoil_padding(struct array array, size_t rows, size_t stride, size_t length);

/* The tolerance is one rounding to the array's type, plus 1e-5 of `scale`, the size of the terms that made the value.
 */
void want(struct array array, size_t index, double value, double scale);

/* Runs the kernel with plain and with SIMD loops. Both must be silent, leave the same bits, and meet every wish. */
void scene_check(const char *chip, void (*entry)(const void *args), const void *args, const char *what, int round);

/* The bytes that the kernel's operations say they read and write under that role. */
uint64_t bytes_declared(void (*entry)(const void *args), const void *args, const char *role);

static inline uint32_t padded(uint32_t length, acsim_dtype type)
{
    uint32_t block = 32 / size_of(type);
    return (length + block - 1) / block * block;
}

#define SHAPE(...) ((acsim_shape){(int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

ACSIM_END_C

#endif
