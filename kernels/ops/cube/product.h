/* The cube unit's arithmetic on plain row-major memory, for library calls that keep no fractals.
 * Nothing here issues an operation. Results follow the core's saturation mode. */
#ifndef OPS_CUBE_PRODUCT_H
#define OPS_CUBE_PRODUCT_H

#include <acsim/cube.h>

struct core;

enum hf32 { HF32_OFF, HF32_TIES_TO_EVEN, HF32_TIES_TO_ZERO };

struct matrix {
    const void *data;
    size_t stride;   /* elements from row to row; even for int4b_t */
    bool transposed; /* the rows in memory are the operand's columns */
};

struct block_product {
    acsim_dtype type; /* of a and b: one of ACSIM_MMAD_TYPES */
    enum hf32 hf32;   /* for float operands */
    uint32_t m, n, k; /* of any size */
    struct matrix a, b;
    void *c; /* int32_t for integer operands, and exact; otherwise float */
    size_t c_stride;
    bool accumulate;  /* adds to what c holds */
    const void *bias; /* otherwise, if set, n values of c's type that each row starts from */
};

void cube_multiply(struct core *core, const struct block_product *product);

/* What CTRL says. */
enum hf32 cube_hf32(const struct core *core);

/* Turns `packed_rows` rows of a 2:4 sparse B back into twice as many, for one column. `index` has two bits for each. */
void cube_expand_sparse(int8_t *dense, const int8_t *packed, const uint8_t *index, size_t packed_rows);

enum quant_parameter { QUANT_NONE, QUANT_SCALAR, QUANT_COLUMN };

/* What Fixpipe does to sums. */
struct conversion {
    acsim_dtype to, from;
    acsim_quant_mode mode;
    bool relu;
    uint64_t scalar;
    const void *per_column; /* uint64_t, from the row's first column */
};

/* Fails unless the mode turns `from` into `to`, and says which parameter it reads. */
enum quant_parameter cube_check_conversion(struct core *core, const struct conversion *conversion);
/* For a conversion that has been checked. Neither side needs alignment. */
void cube_convert_row(const struct core *core, const struct conversion *conversion, void *dst, const void *src,
                      size_t count);

#endif
