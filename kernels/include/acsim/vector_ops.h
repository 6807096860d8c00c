/* The element-wise instructions, and the types that each chip has them for. The C side and the C++ headers expand the
 * same rows. */
#ifndef ACSIM_VECTOR_OPS_H
#define ACSIM_VECTOR_OPS_H

/* clang-format off */

/* The sets that the rows name. Expand this inside an enum. */
#define ACSIM_AS_TYPE_SET(id, name, bits) T_##id = 1 << ACSIM_##id,
#define ACSIM_VECTOR_SETS                                                                                              \
    ACSIM_DTYPES(ACSIM_AS_TYPE_SET)                                                                                    \
    T_REAL = T_F16 | T_F32, T_INT = T_I16 | T_I32, T_UINT = T_U16 | T_U32,                                             \
    T_8 = T_I8 | T_U8, T_16 = T_I16 | T_U16, T_32 = T_I32 | T_U32, T_64 = T_I64 | T_U64,                               \
    R_NONE = 1 << ACSIM_ROUND_NONE, R_ODD = 1 << ACSIM_ROUND_ODD, R_TRUNC = 1 << ACSIM_ROUND_TRUNC,                    \
    R_FIVE = 1 << ACSIM_ROUND_RINT | 1 << ACSIM_ROUND_FLOOR | 1 << ACSIM_ROUND_CEIL | 1 << ACSIM_ROUND_AWAY | R_TRUNC, \
    R_SIX = R_NONE | R_FIVE

/* Instructions whose operands share one type. `sources` is UNARY, BINARY, or SCALAR for a tensor and a scalar.
 * `overloads` picks the C++ signatures, and `arithmetic` the loop.
 *    id             Ascend C     sources overloads arithmetic   dav-2201        dav-3510 adds */
#define ACSIM_VECTOR_OPS(X)                                                                                            \
    X(ABS,           Abs,         UNARY,  USUAL,   ABS,          T_REAL,         T_INT | T_I8 | T_I64)                 \
    X(RELU,          Relu,        UNARY,  USUAL,   RELU,         T_REAL | T_I32, T_I64)                                \
    X(NEG,           Neg,         UNARY,  COUNTED, NEG,          0,              T_REAL | T_INT | T_I8 | T_I64)        \
    X(NOT,           Not,         UNARY,  USUAL,   NOT,          T_16,           T_8 | T_32 | T_64 | T_REAL)           \
    X(EXP,           Exp,         UNARY,  TUNED,   EXP,          T_REAL,         0)                                    \
    X(LN,            Ln,          UNARY,  TUNED,   LN,           T_REAL,         0)                                    \
    X(SQRT,          Sqrt,        UNARY,  TUNED,   SQRT,         T_REAL,         0)                                    \
    X(RSQRT,         Rsqrt,       UNARY,  TUNED,   RSQRT,        T_REAL,         0)                                    \
    X(RECIPROCAL,    Reciprocal,  UNARY,  TUNED,   RECIPROCAL,   T_REAL,         T_64)                                 \
    X(TRUNCATE,      Truncate,    UNARY,  OWN,     WHOLE,        0,              T_REAL | T_BF16)                      \
    X(ADD,           Add,         BINARY, USUAL,   ADD,          T_REAL | T_INT, T_BF16 | T_UINT | T_8 | T_64)         \
    X(SUB,           Sub,         BINARY, USUAL,   SUB,          T_REAL | T_INT, T_BF16 | T_UINT | T_8 | T_64)         \
    X(MUL,           Mul,         BINARY, USUAL,   MUL,          T_REAL | T_INT, T_BF16 | T_UINT | T_64)               \
    X(DIV,           Div,         BINARY, TUNED,   DIV,          T_REAL,         T_16 | T_32 | T_64)                   \
    X(MAX,           Max,         BINARY, USUAL,   MAX,          T_REAL | T_INT, T_BF16 | T_UINT | T_8 | T_64)         \
    X(MIN,           Min,         BINARY, USUAL,   MIN,          T_REAL | T_INT, T_BF16 | T_UINT | T_8 | T_64)         \
    X(AND,           And,         BINARY, USUAL,   AND,          T_16 | T_32,    T_8 | T_64)                           \
    X(OR,            Or,          BINARY, USUAL,   OR,           T_16 | T_32,    T_8 | T_64)                           \
    X(SHIFT_LEFT_BY, ShiftLeft,   BINARY, OWN,     LEFT_BY,      0,              T_8 | T_16 | T_32 | T_64)             \
    X(SHIFT_RIGHT_BY, ShiftRight, BINARY, OWN,     RIGHT_BY,     0,              T_8 | T_16 | T_32 | T_64)             \
    X(PRELU,         Prelu,       BINARY, COUNTED, LEAKY_RELU,   0,              T_REAL)                               \
    X(ADD_RELU,      AddRelu,     BINARY, USUAL,   ADD_RELU,     T_REAL | T_I16, T_64)                                 \
    X(SUB_RELU,      SubRelu,     BINARY, USUAL,   SUB_RELU,     T_REAL | T_I16, T_64)                                 \
    X(ABS_SUB,       AbsSub,      BINARY, COUNTED, ABS_SUB,      0,              T_REAL)                               \
    X(EXP_SUB,       ExpSub,      BINARY, OWN,     EXP_SUB,      0,              T_F32)                                \
    X(MUL_ADD_DST,   MulAddDst,   BINARY, MIXED,   ACCUMULATE,   T_REAL,         T_64)                                 \
    X(FUSED_MUL_ADD, FusedMulAdd, BINARY, USUAL,   MUL_ADD,      T_REAL,         T_BF16 | T_64)                        \
    X(MUL_ADD_RELU,  MulAddRelu,  BINARY, USUAL,   MUL_ADD_RELU, T_REAL,         T_64)                                 \
    X(ADD_RELU_CAST, AddReluCast, BINARY, MIXED,   ADD_RELU,     0,              0)                                    \
    X(SUB_RELU_CAST, SubReluCast, BINARY, MIXED,   SUB_RELU,     0,              0)                                    \
    X(MUL_CAST,      MulCast,     BINARY, MIXED,   MUL,          0,              0)                                    \
    X(ADD_DEQ_RELU,  AddDeqRelu,  BINARY, MIXED,   ADD_DEQ_RELU, 0,              0)                                    \
    X(ADDS,          Adds,        SCALAR, FREE,    ADD,          T_REAL | T_INT, T_BF16 | T_8 | T_64)                  \
    X(SUBS,          Subs,        SCALAR, NEW,     SUB,          0,              T_REAL | T_INT | T_BF16 | T_64)       \
    X(MULS,          Muls,        SCALAR, FREE,    MUL,          T_REAL | T_INT, T_BF16 | T_64)                        \
    X(DIVS,          Divs,        SCALAR, NEW,     DIV,          0,              T_REAL | T_64)                        \
    X(MAXS,          Maxs,        SCALAR, FREE,    MAX,          T_REAL | T_INT, T_BF16 | T_8 | T_64)                  \
    X(MINS,          Mins,        SCALAR, FREE,    MIN,          T_REAL | T_INT, T_BF16 | T_8 | T_64)                  \
    X(ANDS,          Ands,        SCALAR, NEW,     AND,          0,              T_16 | T_64)                          \
    X(ORS,           Ors,         SCALAR, NEW,     OR,           0,              T_16 | T_64)                          \
    X(SHIFT_LEFT,    ShiftLeft,   SCALAR, USUAL,   LEFT,         T_16 | T_32,    T_8 | T_64)                           \
    X(SHIFT_RIGHT,   ShiftRight,  SCALAR, USUAL,   RIGHT,        T_16 | T_32,    T_8 | T_64)                           \
    X(LEAKY_RELU,    LeakyRelu,   SCALAR, USUAL,   LEAKY_RELU,   T_REAL,         0)                                    \
    X(AXPY,          Axpy,        SCALAR, OWN,     ACCUMULATE,   T_REAL,         T_BF16 | T_64)                        \
    X(MULS_CAST,     MulsCast,    SCALAR, OWN,     MUL,          0,              0)

/* Those of the above whose result has another type: id, from, to, the first chip that has it. */
#define ACSIM_MIXED_OPS(X)                                                                                             \
    X(MUL_ADD_DST, F16, F32, 2201)   X(AXPY, F16, F32, 2201)          X(EXP_SUB, F16, F32, 3510)                       \
    X(ADD_RELU_CAST, F16, I8, 2201)  X(ADD_RELU_CAST, I16, I8, 2201)  X(ADD_RELU_CAST, F32, F16, 2201)                 \
    X(ADD_RELU_CAST, I64, F32, 3510) X(ADD_RELU_CAST, I64, I32, 3510)                                                  \
    X(SUB_RELU_CAST, F16, I8, 2201)  X(SUB_RELU_CAST, I16, I8, 2201)  X(SUB_RELU_CAST, F32, F16, 2201)                 \
    X(SUB_RELU_CAST, I64, F32, 3510) X(SUB_RELU_CAST, I64, I32, 3510)                                                  \
    X(MUL_CAST, F16, I8, 2201)       X(MUL_CAST, F16, U8, 2201)                                                        \
    X(MUL_CAST, I64, F32, 3510)      X(MUL_CAST, I64, I32, 3510)                                                       \
    X(MULS_CAST, F32, F16, 3510)     X(ADD_DEQ_RELU, I32, F16, 2201)

/* Cast: from, to, rounding modes, the first chip that has it. */
#define ACSIM_NARROW_CASTS(X)                                                                                          \
    X(I4, F16, R_NONE, 2201)   X(I4, I16, R_NONE, 3510)   X(I4, BF16, R_NONE, 3510)                                    \
    X(I8, F16, R_NONE, 2201)   X(I8, I16, R_NONE, 3510)   X(I8, I32, R_NONE, 3510)                                     \
    X(U8, F16, R_NONE, 2201)   X(U8, U16, R_NONE, 3510)   X(U8, U32, R_NONE, 3510)                                     \
    X(I16, F16, R_SIX, 2201)   X(I16, F32, R_NONE, 2201)  X(I16, I4, R_NONE, 3510)   X(I16, U8, R_NONE, 3510)          \
    X(I16, I32, R_NONE, 3510)  X(I16, U32, R_NONE, 3510)  X(U16, U8, R_NONE, 3510)   X(U16, U32, R_NONE, 3510)         \
    X(F16, I4, R_SIX, 2201)    X(F16, I8, R_SIX, 2201)    X(F16, U8, R_SIX, 2201)    X(F16, I16, R_FIVE, 2201)         \
    X(F16, I32, R_FIVE, 2201)  X(F16, F32, R_NONE, 2201)  X(F16, BF16, R_FIVE, 3510)                                   \
    X(BF16, I32, R_FIVE, 2201) X(BF16, F32, R_NONE, 2201) X(BF16, F16, R_FIVE, 3510)                                   \
    X(I32, I16, R_NONE, 2201)  X(I32, F32, R_SIX, 2201)   X(I32, F16, R_SIX | R_ODD, 2201)                             \
    X(I32, U8, R_NONE, 3510)   X(I32, U16, R_NONE, 3510)                                                               \
    X(U32, U8, R_NONE, 3510)   X(U32, I16, R_NONE, 3510)  X(U32, U16, R_NONE, 3510)                                    \
    X(F32, I16, R_FIVE, 2201)  X(F32, I32, R_FIVE, 2201)  X(F32, BF16, R_FIVE, 2201) X(F32, F32, R_FIVE, 2201)         \
    X(F32, F16, R_SIX | R_ODD, 2201)
#define ACSIM_WIDE_CASTS(X)                                                                                            \
    X(I32, I64, R_NONE, 2201)  X(F32, I64, R_FIVE, 2201)  X(I64, I32, R_NONE, 2201)  X(I64, F32, R_FIVE, 2201)         \
    X(I64, F64, R_FIVE, 3510)  X(F64, BF16, R_FIVE, 3510) X(F64, F32, R_FIVE, 3510)  X(F64, I32, R_TRUNC, 3510)        \
    X(F64, I64, R_TRUNC, 3510)
#define ACSIM_CASTS(X) ACSIM_NARROW_CASTS(X) ACSIM_WIDE_CASTS(X)

/* The instructions with calls of their own: id, types on dav-2201, what dav-3510 adds. */
#define ACSIM_OTHER_OPS(X)                                                                                             \
    X(DUPLICATE, T_REAL | T_BF16 | T_16 | T_32, T_8 | T_64 | T_BOOL)                                                   \
    X(COMPARE,   T_REAL | T_I32,                T_BF16 | T_8 | T_16 | T_U32 | T_64 | T_F64)                            \
    X(SELECT,    T_REAL,                        T_BF16 | T_8 | T_16 | T_32 | T_64)                                     \
    X(MULL,      0,                             T_32)

/* clang-format on */

#endif
