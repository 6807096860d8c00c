/* Integer arithmetic, a register at a time. It wraps. */
#include "ops/simd/simd.h"
#include "ops/vector/loops.h"

#define PICK(condition, yes, no) (((lanes)(condition) & (yes)) | (~(lanes)(condition) & (no)))
#define RELU(x) ((lanes)(x) & (lanes)((lanes)(x) > 0))

/* Shifts by the width or more leave only the sign. A left shift of a signed number keeps its sign bit. */
#define LEFT(amount) ((ua << (amount) & ~sign & (bits)(ub < WIDTH)) | (ua & sign & (bits)(ub <= WIDTH)))
#define RIGHT(amount) PICK(ub < WIDTH, a >> (amount), IS_SIGNED ? a >> (WIDTH - 1) : (lanes){0})

/* Neither a division by zero, which gives all ones, nor the lowest number over -1 may trap. */
#define IS_MINUS_ONE(x) ((lanes)((x) + 1 == 0) & (element)-IS_SIGNED)
#define QUOTIENT(x, y)                                                                                                 \
    (PICK(IS_MINUS_ONE((bits)(y)), (lanes)(-(bits)(x)),                                                                \
          (x) / PICK((lanes)((y) == 0) | IS_MINUS_ONE((bits)(y)), 1, y)) |                                             \
     (lanes)((y) == 0))

enum { UNSIGNED = T_U8 | T_UINT | T_U64, SIGNED = T_I8 | T_INT | T_I64, EVERY = UNSIGNED | SIGNED };

/* a and b are the sources, d is dst; ua, ub and ud are the same without a sign. */
/* clang-format off */
#define INTEGER_ARITHMETIC(X)                                                                                          \
    X(COPY,          UNSIGNED,           a)                                                                            \
    X(NOT,           UNSIGNED,           ~a)                                                                           \
    X(NEG,           UNSIGNED,           -ua)                                                                          \
    X(ABS,           SIGNED,             PICK(a > 0, a, (lanes)-ua))                                                   \
    X(RELU,          T_I32 | T_I64,      RELU(a))                                                                      \
    X(RECIPROCAL,    T_64,               QUOTIENT((lanes){0} + 1, a))                                                  \
    X(ADD,           UNSIGNED,           ua + ub)                                                                      \
    X(SUB,           UNSIGNED,           ua - ub)                                                                      \
    X(MUL,           UNSIGNED,           ua * ub)                                                                      \
    X(DIV,           T_16 | T_32 | T_64, QUOTIENT(a, b))                                                               \
    X(MAX,           EVERY,              PICK(a > b, a, b))                                                            \
    X(MIN,           EVERY,              PICK(a < b, a, b))                                                            \
    X(AND,           UNSIGNED,           a & b)                                                                        \
    X(OR,            UNSIGNED,           a | b)                                                                        \
    X(LEFT,          EVERY,              LEFT(scalar % WIDTH))                                                         \
    X(RIGHT,         EVERY,              RIGHT(scalar % WIDTH))                                                        \
    X(RIGHT_ROUNDED, T_INT,              RIGHT(scalar % WIDTH) + (a >> (scalar - 1) % WIDTH & 1))                      \
    X(LEFT_BY,       EVERY,              LEFT(ub % WIDTH))                                                             \
    X(RIGHT_BY,      EVERY,              RIGHT((lanes)(ub % WIDTH)))                                                   \
    X(ADD_RELU,      T_I16 | T_64,       RELU(ua + ub))                                                                \
    X(SUB_RELU,      T_I16 | T_64,       RELU(ua - ub))                                                                \
    X(ACCUMULATE,    T_U64,              ua * ub + ud)                                                                 \
    X(MUL_ADD,       T_U64,              ua * ud + ub)                                                                 \
    X(MUL_ADD_RELU,  T_64,               RELU(ua * ud + ub))

#define EACH_INTEGER(X, ...)                                                                                           \
    X(I8, int8_t, uint8_t, __VA_ARGS__)     X(U8, uint8_t, uint8_t, __VA_ARGS__)                                       \
    X(I16, int16_t, uint16_t, __VA_ARGS__)  X(U16, uint16_t, uint16_t, __VA_ARGS__)                                    \
    X(I32, int32_t, uint32_t, __VA_ARGS__)  X(U32, uint32_t, uint32_t, __VA_ARGS__)                                    \
    X(I64, int64_t, uint64_t, __VA_ARGS__)  X(U64, uint64_t, uint64_t, __VA_ARGS__)
/* clang-format on */

/* Loops that no table names are dropped before they are optimised. */
#define DEFINE_LOOP(TYPE, type, unsigned_type, id, types, expression)                                                  \
    __attribute__((unused)) static void id##_##TYPE(const struct loop_args *given, size_t count)                       \
    {                                                                                                                  \
        typedef type element;                                                                                          \
        typedef SIMD_REGISTER(type) lanes;                                                                             \
        typedef SIMD_REGISTER(unsigned_type) bits;                                                                     \
        const struct loop_args args = *given;                                                                          \
        enum { WIDTH = sizeof(element) * 8, IS_SIGNED = (T_##TYPE & SIGNED) != 0 };                                    \
        __attribute__((unused)) const bits sign = ((bits){0} + IS_SIGNED) << (WIDTH - 1);                              \
        __attribute__((unused)) const unsigned scalar = args.b.data[0];                                                \
        for (size_t at = 0; at < count * sizeof(element); at += sizeof(lanes)) {                                       \
            lanes a, b, d;                                                                                             \
            memcpy(&a, args.a.data + (at & args.a.index_mask), sizeof a);                                              \
            memcpy(&b, args.b.data + (at & args.b.index_mask), sizeof b);                                              \
            memcpy(&d, args.dst + at, sizeof d);                                                                       \
            __attribute__((unused)) bits ua = (bits)a, ub = (bits)b, ud = (bits)d;                                     \
            d = (lanes)(expression);                                                                                   \
            memcpy(args.dst + at, &d, sizeof d);                                                                       \
        }                                                                                                              \
    }
#define DEFINE_LOOPS(...) EACH_INTEGER(DEFINE_LOOP, __VA_ARGS__)
INTEGER_ARITHMETIC(DEFINE_LOOPS) /* NOLINT(misc-redundant-expression) */

/* A loop that the compiler widens by itself. */
#define DEFINE_MUL_HIGH(TYPE, type, wide_type)                                                                         \
    static void MUL_HIGH_##TYPE(const struct loop_args *given, size_t count)                                           \
    {                                                                                                                  \
        const struct loop_args args = *given;                                                                          \
        for (size_t at = 0; at < count * sizeof(type); at += LOOP_STEP * sizeof(type)) {                               \
            type a[LOOP_STEP], b[LOOP_STEP];                                                                           \
            memcpy(a, args.a.data + at, sizeof a);                                                                     \
            memcpy(b, args.b.data + at, sizeof b);                                                                     \
            for (int i = 0; i < LOOP_STEP; i++)                                                                        \
                a[i] = (type)((wide_type)a[i] * b[i] >> 32);                                                           \
            memcpy(args.dst + at, a, sizeof a);                                                                        \
        }                                                                                                              \
    }
DEFINE_MUL_HIGH(I32, int32_t, int64_t)
DEFINE_MUL_HIGH(U32, uint32_t, uint64_t)

#define AS_ENTRY(TYPE, type, unsigned_type, id, types, expression)                                                     \
    [ARITH_##id][ACSIM_##TYPE] = (types)&T_##TYPE ? id##_##TYPE : NULL,
#define AS_ENTRIES(...) EACH_INTEGER(AS_ENTRY, __VA_ARGS__)

loops_by_type SIMD_NAME(integer_loops)[ARITH_COUNT] = {[ARITH_MUL_HIGH][ACSIM_I32] = MUL_HIGH_I32,
                                                       [ARITH_MUL_HIGH][ACSIM_U32] = MUL_HIGH_U32,
                                                       INTEGER_ARITHMETIC(AS_ENTRIES)};
