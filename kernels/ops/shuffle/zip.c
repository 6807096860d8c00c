/* The compiler's own 16-byte vectors do: every x86-64 and aarch64 CPU has these shuffles. */
#include "ops/shuffle/zip.h"

#include <string.h>

enum { WIDTH = 16 };
typedef uint8_t vector __attribute__((vector_size(WIDTH)));
typedef uint16_t vector16 __attribute__((vector_size(WIDTH)));
typedef uint32_t vector32 __attribute__((vector_size(WIDTH)));
typedef uint64_t vector64 __attribute__((vector_size(WIDTH)));

/* Lane i of the result is lane `lane(i, lanes in a vector, which)` of a followed by b. */
#define SHUFFLE(size, a, b, lane, which)                                                                               \
    ((size) == 1   ? __builtin_shufflevector(a, b, LANES_16(lane, 0, 16, which))                                       \
     : (size) == 2 ? (vector)__builtin_shufflevector((vector16)(a), (vector16)(b), LANES_8(lane, 0, 8, which))         \
     : (size) == 4 ? (vector)__builtin_shufflevector((vector32)(a), (vector32)(b), LANES_4(lane, 0, 4, which))         \
                   : (vector)__builtin_shufflevector((vector64)(a), (vector64)(b), LANES_2(lane, 0, 2, which)))
#define LANES_2(lane, i, ...) lane(i, __VA_ARGS__), lane((i) + 1, __VA_ARGS__)
#define LANES_4(lane, i, ...) LANES_2(lane, i, __VA_ARGS__), LANES_2(lane, (i) + 2, __VA_ARGS__)
#define LANES_8(lane, i, ...) LANES_4(lane, i, __VA_ARGS__), LANES_4(lane, (i) + 4, __VA_ARGS__)
#define LANES_16(lane, i, ...) LANES_8(lane, i, __VA_ARGS__), LANES_8(lane, (i) + 8, __VA_ARGS__)
#define ZIPPED(i, lanes, half) ((i) / 2 + (i) % 2 * (lanes) + (half) * (lanes) / 2)
#define UNZIPPED(i, lanes, second) (2 * (i) + (second))

ALWAYS_INLINE vector load(const uint8_t *from)
{
    vector x;
    memcpy(&x, from, WIDTH);
    return x;
}

ALWAYS_INLINE void zip_vectors(vector zipped[2], vector a, vector b, size_t size)
{
    zipped[0] = SHUFFLE(size, a, b, ZIPPED, 0);
    zipped[1] = SHUFFLE(size, a, b, ZIPPED, 1);
}

ALWAYS_INLINE void zip_sized(uint8_t *dst, const uint8_t *a, const uint8_t *b, size_t count, size_t size)
{
    size_t at = 0;
    for (; at + WIDTH <= count * size; at += WIDTH) {
        vector zipped[2];
        zip_vectors(zipped, load(a + at), load(b + at), size);
        memcpy(dst + 2 * at, zipped, sizeof zipped);
    }
    for (; at < count * size; at += size) {
        memmove(dst + 2 * at, a + at, size);
        memmove(dst + 2 * at + size, b + at, size);
    }
}

void zip(uint8_t *dst, const uint8_t *a, const uint8_t *b, size_t count, size_t size)
{
    WITH_CONSTANT_SIZE(size, zip_sized, dst, a, b, count);
}

ALWAYS_INLINE void unzip_sized(uint8_t *dst, const uint8_t *src, bool second, size_t count, size_t size)
{
    size_t at = 0;
    for (; at + WIDTH <= count * size; at += WIDTH) {
        vector a = load(src + 2 * at), b = load(src + 2 * at + WIDTH);
        vector kept = second ? SHUFFLE(size, a, b, UNZIPPED, 1) : SHUFFLE(size, a, b, UNZIPPED, 0);
        memcpy(dst + at, &kept, WIDTH);
    }
    for (; at < count * size; at += size)
        memmove(dst + at, src + 2 * at + second * size, size);
}

void unzip(uint8_t *dst, const uint8_t *src, bool second, size_t count, size_t size)
{
    WITH_CONSTANT_SIZE(size, unzip_sized, dst, src, second, count);
}

/* Zipping each row with the one half-way down, once for each bit of the side's length, transposes a square. */
ALWAYS_INLINE void transpose_square(uint8_t *dst, size_t dst_stride, const uint8_t *src, size_t src_stride, size_t size)
{
    const size_t side = WIDTH / size;
    vector rows[2][WIDTH];
    int now = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        rows[0][i] = load(src + i * src_stride);
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctzl(side); round++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; i++)
            zip_vectors(&rows[!now][2 * i], rows[now][i], rows[now][i + side / 2], size);
        now = !now;
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(dst + i * dst_stride, &rows[now][i], WIDTH);
}

ALWAYS_INLINE void transpose_sized(uint8_t *dst, const uint8_t *src, size_t rows, size_t columns, size_t size)
{
    const size_t side = WIDTH / size, square_rows = rows / side * side, square_columns = columns / side * side;
    for (size_t row = 0; row < square_rows; row += side)
        for (size_t column = 0; column < square_columns; column += side)
            transpose_square(dst + (column * rows + row) * size, rows * size, src + (row * columns + column) * size,
                             columns * size, size);
    for (size_t row = square_columns < columns ? 0 : square_rows; row < rows; row++)
        for (size_t column = row < square_rows ? square_columns : 0; column < columns; column++)
            memmove(dst + (column * rows + row) * size, src + (row * columns + column) * size, size);
}

void transpose_matrix(uint8_t *dst, const uint8_t *src, size_t rows, size_t columns, size_t size)
{
    WITH_CONSTANT_SIZE(size, transpose_sized, dst, src, rows, columns);
}
