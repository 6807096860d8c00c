#ifndef OPS_CUBE_BLAS_H
#define OPS_CUBE_BLAS_H

#include <acsim/base.h>

struct core;

/* A row-major matrix of floats, which holds the transpose of its operand if it says so. */
struct panel {
    float *data;
    uint32_t stride;
    bool transposed;
};

/* c = a * b, or c += a * b, on the calling thread. */
void blas_multiply(struct core *core, struct panel c, struct panel a, struct panel b, uint32_t m, uint32_t n,
                   uint32_t k, bool accumulate);

#endif
