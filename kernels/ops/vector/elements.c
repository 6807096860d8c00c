/* Loops of one element at a time: casts between 64-bit and floating-point types, casts that wrap, and integer
 * arithmetic that saturates. */
#include "ops/vector/loops.h"

#include <string.h>

/* A number as +-significand * 2^exponent. Infinities have an exponent beyond every format's. */
struct exact {
    bool negative;
    bool is_nan;
    int exponent;
    uint64_t significand;
};

enum { INFINITE_EXPONENT = 4096 };

static inline uint64_t load_bits(const uint8_t *data, size_t i, uint32_t bits)
{
    uint64_t value = 0;
    if (bits == 64)
        memcpy(&value, data + i * 8, 8);
    else if (bits == 32)
        memcpy(&value, data + i * 4, 4);
    else if (bits == 16)
        memcpy(&value, data + i * 2, 2);
    else
        value = bits == 8 ? data[i] : data[i / 2] >> i % 2 * 4 & 15;
    return value;
}

/* Elements are stored in order, so an odd nibble follows its even one. */
static inline void store_bits(uint8_t *data, size_t i, uint32_t bits, uint64_t value)
{
    if (bits == 64)
        memcpy(data + i * 8, &value, 8);
    else if (bits == 32)
        memcpy(data + i * 4, &value, 4);
    else if (bits == 16)
        memcpy(data + i * 2, &value, 2);
    else if (bits == 8)
        data[i] = (uint8_t)value;
    else
        data[i / 2] = (uint8_t)(i % 2 ? data[i / 2] | value << 4 : value & 15);
}

static inline bool is_signed(acsim_dtype type)
{
    return type_in(type, T_I4 | T_I8 | T_INT | T_I64);
}

static inline int64_t sign_extended(uint64_t value, uint32_t bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* 0 for an integer type. */
static inline int fraction_bits(acsim_dtype type)
{
    return type == ACSIM_F16 ? 10 : type == ACSIM_BF16 ? 7 : type == ACSIM_F32 ? 23 : type == ACSIM_F64 ? 52 : 0;
}

/* The exponent of the format's smallest step. */
static inline int least_exponent(uint32_t bits, int fraction)
{
    return 2 - (1 << (bits - 2 - fraction)) - fraction;
}

static inline struct exact decode(uint64_t value, acsim_dtype type, uint32_t bits)
{
    bool negative = value >> (bits - 1);
    int fraction = fraction_bits(type);
    if (!fraction) {
        negative = negative && is_signed(type);
        return (struct exact){negative, false, 0, negative ? -(uint64_t)sign_extended(value, bits) : value};
    }
    uint64_t unit = UINT64_C(1) << fraction, significand = value & (unit - 1);
    int all_ones = (1 << (bits - 1 - fraction)) - 1, biased = (int)(value >> fraction) & all_ones;
    if (biased == all_ones)
        return (struct exact){negative, significand != 0, INFINITE_EXPONENT, 1};
    int exponent = least_exponent(bits, fraction) + (biased ? biased - 1 : 0);
    return (struct exact){negative, false, exponent, biased ? significand | unit : significand};
}

/* The magnitude in steps of 2^exponent, which is above x's. */
static inline uint64_t rounded_steps(struct exact x, int exponent, acsim_rounding rounding)
{
    const uint64_t half = UINT64_C(1) << 63;
    int dropped = exponent - x.exponent;
    uint64_t kept = dropped < 64 ? x.significand >> dropped : 0;
    uint64_t rest = dropped <= 64 ? x.significand << (64 - dropped) : x.significand != 0;
    switch (rounding) {
    case ACSIM_ROUND_FLOOR:
        return kept + (x.negative & (rest != 0));
    case ACSIM_ROUND_CEIL:
        return kept + (!x.negative & (rest != 0));
    case ACSIM_ROUND_AWAY:
        return kept + (rest >= half);
    case ACSIM_ROUND_TRUNC:
        return kept;
    default:
        return kept + (rest > half - (kept & 1));
    }
}

static inline uint64_t encode_integer(struct exact x, const struct loop_args *args)
{
    if (x.is_nan)
        return 0;
    bool huge = x.exponent > 0 && x.exponent > __builtin_clzll(x.significand);
    uint64_t magnitude = x.exponent < 0    ? rounded_steps(x, 0, args->rounding)
                         : x.exponent < 64 ? x.significand << x.exponent
                                           : 0;
    uint64_t limit = UINT64_MAX >> (64 - args->dst_bits);
    limit = is_signed(args->to) ? limit / 2 + x.negative : x.negative ? 0 : limit;
    if (args->wrap ? x.exponent == INFINITE_EXPONENT : huge || magnitude > limit)
        magnitude = limit;
    return x.negative ? -magnitude : magnitude;
}

static inline uint64_t encode_float(struct exact x, const struct loop_args *args)
{
    int fraction = fraction_bits(args->to), least = least_exponent(args->dst_bits, fraction);
    uint64_t sign = UINT64_C(1) << (args->dst_bits - 1), infinity = (sign - 1) >> fraction << fraction;
    bool saturate = args->saturate && args->dst_bits == 16;
    if (x.is_nan)
        return saturate ? 0 : sign - 1;

    uint64_t magnitude = 0;
    if (x.significand) {
        int step = x.exponent + 63 - __builtin_clzll(x.significand) - fraction;
        step = step < least ? least : step;
        uint64_t steps =
            step > x.exponent ? rounded_steps(x, step, args->rounding) : x.significand << (x.exponent - step);
        /* The leading bit, and a carry out of the rounding, add to the exponent. */
        magnitude = x.exponent == INFINITE_EXPONENT ? infinity : ((uint64_t)(step - least) << fraction) + steps;
    }
    if (magnitude >= infinity) {
        bool inwards = args->rounding == ACSIM_ROUND_TRUNC ||
                       args->rounding == (x.negative ? ACSIM_ROUND_CEIL : ACSIM_ROUND_FLOOR);
        magnitude = infinity - (saturate || (inwards && x.exponent != INFINITE_EXPONENT));
    }
    return x.negative ? sign | magnitude : magnitude;
}

static inline __attribute__((always_inline)) void cast_between(struct loop_args args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct exact x = decode(load_bits(args.a.data, i, args.source_bits), args.from, args.source_bits);
        store_bits(args.dst, i, args.dst_bits,
                   fraction_bits(args.to) ? encode_float(x, &args) : encode_integer(x, &args));
    }
}

static inline struct loop_args typed(struct loop_args args, acsim_dtype to, uint32_t dst_bits, acsim_dtype from,
                                     uint32_t source_bits)
{
    args.to = to;
    args.dst_bits = dst_bits;
    args.from = from;
    args.source_bits = source_bits;
    return args;
}

void cast_elements(const struct loop_args *args, size_t count)
{
    /* The two common pairs get code of their own. */
    if (args->to == ACSIM_I64 && args->from == ACSIM_F32)
        cast_between(typed(*args, ACSIM_I64, 64, ACSIM_F32, 32), count);
    else if (args->to == ACSIM_F32 && args->from == ACSIM_I64)
        cast_between(typed(*args, ACSIM_F32, 32, ACSIM_I64, 64), count);
    else
        cast_between(*args, count);
}

static __int128 load_integer(struct loop_source source, size_t i, const struct loop_args *args)
{
    uint64_t value = load_bits(source.data, i & source.index_mask, args->source_bits);
    return is_signed(args->from) ? (__int128)sign_extended(value, args->source_bits) : (__int128)value;
}

void saturate_elements(const struct loop_args *args, size_t count)
{
    __int128 highest = UINT64_MAX >> (64 - args->dst_bits + is_signed(args->to));
    __int128 lowest = is_signed(args->to) ? -highest - 1 : 0;
    for (size_t i = 0; i < count; i++) {
        __int128 a = load_integer(args->a, i, args), b = load_integer(args->b, i, args), x = a + b;
        if (args->arithmetic == ARITH_SUB)
            x = a - b;
        else if (args->arithmetic == ARITH_MUL)
            /* Only a product of two uint64 can pass 127 bits. */
            x = a > INT64_MAX && b > 1 ? highest : a * b;
        store_bits(args->dst, i, args->dst_bits, (uint64_t)(x < lowest ? lowest : x > highest ? highest : x));
    }
}
