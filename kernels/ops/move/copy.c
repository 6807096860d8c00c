/* DataCopy and DataCopyPad: bursts of bytes, with gaps and padding. */
#include "check/checker.h"
#include "ops/cube/cube.h"
#include "ops/move/move.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_BLOCK_FIELD = 65535,
    MAX_BURST_BYTES = (1 << 21) - 1,
    MAX_LOOP_FIELD = (1 << 21) - 1,
    LEFT_PADDING = 2, /* operands that follow the two of the transfer */
    RIGHT_PADDING,
    PADDED_OPERANDS,
};

static const int64_t MAX_GM_STRIDE_3510 = (INT64_C(1) << 40) - 1;

/* These fill an operand in place. Clearing an array of them at once, or copying one out of a temporary, costs more
 * than the bytes of a short copy do. */
static inline void set_local(struct operand *operand, const char *role, unsigned access, acsim_local view)
{
    *operand = (struct operand){role, access, BLOCK_SIZE, {view.offset, view.size, view.buffer, view.memory}};
}

static inline void set_gm(struct operand *operand, const char *role, unsigned access, const void *start,
                          uint32_t element_size)
{
    uint32_t alignment = element_size <= sizeof(uint64_t) ? element_size & -element_size : 1;
    *operand = (struct operand){role, access, alignment, .data = (uint8_t *)start};
}

static const struct loop_mode *loop_mode_of(const struct core *core, const struct operand *operands)
{
    acsim_memory to = operands[TRANSFER_DST].local.memory, from = operands[TRANSFER_SRC].local.memory;
    if (core->move.loops_in.on && to == ACSIM_UB && from == ACSIM_GM)
        return &core->move.loops_in;
    if (core->move.loops_out.on && to == ACSIM_GM && from == ACSIM_UB)
        return &core->move.loops_out;
    return NULL;
}

/* What a copy writes besides its data. */
struct filler {
    uint32_t element_size;
    bool repeats_first_element;
    uint64_t bits;
};

static void fill_with_first_elements(const struct operand *data, const struct operand *padding, uint32_t element_size)
{
    for (uint32_t run = 0; run < at_least_one(padding->footprint.runs); run++) {
        int64_t offset = run * padding->footprint.run_stride;
        struct operand one = {.data = padding->data + offset, .footprint.run_size = padding->footprint.run_size};
        uint64_t bits = 0;
        memcpy(&bits, data->data + offset, element_size);
        fill_operand(&one, element_size, bits);
    }
}

static void copy_once(struct core *core, struct operand *operands, const struct filler *filler)
{
    transfer(core, operands, filler ? PADDED_OPERANDS : 2);
    if (!filler)
        return;
    if (filler->repeats_first_element) {
        fill_with_first_elements(&operands[TRANSFER_DST], &operands[RIGHT_PADDING], filler->element_size);
        return;
    }
    for (int side = LEFT_PADDING; side <= RIGHT_PADDING; side++)
        fill_operand(&operands[side], filler->element_size, filler->bits);
}

static void copy_in_loops(struct core *core, const struct operand *operands, const struct filler *filler,
                          const acsim_copy_loops *loops)
{
    for (uint64_t outer = 0; outer < loops->count[1]; outer++) {
        for (uint64_t inner = 0; inner < loops->count[0]; inner++) {
            struct operand moved[PADDED_OPERANDS];
            for (int i = 0; i < (filler ? PADDED_OPERANDS : 2); i++) {
                const uint64_t *stride = i == TRANSFER_SRC ? loops->src_stride : loops->dst_stride;
                moved[i] = operand_advanced(core, operands[i], inner * stride[0] + outer * stride[1]);
            }
            copy_once(core, moved, filler);
        }
    }
}

static void copy(struct core *core, struct operand *operands, const struct filler *filler)
{
    const struct loop_mode *mode = loop_mode_of(core, operands);
    if (mode)
        copy_in_loops(core, operands, filler, &mode->loops);
    else
        copy_once(core, operands, filler);
}

static bool runs_here(struct core *core, const struct operand *operands)
{
    return core_runs_path(core, operands[TRANSFER_DST].local.memory, operands[TRANSFER_SRC].local.memory);
}

static void copy_counted(struct core *core, struct operand *operands, uint32_t element_size, uint32_t count)
{
    if (!runs_here(core, operands))
        return;
    struct operand *dst = &operands[TRANSFER_DST], *src = &operands[TRANSFER_SRC];
    uint64_t wanted = (uint64_t)count * element_size, size = wanted - wanted % BLOCK_SIZE;
    dst->footprint.run_size = src->footprint.run_size = size;
    if (size)
        copy(core, operands, NULL);
    if (size == wanted)
        return;
    check_tail_lost(core, dst, size, wanted - size);
    if (dst->local.memory == ACSIM_GM)
        note_lost_tail(core, dst->data + size, ACCESS_WRITE, element_size, count);
    else if (src->local.memory == ACSIM_GM)
        note_lost_tail(core, src->data + size, ACCESS_READ, element_size, count);
    else
        note_lost_tail(core, core->memory[ACSIM_UB] + src->local.offset + size, ACCESS_READ, element_size, count);
}

void acsim_copy_in(acsim_local dst, const void *src, uint32_t element_size, uint32_t count)
{
    struct operand operands[2];
    set_local(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst);
    set_gm(&operands[TRANSFER_SRC], "src", ACCESS_READ, src, element_size);
    copy_counted(CORE_ENTER("DataCopy"), operands, element_size, count);
}

void acsim_copy_out(void *dst, acsim_local src, uint32_t element_size, uint32_t count)
{
    struct operand operands[2];
    set_gm(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst, element_size);
    set_local(&operands[TRANSFER_SRC], "src", ACCESS_READ, src);
    copy_counted(CORE_ENTER("DataCopy"), operands, element_size, count);
}

static void require_memory(struct core *core, acsim_local dst, acsim_local src)
{
    if (dst.memory == ACSIM_GM || src.memory == ACSIM_GM)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s has no memory: it was never allocated",
                  dst.memory == ACSIM_GM ? "dst" : "src");
}

void acsim_copy_local(acsim_local dst, acsim_local src, uint32_t element_size, uint32_t count)
{
    struct core *core = CORE_ENTER("DataCopy");
    require_memory(core, dst, src);
    if (is_table(dst.memory)) {
        copy_counted_to_table(core, dst, src, (uint64_t)count * element_size);
        return;
    }
    struct operand operands[2];
    set_local(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst);
    set_local(&operands[TRANSFER_SRC], "src", ACCESS_READ, src);
    copy_counted(core, operands, element_size, count);
}

static void set_bursts(struct operand *operand, int64_t count, int64_t size, int64_t stride)
{
    operand->footprint = (struct footprint){.run_size = size, .runs = count, .run_stride = stride};
}

static void copy_blocks(struct core *core, struct operand *operands, acsim_bursts bursts)
{
    if (!runs_here(core, operands))
        return;
    require_range(core, "blockCount", bursts.count, 0, MAX_BURSTS);
    require_range(core, "blockLen", bursts.length, 0, MAX_BLOCK_FIELD);
    if (bursts.count > 1) {
        require_range(core, "srcGap", bursts.src_gap, 0, MAX_BLOCK_FIELD);
        require_range(core, "dstGap", bursts.dst_gap, 0, MAX_BLOCK_FIELD);
    }
    if (!bursts.count || !bursts.length)
        return;
    int64_t size = bursts.length * BLOCK_SIZE;
    set_bursts(&operands[TRANSFER_DST], bursts.count, size, size + bursts.dst_gap * BLOCK_SIZE);
    set_bursts(&operands[TRANSFER_SRC], bursts.count, size, size + bursts.src_gap * BLOCK_SIZE);
    copy(core, operands, NULL);
}

void acsim_copy_in_blocks(acsim_local dst, const void *src, uint32_t element_size, acsim_bursts bursts)
{
    struct operand operands[2];
    set_local(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst);
    set_gm(&operands[TRANSFER_SRC], "src", ACCESS_READ, src, element_size);
    copy_blocks(CORE_ENTER("DataCopy"), operands, bursts);
}

void acsim_copy_out_blocks(void *dst, acsim_local src, uint32_t element_size, acsim_bursts bursts)
{
    struct operand operands[2];
    set_gm(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst, element_size);
    set_local(&operands[TRANSFER_SRC], "src", ACCESS_READ, src);
    copy_blocks(CORE_ENTER("DataCopy"), operands, bursts);
}

void acsim_copy_local_blocks(acsim_local dst, acsim_local src, acsim_bursts bursts)
{
    struct core *core = CORE_ENTER("DataCopy");
    require_memory(core, dst, src);
    if (is_table(dst.memory)) {
        copy_to_table(core, dst, src, bursts, false);
        return;
    }
    struct operand operands[2];
    set_local(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst);
    set_local(&operands[TRANSFER_SRC], "src", ACCESS_READ, src);
    copy_blocks(core, operands, bursts);
}

/* Checks a DataCopyPad's bursts, and says whether there is anything to do. */
static bool accept_byte_bursts(struct core *core, acsim_memory to, acsim_memory from, uint32_t element_size,
                               acsim_bursts bursts)
{
    if (!core_runs_path(core, to, from))
        return false;
    if (to == ACSIM_L1 || from == ACSIM_L1)
        core_fail(core, FINDING_UNSUPPORTED, "acsim implements this call only for UB");
    require_element_size(core, element_size);
    require_range(core, "blockCount", bursts.count, 0, MAX_BURSTS);
    require_range(core, "blockLen", bursts.length, 0, bursts.in_16_bits ? MAX_BLOCK_FIELD : MAX_BURST_BYTES);
    if (bursts.length % element_size)
        core_fail(core, FINDING_BAD_ARGUMENT, "blockLen is %" PRId64 " bytes, which is not whole elements of %u",
                  bursts.length, element_size);
    if (bursts.count > 1) {
        bool wide = core->chip->arch == ACSIM_DAV_3510, inwards = from == ACSIM_GM;
        int64_t gm_most = wide ? MAX_GM_STRIDE_3510 : UINT32_MAX, ub_most = wide ? MAX_BLOCK_FIELD : UINT32_MAX;
        if (bursts.in_16_bits)
            gm_most = ub_most = MAX_BLOCK_FIELD;
        require_range(core, "srcStride", bursts.src_gap, wide && inwards ? -bursts.length : 0,
                      inwards ? gm_most : ub_most);
        require_range(core, "dstStride", bursts.dst_gap, 0, inwards ? ub_most : gm_most);
    }
    return bursts.count && bursts.length;
}

static void set_pad_value(struct core *core, uint64_t bits)
{
    core->move.has_pad_value = true;
    core->move.pad_value = bits;
}

void acsim_set_pad_value(uint64_t bits)
{
    set_pad_value(CORE_ENTER("SetPadValue"), bits);
}

static struct filler choose_filler(struct core *core, uint32_t element_size, const acsim_padding *padding)
{
    bool constant = padding->left || padding->right || (padding->has_value && core->chip->arch == ACSIM_DAV_3510);
    struct filler filler = {element_size, !constant, core->move.pad_value};
    if (constant && element_size == 8 && filler.bits) {
        if (padding->has_value)
            core_fail(core, FINDING_BAD_ARGUMENT, "paddingValue must be 0 for a 64-bit type");
        filler.element_size = 4; /* the register is 32 bits wide */
    }
    return filler;
}

void acsim_copy_in_bytes(acsim_local dst, const void *src, uint32_t element_size, acsim_bursts bursts,
                         acsim_padding padding)
{
    struct core *core = CORE_ENTER("DataCopyPad");
    if (padding.has_value)
        set_pad_value(core, padding.value);
    if (!accept_byte_bursts(core, dst.memory, ACSIM_GM, element_size, bursts))
        return;
    if (padding.compact) {
        require_dav_3510(core, "compact padding");
        padding.left = padding.right = 0;
    }
    require_range(core, "leftPadding", padding.left, 0, BLOCK_SIZE / element_size);
    require_range(core, "rightPadding", padding.right, 0, BLOCK_SIZE / element_size);

    /* Each row of UB holds left padding, data, and right padding up to a block. A compact copy is one long row. */
    int64_t rows = padding.compact ? 1 : bursts.count;
    int64_t left = padding.left * element_size, data = padding.compact ? bursts.count * bursts.length : bursts.length;
    int64_t row = round_up_to_block(left + data + padding.right * element_size);
    int64_t stride = row + (rows > 1 ? bursts.dst_gap * BLOCK_SIZE : 0);
    struct filler filler = choose_filler(core, element_size, &padding);
    bool defined = filler.repeats_first_element || core->move.has_pad_value;
    unsigned pad_access = defined ? ACCESS_WRITE : ACCESS_WRITE | ACCESS_SCRATCH;

    acsim_local after_left = acsim_local_advance(dst, left), after_data = acsim_local_advance(dst, left + data);
    struct operand operands[PADDED_OPERANDS];
    set_local(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, after_left);
    set_gm(&operands[TRANSFER_SRC], "src", ACCESS_READ, src, 1);
    set_local(&operands[LEFT_PADDING], "dst", pad_access, dst);
    set_local(&operands[RIGHT_PADDING], "dst", pad_access, after_data);
    operands[TRANSFER_DST].alignment = left ? 0 : BLOCK_SIZE;
    operands[RIGHT_PADDING].alignment = 0;
    set_bursts(&operands[TRANSFER_DST], bursts.count, bursts.length, padding.compact ? bursts.length : stride);
    set_bursts(&operands[TRANSFER_SRC], bursts.count, bursts.length, bursts.length + bursts.src_gap);
    set_bursts(&operands[LEFT_PADDING], rows, left, stride);
    set_bursts(&operands[RIGHT_PADDING], rows, row - left - data, stride);
    copy(core, operands, row > data ? &filler : NULL);
}

void acsim_copy_out_bytes(void *dst, acsim_local src, uint32_t element_size, acsim_bursts bursts, bool compact)
{
    struct core *core = CORE_ENTER("DataCopyPad");
    if (!accept_byte_bursts(core, ACSIM_GM, src.memory, element_size, bursts))
        return;
    if (compact)
        require_dav_3510(core, "compact padding");
    struct operand operands[2];
    set_gm(&operands[TRANSFER_DST], "dst", ACCESS_WRITE, dst, 1);
    set_local(&operands[TRANSFER_SRC], "src", ACCESS_READ, src);
    int64_t src_stride =
        compact ? bursts.length : (int64_t)round_up_to_block(bursts.length) + bursts.src_gap * BLOCK_SIZE;
    set_bursts(&operands[TRANSFER_DST], bursts.count, bursts.length, bursts.length + bursts.dst_gap);
    set_bursts(&operands[TRANSFER_SRC], bursts.count, bursts.length, src_stride);
    copy(core, operands, NULL);
}

void acsim_set_copy_loops(bool into_ub, const acsim_copy_loops *loops)
{
    static const char *const names[2][3] = {{"loop1Size", "loop1SrcStride", "loop1DstStride"},
                                            {"loop2Size", "loop2SrcStride", "loop2DstStride"}};
    struct core *core = CORE_ENTER(loops ? "SetLoopModePara" : "ResetLoopModePara");
    struct loop_mode *mode = into_ub ? &core->move.loops_in : &core->move.loops_out;
    require_dav_3510(core, "loop mode");
    *mode = (struct loop_mode){0};
    if (!loops)
        return;
    for (int i = 0; i < 2; i++) {
        require_range(core, names[i][0], loops->count[i], 0, MAX_LOOP_FIELD);
        require_range(core, names[i][1], loops->src_stride[i], 0, into_ub ? MAX_GM_STRIDE_3510 : MAX_LOOP_FIELD);
        require_range(core, names[i][2], loops->dst_stride[i], 0, into_ub ? MAX_LOOP_FIELD : MAX_GM_STRIDE_3510);
        uint64_t ub_stride = into_ub ? loops->dst_stride[i] : loops->src_stride[i];
        if (loops->count[i] > 1 && ub_stride % BLOCK_SIZE)
            core_fail(core, FINDING_MISALIGNED, "%s is %" PRIu64 ", which is not a multiple of 32 bytes",
                      names[i][into_ub ? 2 : 1], ub_stride);
    }
    *mode = (struct loop_mode){true, *loops, core->call.return_address};
}
