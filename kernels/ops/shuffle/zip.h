/* Regular rearrangements of elements of 1, 2, 4 or 8 bytes. */
#ifndef OPS_SHUFFLE_ZIP_H
#define OPS_SHUFFLE_ZIP_H

#include <acsim/base.h>

/* dst gets a[0], b[0], a[1], b[1]... for `count` pairs. */
void zip(uint8_t *dst, const uint8_t *a, const uint8_t *b, size_t count, size_t size);

/* dst gets the first or the second of each of `count` pairs. It may be `src`. */
void unzip(uint8_t *dst, const uint8_t *src, bool second, size_t count, size_t size);

/* `src` has `rows` rows of `columns` elements, of at most 4 bytes. */
void transpose_matrix(uint8_t *dst, const uint8_t *src, size_t rows, size_t columns, size_t size);

/* Calls a function whose last parameter is an element's size with that as a constant. */
#define WITH_CONSTANT_SIZE(size, function, ...)                                                                        \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                                          \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                                          \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                                          \
                   : function(__VA_ARGS__, 8))

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
