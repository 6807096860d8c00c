#include "vector/numbers.h"

#include <math.h>
#include <string.h>

struct format {
    int fraction_bits, bias;
};

static struct format format_of(acsim_dtype type)
{
    static const struct format FORMATS[ACSIM_DTYPE_COUNT] = {
        [ACSIM_F16] = {10, 15}, [ACSIM_BF16] = {7, 127}, [ACSIM_F32] = {23, 127}, [ACSIM_F64] = {52, 1023}};
    return FORMATS[type];
}

bool is_float(acsim_dtype type)
{
    return format_of(type).bias != 0;
}

bool is_signed(acsim_dtype type)
{
    return acsim_dtype_name(type)[0] == 'i';
}

static uint64_t ones(uint32_t width)
{
    return UINT64_MAX >> (64 - width);
}

uint64_t bits_at(const uint8_t *memory, uint64_t position, uint32_t width)
{
    uint64_t bits = 0;
    memcpy(&bits, memory + position / 8, (width + 7) / 8);
    return bits >> position % 8 & ones(width);
}

void set_bits_at(uint8_t *memory, uint64_t position, uint32_t width, uint64_t bits)
{
    if (width < 8)
        bits = (memory[position / 8] & ~(ones(width) << position % 8)) | (bits & ones(width)) << position % 8;
    memcpy(memory + position / 8, &bits, (width + 7) / 8);
}

number value_of(acsim_dtype type, uint64_t bits)
{
    uint32_t width = acsim_dtype_bits(type);
    bool top = bits >> (width - 1) & 1;
    if (!is_float(type))
        return (number)bits - (top && is_signed(type) ? ldexpl(1, (int)width) : 0);
    struct format format = format_of(type);
    int exponent = (int)((bits & ones(width - 1)) >> format.fraction_bits);
    number fraction = ldexpl((number)(bits & ones(format.fraction_bits)), -format.fraction_bits);
    number size = exponent ? ldexpl(1 + fraction, exponent - format.bias) : ldexpl(fraction, 1 - format.bias);
    if (exponent == 2 * format.bias + 1)
        size = fraction ? NAN : INFINITY;
    return top ? -size : size;
}

number whole(number value, acsim_rounding rounding)
{
    switch (rounding) {
    case ACSIM_ROUND_FLOOR:
        return floorl(value);
    case ACSIM_ROUND_CEIL:
        return ceill(value);
    case ACSIM_ROUND_AWAY:
        return roundl(value);
    case ACSIM_ROUND_TRUNC:
        return truncl(value);
    case ACSIM_ROUND_ODD:
        return fmodl(floorl(value), 2) ? floorl(value) : ceill(value);
    default:
        return rintl(value);
    }
}

static uint64_t float_bits(acsim_dtype type, number value, acsim_rounding rounding)
{
    struct format format = format_of(type);
    uint64_t all = ones(acsim_dtype_bits(type) - 1), infinity = all & ~ones(format.fraction_bits);
    uint64_t sign = signbit(value) ? all + 1 : 0;
    if (isnan(value))
        return all;
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : infinity);
    int exponent = ilogbl(value) < 1 - format.bias ? 1 - format.bias : ilogbl(value);
    number steps = fabsl(whole(ldexpl(value, format.fraction_bits - exponent), rounding));
    if (ldexpl(steps, exponent - format.fraction_bits) <= value_of(type, infinity - 1))
        return sign | (((uint64_t)(exponent + format.bias - 1) << format.fraction_bits) + (uint64_t)steps);
    /* A mode overflows if it rounds 1.75 away from zero. */
    return sign | (fabsl(whole(copysignl(1.75, value), rounding)) == 2 ? infinity : infinity - 1);
}

uint64_t bits_of(acsim_dtype type, number value, acsim_rounding rounding)
{
    if (is_float(type))
        return float_bits(type, value, rounding);
    uint32_t width = acsim_dtype_bits(type);
    number highest = (number)ones(width - is_signed(type)), lowest = is_signed(type) ? -highest - 1 : 0;
    value = isnan(value) ? 0 : fminl(fmaxl(whole(value, rounding), lowest), highest);
    return (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & ones(width);
}

uint64_t random_element(uint64_t *seed, acsim_dtype type)
{
    static const number SPECIAL[] = {0,     -0.0,  1,        -1,      INFINITY, -INFINITY, NAN,     65504,   65520,
                                     32768, 255.5, 0x1p-14L, 0x1p31L, 0x1p63L,  0x1p-126L, 1e4000L, -1e4000L};
    uint32_t width = acsim_dtype_bits(type);
    uint64_t noise = test_random(seed);
    int64_t small = (int64_t)pick(seed, 0, 2400) - 1200;
    switch (pick(seed, 0, 6)) {
    case 0:
        return bits_of(type, SPECIAL[noise % (sizeof SPECIAL / sizeof *SPECIAL)], ACSIM_ROUND_TRUNC);
    case 1:
        return bits_of(type, (number)small / 4, ACSIM_ROUND_RINT);
    case 2:
        return bits_of(type, (number)small / 97, ACSIM_ROUND_RINT);
    case 3:
        return bits_of(type, ldexpl((number)(int64_t)noise, -(int)pick(seed, 0, 90)), ACSIM_ROUND_RINT);
    case 4: /* few bits, so often a tie */
        return (noise & noise >> 7 & noise >> 13 & ~ones(pick(seed, 1, width))) & ones(width);
    default:
        return noise & ones(width);
    }
}

static uint64_t result_bits(acsim_dtype type, number value, acsim_rounding rounding, struct modes modes)
{
    uint64_t bits = bits_of(type, value, rounding);
    if (!modes.saturate_floats || (type != ACSIM_F16 && type != ACSIM_BF16))
        return bits;
    return isnan(value) ? 0 : bits - (isinf(value_of(type, bits)) != 0);
}

static number held(acsim_dtype type, number value, struct modes modes)
{
    return is_float(type) ? value_of(type, result_bits(type, value, ACSIM_ROUND_RINT, modes)) : value;
}

static number relu(number x)
{
    return x <= 0 ? 0 : x;
}

/* The two estimates, in the integer steps of the table that they come from. */
static number reciprocal_estimate(number x)
{
    int exponent;
    if (x == 0 || !isfinite(x))
        return 1 / x;
    int steps = (int)(fabsl(frexpl(x, &exponent)) * 512) * 2 + 1, estimate = ((1 << 19) / steps + 1) / 2;
    return copysignl(ldexpl(estimate, -8 - exponent), x);
}

static number rsqrt_estimate(number x)
{
    int exponent;
    if (x <= 0 || !isfinite(x))
        return 1 / sqrtl(x);
    int steps = (int)(frexpl(x, &exponent) * 256) * 2 + 1, root = 512;
    steps *= exponent % 2 ? 1 : 2;
    while (steps * (root + 1) * (root + 1) < 1 << 28)
        root++;
    int estimate = (root + 1) / 2, halved = (exponent + (exponent & 1)) / 2;
    return ldexpl(estimate, -8 - halved);
}

static number flushed(acsim_dtype type, bool flush, number x)
{
    bool subnormal = fabsl(held(type, x, (struct modes){0})) < ldexpl(1, 1 - format_of(type).bias);
    return flush && subnormal ? copysignl(0, x) : x;
}

static number real_op(acsim_op op, bool on_2201, struct modes modes, number a, number b, number d)
{
    acsim_dtype type = op.to == ACSIM_F32 ? op.to : op.from;
    bool flush = !on_2201 && !(op.options & ACSIM_KEEP_SUBNORMALS);
    /* clang-format off */
    switch (op.id) {
    case ACSIM_OP_ABS: return fabsl(a);
    case ACSIM_OP_NEG: return -a;
    case ACSIM_OP_RELU: return relu(a);
    case ACSIM_OP_EXP: return flushed(type, flush, (float)expl(a));
    case ACSIM_OP_EXP_SUB: return flushed(type, flush, (float)expl((float)(a - b)));
    case ACSIM_OP_LN: return (float)logl(flushed(type, flush, a));
    case ACSIM_OP_SQRT: return sqrtl(flushed(type, flush, a));
    case ACSIM_OP_RSQRT: return on_2201 ? rsqrt_estimate(a) : 1 / (float)sqrtl(flushed(type, flush, a));
    case ACSIM_OP_RECIPROCAL: return on_2201 ? reciprocal_estimate(a) : flushed(type, flush, 1 / flushed(type, flush, a));
    case ACSIM_OP_TRUNCATE: return whole(a, op.options & ACSIM_ROUNDING_BITS);
    case ACSIM_OP_ADD: case ACSIM_OP_ADDS: return a + b;
    case ACSIM_OP_SUB: case ACSIM_OP_SUBS: return a - b;
    case ACSIM_OP_MUL: case ACSIM_OP_MULS: return a * b;
    case ACSIM_OP_DIV: case ACSIM_OP_DIVS: return flushed(type, flush, flushed(type, flush, a) / flushed(type, flush, b));
    case ACSIM_OP_MAX: case ACSIM_OP_MAXS: return isnan(b) || b > a || (a == b && signbit(a)) ? b : a;
    case ACSIM_OP_MIN: case ACSIM_OP_MINS: return isnan(b) || b < a || (a == b && signbit(b)) ? b : a;
    case ACSIM_OP_LEAKY_RELU: case ACSIM_OP_PRELU: return signbit(a) ? a * b : a;
    case ACSIM_OP_ADD_RELU: case ACSIM_OP_ADD_RELU_CAST: return relu(held(op.from, a + b, modes));
    case ACSIM_OP_SUB_RELU: case ACSIM_OP_SUB_RELU_CAST: return relu(held(op.from, a - b, modes));
    case ACSIM_OP_MUL_CAST: case ACSIM_OP_MULS_CAST: return held(op.from, a * b, modes);
    case ACSIM_OP_ABS_SUB: return fabsl(a - b);
    case ACSIM_OP_MUL_ADD_DST: case ACSIM_OP_AXPY: return held(op.to, a * b, modes) + d;
    case ACSIM_OP_FUSED_MUL_ADD: return held(op.to, a * d, modes) + b;
    default: return relu(held(op.to, a * d, modes) + b);
    }
    /* clang-format on */
}

static uint64_t shifted_left(uint64_t a, uint64_t amount, uint32_t width, bool keeps_sign)
{
    uint64_t sign = keeps_sign ? a & ~ones(width - 1) : 0;
    for (uint64_t i = 0; i < amount && i <= width; i++)
        a = (a << 1 & ones(width - keeps_sign)) | sign;
    return amount > width ? 0 : a;
}

static __int128 integer_op(acsim_op op, __int128 a, __int128 b, __int128 d)
{
    uint32_t width = acsim_dtype_bits(op.from);
    uint64_t amount = (uint64_t)b & ones(width);
    bool rounds = op.options & ACSIM_SHIFT_AND_ROUND && is_signed(op.from) && amount;
    /* clang-format off */
    switch (op.id) {
    case ACSIM_OP_ABS: return a < 0 ? -a : a;
    case ACSIM_OP_NEG: return -a;
    case ACSIM_OP_RELU: return a;
    case ACSIM_OP_NOT: return ~a;
    case ACSIM_OP_RECIPROCAL: return a ? 1 / a : -1;
    case ACSIM_OP_DIV: case ACSIM_OP_DIVS: return b ? a / b : -1;
    case ACSIM_OP_SUB: case ACSIM_OP_SUBS: case ACSIM_OP_SUB_RELU: case ACSIM_OP_SUB_RELU_CAST: return a - b;
    case ACSIM_OP_MUL: case ACSIM_OP_MULS: case ACSIM_OP_MUL_CAST: return (uint64_t)a * (uint64_t)b;
    case ACSIM_OP_MAX: case ACSIM_OP_MAXS: return a > b ? a : b;
    case ACSIM_OP_MIN: case ACSIM_OP_MINS: return a < b ? a : b;
    case ACSIM_OP_AND: case ACSIM_OP_ANDS: return a & b;
    case ACSIM_OP_OR: case ACSIM_OP_ORS: return a | b;
    case ACSIM_OP_SHIFT_LEFT: case ACSIM_OP_SHIFT_LEFT_BY:
        return shifted_left((uint64_t)a & ones(width), amount, width, is_signed(op.from));
    case ACSIM_OP_SHIFT_RIGHT: case ACSIM_OP_SHIFT_RIGHT_BY:
        return rounds ? (a + ((__int128)1 << (amount - 1))) >> amount : a >> (amount < 100 ? amount : 100);
    case ACSIM_OP_MUL_ADD_DST: case ACSIM_OP_AXPY: return (uint64_t)a * (uint64_t)b + (uint64_t)d;
    case ACSIM_OP_FUSED_MUL_ADD: case ACSIM_OP_MUL_ADD_RELU: return (uint64_t)a * (uint64_t)d + (uint64_t)b;
    default: return a + b;
    }
    /* clang-format on */
}

static bool is_one_of(acsim_op_id id, const acsim_op_id *ids)
{
    for (; *ids != ACSIM_OP_COUNT; ids++)
        if (*ids == id)
            return true;
    return false;
}
#define IS_ONE_OF(id, ...) is_one_of(id, (const acsim_op_id[]){__VA_ARGS__, ACSIM_OP_COUNT})

uint64_t expected_op(acsim_op op, bool on_2201, struct modes modes, uint64_t a, uint64_t b, uint64_t d)
{
    if (op.id == ACSIM_OP_NOT)
        return ~a;
    bool saturates = modes.saturate_integers && IS_ONE_OF(op.id, ACSIM_OP_ADD, ACSIM_OP_ADDS, ACSIM_OP_SUB,
                                                          ACSIM_OP_SUBS, ACSIM_OP_MUL, ACSIM_OP_MULS);
    number x = value_of(op.from, a), y = value_of(op.from, b), z = value_of(op.to, d);
    acsim_rounding rounding = op.id == ACSIM_OP_MULS_CAST ? ACSIM_ROUND_AWAY : ACSIM_ROUND_RINT;
    if (is_float(op.from) || saturates || (op.from == ACSIM_I16 && op.to == ACSIM_I8))
        return result_bits(op.to, real_op(op, on_2201, modes, x, y, z), rounding, modes);

    __int128 exact = integer_op(op, (__int128)x, (__int128)y, op.to == op.from ? (__int128)z : 0);
    number wrapped = value_of(op.from, (uint64_t)exact & ones(acsim_dtype_bits(op.from)));
    if (op.id == ACSIM_OP_ADD_DEQ_RELU)
        wrapped = (float)wrapped * (float)value_of(ACSIM_F16, modes.deq_scale);
    if (IS_ONE_OF(op.id, ACSIM_OP_RELU, ACSIM_OP_ADD_RELU, ACSIM_OP_SUB_RELU, ACSIM_OP_MUL_ADD_RELU,
                  ACSIM_OP_ADD_RELU_CAST, ACSIM_OP_SUB_RELU_CAST, ACSIM_OP_ADD_DEQ_RELU))
        wrapped = relu(wrapped);
    return result_bits(op.to, wrapped, rounding, modes);
}

uint64_t expected_cast(acsim_dtype to, acsim_dtype from, acsim_rounding rounding, struct modes modes, uint64_t a)
{
    number x = value_of(from, a);
    if (to == ACSIM_F16 && from == ACSIM_I32)
        return result_bits(to, (float)x * (float)value_of(ACSIM_F16, modes.deq_scale), ACSIM_ROUND_RINT, modes);
    if (to == from)
        x = whole(x, rounding) + 0;
    if (is_float(to) || !modes.wrap_casts || !isfinite(x))
        return result_bits(to, x, rounding, modes);
    uint64_t low = (uint64_t)fmodl(fabsl(whole(x, rounding)), 0x1p64L);
    return x < 0 ? -low : low;
}
