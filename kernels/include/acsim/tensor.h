/* Where tensors live, and scalar access to their elements. */
#ifndef ACSIM_TENSOR_H
#define ACSIM_TENSOR_H

#include <acsim/core.h>

ACSIM_BEGIN_C

/* The values are those of TPosition. */
#define ACSIM_POSITIONS(X)                                                                                             \
    X(GM, GM)                                                                                                          \
    X(A1, L1)                                                                                                          \
    X(A2, L0A)                                                                                                         \
    X(B1, L1)                                                                                                          \
    X(B2, L0B)                                                                                                         \
    X(C1, L1)                                                                                                          \
    X(C2, BT)                                                                                                          \
    X(CO1, L0C)                                                                                                        \
    X(CO2, GM)                                                                                                         \
    X(VECIN, UB)                                                                                                       \
    X(VECOUT, UB)                                                                                                      \
    X(VECCALC, UB)                                                                                                     \
    X(SPM, L1)                                                                                                         \
    X(TSCM, L1)                                                                                                        \
    X(C2PIPE2GM, FB)                                                                                                   \
    X(C2PIPE2LOCAL, FB)

#define ACSIM_AS_POSITION(name, memory) ACSIM_AT_##name,
typedef enum acsim_position { ACSIM_POSITIONS(ACSIM_AS_POSITION) ACSIM_POSITION_COUNT } acsim_position;

/* The acsim_memory of a position, looked up in a constant of four bits per position. */
#define ACSIM_AS_MEMORY_BITS(name, memory) | (uint64_t)ACSIM_##memory << 4 * ACSIM_AT_##name
#define ACSIM_POSITION_MEMORY(position)                                                                                \
    ((uint32_t)((0 ACSIM_POSITIONS(ACSIM_AS_MEMORY_BITS)) >> 4 * ((uint32_t)(position) % 16) & 15))

typedef enum acsim_scalar_access {
    ACSIM_GET_VALUE,
    ACSIM_SET_VALUE,
    ACSIM_REFERENCE, /* operator(), whose caller may load or store */
} acsim_scalar_access;

/* Each checks an access by the scalar unit to element `index`, of `size` bytes, and gives its address. The caller
 * then loads or stores it. */
ACSIM_API void *acsim_local_element(acsim_local view, uint64_t index, uint32_t size, acsim_scalar_access access);
ACSIM_API void *acsim_gm_element(const volatile void *base, uint64_t index, uint32_t size, acsim_scalar_access access);

/* Element `index` of packed int4b_t, given the byte that holds it. */
static inline int acsim_int4_get(uint8_t byte, uint64_t index)
{
    return ((byte >> (index % 2 * 4) & 15) ^ 8) - 8;
}

static inline uint8_t acsim_int4_set(uint8_t byte, uint64_t index, int value)
{
    const unsigned shift = index % 2 * 4;
    return (uint8_t)((byte & ~(15U << shift)) | ((unsigned)value & 15) << shift);
}

/* A view placed by hand, which is held to its memory alone. */
ACSIM_API acsim_local acsim_local_place(acsim_position position, uint64_t offset, uint64_t size);

/* Writes the view's bytes to a file. False, with errno set, if that fails. */
ACSIM_API bool acsim_local_save(acsim_local view, const char *path);

/* Fills in a ShapeInfo's dimensions, of which there is room for `capacity`. */
ACSIM_API void acsim_shape_copy(uint32_t *shape, uint32_t capacity, const uint32_t *given, uint32_t count);
ACSIM_API uint64_t acsim_shape_size(const uint32_t *shape, uint32_t count);

ACSIM_END_C

#endif
