/* The cube unit's loops. Sums are float or int32_t. Counts need not be whole vectors. */
#ifndef OPS_CUBE_CUBE_LOOPS_H
#define OPS_CUBE_CUBE_LOOPS_H

#include "ops/cube/product.h"
#include "ops/simd/dispatch.h"

struct rows {
    void *data;
    size_t stride; /* bytes */
};

/* Turns elements of one of ACSIM_MMAD_TYPES into float. */
SIMD_DECLARE(cube_widen, void,
             (struct rows to, struct rows from, size_t rows, size_t count, acsim_dtype type, enum hf32 hf32));

enum sum_kind { SUM_FLOAT, SUM_FINITE_FLOAT, SUM_INTEGER };

/* to = before + product, where the product is in float and `before` may have no data. Integers saturate. */
SIMD_DECLARE(cube_add, void,
             (struct rows to, struct rows before, struct rows product, size_t rows, size_t count, enum sum_kind kind));

/* Rounds floats to half, bfloat16_t or float. */
SIMD_DECLARE(cube_narrow, void, (void *to, const void *from, size_t count, acsim_dtype type, bool relu, bool finite));

#endif
