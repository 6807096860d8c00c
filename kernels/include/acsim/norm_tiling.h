/* The normalisations' tiling structures, and the host functions that size temporaries and fill them in. Sizes are
 * dav-2201's. A tiling made for too small a temporary has the shape but no split, and dav-2201 refuses it. */
#ifndef ACSIM_NORM_TILING_H
#define ACSIM_NORM_TILING_H

#include <acsim/sizing.h>

ACSIM_BEGIN_C

// clang-format off
#define ACSIM_LAYER_NORM_FIELDS(X)                                                                                     \
    X(uint32_t, bLength) X(uint32_t, sLength) X(uint32_t, hLength) X(uint32_t, originalHLength)                        \
    X(uint32_t, inputXSize) X(uint32_t, meanVarSize) X(uint32_t, numberOfTmpBuf) X(uint32_t, meanTmpTensorPos)         \
    X(uint32_t, meanTmpTensorSize) X(uint32_t, varianceTmpTensorPos) X(uint32_t, varianceTmpTensorSize)                \
    X(uint32_t, tmpBufSize) X(uint32_t, oneTmpSize) X(uint32_t, firstTmpStartPos) X(uint32_t, secondTmpStartPos)       \
    X(uint32_t, thirdTmpStartPos) X(uint32_t, loopRound) X(uint32_t, inputRoundSize) X(uint32_t, inputTailSize)        \
    X(uint32_t, inputTailPos) X(uint32_t, meanVarRoundSize) X(uint32_t, meanVarTailSize) X(uint32_t, meanVarTailPos)   \
    X(uint32_t, bshCurLength) X(uint32_t, bsCurLength) X(float, lastDimValueBack)

#define ACSIM_SEPARATE_NORM_FIELDS(X)                                                                                  \
    X(uint32_t, aLength) X(uint32_t, rLength) X(uint32_t, halfAddRepeatTimes) X(uint32_t, rHeadLength)                 \
    X(float, k2Rec) X(float, k2RRec) X(uint32_t, inputXSize) X(uint32_t, meanVarSize) X(uint32_t, numberOfTmpBuf)      \
    X(uint32_t, varianceTmpTensorPos) X(uint32_t, varianceTmpTensorSize) X(uint32_t, tmpBufSize)                       \
    X(uint32_t, oneTmpSize) X(uint32_t, firstTmpStartPos) X(uint32_t, secondTmpStartPos)                               \
    X(uint32_t, thirdTmpStartPos) X(uint32_t, loopRound) X(uint32_t, inputRoundSize) X(uint32_t, inputTailSize)        \
    X(uint32_t, inputTailPos) X(uint32_t, meanVarRoundSize) X(uint32_t, meanVarTailSize) X(uint32_t, meanVarTailPos)   \
    X(uint32_t, arCurLength) X(uint32_t, aCurLength) X(float, rValueBack)

#define ACSIM_RMS_NORM_FIELDS(X)                                                                                       \
    X(uint32_t, bLength) X(uint32_t, sLength) X(uint32_t, hLength) X(uint32_t, originalHLength)                        \
    X(float, reciprocalOfHLength) X(uint32_t, mainBshLength) X(uint32_t, mainBsLength) X(uint32_t, mainBsLengthAlign)  \
    X(uint32_t, loopRound) X(uint32_t, inputTailPos) X(uint32_t, tailBshLength) X(uint32_t, tailBsLength)

#define ACSIM_BATCH_NORM_FIELDS(X)                                                                                     \
    X(uint32_t, originalBLength) X(uint32_t, meanVarSize) X(uint32_t, meanTmpTensorPos)                                \
    X(uint32_t, varianceTmpTensorPos) X(uint32_t, tmpBufSize) X(uint32_t, oneTmpSize) X(uint32_t, firstTmpStartPos)    \
    X(uint32_t, secondTmpStartPos) X(uint32_t, thirdTmpStartPos) X(uint32_t, loopRound) X(uint32_t, inputTailSize)     \
    X(uint32_t, inputTailPos) X(uint32_t, meanVarTailSize) X(uint32_t, meanVarTailPos) X(uint32_t, bshCurLength)       \
    X(uint32_t, shCurLength) X(float, firstDimValueBack) X(uint32_t, castHalfRepStride)                                \
    X(uint32_t, shCurLengthBlockNum) X(uint32_t, castHalfOutRepStride)

#define ACSIM_GROUP_NORM_FIELDS(X)                                                                                     \
    X(uint32_t, n) X(uint32_t, c) X(uint32_t, hw) X(uint32_t, g) X(uint32_t, d) X(uint32_t, hwAlignSize)               \
    X(uint32_t, dhwAlignSize) X(uint32_t, inputXSize) X(uint32_t, meanVarSize) X(uint32_t, numberOfTmpBuf)             \
    X(uint32_t, meanTmpTensorPos) X(uint32_t, meanTmpTensorSize) X(uint32_t, varianceTmpTensorPos)                     \
    X(uint32_t, varianceTmpTensorSize) X(uint32_t, tmpBufSize) X(uint32_t, oneTmpSize) X(uint32_t, firstTmpStartPos)   \
    X(uint32_t, secondTmpStartPos) X(uint32_t, thirdTmpStartPos) X(uint32_t, loopRound) X(uint32_t, inputRoundSize)    \
    X(uint32_t, inputTailSize) X(uint32_t, inputTailPos) X(uint32_t, meanVarRoundSize) X(uint32_t, meanVarTailSize)    \
    X(uint32_t, meanVarTailPos) X(uint32_t, bshCurLength) X(uint32_t, bsCurLength) X(float, factor)                    \
    X(bool, smallShape)

#define ACSIM_NORM_GRAD_FIELDS(X)                                                                                      \
    X(uint32_t, stackBufferSize) X(uint32_t, bLength) X(uint32_t, sLength) X(uint32_t, hLength)                        \
    X(uint32_t, originalHLength) X(uint32_t, oneCalSize) X(uint32_t, nohCalSize) X(uint32_t, loopNum)                  \
    X(uint32_t, tailSize) X(uint32_t, nohTailSize) X(uint32_t, tmpTensorBSHPos) X(uint32_t, tmpTensorBSHSize)          \
    X(uint32_t, pdVarTensorPos) X(uint32_t, pdVarTensorSize) X(uint32_t, pdMeanTensorPos)                              \
    X(uint32_t, pdMeanTensorSize) X(uint32_t, x1TensorPos) X(uint32_t, x1TensorSize) X(uint32_t, x2TensorPos)          \
    X(uint32_t, x2TensorSize) X(uint32_t, x3TensorPos) X(uint32_t, x3TensorSize) X(uint32_t, tmpTensorPos)             \
    X(uint32_t, tmpTensorSize) X(uint32_t, tmpTensor1Pos) X(uint32_t, tmpTensor1Size) X(uint32_t, tmpTensor2Pos)       \
    X(uint32_t, tmpTensor2Size) X(uint32_t, lastDimValueBack) X(uint32_t, lastDimValueBackMulTwo)

#define ACSIM_NORM_GRAD_BETA_FIELDS(X)                                                                                 \
    X(uint32_t, stackBufferSize) X(uint32_t, bLength) X(uint32_t, sLength) X(uint32_t, hLength)                        \
    X(uint32_t, originalHLength) X(uint32_t, bshLength) X(uint32_t, bsLength) X(uint32_t, oneCalSize)                  \
    X(uint32_t, numberOfTmpBuf) X(uint32_t, loopRound) X(uint32_t, inputTailSize) X(uint32_t, inputTailPos)            \
    X(uint32_t, bsTailSize) X(uint32_t, bshCurLength) X(uint32_t, bsCurLength) X(uint32_t, gammaTempTensorPos)         \
    X(uint32_t, betaTempTensorPos) X(uint32_t, inputDyTmpTensorPos) X(uint32_t, resForGammaTmpTensorPos)               \
    X(uint32_t, reserved)
// clang-format on

ACSIM_TILING(acsim_layer_norm_tiling, ACSIM_LAYER_NORM_FIELDS);
ACSIM_TILING(acsim_separate_norm_tiling, ACSIM_SEPARATE_NORM_FIELDS);
ACSIM_TILING(acsim_rms_norm_tiling, ACSIM_RMS_NORM_FIELDS);
ACSIM_TILING(acsim_batch_norm_tiling, ACSIM_BATCH_NORM_FIELDS);
ACSIM_TILING(acsim_group_norm_tiling, ACSIM_GROUP_NORM_FIELDS);
ACSIM_TILING(acsim_norm_grad_tiling, ACSIM_NORM_GRAD_FIELDS);
ACSIM_TILING(acsim_norm_grad_beta_tiling, ACSIM_NORM_GRAD_BETA_FIELDS);

/* `size` is that of an element. Functions that give a bool, or a `most` of 0, refuse a shape that way. */

/* [B, S, H] and, for the tiling, the H before padding. */
ACSIM_API acsim_tmp_size acsim_layer_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse);
ACSIM_API acsim_layer_norm_tiling acsim_layer_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size,
                                                        bool reuse);

/* [A, R] */
ACSIM_API acsim_tmp_size acsim_normalize_tmp_size(acsim_shape shape, uint32_t weight_size, uint32_t size);
ACSIM_API acsim_tmp_size acsim_separate_norm_tmp_size(acsim_shape shape, uint32_t size);
ACSIM_API acsim_separate_norm_tiling acsim_separate_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size);

/* [B, S, H] */
ACSIM_API acsim_tmp_size acsim_deep_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse, bool basic_block);
ACSIM_API bool acsim_deep_norm_tile(acsim_layer_norm_tiling *tiling, acsim_shape shape, acsim_shape original,
                                    uint32_t tmp_size, uint32_t size, bool reuse, bool basic_block);
ACSIM_API acsim_tmp_size acsim_rms_norm_tmp_size(acsim_shape shape, uint32_t size, bool basic_block);
ACSIM_API bool acsim_rms_norm_tile(acsim_rms_norm_tiling *tiling, acsim_shape shape, acsim_shape original,
                                   uint32_t tmp_size, uint32_t size, bool basic_block);
ACSIM_API acsim_tmp_size acsim_batch_norm_tmp_size(acsim_shape shape, acsim_shape original, uint32_t size,
                                                   bool basic_block);
ACSIM_API bool acsim_batch_norm_tile(acsim_batch_norm_tiling *tiling, acsim_shape shape, acsim_shape original,
                                     uint32_t tmp_size, uint32_t size, bool basic_block);

/* [N, C, H, W] */
ACSIM_API acsim_tmp_size acsim_group_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse, uint32_t groups);
ACSIM_API acsim_group_norm_tiling acsim_group_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, bool reuse,
                                                        uint32_t groups);

/* As for LayerNorm. */
ACSIM_API acsim_tmp_size acsim_norm_grad_tmp_size(acsim_shape shape, uint32_t size, bool reuse);
ACSIM_API acsim_norm_grad_tiling acsim_norm_grad_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, bool reuse);
ACSIM_API acsim_tmp_size acsim_norm_grad_beta_tmp_size(acsim_shape shape, uint32_t size);
ACSIM_API acsim_norm_grad_beta_tiling acsim_norm_grad_beta_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size);

ACSIM_API acsim_tmp_size acsim_welford_update_tmp_size(uint64_t lanes, uint32_t size, bool reuse);
ACSIM_API acsim_tmp_size acsim_welford_finalize_tmp_size(uint64_t lanes);

ACSIM_END_C

#endif
