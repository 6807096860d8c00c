/* Transpose and TransDataTo5HD. */
#include "ops/shuffle/scattered.h"
#include "ops/shuffle/zip.h"

enum { SIDE = 16, SQUARE_SIZE = SIDE * BLOCK_SIZE, LARGEST_SIDE = 4095 };
enum { DST, SRC, TMP };

static void transpose_square(struct core *core, acsim_dtype type, acsim_local dst, acsim_local src)
{
    checked_size(core, type, ACSIM_SQUARE_TYPES);
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, SQUARE_SIZE),
                                 local_operand("src", ACCESS_READ, src, SQUARE_SIZE)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    if (dst.offset != src.offset)
        check_apart(core, &operands[DST], &operands[SRC]);
    uint8_t square[SQUARE_SIZE];
    transpose_matrix(operands[DST].data, memcpy(square, operands[SRC].data, SQUARE_SIZE), SIDE, SIDE, 2);
}

void acsim_transpose(acsim_dtype type, acsim_local dst, acsim_local src)
{
    struct core *core = CORE_ENTER("Transpose");
    if (core_kind() != ACSIM_CORE_CUBE)
        transpose_square(core, type, dst, src);
}

static void transpose_images(struct core *core, acsim_dtype type, acsim_local dst, acsim_local src, acsim_local tmp,
                             acsim_images images)
{
    uint64_t size = checked_size(core, type, ACSIM_TRANSPOSE_TYPES), pixels = (uint64_t)images.height * images.width;
    uint64_t channels = images.channels, image_size = channels * pixels * size;
    check_range(core, "cSize", images.channels, 0, LARGEST_SIDE);
    check_range(core, "hSize * wSize", (int64_t)pixels, 0, LARGEST_SIDE);
    if (images.count * image_size == 0)
        return;
    if (pixels * size % BLOCK_SIZE)
        core_error(core, FINDING_MISALIGNED, "hSize * wSize is %u elements of %s, which are not a multiple of 32 bytes",
                   (unsigned)pixels, acsim_dtype_name(type));

    /* With one channel the two layouts are the same, and the device only copies. */
    bool to_nhwc = images.kind == ACSIM_NCHW_TO_NHWC;
    uint64_t squares = channels == 1 ? 0 : to_nhwc ? channels + 2 : 2 * channels + 1;
    uint64_t tmp_size = squares * (size == 1 ? 2 * SQUARE_SIZE : SQUARE_SIZE);
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, images.count * image_size),
                                 local_operand("src", ACCESS_READ, src, images.count * image_size),
                                 scratch_operand(core, tmp, tmp_size, tmp_size)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    check_apart(core, &operands[DST], &operands[SRC]);
    for (size_t at = 0; at < images.count * image_size; at += image_size)
        transpose_matrix(operands[DST].data + at, operands[SRC].data + at, to_nhwc ? channels : pixels,
                         to_nhwc ? pixels : channels, size);
}

void acsim_transpose_images(acsim_dtype type, acsim_local dst, acsim_local src, acsim_local tmp, acsim_images images)
{
    struct core *core = CORE_ENTER("Transpose");
    if (core_kind() == ACSIM_CORE_CUBE || images.kind == ACSIM_TRANSPOSE_NONE)
        return;
    check_range(core, "transposeType", images.kind, ACSIM_TRANSPOSE_SQUARE, ACSIM_NHWC_TO_NCHW);
    if (images.kind != ACSIM_TRANSPOSE_SQUARE) {
        transpose_images(core, type, dst, src, tmp, images);
        return;
    }
    if (images.height != SIDE || images.width != SIDE)
        core_error(core, FINDING_BAD_ARGUMENT, "hSize and wSize are %u and %u, and must both be 16", images.height,
                   images.width);
    transpose_square(core, type, dst, src);
}

/* One side of TransDataTo5HD. */
struct block_list {
    const acsim_local *views;
    bool high_half;
    int32_t repeat_stride;
    uint32_t starts[ACSIM_LIST_BLOCKS]; /* bytes from the operand's start */
    scattered_mask mask;
};

static struct operand list_operand(struct core *core, const char *role, unsigned access, struct block_list *list,
                                   uint32_t repeats, uint32_t piece_size)
{
    struct operand operand = local_operand(role, access, list->views[0], 0);
    uint32_t first = UINT32_MAX, last = 0;
    for (int i = 0; i < ACSIM_LIST_BLOCKS; i++) {
        acsim_local view = list->views[i];
        if (view.memory != ACSIM_UB)
            core_fail(core, FINDING_BAD_ARGUMENT, "%s[%d] is not a tensor in UB", role, i);
        if (view.offset % BLOCK_SIZE)
            core_fail(core, FINDING_MISALIGNED, "%s[%d] starts at offset %u of UB, which is not a multiple of 32", role,
                      i, view.offset);
        if (view.buffer != operand.local.buffer)
            operand.local.buffer = 0;
        first = smaller(first, view.offset);
        last = larger(last, view.offset);
    }
    /* A single repeat starts one stride in. */
    uint32_t skipped = (repeats == 1 ? list->repeat_stride * BLOCK_SIZE : 0) + (list->high_half ? piece_size : 0);
    uint64_t end = (uint64_t)last + skipped + piece_size;
    bool marks =
        scattered_begin(core, &operand, list->mask, smaller((uint64_t)first + skipped, INT32_MAX), end, piece_size);
    for (int i = 0; i < ACSIM_LIST_BLOCKS; i++) {
        list->starts[i] = list->views[i].offset - first;
        if (marks)
            scattered_mark(&operand, list->mask, list->views[i].offset + skipped, piece_size);
    }
    operand.footprint.repeats = repeats;
    operand.footprint.repeat_stride = list->repeat_stride * BLOCK_SIZE;
    return operand;
}

static void list_begin(struct block_list *list, const acsim_local *views, bool high_half, int32_t repeat_stride)
{
    list->views = views;
    list->high_half = high_half;
    list->repeat_stride = repeat_stride;
}

/* The 16 source pieces are the rows of a matrix. Its transpose, cut into pieces again, goes to the destinations. */
ALWAYS_INLINE void transpose_pieces(const struct operand *operands, const struct block_list *lists, size_t size,
                                    size_t piece_size)
{
    for (int64_t repeat = 0; repeat < operands[DST].footprint.repeats; repeat++) {
        uint8_t matrix[SQUARE_SIZE], transposed[SQUARE_SIZE];
        const uint8_t *src = operands[SRC].data + repeat * operands[SRC].footprint.repeat_stride;
        uint8_t *dst = operands[DST].data + repeat * operands[DST].footprint.repeat_stride;
        for (size_t i = 0; i < ACSIM_LIST_BLOCKS; i++)
            memcpy(matrix + i * piece_size, src + lists[SRC].starts[i], piece_size);
        transpose_matrix(transposed, matrix, ACSIM_LIST_BLOCKS, piece_size / size, size);
        for (size_t i = 0; i < ACSIM_LIST_BLOCKS; i++)
            memcpy(dst + lists[DST].starts[i], transposed + i * piece_size, piece_size);
    }
}

static void transpose_views(struct core *core, acsim_dtype type, const acsim_local *dst, const acsim_local *src,
                            acsim_block_lists given)
{
    uint32_t size = checked_size(core, type, ACSIM_TRANSPOSE_TYPES), piece_size = size == 1 ? SIDE : BLOCK_SIZE;
    check_range(core, "repeatTimes", given.repeats, 0, MAX_REPEATS);
    check_range(core, "dstRepStride", given.dst_repeat_stride, 0, UINT16_MAX);
    check_range(core, "srcRepStride", given.src_repeat_stride, 0, UINT16_MAX);
    if (given.repeats == 0)
        return;
    struct block_list lists[2];
    list_begin(&lists[DST], dst, size == 1 && given.dst_high_half, given.dst_repeat_stride);
    list_begin(&lists[SRC], src, size == 1 && given.src_high_half, given.src_repeat_stride);
    struct operand operands[] = {list_operand(core, "dstList", ACCESS_WRITE, &lists[DST], given.repeats, piece_size),
                                 list_operand(core, "srcList", ACCESS_READ, &lists[SRC], given.repeats, piece_size)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    if (size == 1)
        transpose_pieces(operands, lists, size, SIDE);
    else
        transpose_pieces(operands, lists, size, BLOCK_SIZE);
}

void acsim_transpose_views(acsim_dtype type, const acsim_local *dst, const acsim_local *src, acsim_block_lists lists)
{
    struct core *core = CORE_ENTER("TransDataTo5HD");
    if (core_kind() != ACSIM_CORE_CUBE)
        transpose_views(core, type, dst, src, lists);
}

static void transpose_addresses(struct core *core, acsim_dtype type, const void *dst, const void *src,
                                acsim_block_lists lists)
{
    acsim_local views[2][ACSIM_LIST_BLOCKS];
    uint64_t capacity = core->chip->memory_size[ACSIM_UB];
    for (int side = DST; side <= SRC; side++) {
        for (size_t i = 0; i < ACSIM_LIST_BLOCKS; i++) {
            uint64_t address;
            memcpy(&address, (const uint8_t *)(side == DST ? dst : src) + i * sizeof address, sizeof address);
            uint64_t offset = address < capacity ? address : address - (uintptr_t)core->memory[ACSIM_UB];
            if (offset >= capacity)
                core_fail(core, FINDING_LOCAL_OVERFLOW, "%s[%zu] does not point into this core's UB",
                          side == DST ? "dstList" : "srcList", i);
            views[side][i] = (acsim_local){offset, capacity - offset, 0, ACSIM_UB};
        }
    }
    transpose_views(core, type, views[DST], views[SRC], lists);
}

void acsim_transpose_addresses(acsim_dtype type, const uint64_t *dst, const uint64_t *src, acsim_block_lists lists)
{
    struct core *core = CORE_ENTER("TransDataTo5HD");
    if (core_kind() != ACSIM_CORE_CUBE)
        transpose_addresses(core, type, dst, src, lists);
}

void acsim_transpose_listed(acsim_dtype type, acsim_local dst, acsim_local src, acsim_block_lists lists)
{
    struct core *core = CORE_ENTER("TransDataTo5HD");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    const uint64_t size = ACSIM_LIST_BLOCKS * sizeof(uint64_t);
    struct operand operands[] = {local_operand("dst", ACCESS_READ | ACCESS_CONTROL, dst, size),
                                 local_operand("src", ACCESS_READ | ACCESS_CONTROL, src, size)};
    ISSUE_VECTOR(core, FLOW_CONSUME, operands);
    transpose_addresses(core, type, operands[DST].data, operands[SRC].data, lists);
}
