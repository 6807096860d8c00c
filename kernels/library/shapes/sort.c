/* Sort, Extract and TopK. */
#include "ops/shuffle/sort.h"

#include "library/shapes/rows.h"
#include "ops/shuffle/zip.h"

#include <string.h>

enum { RECORD = ACSIM_RECORD_SIZE, INDEX = sizeof(uint32_t), WIDEST_TOP_K = 4096 };

uint64_t acsim_sort_tmp_size(uint64_t count)
{
    return count * RECORD;
}

acsim_tmp_size acsim_configured_sort_tmp_size(acsim_shape shape, uint32_t key_size, uint32_t index_size,
                                              bool gives_indices, bool reuse)
{
    int64_t count = acsim_shape_elements(shape);
    if (count <= 0)
        return (acsim_tmp_size){0};
    bool makes_indices = gives_indices && index_size == 0;
    uint64_t each =
        key_size == 1 ? 7U - 2 * makes_indices : 7 + INDEX * makes_indices + !reuse * (key_size + index_size);
    uint64_t size = key_size ? round_up(count, SORTED_TOGETHER) * each + 512 : acsim_sort_tmp_size(count);
    return (acsim_tmp_size){size, size};
}

void acsim_sort(acsim_dtype type, acsim_local dst, acsim_local scores, acsim_local indices, acsim_local tmp,
                int32_t repeats, bool full)
{
    struct core *core = CORE_ENTER("Sort");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    check_range(core, "repeatTime", repeats, 0, MAX_REPEATS);
    size_t count = (size_t)repeats * SORTED_TOGETHER, run = full ? count : SORTED_TOGETHER;
    uint64_t tmp_size = run > SORTED_TOGETHER ? acsim_sort_tmp_size(count) : 0;
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, count * RECORD),
                                 local_operand("concat", ACCESS_READ, scores, count * size),
                                 local_operand("index", ACCESS_READ, indices, count * INDEX),
                                 scratch_operand(core, tmp, tmp_size, tmp_size)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    check_apart(core, &operands[0], &operands[3]);
    for (size_t i = 0; i < count; i += run)
        sort_records(operands[0].data + i * RECORD, operands[1].data + i * size, operands[2].data + i * INDEX, run, run,
                     size);
}

void acsim_extract(acsim_dtype type, acsim_local scores, acsim_local indices, acsim_local records, int32_t repeats)
{
    struct core *core = CORE_ENTER("Extract");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    check_range(core, "repeatTime", repeats, 0, MAX_REPEATS);
    size_t count = (size_t)repeats * SORTED_TOGETHER;
    struct operand operands[] = {local_operand("dstValue", ACCESS_WRITE, scores, count * size),
                                 local_operand("dstIndex", ACCESS_WRITE, indices, count * INDEX),
                                 local_operand("sorted", ACCESS_READ, records, count * RECORD)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    if (count == 0)
        return;
    check_apart(core, &operands[0], &operands[1]);
    /* The values go first, so they must not overwrite the records. */
    if (on_2201(core))
        check_apart(core, &operands[0], &operands[2]);
    uint8_t words[LONGEST_SORT * INDEX];
    unzip(words, operands[2].data, false, count, INDEX);
    unzip(operands[1].data, operands[2].data, true, count, INDEX);
    if (size == INDEX)
        memcpy(operands[0].data, words, count * size);
    else
        unzip(operands[0].data, words, false, count, size);
}

acsim_tmp_size acsim_top_k_tmp_size(acsim_arch arch, acsim_top_k_shape shape)
{
    if (shape.rows <= 0 || shape.width <= 0)
        return (acsim_tmp_size){0};
    uint64_t made_index = shape.has_indices ? 0 : INDEX, count = (uint64_t)shape.rows * shape.width;
    uint64_t size = shape.small ? count * (RECORD + made_index) : shape.width * (2 * RECORD + made_index);
    /* Two blocks of masks, and the negated scores. */
    if (shape.small && arch == ACSIM_DAV_2201)
        size += 2 * BLOCK_SIZE + (shape.largest ? 0 : count * sizeof(float));
    return (acsim_tmp_size){size, size};
}

acsim_top_k_tiling acsim_top_k_tile(acsim_arch arch, acsim_top_k_shape shape, uint32_t size)
{
    uint64_t tmp_size = acsim_top_k_tmp_size(arch, shape).least;
    if (tmp_size == 0 || tmp_size > INT32_MAX || (int64_t)shape.rows * shape.width > INT32_MAX || size == 0 ||
        shape.k < 1 || shape.k > shape.width)
        return (acsim_top_k_tiling){0};
    acsim_top_k_tiling tiling = {.tmpLocalSize = (int32_t)(tmp_size / size),
                                 .allDataSize = shape.rows * shape.width,
                                 .kAlignFourBytes = (int32_t)round_up(shape.k, BLOCK_SIZE / 4)};
    if (!shape.small) {
        tiling.sortRepeat = shape.width / SORTED_TOGETHER;
        tiling.kAlignTwoBytes = (int32_t)round_up(shape.k, BLOCK_SIZE / 2);
        tiling.maskVreducev2FourBytes = 2 * shape.k;
    }
    return tiling;
}

static void check_top_k(struct core *core, acsim_top_k_shape shape, const acsim_top_k_operands *given,
                        const acsim_top_k_tiling *tiling)
{
    check_range(core, "inner", shape.width, SORTED_TOGETHER, shape.small ? SORTED_TOGETHER : WIDEST_TOP_K);
    require_whole_blocks(core, "inner", shape.width, 1);
    check_range(core, "outter", shape.rows, 0, shape.small && on_2201(core) ? MAX_REPEATS : UINT16_MAX);
    check_range(core, "n", given->length, 1, shape.width);
    check_range(core, "k", shape.k, 1, given->length);
    if (shape.small && given->has_finished)
        core_fail(core, FINDING_BAD_ARGUMENT, "TOPK_NSMALL does not take isHasfinish");
    if (!shape.small && on_2201(core) &&
        (tiling->sortRepeat != (uint32_t)shape.width / SORTED_TOGETHER ||
         tiling->maskVreducev2FourBytes != 2 * shape.k))
        core_error(core, FINDING_BAD_ARGUMENT, "inner is %d and k is %d, but the tiling was made for %u and %d",
                   shape.width, shape.k, tiling->sortRepeat * SORTED_TOGETHER, tiling->maskVreducev2FourBytes / 2);
}

/* Scores whose falling order is the wanted one, with every NaN first. */
ALWAYS_INLINE void orient(uint8_t *scores, const uint8_t *row, size_t count, bool largest, size_t size)
{
    const uint32_t sign = size == 2 ? 0x8000 : 0x80000000, infinity = size == 2 ? 0x7c00 : 0x7f800000;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, row + i * size, size);
        bits = (bits & ~sign) > infinity ? sign - 1 : bits ^ (largest ? 0 : sign);
        memcpy(scores + i * size, &bits, size);
    }
}

enum { VALUES, INDICES, SOURCE, SOURCE_INDICES, FINISHED, TEMPORARY };

static uint8_t *row_of(const struct operand *operand, size_t row)
{
    return operand->data + row * operand->footprint.repeat_stride;
}

ALWAYS_INLINE void top_rows(const struct operand *operands, acsim_top_k_shape shape, const acsim_top_k_operands *given,
                            size_t size)
{
    uint32_t places[WIDEST_TOP_K], records[WIDEST_TOP_K][2];
    uint8_t scores[WIDEST_TOP_K * sizeof(float)];
    for (int32_t i = 0; i < shape.width; i++)
        places[i] = i;
    for (int32_t row = 0; row < shape.rows; row++) {
        const uint8_t *src = row_of(&operands[SOURCE], row);
        const uint8_t *names = shape.has_indices ? row_of(&operands[SOURCE_INDICES], row) : (const uint8_t *)places;
        uint8_t *values = row_of(&operands[VALUES], row), *indices = row_of(&operands[INDICES], row);
        orient(scores, src, shape.width, shape.largest, size);
        sort_records((uint8_t *)records, scores, (const uint8_t *)places, shape.width, shape.k, size);
        for (size_t i = 0; i < (size_t)shape.k; i++) {
            memmove(values + i * size, src + records[i][1] * size, size);
            memmove(indices + i * INDEX, names + (size_t)records[i][1] * INDEX, INDEX);
        }
        if (given->has_finished && operands[FINISHED].data[row])
            fill_elements(indices, given->length, shape.k, INDEX);
    }
}

void acsim_top_k(acsim_dtype type, const acsim_top_k_operands *given, const acsim_local *tmp, acsim_top_k_shape shape,
                 const acsim_top_k_tiling *tiling)
{
    struct core *core = CORE_ENTER("TopK");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    check_top_k(core, shape, given, tiling);
    const uint32_t rows = shape.rows, width = shape.width, k = shape.k;
    struct operand operands[] = {
        [VALUES] = strided_rows("dstValueLocal", ACCESS_WRITE, given->values, rows, k,
                                shape.small ? k : round_up(k, BLOCK_SIZE / size), size),
        [INDICES] = strided_rows("dstIndexLocal", ACCESS_WRITE, given->indices, rows, k,
                                 shape.small ? k : round_up(k, BLOCK_SIZE / INDEX), INDEX),
        [SOURCE] = strided_rows("srcLocal", ACCESS_READ, given->src, rows, width, width, size),
        [SOURCE_INDICES] = strided_rows("srcIndexLocal", ACCESS_READ, given->src_indices, shape.has_indices ? rows : 0,
                                        width, shape.small ? width : 0, INDEX),
        [FINISHED] =
            local_operand("finishLocal", ACCESS_READ | ACCESS_CONTROL, given->finished, given->has_finished ? rows : 0),
        [TEMPORARY] = library_tmp(core, tmp, acsim_top_k_tmp_size(core->chip->arch, shape))};
    operands[FINISHED].alignment = 0;
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    for (int written = VALUES; written <= INDICES; written++)
        for (int other = written + 1; other <= TEMPORARY; other++)
            check_apart(core, &operands[written], &operands[other]);
    if (size == 2)
        top_rows(operands, shape, given, 2);
    else
        top_rows(operands, shape, given, 4);
    library_leave(core);
}
