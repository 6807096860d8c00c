/* What the calls that move rows about have in common. */
#ifndef LIBRARY_SHAPES_ROWS_H
#define LIBRARY_SHAPES_ROWS_H

#include "library/library.h"

#include <acsim/shapes.h>

/* The side of a fractal, in elements. */
enum { FRACTAL_SIDE = 16 };

/* One repeat for each of `rows` rows of `width` elements, whose starts are `stride` elements apart. */
struct operand strided_rows(const char *role, unsigned access, acsim_local view, uint32_t rows, uint64_t width,
                            uint64_t stride, uint32_t size);

/* Stops the core unless a tensor of this shape has elements and fits in UB, and gives their number. */
uint64_t count_in_ub(struct core *core, const char *what, acsim_shape shape);

/* Stops the core unless `width` elements are whole blocks. */
void require_whole_blocks(struct core *core, const char *name, uint64_t width, uint32_t size);

/* Issues dst, src and a temporary, of which no two may meet. */
void issue_apart(struct core *core, enum flow flow, struct operand operands[3]);

void fill_elements(uint8_t *dst, uint64_t bits, size_t count, uint32_t size);

#define SHAPE_OF(...)                                                                                                  \
    ((acsim_shape){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

#endif
