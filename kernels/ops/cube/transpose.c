/* Transposes squares of fractals, in tiles whose rows are 16 bytes. */
#include "ops/cube/cube.h"

#include <string.h>

enum { TILE_ROW_SIZE = 16, NIBBLE_SIDE = 64 };

typedef uint8_t tile_row __attribute__((vector_size(TILE_ROW_SIZE)));

#define INLINE static inline __attribute__((always_inline))

/* Alternates the elements of the first halves of two rows, and of their second halves. */
INLINE void zip(tile_row *out, tile_row a, tile_row b, size_t size)
{
    if (size == 1) {
        out[0] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        out[1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (size == 2) {
        out[0] = __builtin_shufflevector(a, b, 0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23);
        out[1] = __builtin_shufflevector(a, b, 8, 9, 24, 25, 10, 11, 26, 27, 12, 13, 28, 29, 14, 15, 30, 31);
    } else {
        out[0] = __builtin_shufflevector(a, b, 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23);
        out[1] = __builtin_shufflevector(a, b, 8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31);
    }
}

/* Each round of zips rotates the bits of an element's index by one, until row and column have changed places. */
INLINE void transpose_tile(uint8_t *dst, const uint8_t *src, size_t size)
{
    const size_t side = TILE_ROW_SIZE / size, rounds = __builtin_ctz(side);
    tile_row rows[2][TILE_ROW_SIZE];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(&rows[0][i], src + i * BLOCK_SIZE, TILE_ROW_SIZE);
#pragma GCC unroll 4
    for (size_t round = 0; round < rounds; round++)
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; i++)
            zip(&rows[~round & 1][2 * i], rows[round & 1][i], rows[round & 1][i + side / 2], size);
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(dst + i * BLOCK_SIZE, &rows[rounds & 1][i], TILE_ROW_SIZE);
}

/* The fractals of a square lie one above the other, but those of 32-bit elements side by side. */
INLINE size_t place_in_square(size_t row, size_t byte, size_t fractal_stride)
{
    return (row / FRACTAL_ROWS + byte / BLOCK_SIZE) * fractal_stride + row % FRACTAL_ROWS * BLOCK_SIZE +
           byte % BLOCK_SIZE;
}

INLINE void transpose_tiles(uint8_t *dst, size_t fractal_stride, const uint8_t *src, size_t size)
{
    const size_t side = size == 1 ? 2 * FRACTAL_ROWS : FRACTAL_ROWS, step = TILE_ROW_SIZE / size;
    for (size_t row = 0; row < side; row += step)
        for (size_t column = 0; column < side; column += step)
            transpose_tile(dst + place_in_square(column, row * size, fractal_stride),
                           src + place_in_square(row, column * size, FRACTAL_SIZE), size);
}

static void transpose_nibbles(uint8_t *dst, size_t fractal_stride, const uint8_t *src)
{
    for (size_t row = 0; row < NIBBLE_SIDE; row += 2) {
        for (size_t column = 0; column < NIBBLE_SIDE; column += 2) {
            uint8_t upper = src[row * BLOCK_SIZE + column / 2], lower = src[(row + 1) * BLOCK_SIZE + column / 2];
            dst[place_in_square(column, row / 2, fractal_stride)] = (upper & 0x0f) | lower << 4;
            dst[place_in_square(column + 1, row / 2, fractal_stride)] = upper >> 4 | (lower & 0xf0);
        }
    }
}

void transpose_square(uint8_t *dst, size_t fractal_stride, const uint8_t *src, uint32_t element_bits)
{
    if (element_bits == 4)
        transpose_nibbles(dst, fractal_stride, src);
    else if (element_bits == 8)
        transpose_tiles(dst, fractal_stride, src, 1);
    else if (element_bits == 16)
        transpose_tiles(dst, fractal_stride, src, 2);
    else
        transpose_tiles(dst, fractal_stride, src, 4);
}
