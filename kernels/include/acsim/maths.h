/* The high-level library's maths and activations. <acsim/library.h> says what all such calls have in common. */
#ifndef ACSIM_MATHS_H
#define ACSIM_MATHS_H

#include <acsim/core.h>
#include <acsim/sizing.h>

ACSIM_BEGIN_C

/* The element-wise functions. `overloads` picks the C++ signatures, and `sizing` the host's functions. The sets of
 * types are those of vector_ops.h. `half` and `float` say how many copies of a source the temporary holds, for
 * elements of two bytes and of four. The traits are explained in library/maths/functions.h.
 *    id            Ascend C      overloads sizing  dav-2201        dav-3510 adds half float traits */
// clang-format off
#define ACSIM_MATHS(X)                                                                                                 \
    X(ACOS,         Acos,         UNARY,    USUAL,  T_REAL,         0,            6,   2,    0)                        \
    X(ACOSH,        Acosh,        UNARY,    USUAL,  T_REAL,         0,            2,   1,    0)                        \
    X(ASIN,         Asin,         UNARY,    USUAL,  T_REAL,         0,            6,   2,    0)                        \
    X(ASINH,        Asinh,        UNARY,    USUAL,  T_REAL,         0,            3,   3,    0)                        \
    X(ATAN,         Atan,         TUNED,    USUAL,  T_REAL,         0,            12,  5,    0)                        \
    X(ATANH,        Atanh,        UNARY,    USUAL,  T_REAL,         0,            4,   1,    0)                        \
    X(AXPY,         Axpy,         OWN,      USUAL,  T_REAL,         0,            4,   1,    NO_FLOAT_TMP)             \
    X(CEIL,         Ceil,         COUNTED,  USUAL,  T_REAL,         0,            2,   1,    NO_FLOAT_TMP)             \
    X(CLAMP_MAX,    ClampMax,     CLAMP,    OWN,    T_REAL,         0,            1,   1,    NO_TMP)                   \
    X(CLAMP_MIN,    ClampMin,     CLAMP,    OWN,    T_REAL,         0,            1,   1,    NO_TMP)                   \
    X(COS,          Cos,          TUNED,    TUNED,  T_REAL,         0,            8,   3,    REUSES)                   \
    X(COSH,         Cosh,         UNARY,    USUAL,  T_REAL,         0,            6,   2,    0)                        \
    X(DIGAMMA,      Digamma,      COUNTED,  CHIP,   T_REAL,         0,            16,  7,    REUSES)                   \
    X(ERF,          Erf,          TUNED,    USUAL,  T_REAL,         0,            8,   3,    0)                        \
    X(ERFC,         Erfc,         UNARY,    USUAL,  T_REAL,         0,            16,  7,    0)                        \
    X(FLOOR,        Floor,        COUNTED,  USUAL,  T_REAL,         0,            2,   0,    0)                        \
    X(FMOD,         Fmod,         OWN,      USUAL,  T_REAL,         0,            8,   1,    NO_FLOAT_TMP | IN_DST)    \
    X(FRAC,         Frac,         UNARY,    USUAL,  T_REAL,         0,            4,   0,    0)                        \
    X(LGAMMA,       Lgamma,       COUNTED,  CHIP,   T_REAL,         0,            26,  8,    REUSES)                   \
    X(LOG,          Log,          BARE,     USUAL,  T_REAL,         0,            0,   0,    0)                        \
    X(LOG2,         Log2,         UNARY,    USUAL,  T_REAL,         0,            2,   0,    0)                        \
    X(LOG10,        Log10,        BARE,     USUAL,  T_REAL,         0,            0,   0,    HALVES_ON_2201)           \
    X(POWER,        Power,        OWN,      OWN,    T_REAL | T_I32, T_BF16 | T_8 | T_16 | T_U32, 14, 4, 0)             \
    X(ROUND,        Round,        COUNTED,  OWN,    T_REAL,         0,            1,   0,    IN_PLACE)                 \
    X(SIGN,         Sign,         UNARY,    USUAL,  T_REAL,         0,            3,   3,    HALVES | IN_DST)          \
    X(SIN,          Sin,          TUNED,    TUNED,  T_REAL,         0,            8,   3,    REUSES)                   \
    X(SINH,         Sinh,         UNARY,    USUAL,  T_REAL,         0,            4,   1,    0)                        \
    X(TAN,          Tan,          UNARY,    USUAL,  T_REAL,         0,            10,  4,    0)                        \
    X(TANH,         Tanh,         TUNED,    USUAL,  T_REAL,         0,            4,   1,    0)                        \
    X(TRUNC,        Trunc,        UNARY,    USUAL,  T_REAL,         0,            2,   1,    NO_FLOAT_TMP | IN_PLACE)  \
    X(XOR,          Xor,          BINARY,   USUAL,  T_16,           0,            1,   1,    0)                        \
    X(GELU,         Gelu,         GELU,     OWN,    T_REAL,         0,            6,   3,    HALVES | IN_PLACE)        \
    X(FAST_GELU,    FasterGelu,   GELU,     OWN,    T_REAL,         0,            6,   3,    HALVES | IN_PLACE)        \
    X(FAST_GELU_V2, FasterGeluV2, GELU,     OWN,    T_REAL,         0,            6,   3,    HALVES | IN_PLACE)        \
    X(GEGLU,        GeGLU,        BINARY,   USUAL,  T_REAL,         0,            4,   0,    IN_DST)                   \
    X(REGLU,        ReGlu,        OWN,      SIZES,  T_REAL | T_BF16, 0,           6,   1,    NO_FLOAT_TMP)             \
    X(SIGMOID,      Sigmoid,      UNARY,    SIZES,  T_REAL,         0,            1,   1,    HALVES_ON_2201)           \
    X(SILU,         Silu,         OWN,      BRIEF,  T_REAL,         0,            0,   0,    HALVES | IN_DST)          \
    X(SWIGLU,       SwiGLU,       OWN,      OWN,    T_REAL,         0,            6,   0,    IN_DST)                   \
    X(SWISH,        Swish,        OWN,      BRIEF,  T_REAL,         0,            0,   0,    HALVES | IN_DST)
// clang-format on

#define ACSIM_AS_ID(id, ...) ACSIM_MATHS_##id,
typedef enum acsim_maths_id { ACSIM_MATHS(ACSIM_AS_ID) ACSIM_MATHS_COUNT } acsim_maths_id;
#undef ACSIM_AS_ID

enum {
    ACSIM_MATHS_REUSE_SOURCE = 1, /* some functions then need less of a temporary, and spoil a float source */
    ACSIM_MATHS_PRECISE = 2,      /* the Gelus' highPrecision, or on dav-3510 the algorithm that is not the default */
    ACSIM_MATHS_RECIPROCAL = 4,   /* the Gelus' highPerformance */
    ACSIM_MATHS_FLOAT_DST = 8,    /* Axpy adds halves to floats */
    ACSIM_MATHS_ONE_TENSOR = 16,  /* for sizing Power: its base or its exponent is a scalar */
};

typedef struct acsim_maths {
    acsim_maths_id id;
    acsim_dtype type;
    uint32_t options;
} acsim_maths;

/* dst[i] = function(src0[i], src1[i]). `scalar` stands for a source that is NULL: a Clamp's bound, Axpy's factor, the
 * beta of Swish, either side of Power. It is also the beta of SwiGLU. */
ACSIM_API void acsim_maths_apply(acsim_maths function, acsim_local dst, const acsim_local *src0,
                                 const acsim_local *src1, double scalar, const acsim_local *tmp, int64_t count);

ACSIM_API acsim_tmp_size acsim_maths_tmp_size(acsim_maths function, acsim_arch arch, int64_t count);
ACSIM_API acsim_tmp_factors acsim_maths_tmp_factors(acsim_maths function, acsim_arch arch);

/* CumSum: running sums, kept in float, along each row or else down each column. `last_row` may be NULL. */
ACSIM_API void acsim_cumsum(acsim_dtype type, acsim_local dst, const acsim_local *last_row, acsim_local src,
                            const acsim_local *tmp, uint32_t rows, uint32_t columns, bool along_rows);
ACSIM_API acsim_tmp_size acsim_cumsum_tmp_size(uint32_t element_size, uint32_t rows, uint32_t columns, bool along_rows);

ACSIM_END_C

#endif
