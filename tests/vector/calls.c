#include "vector/calls.h"

#include <string.h>

struct call counted_call(enum kind kind, acsim_op op, int64_t count)
{
    return (struct call){.kind = kind,
                         .op = op,
                         .dst = acsim_dense(ub_at(DST)),
                         .src0 = acsim_dense(ub_at(SRC0)),
                         .src1 = acsim_dense(ub_at(SRC1)),
                         .count = count};
}

uint32_t lanes_per_repeat(const struct call *call)
{
    uint32_t to = acsim_dtype_bits(call->op.to), from = acsim_dtype_bits(call->op.from);
    return 2048 / (to > from ? to : from);
}

static void draw_strides(uint64_t *seed, const struct call *call, acsim_strided *operand, acsim_dtype type,
                         bool written)
{
    operand->view = ub_at(operand->view.offset + 32 * pick(seed, 0, 9));
    operand->repeat_stride = (int32_t)(lanes_per_repeat(call) * acsim_dtype_bits(type) / 256);
    if (pick(seed, 0, 2) == 0)
        return;
    operand->block_stride = (int32_t)pick(seed, written, 3);
    operand->repeat_stride = (int32_t)pick(seed, 0, 30);
}

static void draw_mask(uint64_t *seed, struct call *call)
{
    uint32_t per_repeat = lanes_per_repeat(call);
    call->count = pick(seed, 0, 2) ? pick(seed, 0, per_repeat) : per_repeat;
    for (int word = 0; word < 2; word++) {
        uint64_t noise = test_random(seed), choices[] = {noise, noise & noise >> 9, noise << 40, UINT64_MAX, 0};
        call->mask[word] = choices[pick(seed, 0, 4)];
    }
}

struct call random_call(uint64_t *seed, enum kind kind, acsim_op op)
{
    struct call call = counted_call(kind, op, 0);
    call.modes = (struct modes){pick(seed, 0, 3) == 0, pick(seed, 0, 3) == 0, pick(seed, 0, 3) == 0,
                                (uint16_t)pick(seed, 0x1000, 0x4400)};
    call.scalar = random_element(seed, op.from);
    call.form = lanes_per_repeat(&call) > 128 ? ACSIM_LANES_COUNT : pick(seed, 0, 3);
    call.counter_mode = pick(seed, 0, 3) == 0;
    call.repeats = (int32_t)pick(seed, 0, 5);
    draw_mask(seed, &call);
    if (call.form == ACSIM_LANES_COUNT || call.counter_mode)
        call.count = (int64_t)(call.mask[0] = pick(seed, 0, 4 * lanes_per_repeat(&call)));
    if (op.to == ACSIM_I4 || op.from == ACSIM_I4) {
        call.count &= ~1;
        for (int word = 0; word < 2; word++)
            call.mask[word] = call.counter_mode ? (uint64_t)call.count : (call.mask[word] & UINT64_MAX / 3) * 3;
    }
    draw_strides(seed, &call, &call.dst, op.to, true);
    draw_strides(seed, &call, &call.src0, op.from, false);
    draw_strides(seed, &call, &call.src1, op.from, false);
    return call;
}

acsim_lanes set_modes(const struct call *call)
{
    acsim_set_ctrl(ACSIM_CTRL_KEEP_INFINITIES, ACSIM_CTRL_KEEP_INFINITIES, !call->modes.saturate_floats);
    acsim_set_ctrl(ACSIM_CTRL_SATURATE_INTEGERS, ACSIM_CTRL_SATURATE_INTEGERS, call->modes.saturate_integers);
    acsim_set_ctrl(ACSIM_CTRL_WRAP_CASTS, ACSIM_CTRL_WRAP_CASTS, call->modes.wrap_casts);
    acsim_set_deq_scale(call->modes.deq_scale);
    if (call->counter_mode)
        acsim_set_mask_count();
    acsim_lanes lanes = {call->form, call->repeats, {call->count}};
    if (call->form == ACSIM_LANES_CURRENT)
        acsim_set_vector_mask(call->mask[1], call->mask[0]);
    if (call->form == ACSIM_LANES_BITS)
        lanes.bits = call->mask;
    return lanes;
}

void run_call(const void *args)
{
    const struct call *call = args;
    acsim_lanes lanes = set_modes(call);
    acsim_op op = call->op;
    acsim_local bits = ub_at(BITS);
    bool scalar_first = op.options & ACSIM_SCALAR_FIRST;
    /* clang-format off */
    switch (call->kind) {
    case UNARY: acsim_vector_unary(op, call->dst, call->src0, lanes); break;
    case BINARY: acsim_vector_binary(op, call->dst, call->src0, call->src1, lanes); break;
    case SCALAR: acsim_vector_scalar(op, call->dst, call->src0, call->scalar, lanes); break;
    case CAST: acsim_cast(op.to, op.from, call->mode, call->dst, call->src0, lanes); break;
    case DUPLICATE: acsim_duplicate(op.to, call->dst, call->scalar, lanes); break;
    case COMPARE: acsim_compare(op.to, call->mode, call->dst.view, call->src0, call->src1, lanes); break;
    case COMPARE_SCALAR:
        acsim_compare_scalar(op.to, call->mode, call->dst.view, call->src0, call->scalar, scalar_first, lanes); break;
    case SELECT: acsim_select(op.to, call->mode, call->dst, &bits, call->src0, call->src1, lanes); break;
    case SELECT_SCALAR:
        acsim_select_scalar(op.to, call->mode, call->dst, bits, call->src0, &call->scalar, scalar_first, lanes); break;
    }
    /* clang-format on */
    acsim_set_mask_norm();
}

static bool is_counted(const struct call *call)
{
    return call->form == ACSIM_LANES_COUNT || call->counter_mode;
}

uint32_t lane_limit(const struct call *call)
{
    return is_counted(call) ? (uint32_t)call->count : call->repeats * lanes_per_repeat(call);
}

bool is_selected(const struct call *call, uint32_t lane)
{
    if (is_counted(call))
        return lane < call->count;
    lane %= lanes_per_repeat(call);
    return call->form == ACSIM_LANES_FIRST ? lane < call->count : call->mask[lane / 64] >> lane % 64 & 1;
}

uint64_t position_of(const struct call *call, acsim_strided operand, acsim_dtype type, uint32_t lane)
{
    uint64_t width = acsim_dtype_bits(type), start = operand.view.offset * 8;
    if (call->form == ACSIM_LANES_COUNT)
        return start + lane * width;
    uint64_t repeat = lane / lanes_per_repeat(call), bit = lane % lanes_per_repeat(call) * width;
    return start + 256 * (repeat * operand.repeat_stride + bit / 256 * operand.block_stride) + bit % 256;
}

uint64_t lane_in(const uint8_t *memory, const struct call *call, acsim_strided operand, acsim_dtype type, uint32_t lane)
{
    return bits_at(memory, position_of(call, operand, type, lane), acsim_dtype_bits(type));
}

void fill_operands(uint64_t *seed, const struct call *call)
{
    ub_randomise(seed);
    acsim_dtype to = call->op.to, from = call->op.from;
    for (uint32_t lane = 0; lane < lane_limit(call); lane++) {
        uint64_t a = random_element(seed, from), b = pick(seed, 0, 7) ? random_element(seed, from) : a;
        if (call->op.id == ACSIM_OP_SHIFT_LEFT_BY || call->op.id == ACSIM_OP_SHIFT_RIGHT_BY)
            b = pick(seed, 0, acsim_dtype_bits(from) + 2);
        set_bits_at(ub, position_of(call, call->dst, to, lane), acsim_dtype_bits(to), random_element(seed, to));
        set_bits_at(ub, position_of(call, call->src0, from, lane), acsim_dtype_bits(from), a);
        set_bits_at(ub, position_of(call, call->src1, from, lane), acsim_dtype_bits(from), b);
    }
    memcpy(expected, ub, sizeof ub);
}
