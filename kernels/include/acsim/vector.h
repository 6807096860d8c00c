/* Element-wise vector instructions. Operands lie in UB and start on 32 bytes; lanes that are not selected keep their
 * value. A scalar is passed as the bits of its type. On a cube core these calls do nothing.
 *
 *     acsim_vector_binary(acsim_op_on(ACSIM_OP_ADD, ACSIM_F32), acsim_dense(z), acsim_dense(x), acsim_dense(y),
 *                         acsim_count(n)); */
#ifndef ACSIM_VECTOR_H
#define ACSIM_VECTOR_H

#include <acsim/lanes.h>
#include <acsim/vector_ops.h>

ACSIM_BEGIN_C

#define ACSIM_AS_OP(id, ...) ACSIM_OP_##id,
typedef enum acsim_op_id { ACSIM_VECTOR_OPS(ACSIM_AS_OP) ACSIM_OP_COUNT } acsim_op_id;
#undef ACSIM_AS_OP

/* The values are those of RoundMode. NONE is RINT where rounding is needed. */
typedef enum acsim_rounding {
    ACSIM_ROUND_NONE,
    ACSIM_ROUND_RINT,
    ACSIM_ROUND_FLOOR,
    ACSIM_ROUND_CEIL,
    ACSIM_ROUND_AWAY,
    ACSIM_ROUND_TRUNC,
    ACSIM_ROUND_ODD,
    ACSIM_ROUND_COUNT
} acsim_rounding;

enum acsim_op_option {
    ACSIM_ROUNDING_BITS = 7,    /* Truncate's acsim_rounding */
    ACSIM_KEEP_SUBNORMALS = 8,  /* dav-3510's Exp, Ln, Sqrt, Rsqrt, Div and Reciprocal otherwise flush them */
    ACSIM_SCALAR_FIRST = 16,    /* the scalar is the left operand */
    ACSIM_SHIFT_AND_ROUND = 32, /* ShiftRight adds the last bit shifted out */
};

typedef struct acsim_op {
    acsim_op_id id;
    acsim_dtype to;
    acsim_dtype from;
    uint32_t options; /* enum acsim_op_option */
} acsim_op;

static inline acsim_op acsim_op_on(acsim_op_id id, acsim_dtype type)
{
    acsim_op op = {id, type, type, 0};
    return op;
}

ACSIM_API void acsim_vector_unary(acsim_op op, acsim_strided dst, acsim_strided src, acsim_lanes lanes);
ACSIM_API void acsim_vector_binary(acsim_op op, acsim_strided dst, acsim_strided src0, acsim_strided src1,
                                   acsim_lanes lanes);
ACSIM_API void acsim_vector_scalar(acsim_op op, acsim_strided dst, acsim_strided src, uint64_t scalar,
                                   acsim_lanes lanes);
ACSIM_API void acsim_duplicate(acsim_dtype type, acsim_strided dst, uint64_t scalar, acsim_lanes lanes);

/* The low and high halves of each product. */
ACSIM_API void acsim_mull(acsim_dtype type, acsim_local low, acsim_local high, acsim_local src0, acsim_local src1,
                          int64_t count);

/* The first element of a view, read by the vector unit for use as a scalar. */
ACSIM_API uint64_t acsim_vector_element(acsim_dtype type, acsim_local view);

/* int32 to half ignores `rounding` and multiplies by the scale of acsim_set_deq_scale. */
ACSIM_API void acsim_cast(acsim_dtype to, acsim_dtype from, acsim_rounding rounding, acsim_strided dst,
                          acsim_strided src, acsim_lanes lanes);

/* int16 to int8 or uint8, into the lower or upper 16 bytes of each block. `per_lane` takes the parameters from the
 * table of acsim_set_deq_table. */
ACSIM_API void acsim_cast_dequant(acsim_dtype to, bool per_lane, bool upper_half, acsim_strided dst, acsim_strided src,
                                  acsim_lanes lanes);

/* The register holds a half's bits, or the value of acsim_deq_parameters. */
ACSIM_API void acsim_set_deq_scale(uint64_t value);
ACSIM_API uint64_t acsim_deq_parameters(float scale, int16_t offset, bool is_signed);
/* Writes 16 sets of parameters to `table`, and points the register at it. */
ACSIM_API void acsim_set_deq_table(acsim_local table, const float scales[16], const int16_t offsets[16],
                                   const bool is_signed[16]);

/* The values are those of CMPMODE. */
typedef enum acsim_relation { ACSIM_LT, ACSIM_GT, ACSIM_EQ, ACSIM_LE, ACSIM_GE, ACSIM_NE } acsim_relation;

/* Results are one bit for each lane, least significant first, with no gaps between repeats. dav-2201 ignores the mask,
 * and compares whole repeats only. */
ACSIM_API void acsim_compare(acsim_dtype type, acsim_relation relation, acsim_local dst, acsim_strided src0,
                             acsim_strided src1, acsim_lanes lanes);
ACSIM_API void acsim_compare_scalar(acsim_dtype type, acsim_relation relation, acsim_local dst, acsim_strided src,
                                    uint64_t scalar, bool scalar_first, acsim_lanes lanes);

/* The 128-bit compare register: one repeat's results, or 16 bytes to or from UB. */
ACSIM_API void acsim_compare_to_register(acsim_dtype type, acsim_relation relation, acsim_strided src0,
                                         acsim_strided src1, acsim_lanes lanes);
ACSIM_API void acsim_get_cmp_mask(acsim_local dst);
ACSIM_API void acsim_set_cmp_mask(acsim_local src);

/* The values are those of SELMODE. */
typedef enum acsim_select_mode {
    ACSIM_SELECT_SAME_BITS, /* every repeat uses the first repeat's bits */
    ACSIM_SELECT_SCALAR,
    ACSIM_SELECT_TENSOR
} acsim_select_mode;

/* A set bit takes src0. With `bits` NULL the compare register has the bits (ACSIM_SELECT_SAME_BITS) or their
 * address. */
ACSIM_API void acsim_select(acsim_dtype type, acsim_select_mode mode, acsim_strided dst, const acsim_local *bits,
                            acsim_strided src0, acsim_strided src1, acsim_lanes lanes);
/* `mode` must be ACSIM_SELECT_SCALAR. With `scalar` NULL the compare register has it. */
ACSIM_API void acsim_select_scalar(acsim_dtype type, acsim_select_mode mode, acsim_strided dst, acsim_local bits,
                                   acsim_strided src, const uint64_t *scalar, bool scalar_first, acsim_lanes lanes);

/* Bits of the CTRL register. */
enum {
    ACSIM_CTRL_KEEP_INFINITIES = 48, /* clear: half and bfloat16 results saturate */
    ACSIM_CTRL_FLOAT8_KEEP_NAN = 50,
    ACSIM_CTRL_SATURATE_INTEGERS = 53,
    ACSIM_CTRL_COUNTER_MODE = 56,
    ACSIM_CTRL_WRAP_CASTS = 59, /* set: casts to integers keep the low bits */
    ACSIM_CTRL_GLOBAL_SATURATION = 60,
};

/* Bits `first` to `last`, both included. */
ACSIM_API uint64_t acsim_get_ctrl(uint32_t first, uint32_t last);
ACSIM_API void acsim_set_ctrl(uint32_t first, uint32_t last, uint64_t value);
ACSIM_API void acsim_reset_ctrl(uint32_t first, uint32_t last);

ACSIM_END_C

#endif
