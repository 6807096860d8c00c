/* The loops that turn lanes into bits, and bits into lanes. */
#include "ops/vector/as_float.h"

/* Ordering is the same for these as for the type. */
SIMD_INLINE i32v comparable_I32(const uint8_t *data, size_t i)
{
    return simd_load_i32(data + i * 4);
}

SIMD_INLINE i32v comparable_U32(const uint8_t *data, size_t i)
{
    return simd_load_i32(data + i * 4) ^ INT32_MIN;
}

#define DEFINE_WIDE_LOAD(TYPE, type)                                                                                   \
    SIMD_INLINE type load_##TYPE(const uint8_t *data, size_t i)                                                        \
    {                                                                                                                  \
        type x;                                                                                                        \
        memcpy(&x, data + i * sizeof x, sizeof x);                                                                     \
        return x;                                                                                                      \
    }
DEFINE_WIDE_LOAD(I64, int64_t)
DEFINE_WIDE_LOAD(U64, uint64_t)
DEFINE_WIDE_LOAD(F64, double)

/* A byte of results, from a byte each of "less", "equal" and "greater". */
SIMD_INLINE uint8_t holding(unsigned orderings, unsigned less, unsigned equal, unsigned greater)
{
    return (orderings & ORDER_LESS ? less : 0) | (orderings & ORDER_EQUAL ? equal : 0) |
           (orderings & ORDER_GREATER ? greater : 0) | (orderings & ORDER_NONE ? ~(less | equal | greater) : 0);
}

#define DEFINE_COMPARE(TYPE, load, lanes, as_bits)                                                                     \
    static void compare_##TYPE(const struct loop_args *given, size_t count)                                            \
    {                                                                                                                  \
        const struct loop_args args = *given;                                                                          \
        for (size_t i = 0; i < count; i += 8) {                                                                        \
            unsigned less = 0, equal = 0, greater = 0;                                                                 \
            for (size_t lane = 0; lane < 8; lane += (lanes)) {                                                         \
                __auto_type a = load(args.a.data, (i + lane) & args.a.index_mask);                                     \
                __auto_type b = load(args.b.data, (i + lane) & args.b.index_mask);                                     \
                less |= as_bits(a < b) << lane;                                                                        \
                equal |= as_bits(a == b) << lane;                                                                      \
                greater |= as_bits(a > b) << lane;                                                                     \
            }                                                                                                          \
            args.dst[i / 8] = holding(args.orderings, less, equal, greater);                                           \
        }                                                                                                              \
    }
/* clang-format off */
#define COMPARED_TYPES(X)                                                                                              \
    X(F16, load_F16, SIMD_LANES, simd_mask_bits)       X(F32, load_F32, SIMD_LANES, simd_mask_bits)                    \
    X(BF16, load_BF16, SIMD_LANES, simd_mask_bits)     X(F64, load_F64, 1, (unsigned))                                 \
    X(I8, load_I8, SIMD_LANES, simd_mask_bits)         X(U8, load_U8, SIMD_LANES, simd_mask_bits)                      \
    X(I16, load_I16, SIMD_LANES, simd_mask_bits)       X(U16, load_U16, SIMD_LANES, simd_mask_bits)                    \
    X(I32, comparable_I32, SIMD_LANES, simd_mask_bits) X(U32, comparable_U32, SIMD_LANES, simd_mask_bits)              \
    X(I64, load_I64, 1, (unsigned))                    X(U64, load_U64, 1, (unsigned))
/* clang-format on */
COMPARED_TYPES(DEFINE_COMPARE)

#define AS_COMPARE_ENTRY(TYPE, ...) [ACSIM_##TYPE] = compare_##TYPE,
loops_by_type SIMD_NAME(compare_loops) = {COMPARED_TYPES(AS_COMPARE_ENTRY)};

#define DEFINE_SELECT(TYPE, type, size)                                                                                \
    static void select_##TYPE(const struct loop_args *given, size_t count)                                             \
    {                                                                                                                  \
        const struct loop_args args = *given;                                                                          \
        for (size_t i = 0; i < count; i += SIMD_LANES) {                                                               \
            i32v a = simd_load_##type(args.a.data + (i * (size)&args.a.index_mask));                                   \
            i32v b = simd_load_##type(args.b.data + (i * (size)&args.b.index_mask));                                   \
            i32v takes_a = simd_bits_mask(args.selector[i / 8] >> i % 8);                                              \
            simd_store_##type(args.dst + i * (size), simd_select_i32(takes_a, a, b));                                  \
        }                                                                                                              \
    }
DEFINE_SELECT(U8, u8, 1)
DEFINE_SELECT(U16, u16, 2)
DEFINE_SELECT(U32, i32, 4)

static void select_U64(const struct loop_args *given, size_t count)
{
    const struct loop_args args = *given;
    for (size_t i = 0; i < count; i++) {
        uint64_t a = load_U64(args.a.data, i & args.a.index_mask), b = load_U64(args.b.data, i & args.b.index_mask);
        uint64_t chosen = b ^ ((a ^ b) & -(uint64_t)(args.selector[i / 8] >> i % 8 & 1));
        memcpy(args.dst + i * 8, &chosen, sizeof chosen);
    }
}

loops_by_type SIMD_NAME(select_loops) = {
    [ACSIM_U8] = select_U8, [ACSIM_U16] = select_U16, [ACSIM_U32] = select_U32, [ACSIM_U64] = select_U64};
