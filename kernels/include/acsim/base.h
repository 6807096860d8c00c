/* Types shared by the host API and the kernel API. */
#ifndef ACSIM_BASE_H
#define ACSIM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ACSIM_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define ACSIM_BEGIN_C extern "C" {
#define ACSIM_END_C }
#else
#define ACSIM_BEGIN_C
#define ACSIM_END_C
#endif

ACSIM_BEGIN_C

/* Element types: id, the name in Ascend C, bits. */
#define ACSIM_DTYPES(X)                                                                                                \
    X(F16, "half", 16)                                                                                                 \
    X(F32, "float", 32)                                                                                                \
    X(BF16, "bfloat16_t", 16)                                                                                          \
    X(F64, "double", 64)                                                                                               \
    X(I4, "int4b_t", 4)                                                                                                \
    X(I8, "int8_t", 8)                                                                                                 \
    X(U8, "uint8_t", 8)                                                                                                \
    X(I16, "int16_t", 16)                                                                                              \
    X(U16, "uint16_t", 16)                                                                                             \
    X(I32, "int32_t", 32)                                                                                              \
    X(U32, "uint32_t", 32)                                                                                             \
    X(I64, "int64_t", 64)                                                                                              \
    X(U64, "uint64_t", 64)                                                                                             \
    X(BOOL, "bool", 8)

#define ACSIM_AS_DTYPE(id, name, bits) ACSIM_##id,
typedef enum acsim_dtype { ACSIM_DTYPES(ACSIM_AS_DTYPE) ACSIM_DTYPE_COUNT } acsim_dtype;
#undef ACSIM_AS_DTYPE

/* Both accept any value: an unknown type has 0 bits. */
ACSIM_API const char *acsim_dtype_name(acsim_dtype type);
ACSIM_API uint32_t acsim_dtype_bits(acsim_dtype type);

/* The values are those of __NPU_ARCH__. */
typedef enum acsim_arch { ACSIM_ARCH_ANY = 0, ACSIM_DAV_2201 = 2201, ACSIM_DAV_3510 = 3510 } acsim_arch;

typedef enum acsim_memory {
    ACSIM_GM,
    ACSIM_UB,
    ACSIM_L1,
    ACSIM_L0A,
    ACSIM_L0B,
    ACSIM_L0C,
    ACSIM_BT,
    ACSIM_FB,
    ACSIM_MEMORY_COUNT
} acsim_memory;

/* The cores that one block of a launch takes. Mixed types are named cube cores first, and may use cross-core flags. */
typedef enum acsim_kernel_type {
    ACSIM_KERNEL_VECTOR,
    ACSIM_KERNEL_CUBE,
    ACSIM_KERNEL_MIX_0_1,
    ACSIM_KERNEL_MIX_1_0,
    ACSIM_KERNEL_MIX_1_1,
    ACSIM_KERNEL_MIX_1_2,
    ACSIM_KERNEL_TYPE_COUNT
} acsim_kernel_type;

enum { ACSIM_MAX_BLOCKS = 65535, ACSIM_MAX_ARGS_SIZE = 32 << 10 };

/* A kernel linked into the program, and how to run it. Members left zero take their defaults. */
typedef struct acsim_kernel {
    const char *name;                /* for reports and `acsim status`; must outlive the launch */
    void (*entry)(const void *args); /* called once on each core */
    const void *args;                /* copied when the launch is submitted, to a 64-byte boundary */
    size_t args_size;
    uint32_t blocks;
    acsim_kernel_type type;
    acsim_arch arch; /* what the kernel was compiled for; a device of another chip refuses it */
    uint32_t dynamic_ub_size;
    uint64_t tiling_key;
    bool manual_sync;       /* compiled with --cce-auto-sync=off */
    bool pointers_observed; /* its loads and stores through raw pointers are reported to acsim */
} acsim_kernel;

ACSIM_END_C

#endif
