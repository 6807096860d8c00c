/* Positions and sizes within a tiling count floats. */
#include "library/norm/call.h"

#include <acsim/norm_tiling.h>
#include <string.h>

/* A missing or unknown dimension is 0. */
static uint64_t dim(acsim_shape shape, size_t index)
{
    return index < shape.rank && shape.dims[index] > 0 ? smaller(shape.dims[index], UINT32_MAX) : 0;
}

static uint64_t row_count(acsim_shape shape)
{
    return dim(shape, 0) * dim(shape, 1);
}

static uint64_t in_blocks(uint64_t count, uint32_t size)
{
    return round_up(count, size == 2 ? 2 * BLOCK_FLOATS : BLOCK_FLOATS);
}

static acsim_tmp_size floats(uint64_t least, uint64_t most)
{
    return (acsim_tmp_size){least * sizeof(float), most * sizeof(float)};
}

static float inverse(uint64_t count)
{
    return count ? 1 / (float)count : 0;
}

static bool fills_basic_blocks(uint64_t rows, uint64_t width)
{
    return rows % 8 == 0 && width % REPEAT_FLOATS == 0;
}

/* The device takes `step` of the rows at a time, into each of several copies that follow `start` other floats. */
struct split {
    uint32_t start, step, rounds, tail;
    uint32_t step_size, tail_size, tail_at; /* in elements */
};

static struct split split_by(uint64_t step, uint64_t rows, uint64_t width, uint64_t start)
{
    step = smaller(step, rows);
    uint64_t tail = step ? rows % step : 0;
    return (struct split){start, step, step ? rows / step : 0, tail, step * width, tail * width, (rows - tail) * width};
}

static uint64_t rows_fitting(uint32_t tmp_size, uint64_t start, uint64_t copies, uint64_t width)
{
    return tmp_size / 4 > start && width ? (tmp_size / 4 - start) / copies / width : 0;
}

/* The three copies of x that most of these keep; a float source can stand in for one. */
static uint32_t copies_of(uint32_t size, bool reuse)
{
    return reuse && size == 4 ? 2 : 3;
}

/* Halves also need float means and variances. */
static uint64_t statistics_size(uint64_t count, uint32_t size)
{
    return size == 4 ? 0 : 2 * in_blocks(count, 4);
}

static acsim_tmp_size copies_and_statistics(uint64_t copies, uint64_t rows, uint64_t width)
{
    uint64_t statistics = 2 * in_blocks(rows, 4);
    return floats(copies * in_blocks(width, 4) + statistics, copies * in_blocks(rows * width, 4) + statistics);
}

/* The fields that several structures share. */
#define SPLIT_FIELDS(split, rows, width, tmp_size)                                                                     \
    .inputXSize = (rows) * (width), .meanVarSize = (rows), .varianceTmpTensorSize = in_blocks(rows, 4),                \
    .tmpBufSize = (tmp_size) / 4, .oneTmpSize = (split).step_size, .firstTmpStartPos = (split).start,                  \
    .secondTmpStartPos = (split).start + (split).step_size, .thirdTmpStartPos = (split).start + 2 * (split).step_size, \
    .loopRound = (split).rounds, .inputRoundSize = (split).step_size, .inputTailSize = (split).tail_size,              \
    .inputTailPos = (split).tail_at, .meanVarRoundSize = (split).step, .meanVarTailSize = (split).tail,                \
    .meanVarTailPos = (rows) - (split).tail
#define MEAN_FIELDS(split, rows)                                                                                       \
    .meanTmpTensorSize = in_blocks(rows, 4), .varianceTmpTensorPos = in_blocks(rows, 4),                               \
    .bshCurLength = (split).step_size, .bsCurLength = (split).step

acsim_tmp_size acsim_layer_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse)
{
    return copies_and_statistics(copies_of(size, reuse), row_count(shape), dim(shape, 2));
}

static acsim_layer_norm_tiling tile_layers(acsim_shape shape, uint64_t length, uint32_t tmp_size, uint32_t size,
                                           bool reuse, bool basic_block)
{
    uint64_t rows = row_count(shape), width = dim(shape, 2), start = statistics_size(rows, size);
    uint64_t step = rows_fitting(tmp_size, start, copies_of(size, reuse), width);
    struct split split = split_by(basic_block && step > 8 ? step - step % 8 : step, rows, width, start);
    return (acsim_layer_norm_tiling){.bLength = dim(shape, 0),
                                     .sLength = dim(shape, 1),
                                     .hLength = width,
                                     .originalHLength = length,
                                     .numberOfTmpBuf = copies_of(size, reuse),
                                     .lastDimValueBack = inverse(length),
                                     SPLIT_FIELDS(split, rows, width, tmp_size),
                                     MEAN_FIELDS(split, rows)};
}

acsim_layer_norm_tiling acsim_layer_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, bool reuse)
{
    return tile_layers(shape, dim(shape, 3), tmp_size, size, reuse, false);
}

acsim_tmp_size acsim_normalize_tmp_size(acsim_shape shape, uint32_t weight_size, uint32_t size)
{
    uint64_t rows = in_blocks(dim(shape, 0), 4), width = in_blocks(dim(shape, 1), size);
    return floats(larger(rows, (weight_size == 4 ? 2 : 4) * width), 2 * (rows + 1) * width);
}

acsim_tmp_size acsim_separate_norm_tmp_size(acsim_shape shape, uint32_t size)
{
    acsim_tmp_size rest = acsim_normalize_tmp_size(shape, size, size);
    uint64_t variances = in_blocks(dim(shape, 0), 4) * sizeof(float);
    return (acsim_tmp_size){rest.least + variances, rest.most + variances};
}

acsim_separate_norm_tiling acsim_separate_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size)
{
    uint64_t rows = dim(shape, 0), width = in_blocks(dim(shape, 1), size), start = in_blocks(rows, 4);
    struct split split = split_by(rows_fitting(tmp_size, start, 2, width), rows, width, start);
    return (acsim_separate_norm_tiling){.aLength = rows,
                                        .rLength = dim(shape, 1),
                                        .numberOfTmpBuf = 2,
                                        .arCurLength = split.step_size,
                                        .aCurLength = split.step,
                                        .rValueBack = inverse(dim(shape, 1)),
                                        SPLIT_FIELDS(split, rows, width, tmp_size)};
}

static bool is_padding_of(acsim_shape shape, acsim_shape original, uint32_t size)
{
    return shape.rank == 3 && original.rank == 3 && dim(shape, 0) == dim(original, 0) &&
           dim(shape, 1) == dim(original, 1) && dim(original, 2) > 0 && dim(original, 2) <= dim(shape, 2) &&
           dim(shape, 2) * size % BLOCK_SIZE == 0;
}

static bool suffices(uint32_t tmp_size, acsim_tmp_size needed)
{
    return needed.most > 0 && tmp_size >= needed.least;
}

acsim_tmp_size acsim_deep_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse, bool basic_block)
{
    if (basic_block && !fills_basic_blocks(row_count(shape), dim(shape, 2)))
        return floats(0, 0);
    return acsim_layer_norm_tmp_size(shape, size, reuse);
}

bool acsim_deep_norm_tile(acsim_layer_norm_tiling *tiling, acsim_shape shape, acsim_shape original, uint32_t tmp_size,
                          uint32_t size, bool reuse, bool basic_block)
{
    bool valid = is_padding_of(shape, original, size) && dim(shape, 2) <= MAX_REPEATS * BLOCK_FLOATS &&
                 (!basic_block || dim(original, 2) == dim(shape, 2)) &&
                 suffices(tmp_size, acsim_deep_norm_tmp_size(shape, size, reuse, basic_block));
    *tiling = tile_layers(shape, dim(original, 2), valid ? tmp_size : 0, size, reuse, basic_block);
    return valid;
}

acsim_tmp_size acsim_rms_norm_tmp_size(acsim_shape shape, uint32_t size, bool basic_block)
{
    uint64_t rows = row_count(shape), width = dim(shape, 2), copies = size == 2 ? 2 : 1;
    if (basic_block && (!fills_basic_blocks(rows, width) || width >= 2048))
        return floats(0, 0);
    return floats(copies * width + BLOCK_FLOATS, copies * rows * width + in_blocks(rows, size));
}

bool acsim_rms_norm_tile(acsim_rms_norm_tiling *tiling, acsim_shape shape, acsim_shape original, uint32_t tmp_size,
                         uint32_t size, bool basic_block)
{
    bool valid =
        is_padding_of(shape, original, size) && suffices(tmp_size, acsim_rms_norm_tmp_size(shape, size, basic_block));
    uint64_t rows = row_count(shape), width = dim(shape, 2), row_floats = (size == 2 ? 2 : 1) * width;
    /* Each row in hand also takes a float for its sum, and those fill whole blocks. */
    uint64_t step = valid ? smaller(rows_fitting(tmp_size, 0, 1, row_floats + 1), rows) : 0;
    while (step * row_floats + in_blocks(step, 4) > tmp_size / 4)
        step--;
    step = !basic_block ? smaller(step, MAX_REPEATS) : step > 8 ? step - step % 8 : step;
    struct split split = split_by(step, rows, width, 0);
    *tiling = (acsim_rms_norm_tiling){.bLength = dim(shape, 0),
                                      .sLength = dim(shape, 1),
                                      .hLength = width,
                                      .originalHLength = dim(original, 2),
                                      .reciprocalOfHLength = inverse(dim(original, 2)),
                                      .mainBshLength = split.step_size,
                                      .mainBsLength = split.step,
                                      .mainBsLengthAlign = in_blocks(split.step, 4),
                                      .loopRound = split.rounds,
                                      .inputTailPos = split.tail_at,
                                      .tailBshLength = split.tail_size,
                                      .tailBsLength = split.tail};
    return valid;
}

/* BatchNorm takes some columns at a time, in multiples of this. */
static uint64_t column_unit(uint32_t size, bool basic_block)
{
    return basic_block ? REPEAT_FLOATS : in_blocks(1, size);
}

acsim_tmp_size acsim_batch_norm_tmp_size(acsim_shape shape, acsim_shape original, uint32_t size, bool basic_block)
{
    uint64_t batch = dim(original, 0), columns = dim(shape, 1) * dim(shape, 2);
    if (basic_block && !fills_basic_blocks(batch, columns))
        return floats(0, 0);
    acsim_tmp_size sizes = copies_and_statistics(3, columns, batch);
    sizes.least = (3 * batch * column_unit(size, basic_block) + 2 * in_blocks(columns, 4)) * sizeof(float);
    return sizes;
}

bool acsim_batch_norm_tile(acsim_batch_norm_tiling *tiling, acsim_shape shape, acsim_shape original, uint32_t tmp_size,
                           uint32_t size, bool basic_block)
{
    uint64_t batch = dim(original, 0), columns = dim(shape, 1) * dim(shape, 2), start = statistics_size(columns, size);
    bool valid = shape.rank == 3 && original.rank == 3 && columns * size % BLOCK_SIZE == 0 &&
                 suffices(tmp_size, acsim_batch_norm_tmp_size(shape, original, size, basic_block));
    uint64_t step = valid ? rows_fitting(tmp_size, start, 3, batch) : 0;
    struct split split = split_by(step - step % column_unit(size, basic_block), columns, batch, start);
    *tiling = (acsim_batch_norm_tiling){.originalBLength = batch,
                                        .meanVarSize = columns,
                                        .varianceTmpTensorPos = in_blocks(columns, 4),
                                        .tmpBufSize = tmp_size / 4,
                                        .oneTmpSize = split.step_size,
                                        .firstTmpStartPos = start,
                                        .secondTmpStartPos = start + split.step_size,
                                        .thirdTmpStartPos = start + 2 * split.step_size,
                                        .loopRound = split.rounds,
                                        .inputTailSize = split.tail_size,
                                        .inputTailPos = columns - split.tail,
                                        .meanVarTailSize = split.tail,
                                        .meanVarTailPos = columns - split.tail,
                                        .bshCurLength = split.step_size,
                                        .shCurLength = split.step,
                                        .firstDimValueBack = inverse(batch),
                                        .castHalfRepStride = 4,
                                        .shCurLengthBlockNum = split.step / BLOCK_FLOATS,
                                        .castHalfOutRepStride = columns / (2 * BLOCK_FLOATS)};
    return split.step > 0;
}

acsim_tmp_size acsim_group_norm_tmp_size(acsim_shape shape, uint32_t size, bool reuse, uint32_t groups)
{
    uint64_t channels = groups ? dim(shape, 1) / groups : 0;
    return copies_and_statistics(copies_of(size, reuse), dim(shape, 0) * groups,
                                 channels * in_blocks(dim(shape, 2) * dim(shape, 3), size));
}

acsim_group_norm_tiling acsim_group_norm_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, bool reuse,
                                              uint32_t groups)
{
    uint64_t channels = groups ? dim(shape, 1) / groups : 0, plane = dim(shape, 2) * dim(shape, 3);
    uint64_t rows = dim(shape, 0) * groups, width = channels * in_blocks(plane, size);
    uint64_t start = statistics_size(rows, size);
    struct split split = split_by(rows_fitting(tmp_size, start, copies_of(size, reuse), width), rows, width, start);
    return (acsim_group_norm_tiling){.n = dim(shape, 0),
                                     .c = dim(shape, 1),
                                     .hw = plane,
                                     .g = groups,
                                     .d = channels,
                                     .hwAlignSize = in_blocks(plane, size),
                                     .dhwAlignSize = width,
                                     .numberOfTmpBuf = copies_of(size, reuse),
                                     .factor = inverse(channels * plane),
                                     SPLIT_FIELDS(split, rows, width, tmp_size),
                                     MEAN_FIELDS(split, rows)};
}

static uint32_t gradient_copies(uint32_t size, bool reuse)
{
    return size == 2 ? 9 : reuse ? 4 : 6;
}

acsim_tmp_size acsim_norm_grad_tmp_size(acsim_shape shape, uint32_t size, bool reuse)
{
    uint64_t rows = row_count(shape), width = dim(shape, 2), row_size = gradient_copies(size, reuse) * width * size;
    return (acsim_tmp_size){smaller(rows, width) * row_size, larger(rows, width) * row_size};
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

acsim_norm_grad_tiling acsim_norm_grad_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, bool reuse)
{
    uint64_t rows = row_count(shape), width = dim(shape, 2), copies = gradient_copies(size, reuse);
    uint64_t step = in_blocks(rows_fitting(tmp_size, 0, copies, width), size), tail = step ? rows % step : 0;
    uint32_t one = step * width, sources = copies > 4 ? one : 0, widened = copies > 6 ? one : 0;
    /* clang-format off */
    return (acsim_norm_grad_tiling){
        .stackBufferSize = tmp_size, .bLength = dim(shape, 0), .sLength = dim(shape, 1), .hLength = width,
        .originalHLength = dim(shape, 3), .oneCalSize = one, .nohCalSize = step, .loopNum = step ? rows / step : 0,
        .tailSize = tail * width, .nohTailSize = tail,
        .tmpTensorBSHPos = 0, .tmpTensorBSHSize = one,
        .pdVarTensorPos = one, .pdVarTensorSize = one,
        .pdMeanTensorPos = 2 * one, .pdMeanTensorSize = one,
        .x1TensorPos = 3 * sources, .x1TensorSize = one,
        .x2TensorPos = 4 * sources, .x2TensorSize = one,
        .x3TensorPos = 3 * one + 2 * sources, .x3TensorSize = one,
        .tmpTensorPos = 6 * widened, .tmpTensorSize = one,
        .tmpTensor1Pos = 7 * widened, .tmpTensor1Size = one,
        .tmpTensor2Pos = 8 * widened, .tmpTensor2Size = one,
        .lastDimValueBack = bits_of(inverse(dim(shape, 3))),
        .lastDimValueBackMulTwo = bits_of(2 * inverse(dim(shape, 3)))};
    /* clang-format on */
}

acsim_tmp_size acsim_norm_grad_beta_tmp_size(acsim_shape shape, uint32_t size)
{
    uint64_t row_floats = (size == 2 ? 4 : 2) * dim(shape, 2);
    return floats(row_floats, row_count(shape) * row_floats);
}

acsim_norm_grad_beta_tiling acsim_norm_grad_beta_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size)
{
    uint64_t rows = row_count(shape), width = dim(shape, 2), copies = size == 2 ? 2 : 1;
    uint64_t start = size == 2 ? 2 * width : 0;
    struct split split = split_by(rows_fitting(tmp_size, start, copies, width), rows, width, start);
    return (acsim_norm_grad_beta_tiling){.stackBufferSize = tmp_size / 4,
                                         .bLength = dim(shape, 0),
                                         .sLength = dim(shape, 1),
                                         .hLength = width,
                                         .originalHLength = dim(shape, 3),
                                         .bshLength = rows * width,
                                         .bsLength = rows,
                                         .oneCalSize = split.step_size,
                                         .numberOfTmpBuf = copies,
                                         .loopRound = split.rounds,
                                         .inputTailSize = split.tail_size,
                                         .inputTailPos = split.tail_at,
                                         .bsTailSize = split.tail,
                                         .bshCurLength = split.step_size,
                                         .bsCurLength = split.step,
                                         .betaTempTensorPos = start / 2,
                                         .inputDyTmpTensorPos = start,
                                         .resForGammaTmpTensorPos = size == 2 ? start + split.step_size : 0};
}

acsim_tmp_size acsim_welford_update_tmp_size(uint64_t lanes, uint32_t size, bool reuse)
{
    uint64_t copies = size == 2 ? 3 : reuse ? 1 : 2;
    return floats(copies * REPEAT_FLOATS, copies * round_up(lanes, REPEAT_FLOATS));
}

acsim_tmp_size acsim_welford_finalize_tmp_size(uint64_t lanes)
{
    return floats(4 * REPEAT_FLOATS, 2 * (REPEAT_FLOATS + larger(lanes, REPEAT_FLOATS)));
}
