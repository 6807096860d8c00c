/* Sizing and tiling for <acsim/shapes.h>. `size` is that of an element, in bytes. A tiling has the vendor's layout, but
 * only the fields that state the shape and the temporary are filled in. One made from bad arguments is all zeros. */
#ifndef ACSIM_SHAPES_TILING_H
#define ACSIM_SHAPES_TILING_H

#include <acsim/sizing.h>

ACSIM_BEGIN_C

// clang-format off
#define ACSIM_TOP_K_FIELDS(X) \
    X(int32_t, tmpLocalSize) X(int32_t, allDataSize) X(int32_t, innerDataSize) X(uint32_t, sortRepeat) \
    X(int32_t, mrgSortRepeat) X(int32_t, kAlignFourBytes) X(int32_t, kAlignTwoBytes) X(int32_t, maskOffset) \
    X(int32_t, maskVreducev2FourBytes) X(int32_t, maskVreducev2TwoBytes) X(int32_t, mrgSortSrc1offset) \
    X(int32_t, mrgSortSrc2offset) X(int32_t, mrgSortSrc3offset) X(int32_t, mrgSortTwoQueueSrc1Offset) \
    X(int32_t, mrgFourQueueTailPara1) X(int32_t, mrgFourQueueTailPara2) X(int32_t, srcIndexOffset) \
    X(uint32_t, copyUbToUbBlockCount) X(int32_t, topkMrgSrc1MaskSizeOffset) X(int32_t, topkNSmallSrcIndexOffset) \
    X(uint32_t, vreduceValMask0) X(uint32_t, vreduceValMask1) X(uint32_t, vreduceIdxMask0) \
    X(uint32_t, vreduceIdxMask1) X(uint16_t, vreducehalfValMask0) X(uint16_t, vreducehalfValMask1) \
    X(uint16_t, vreducehalfValMask2) X(uint16_t, vreducehalfValMask3) X(uint16_t, vreducehalfValMask4) \
    X(uint16_t, vreducehalfValMask5) X(uint16_t, vreducehalfValMask6) X(uint16_t, vreducehalfValMask7)
#define ACSIM_TRANSPOSE_FIELDS(X) \
    X(uint32_t, param0) X(uint32_t, param1) X(uint32_t, param2) X(uint32_t, param3) X(uint32_t, param4) \
    X(uint32_t, param5) X(uint32_t, param6) X(uint32_t, param7) X(uint32_t, param8) X(uint32_t, param9) \
    X(uint32_t, param10) X(uint32_t, param11) X(uint32_t, param12) X(uint32_t, param13) X(uint32_t, param14) \
    X(uint32_t, param15) X(uint32_t, param16) X(uint32_t, param17)
#define ACSIM_PAD_FIELDS(X) \
    X(uint32_t, srcHeight) X(uint32_t, srcWidth) X(uint32_t, srcOriWidth) X(uint32_t, widthWithoutLastBlock) \
    X(uint32_t, blocksPerRow) X(uint32_t, heightTiling) X(uint32_t, heightFractal) X(uint32_t, heightFractalTail) \
    X(uint32_t, mainLoopOffset) X(uint32_t, tailBlockOffset) X(uint32_t, tmpBuffer1BlockNum) \
    X(uint32_t, tmpBuffer1RowNum) X(uint32_t, tmpBuffer2Offset) X(uint32_t, widthTiling) X(uint32_t, widthFractal) \
    X(uint32_t, widthFractalTail) X(uint32_t, widthFractalTailAlingned) X(uint32_t, brcbTiling) \
    X(uint32_t, brcbFractal) X(uint32_t, brcbFractalTail) X(uint32_t, maxRepeatTimes) \
    X(uint32_t, brcbTilingRepeatTimes) X(uint32_t, brcbTilingRepeatTimesTail) \
    X(uint32_t, brcbFractalTailRepeatTimes) X(uint32_t, brcbFractalTailRepeatTimesTail) X(uint32_t, reserved)
#define ACSIM_UNPAD_FIELDS(X) \
    X(uint32_t, srcHeight) X(uint32_t, srcWidth) X(uint32_t, tmpBuffer1BlockNum) X(uint32_t, tmpBuffer1RowNum) \
    X(uint32_t, tmpBuffer2Offset) X(uint32_t, widthTiling) X(uint32_t, widthFractal) X(uint32_t, widthFractalTail)
// clang-format on

ACSIM_TILING(acsim_top_k_tiling, ACSIM_TOP_K_FIELDS);
ACSIM_TILING(acsim_transpose_tiling, ACSIM_TRANSPOSE_FIELDS);
ACSIM_TILING(acsim_pad_tiling, ACSIM_PAD_FIELDS);
ACSIM_TILING(acsim_unpad_tiling, ACSIM_UNPAD_FIELDS);

ACSIM_API uint64_t acsim_sort_tmp_size(uint64_t count);

/* For dav-3510's Sort with a config. A `key_size` of 0 means a merge sort, and an `index_size` of 0 no given indices.
 */
ACSIM_API acsim_tmp_size acsim_configured_sort_tmp_size(acsim_shape shape, uint32_t key_size, uint32_t index_size,
                                                        bool gives_indices, bool reuse);

typedef struct acsim_top_k_shape {
    int32_t rows, width, k;
    bool small; /* rows of 32, each with indices of its own, and results without padding */
    bool has_indices;
    bool largest;
} acsim_top_k_shape;

ACSIM_API acsim_tmp_size acsim_top_k_tmp_size(acsim_arch arch, acsim_top_k_shape shape);
ACSIM_API acsim_top_k_tiling acsim_top_k_tile(acsim_arch arch, acsim_top_k_shape shape, uint32_t size);

/* The values are those of TransposeType. Shapes are [batches, heads, rows, columns of a head], but for the matrix. */
typedef enum acsim_transpose_kind {
    ACSIM_SWAP_TO_ND = 1,
    ACSIM_SWAP_TO_NZ,
    ACSIM_SPLIT_TO_NZ,
    ACSIM_SPLIT_TO_ND,
    ACSIM_JOIN_TO_ND,
    ACSIM_JOIN_TO_NZ,
    ACSIM_TRANSPOSE_MATRIX,
} acsim_transpose_kind;

ACSIM_API acsim_tmp_size acsim_transpose_tmp_size(acsim_shape shape, uint32_t size, uint32_t kind);
ACSIM_API acsim_transpose_tiling acsim_transpose_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size,
                                                      uint32_t kind);

/* The values are those of DataFormat. */
enum { ACSIM_NCDHW = 5, ACSIM_NDC1HWC0, ACSIM_FRACTAL_Z_3D };

typedef struct acsim_formatted {
    uint32_t format;
    acsim_shape shape;
} acsim_formatted;

/* 0 if TransData has no such conversion, or the shapes disagree. */
ACSIM_API acsim_tmp_size acsim_trans_data_tmp_size(acsim_formatted to, acsim_formatted from);

ACSIM_API acsim_tmp_size acsim_expand_tmp_size(acsim_arch arch, acsim_shape dst, acsim_shape src, uint32_t size);

ACSIM_API acsim_tmp_size acsim_pad_tmp_size(acsim_shape shape);
/* `valid` is the part of `shape` that holds data. */
ACSIM_API acsim_pad_tiling acsim_pad_tile(acsim_shape shape, acsim_shape valid, uint32_t tmp_size, uint32_t size);
ACSIM_API acsim_unpad_tiling acsim_unpad_tile(acsim_shape shape);

/* One of the sources is a scalar, of shape {1}. */
ACSIM_API acsim_tmp_size acsim_select_tmp_size(acsim_shape src0, acsim_shape src1, acsim_shape mask, uint32_t mask_size,
                                               bool reuse_mask);
ACSIM_API acsim_tmp_size acsim_drop_out_tmp_size(acsim_shape shape);

ACSIM_END_C

#endif
