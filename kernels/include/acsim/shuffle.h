/* Vector instructions that gather, spread, transpose or sort elements. All do nothing on a cube core. */
#ifndef ACSIM_SHUFFLE_H
#define ACSIM_SHUFFLE_H

#include <acsim/lanes.h>

ACSIM_BEGIN_C

/* Sets of types, with one bit for each acsim_dtype. */
enum {
    ACSIM_TYPES_FLOAT = 1 << ACSIM_F16 | 1 << ACSIM_F32,
    ACSIM_TYPES_INT8 = 1 << ACSIM_I8 | 1 << ACSIM_U8,
    ACSIM_TYPES_INT16 = 1 << ACSIM_I16 | 1 << ACSIM_U16,
    ACSIM_TYPES_INT32 = 1 << ACSIM_I32 | 1 << ACSIM_U32,
    ACSIM_TYPES_INT64 = 1 << ACSIM_I64 | 1 << ACSIM_U64,
    ACSIM_TYPES_16_32 = ACSIM_TYPES_FLOAT | 1 << ACSIM_BF16 | ACSIM_TYPES_INT16 | ACSIM_TYPES_INT32,
    ACSIM_TYPES_8_TO_32 = ACSIM_TYPES_16_32 | ACSIM_TYPES_INT8,
    ACSIM_TYPES_8_TO_64 = ACSIM_TYPES_8_TO_32 | ACSIM_TYPES_INT64,
    ACSIM_TYPES_INDEX = ACSIM_TYPES_FLOAT | 1 << ACSIM_I16 | 1 << ACSIM_I32,
};

/* The types that a call takes on dav-2201, and on dav-3510. */
#define ACSIM_GATHER_TYPES ACSIM_TYPES_16_32, ACSIM_TYPES_8_TO_64
#define ACSIM_GATHER_BLOCKS_TYPES (1 << ACSIM_U16 | 1 << ACSIM_U32), ACSIM_TYPES_8_TO_64
#define ACSIM_GATHER_MASK_TYPES ACSIM_TYPES_16_32, ACSIM_TYPES_8_TO_32
#define ACSIM_SCATTER_TYPES 0, ACSIM_TYPES_8_TO_64
#define ACSIM_INTERLEAVE_TYPES 0, ACSIM_TYPES_8_TO_64
#define ACSIM_BROADCAST_TYPES ACSIM_TYPES_16_32, ACSIM_TYPES_8_TO_64
#define ACSIM_INDEX_TYPES ACSIM_TYPES_INDEX, (ACSIM_TYPES_INDEX | 1 << ACSIM_I8 | 1 << ACSIM_I64)
#define ACSIM_SQUARE_TYPES (ACSIM_TYPES_INT16 | 1 << ACSIM_F16), (ACSIM_TYPES_INT16 | 1 << ACSIM_F16)
#define ACSIM_TRANSPOSE_TYPES (ACSIM_TYPES_8_TO_32 & ~(1 << ACSIM_BF16)), ACSIM_TYPES_8_TO_32
#define ACSIM_FLOAT_TYPES ACSIM_TYPES_FLOAT, ACSIM_TYPES_FLOAT

/* Gather and Scatter. `offsets` holds a uint32_t for each lane of each repeat: the bytes from `base` in the other
 * tensor. 8-bit types take only a count. */
ACSIM_API void acsim_gather(acsim_dtype type, acsim_local dst, int32_t dst_repeat_stride, acsim_local src,
                            acsim_local offsets, uint32_t base, acsim_lanes lanes);
ACSIM_API void acsim_scatter(acsim_dtype type, acsim_local dst, acsim_local src, int32_t src_repeat_stride,
                             acsim_local offsets, uint32_t base, acsim_lanes lanes);
/* Gatherb: each offset names a block, and a repeat takes eight. */
ACSIM_API void acsim_gather_blocks(acsim_dtype type, acsim_strided dst, acsim_local src, acsim_local offsets,
                                   int32_t repeats);

/* Which elements GatherMask keeps. */
typedef struct acsim_selection {
    uint32_t pattern; /* 1, 2: of every two the first, the second; 3..6: of every four; 7: all; 0: as in `bits` */
    acsim_strided bits;
    int32_t repeats;
    bool counted; /* a repeat has `count` elements, and not 256 bytes */
    uint32_t count;
} acsim_selection;

/* Packs the selected elements into `dst`, and gives their number. */
ACSIM_API uint64_t acsim_gather_mask(acsim_dtype type, acsim_local dst, acsim_strided src,
                                     const acsim_selection *selection);
ACSIM_API uint64_t acsim_last_gathered(void);

/* BilinearInterpolation, in half: each of `rows` results is the weighted sum of `terms` repeats of gathered blocks. */
typedef struct acsim_interpolation {
    acsim_local src;
    acsim_local offsets;
    acsim_local weights;
    bool weight_per_block; /* otherwise one for each repeat */
    int32_t terms;
    int32_t rows;
    int32_t dst_block_stride;
    int32_t dst_row_stride; /* elements */
} acsim_interpolation;

/* `lanes.repeats` is ignored. */
ACSIM_API void acsim_interpolate(acsim_local dst, const acsim_interpolation *job, acsim_local tmp, acsim_lanes lanes);

/* Brcb: each element fills a block, and a repeat takes eight. */
ACSIM_API void acsim_broadcast_blocks(acsim_dtype type, acsim_strided dst, acsim_local src, int32_t repeats);
/* CreateVecIndex: lane i of repeat r is the element at `first`, plus its place were the repeats end to end. */
ACSIM_API void acsim_create_index(acsim_dtype type, acsim_strided dst, const void *first, acsim_lanes lanes);

/* Both treat two tensors of `count` elements as one sequence. */
ACSIM_API void acsim_interleave(acsim_dtype type, acsim_local dst0, acsim_local dst1, acsim_local src0,
                                acsim_local src1, int32_t count);
/* `src1` may be NULL: then each destination gets count / 2. */
ACSIM_API void acsim_deinterleave(acsim_dtype type, acsim_local dst0, acsim_local dst1, acsim_local src0,
                                  const acsim_local *src1, int32_t count);

/* Transposes 16 by 16 elements of 16 bits. `dst` may be `src`. */
ACSIM_API void acsim_transpose(acsim_dtype type, acsim_local dst, acsim_local src);

/* The values are those of TransposeType. */
enum { ACSIM_TRANSPOSE_NONE = 0, ACSIM_TRANSPOSE_SQUARE = 10, ACSIM_NCHW_TO_NHWC, ACSIM_NHWC_TO_NCHW };

typedef struct acsim_images {
    uint32_t kind;
    uint16_t count, channels, height, width;
} acsim_images;

ACSIM_API void acsim_transpose_images(acsim_dtype type, acsim_local dst, acsim_local src, acsim_local tmp,
                                      acsim_images images);

enum { ACSIM_LIST_BLOCKS = 16 };

/* The members are those of TransDataTo5HDParams. */
typedef struct acsim_block_lists {
    bool dst_high_half, src_high_half;
    int32_t repeats;
    int32_t dst_repeat_stride, src_repeat_stride;
} acsim_block_lists;

/* TransDataTo5HD: transposes the matrix whose rows are the blocks of one list into the blocks of the other. The
 * lists hold views; or addresses as acsim_local_at takes them; or are tensors of such addresses. */
ACSIM_API void acsim_transpose_views(acsim_dtype type, const acsim_local *dst, const acsim_local *src,
                                     acsim_block_lists lists);
ACSIM_API void acsim_transpose_addresses(acsim_dtype type, const uint64_t *dst, const uint64_t *src,
                                         acsim_block_lists lists);
ACSIM_API void acsim_transpose_listed(acsim_dtype type, acsim_local dst, acsim_local src, acsim_block_lists lists);

/* Sorting makes records of 8 bytes: a score, and in the high half an index. The highest score comes first, and equal
 * ones keep their order. */
enum { ACSIM_RECORD_SIZE = 8, ACSIM_MERGE_QUEUES = 4 };

ACSIM_API void acsim_sort32(acsim_dtype type, acsim_local dst, acsim_local scores, acsim_local indices,
                            int32_t repeats);

typedef struct acsim_merge {
    acsim_local queues[ACSIM_MERGE_QUEUES];
    uint32_t lengths[ACSIM_MERGE_QUEUES];
    uint32_t valid_bits;
    bool stop_when_one_ends;
    int32_t repeats;
} acsim_merge;

ACSIM_API void acsim_merge_sort(acsim_dtype type, acsim_local dst, const acsim_merge *merge);
/* How many records the last merge that stopped took from each queue: 16 bits each, the first queue's lowest. */
ACSIM_API uint64_t acsim_last_merged(void);

ACSIM_END_C

#endif
