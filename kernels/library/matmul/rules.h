/* What makes types and a tiling valid. The tiler and the kernel's object are held to the same rules. */
#ifndef LIBRARY_MATMUL_RULES_H
#define LIBRARY_MATMUL_RULES_H

#include <acsim/matmul_tiling.h>

enum { SIDE_UNIT = 16, BYTES_PER_SUM = 4 };

struct tiling_rules {
    const acsim_matmul_types *types;
    int64_t sizes[ACSIM_MEMORY_COUNT];
    bool has_bias;
    bool large_loads;
};

/* Each is false, with the reason, if a rule is broken. */
bool types_are_valid(const acsim_matmul_types *types, bool has_bias, char reason[ACSIM_REASON_SIZE]);
bool tiling_is_valid(const acsim_cube_tiling *tiling, const struct tiling_rules *rules, char reason[ACSIM_REASON_SIZE]);
/* MDL's rules for a share of depth `k`. */
bool steps_are_valid(const acsim_cube_tiling *tiling, int64_t k, char reason[ACSIM_REASON_SIZE]);

/* Writes the reason, and is false. */
__attribute__((format(printf, 2, 3))) bool refuse(char reason[ACSIM_REASON_SIZE], const char *format, ...);

/* The bytes of one base block. */
int64_t a_block_size(const acsim_cube_tiling *tiling, const acsim_matmul_types *types);
int64_t b_block_size(const acsim_cube_tiling *tiling, const acsim_matmul_types *types);

static inline int64_t count_of(int64_t total, int64_t piece)
{
    return (total + piece - 1) / piece;
}

static inline int64_t padded_to(int64_t total, int64_t piece)
{
    return count_of(total, piece) * piece;
}

static inline int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t size_in_bytes(int64_t count, acsim_dtype type)
{
    return count_of(count * acsim_dtype_bits(type), 8);
}

/* C0: the elements in 32 bytes. */
static inline int32_t c0_of(acsim_dtype type)
{
    return 256 / (int32_t)acsim_dtype_bits(type);
}

static inline acsim_memory memory_of(const acsim_matrix_type *type)
{
    return ACSIM_POSITION_MEMORY(type->position);
}

static inline acsim_dtype sum_type_of(const acsim_matmul_types *types)
{
    return types->a.dtype == ACSIM_I8 || types->a.dtype == ACSIM_I4 ? ACSIM_I32 : ACSIM_F32;
}

#endif
