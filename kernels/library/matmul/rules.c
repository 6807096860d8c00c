#include "library/matmul/rules.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define BIT(value) (1U << (value))

/* A side of a base block cannot be longer than this and fit any buffer. */
enum { LONGEST_BASE = 1 << 16 };

bool refuse(char reason[ACSIM_REASON_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, ACSIM_REASON_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

int64_t a_block_size(const acsim_cube_tiling *tiling, const acsim_matmul_types *types)
{
    return size_in_bytes((int64_t)tiling->baseM * tiling->baseK, types->a.dtype);
}

int64_t b_block_size(const acsim_cube_tiling *tiling, const acsim_matmul_types *types)
{
    return size_in_bytes((int64_t)tiling->baseN * tiling->baseK, types->b.dtype) / (types->sparse ? 2 : 1);
}

static bool is_among(unsigned value, unsigned set)
{
    return value < 32 && set & BIT(value);
}

static bool dtypes_are_valid(const acsim_matmul_types *types, bool has_bias, char reason[ACSIM_REASON_SIZE])
{
    const unsigned reals = BIT(ACSIM_F16) | BIT(ACSIM_BF16) | BIT(ACSIM_F32);
    const char *input = acsim_dtype_name(types->a.dtype);
    if (!is_among(types->a.dtype, reals | BIT(ACSIM_I8) | BIT(ACSIM_I4)) || types->b.dtype != types->a.dtype)
        return refuse(reason, "A is %s and B is %s; both must be one of half, bfloat16_t, float, int8_t and int4b_t",
                      input, acsim_dtype_name(types->b.dtype));

    bool integers = sum_type_of(types) == ACSIM_I32;
    if (!is_among(types->c.dtype, BIT(ACSIM_I8) | (integers ? BIT(ACSIM_I32) | BIT(ACSIM_F16) : reals)))
        return refuse(reason, "C cannot be %s when A and B are %s", acsim_dtype_name(types->c.dtype), input);
    if (has_bias && !is_among(types->bias.dtype, integers ? BIT(ACSIM_I32) : BIT(ACSIM_F32) | BIT(ACSIM_F16)))
        return refuse(reason, "the bias cannot be %s when A and B are %s", acsim_dtype_name(types->bias.dtype), input);
    if (types->sparse && types->a.dtype != ACSIM_I8)
        return refuse(reason, "a sparse B must be int8_t, not %s", input);
    return true;
}

static bool is_placed_well(const char *name, const acsim_matrix_type *type, unsigned formats, unsigned memories,
                           char reason[ACSIM_REASON_SIZE])
{
    if (!is_among(type->format, formats))
        return refuse(reason, "%s cannot have CubeFormat %d", name, type->format);
    if (type->position >= ACSIM_POSITION_COUNT || !is_among(memory_of(type), memories))
        return refuse(reason, "%s cannot be at TPosition %d", name, type->position);
    return true;
}

bool types_are_valid(const acsim_matmul_types *types, bool has_bias, char reason[ACSIM_REASON_SIZE])
{
    const unsigned matrices = BIT(ACSIM_FORMAT_ND) | BIT(ACSIM_FORMAT_NZ);
    const unsigned inputs = matrices | BIT(ACSIM_FORMAT_SCALAR) | BIT(ACSIM_FORMAT_VECTOR);
    const unsigned memories = BIT(ACSIM_GM) | BIT(ACSIM_UB) | BIT(ACSIM_L1);
    return dtypes_are_valid(types, has_bias, reason) && is_placed_well("A", &types->a, inputs, memories, reason) &&
           is_placed_well("B", &types->b, inputs, memories, reason) &&
           is_placed_well("C", &types->c, matrices | BIT(ACSIM_FORMAT_ND_ALIGN), memories | BIT(ACSIM_L0C), reason);
}

static bool fields_are_in_range(const acsim_cube_tiling *tiling, char reason[ACSIM_REASON_SIZE])
{
#define FIELD(name, least, most)                                                                                       \
    {                                                                                                                  \
#name, tiling->name, least, most                                                                               \
    }
#define POSITIVE(name) FIELD(name, 1, INT32_MAX)
    const struct {
        const char *name;
        int32_t value, least, most;
    } fields[] = {POSITIVE(singleCoreM),
                  POSITIVE(singleCoreN),
                  POSITIVE(singleCoreK),
                  FIELD(baseM, 1, LONGEST_BASE),
                  FIELD(baseN, 1, LONGEST_BASE),
                  FIELD(baseK, 1, LONGEST_BASE),
                  POSITIVE(depthA1),
                  POSITIVE(depthB1),
                  POSITIVE(stepM),
                  POSITIVE(stepN),
                  FIELD(isBias, 0, 1),
                  FIELD(iterateOrder, 0, 1),
                  FIELD(dbL0A, 0, 2),
                  FIELD(dbL0B, 0, 2),
                  FIELD(dbL0C, 0, 2)};
#undef POSITIVE
#undef FIELD
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        if (fields[i].value < fields[i].least || fields[i].value > fields[i].most)
            return refuse(reason, "%s is %d, not in %d..%d", fields[i].name, fields[i].value, fields[i].least,
                          fields[i].most);
    return true;
}

static bool is_multiple(const char *name, int32_t value, int32_t unit, char reason[ACSIM_REASON_SIZE])
{
    return value % unit == 0 || refuse(reason, "%s is %d, not a multiple of %d", name, value, unit);
}

static bool fits(const char *what, int64_t size, const char *memory, int64_t room, char reason[ACSIM_REASON_SIZE])
{
    return size <= room ||
           refuse(reason, "%s take %" PRId64 " bytes of %s, which has %" PRId64, what, size, memory, room);
}

static bool blocks_fit(const acsim_cube_tiling *tiling, const struct tiling_rules *rules,
                       char reason[ACSIM_REASON_SIZE])
{
    const acsim_matmul_types *types = rules->types;
    const int64_t *sizes = rules->sizes;
    int64_t a = a_block_size(tiling, types), b = b_block_size(tiling, types);
    int64_t sums = (int64_t)tiling->baseM * tiling->baseN * BYTES_PER_SUM * (tiling->dbL0C == 2 ? 2 : 1);
    int64_t bias = rules->has_bias ? size_in_bytes(tiling->baseN, types->bias.dtype) : 0;
    /* L0A and L0B are double buffered together or not at all. */
    int64_t buffers = tiling->dbL0A == 2 && tiling->dbL0B == 2 ? 2 : 1;
    if (!fits("baseM * baseK * dbL0A elements", a * buffers, "L0A", sizes[ACSIM_L0A], reason) ||
        !fits("baseN * baseK * dbL0B elements", b * buffers, "L0B", sizes[ACSIM_L0B], reason) ||
        !fits("baseM * baseN * dbL0C sums", sums, "L0C", sizes[ACSIM_L0C], reason) ||
        !fits("baseN values of the bias", bias, "BT", sizes[ACSIM_BT], reason))
        return false;

    int64_t cached = (memory_of(&types->a) == ACSIM_L1 ? 0 : a * tiling->depthA1) +
                     (memory_of(&types->b) == ACSIM_L1 ? 0 : b * tiling->depthB1);
    return fits(bias ? "depthA1 blocks of A, depthB1 of B and the bias" : "depthA1 blocks of A and depthB1 of B",
                cached + bias, "L1", sizes[ACSIM_L1], reason);
}

static bool depth_suits_steps(const char *name, int32_t depth, const char *steps, int64_t blocks,
                              char reason[ACSIM_REASON_SIZE])
{
    return depth == blocks || depth - blocks == blocks ||
           refuse(reason, "%s is %d, and MDL needs once or twice %s, which is %" PRId64, name, depth, steps, blocks);
}

bool tiling_is_valid(const acsim_cube_tiling *tiling, const struct tiling_rules *rules, char reason[ACSIM_REASON_SIZE])
{
    const acsim_matmul_types *types = rules->types;
    int32_t k_unit = (int32_t)least_of(SIDE_UNIT, c0_of(types->a.dtype));
    bool one_row = types->a.format == ACSIM_FORMAT_VECTOR || types->a.format == ACSIM_FORMAT_SCALAR;
    if (!fields_are_in_range(tiling, reason) || !is_multiple("baseM", tiling->baseM, one_row ? 1 : SIDE_UNIT, reason) ||
        !is_multiple("baseN", tiling->baseN, SIDE_UNIT, reason) ||
        !is_multiple("baseK", tiling->baseK, k_unit, reason) || !blocks_fit(tiling, rules, reason))
        return false;
    return !rules->large_loads || (depth_suits_steps("depthA1", tiling->depthA1, "stepM * stepKa",
                                                     (int64_t)tiling->stepM * tiling->stepKa, reason) &&
                                   depth_suits_steps("depthB1", tiling->depthB1, "stepN * stepKb",
                                                     (int64_t)tiling->stepN * tiling->stepKb, reason));
}

bool steps_are_valid(const acsim_cube_tiling *tiling, int64_t k, char reason[ACSIM_REASON_SIZE])
{
    int64_t a_loads = count_of(k, (int64_t)tiling->baseK * tiling->stepKa);
    int64_t b_loads = count_of(k, (int64_t)tiling->baseK * tiling->stepKb);
    if (a_loads > 1 && tiling->stepM > 1)
        return refuse(reason, "stepM is %d, and MDL needs 1 unless stepKa blocks hold all of K", tiling->stepM);
    if (b_loads > 1 && tiling->stepN > 1)
        return refuse(reason, "stepN is %d, and MDL needs 1 unless stepKb blocks hold all of K", tiling->stepN);
    if (a_loads > 1 && b_loads > 1 && tiling->stepKa % tiling->stepKb && tiling->stepKb % tiling->stepKa)
        return refuse(reason, "stepKa is %d and stepKb is %d, and MDL needs one to divide the other", tiling->stepKa,
                      tiling->stepKb);
    return true;
}
