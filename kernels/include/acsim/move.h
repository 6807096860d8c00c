/* Data movement: copies between GM and on-chip memory, atomics on GM, and printing from a kernel.
 *
 * `element_size` is in bytes. A copy that involves UB does nothing on a cube core, as on the device. */
#ifndef ACSIM_MOVE_H
#define ACSIM_MOVE_H

#include <acsim/lanes.h>

ACSIM_BEGIN_C

/* DataCopy of `count` elements. Only whole 32-byte blocks move; a tail that nothing else moves is a warning. */
ACSIM_API void acsim_copy_in(acsim_local dst, const void *src, uint32_t element_size, uint32_t count);
ACSIM_API void acsim_copy_out(void *dst, acsim_local src, uint32_t element_size, uint32_t count);
ACSIM_API void acsim_copy_local(acsim_local dst, acsim_local src, uint32_t element_size, uint32_t count);

/* A gap runs from the end of one burst to the start of the next. */
typedef struct acsim_bursts {
    int64_t count;
    int64_t length;
    int64_t src_gap;
    int64_t dst_gap;
    bool in_16_bits; /* given as DataCopyParams, whose fields hold no more */
} acsim_bursts;

/* DataCopy with DataCopyParams: the length and the gaps count 32-byte blocks. */
ACSIM_API void acsim_copy_in_blocks(acsim_local dst, const void *src, uint32_t element_size, acsim_bursts bursts);
ACSIM_API void acsim_copy_out_blocks(void *dst, acsim_local src, uint32_t element_size, acsim_bursts bursts);
ACSIM_API void acsim_copy_local_blocks(acsim_local dst, acsim_local src, acsim_bursts bursts);

/* Copy, within UB. In counter mode each of the repeats moves as many elements as the mask says. */
ACSIM_API void acsim_copy_lanes(acsim_strided dst, acsim_strided src, uint32_t element_size, acsim_lanes lanes);

typedef struct acsim_padding {
    uint32_t left; /* elements */
    uint32_t right;
    bool has_value; /* otherwise the value is the one set last */
    bool compact;   /* dav-3510: bursts follow each other in UB, and only the last is filled up to a block */
    uint64_t value; /* the bits of one element */
} acsim_padding;

/* DataCopyPad: the length and the gap in GM count bytes, and the gap in UB counts blocks. */
ACSIM_API void acsim_copy_in_bytes(acsim_local dst, const void *src, uint32_t element_size, acsim_bursts bursts,
                                   acsim_padding padding);
ACSIM_API void acsim_copy_out_bytes(void *dst, acsim_local src, uint32_t element_size, acsim_bursts bursts,
                                    bool compact);
ACSIM_API void acsim_set_pad_value(uint64_t bits);

/* dav-3510: repeats each later copy in one direction in two nested loops, the inner one first here. Strides are bytes
 * from start to start. */
typedef struct acsim_copy_loops {
    uint32_t count[2];
    uint64_t src_stride[2];
    uint64_t dst_stride[2];
} acsim_copy_loops;

/* NULL ends the mode. */
ACSIM_API void acsim_set_copy_loops(bool into_ub, const acsim_copy_loops *loops);

/* One dimension of a slice, innermost first; the members are SliceInfo's. */
typedef struct acsim_slice {
    uint32_t first;
    uint32_t last;
    uint32_t gap;
    uint32_t burst_blocks;
    uint32_t extent; /* 0 in the source's first dimension: both sides take their extents from `shape` */
} acsim_slice;

enum { ACSIM_MAX_SLICE_DIMENSIONS = 8 };

typedef struct acsim_slicing {
    const acsim_slice *slices;
    const uint32_t *shape; /* the tensor's own; may be NULL */
} acsim_slicing;

ACSIM_API void acsim_copy_in_slices(acsim_local dst, const void *src, uint32_t element_size, acsim_slicing to,
                                    acsim_slicing from, uint32_t dimensions);
ACSIM_API void acsim_copy_out_slices(void *dst, acsim_local src, uint32_t element_size, acsim_slicing to,
                                     acsim_slicing from, uint32_t dimensions);

/* Row-major matrices in GM to the fractal layout Nz; members and units are those of Nd2NzParams. */
typedef struct acsim_nd_to_nz {
    uint64_t matrices, rows, columns;
    uint64_t src_matrix_stride, src_row_stride;
    uint64_t dst_column_stride, dst_row_stride, dst_matrix_stride;
    bool sixteen_columns; /* in UB a fractal is 16 elements wide, not 32 bytes: float on dav-2201 */
} acsim_nd_to_nz;

/* The way back; members and units are those of Nz2NdParamsFull. */
typedef struct acsim_nz_to_nd {
    uint32_t matrices, rows, columns;
    uint32_t src_matrix_stride, src_column_stride;
    uint32_t dst_row_stride, dst_matrix_stride;
} acsim_nz_to_nd;

ACSIM_API void acsim_copy_in_nz(acsim_local dst, const void *src, uint32_t element_size, const acsim_nd_to_nz *layout);
ACSIM_API void acsim_copy_out_nd(void *dst, acsim_local src, uint32_t element_size, const acsim_nz_to_nd *layout);

/* dav-3510's NDDMA. Arrays have one entry for each dimension, innermost first, and count elements. */
typedef struct acsim_nddma {
    uint32_t dimensions;
    const uint64_t *src_stride;
    const uint32_t *dst_stride;
    const uint32_t *size;
    const uint8_t *left;
    const uint8_t *right;
    uint16_t all_left; /* replaces every `left`, unless it is ACSIM_NDDMA_UNSET */
    uint16_t all_right;
    bool pad_with_nearest;
    uint64_t pad_value;
} acsim_nddma;

enum { ACSIM_NDDMA_MAX_DIMENSIONS = 5, ACSIM_NDDMA_UNSET = 0xffff };

ACSIM_API void acsim_copy_in_nddma(acsim_local dst, const void *src, uint32_t element_size, const acsim_nddma *layout);

/* Fill of GM: sets `count` elements to `bits`, by way of the UB that no TPipe buffer holds. It ends with a barrier on
 * MTE3, unless it acts as the older InitOutput. */
ACSIM_API void acsim_fill_gm(void *dst, uint32_t element_size, uint64_t count, uint64_t bits, bool as_init_output);

/* ListTensorDesc. */
typedef struct acsim_tensor_list {
    const void *data;
    uint32_t pointers_at; /* in 64-bit words */
    uint32_t dimensions;
    uint32_t count;
} acsim_tensor_list;

/* The expected size, in bytes, and count are checked unless either is UINT32_MAX. */
ACSIM_API acsim_tensor_list acsim_tensor_list_open(const void *data, uint32_t expected_size, uint32_t expected_count);
/* Returns a tensor's data, and `with_shape` stores its dimensions at `shape`. */
ACSIM_API void *acsim_tensor_list_get(const acsim_tensor_list *list, uint32_t index, bool with_shape, uint64_t *shape);
ACSIM_API uint64_t acsim_tensor_list_elements(const uint64_t *shape, uint32_t dimensions);

typedef enum acsim_atomic_op {
    ACSIM_ATOMIC_NONE,
    ACSIM_ATOMIC_ADD,
    ACSIM_ATOMIC_MAX,
    ACSIM_ATOMIC_MIN,
    ACSIM_ATOMIC_EXCHANGE, /* this and the next are scalar only */
    ACSIM_ATOMIC_CAS,
} acsim_atomic_op;

/* Bit t says whether the acsim_dtype t is accepted. */
enum {
    ACSIM_DMA_ATOMIC_TYPES =
        1 << ACSIM_I8 | 1 << ACSIM_I16 | 1 << ACSIM_I32 | 1 << ACSIM_F16 | 1 << ACSIM_BF16 | 1 << ACSIM_F32,
    ACSIM_SWAP_ATOMIC_TYPES = 1 << ACSIM_U32 | 1 << ACSIM_U64,
    ACSIM_SCALAR_ATOMIC_TYPES = ACSIM_SWAP_ATOMIC_TYPES | 1 << ACSIM_I32 | 1 << ACSIM_I64 | 1 << ACSIM_F32,
};

/* Later copies to GM combine with what is there, indivisibly for each element, also between processes. With
 * ACSIM_DTYPE_COUNT the type stays as it was. */
ACSIM_API void acsim_set_atomic(acsim_atomic_op op, acsim_dtype type);
ACSIM_API void acsim_set_atomic_type(acsim_dtype type);
ACSIM_API void acsim_disable_atomic(void);

/* dav-3510: changes one element of GM and returns its old bits. Only ACSIM_ATOMIC_CAS reads `expected`. */
ACSIM_API uint64_t acsim_scalar_atomic(acsim_atomic_op op, acsim_dtype type, volatile void *address, uint64_t bits,
                                       uint64_t expected);

ACSIM_END_C

#endif
