// Vector instructions on raw pointers, by the shape of their arguments. The raw intrinsics and the pointer-based API
// both name these. Each `call` takes the name that findings should use, and then the user's arguments: a count, or
// repeats and strides under the core's mask.
#pragma once

#include "intrinsics.h"
#include "vector_types.h"

#include <acsim/reduce.h>

// Defines a function that forwards to a shape, for calls with at least `least` arguments. The shape is instantiated
// only by a call.
#define ACSIM_INSTRUCTION(name, least, ...)                                                                            \
    template <class... Args, class Shape = std::enable_if_t<(sizeof...(Args) >= least), acsim::shapes::__VA_ARGS__>>   \
    ACSIM_FORWARD void name(Args... args)                                                                              \
    {                                                                                                                  \
        Shape::call(#name, args...);                                                                                   \
    }

// clang-format off
//    raw         pointer API    shape
#define ACSIM_INSTRUCTIONS(X)                                                                                          \
    X(vabs,       abs,           unary<ACSIM_OP_ABS>)                                                                  \
    X(vrelu,      relu,          unary<ACSIM_OP_RELU>)                                                                 \
    X(vnot,       not,           unary<ACSIM_OP_NOT>)                                                                  \
    X(vexp,       exp,           unary<ACSIM_OP_EXP>)                                                                  \
    X(vln,        log,           unary<ACSIM_OP_LN>)                                                                   \
    X(vsqrt,      sqrt,          unary<ACSIM_OP_SQRT>)                                                                 \
    X(vrsqrt,     rsqrt,         unary<ACSIM_OP_RSQRT>)                                                                \
    X(vrec,       rcp,           unary<ACSIM_OP_RECIPROCAL>)                                                           \
    X(vadd,       add,           binary<ACSIM_OP_ADD>)                                                                 \
    X(vsub,       sub,           binary<ACSIM_OP_SUB>)                                                                 \
    X(vmul,       mul,           binary<ACSIM_OP_MUL>)                                                                 \
    X(vdiv,       div,           binary<ACSIM_OP_DIV>)                                                                 \
    X(vmax,       max,           binary<ACSIM_OP_MAX>)                                                                 \
    X(vmin,       min,           binary<ACSIM_OP_MIN>)                                                                 \
    X(vand,       and,           binary<ACSIM_OP_AND>)                                                                 \
    X(vor,        or,            binary<ACSIM_OP_OR>)                                                                  \
    X(vmla,       fma,           binary<ACSIM_OP_MUL_ADD_DST>)                                                         \
    X(vmadd,      mul_add,       binary<ACSIM_OP_FUSED_MUL_ADD>)                                                       \
    X(vmaddrelu,  mul_add_relu,  binary<ACSIM_OP_MUL_ADD_RELU>)                                                        \
    X(vaddrelu,   add_relu,      binary<ACSIM_OP_ADD_RELU, ACSIM_OP_ADD_RELU_CAST>)                                    \
    X(vsubrelu,   sub_relu,      binary<ACSIM_OP_SUB_RELU, ACSIM_OP_SUB_RELU_CAST>)                                    \
    X(vadds,      add_scalar,    scalar<ACSIM_OP_ADDS>)                                                                \
    X(vmuls,      mul_scalar,    scalar<ACSIM_OP_MULS>)                                                                \
    X(vmaxs,      max_scalar,    scalar<ACSIM_OP_MAXS>)                                                                \
    X(vmins,      min_scalar,    scalar<ACSIM_OP_MINS>)                                                                \
    X(vlrelu,     leakyrelu,     scalar<ACSIM_OP_LEAKY_RELU>)                                                          \
    X(vaxpy,      axpy,          scalar<ACSIM_OP_AXPY>)                                                                \
    X(vshl,       shiftleft,     scalar<ACSIM_OP_SHIFT_LEFT>)                                                          \
    X(vshr,       shiftright,    scalar<ACSIM_OP_SHIFT_RIGHT>)                                                         \
    X(vcopy,      copy,          copy)                                                                                 \
    X(vsel,       select,        select)                                                                               \
    X(vcadd,      repeat_reduce_sum,    reduce<acsim::shapes::OF_REPEATS, ACSIM_REDUCE_SUM>)                                          \
    X(vcgadd,     datablock_reduce_sum, reduce<acsim::shapes::OF_BLOCKS, ACSIM_REDUCE_SUM>)                                           \
    X(vcgmax,     datablock_reduce_max, reduce<acsim::shapes::OF_BLOCKS, ACSIM_REDUCE_MAX>)                                           \
    X(vcgmin,     datablock_reduce_min, reduce<acsim::shapes::OF_BLOCKS, ACSIM_REDUCE_MIN>)                                           \
    X(vcpadd,     pair_reduce_sum,      reduce<acsim::shapes::OF_PAIRS, ACSIM_REDUCE_SUM>)                                            \
    X(vreducev2,  reduce,               gather_mask)                                                                   \
    X(vbrcb,      brcb,                 broadcast)                                                                     \
    X(vmulconv_f162s8,     mul_cast_half2int8,  binary<ACSIM_OP_MUL_CAST>)                                             \
    X(vmulconv_f162u8,     mul_cast_half2uint8, binary<ACSIM_OP_MUL_CAST>)                                             \
    X(vconv_deq,           deq_int322half,      convert<ACSIM_I32, ACSIM_F16, ACSIM_ROUND_NONE>)                       \
    X(vconv_deqs162b8l,    deq_int162b8_l,      dequantise<false, false>)                                              \
    X(vconv_deqs162b8h,    deq_int162b8_h,      dequantise<false, true>)                                               \
    X(vconv_vdeqs162b8l,   vdeq_int162b8_l,     dequantise<true, false>)                                               \
    X(vconv_vdeqs162b8h,   vdeq_int162b8_h,     dequantise<true, true>)                                                \
    ACSIM_UNROUNDED(X, s42f16,   int42half,      I4, F16)                                                              \
    ACSIM_UNROUNDED(X, s82f16,   int82half,      I8, F16)                                                              \
    ACSIM_UNROUNDED(X, u82f16,   uint82half,     U8, F16)                                                              \
    ACSIM_UNROUNDED(X, s162f32,  int162float,    I16, F32)                                                             \
    ACSIM_UNROUNDED(X, s322s16,  int322int16,    I32, I16)                                                             \
    ACSIM_UNROUNDED(X, s322s64,  int322int64,    I32, I64)                                                             \
    ACSIM_UNROUNDED(X, s642s32,  int642int32,    I64, I32)                                                             \
    ACSIM_UNROUNDED(X, f162f32,  half2float,     F16, F32)                                                             \
    ACSIM_UNROUNDED(X, bf162f32, bfloat162float, BF16, F32)                                                            \
    ACSIM_EITHER(X,    s162f16,  int162half,     I16, F16)                                                             \
    ACSIM_EITHER(X,    s322f32,  int322float,    I32, F32)                                                             \
    ACSIM_EITHER(X,    f162s4,   half2int4,      F16, I4)                                                              \
    ACSIM_EITHER(X,    f162s8,   half2int8,      F16, I8)                                                              \
    ACSIM_EITHER(X,    f162u8,   half2uint8,     F16, U8)                                                              \
    ACSIM_EITHER(X,    f322f16,  float2half,     F32, F16)                                                             \
    ACSIM_ROUNDED(X,   s642f32,  int642float,    I64, F32)                                                             \
    ACSIM_ROUNDED(X,   f162s16,  half2int16,     F16, I16)                                                             \
    ACSIM_ROUNDED(X,   f162s32,  half2int32,     F16, I32)                                                             \
    ACSIM_ROUNDED(X,   bf162s32, bfloat162int32, BF16, I32)                                                            \
    ACSIM_ROUNDED(X,   f322s16,  float2int16,    F32, I16)                                                             \
    ACSIM_ROUNDED(X,   f322s32,  float2int32,    F32, I32)                                                             \
    ACSIM_ROUNDED(X,   f322s64,  float2int64,    F32, I64)                                                             \
    ACSIM_ROUNDED(X,   f322bf16, float2bfloat16, F32, BF16)                                                            \
    ACSIM_ROUNDED(X,   f322f32,  float2float,    F32, F32)                                                             \
    ACSIM_CONVERT(X,   f322f16o, float2half_ro,  F32, F16, ODD)

#define ACSIM_CONVERT(X, raw, name, from, to, mode) X(vconv_##raw, name, convert<ACSIM_##from, ACSIM_##to, ACSIM_ROUND_##mode>)
#define ACSIM_UNROUNDED(X, raw, name, from, to) ACSIM_CONVERT(X, raw, name, from, to, NONE)
#define ACSIM_ROUNDED(X, raw, name, from, to)                                                                          \
    ACSIM_CONVERT(X, raw##r, name##_rn, from, to, RINT)  ACSIM_CONVERT(X, raw##a, name##_rna, from, to, AWAY)          \
    ACSIM_CONVERT(X, raw##f, name##_rd, from, to, FLOOR) ACSIM_CONVERT(X, raw##c, name##_ru, from, to, CEIL)           \
    ACSIM_CONVERT(X, raw##z, name##_rz, from, to, TRUNC)
#define ACSIM_EITHER(X, ...) ACSIM_UNROUNDED(X, __VA_ARGS__) ACSIM_ROUNDED(X, __VA_ARGS__)

#define ACSIM_RELATIONS(X) X(lt, LT) X(gt, GT) X(eq, EQ) X(le, LE) X(ge, GE) X(ne, NE)
// clang-format on

namespace acsim::shapes
{
#define ACSIM_AS_NAME(...) (acsim_pointer_call(name), __VA_ARGS__)
#define ACSIM_CALL static ACSIM_FORWARD void call
#define ACSIM_STRIDES_2 int32_t repeats, int32_t dst_block, int32_t src_block, int32_t dst_repeat, int32_t src_repeat
#define ACSIM_STRIDES_3                                                                                                \
    int32_t repeats, int32_t dst_block, int32_t src0_block, int32_t src1_block, int32_t dst_repeat,                    \
        int32_t src0_repeat, int32_t src1_repeat
#define ACSIM_AT(operand) at(operand, operand##_block, operand##_repeat)

ACSIM_FORWARD acsim_strided at(const void *pointer, int32_t block_stride = 1, int32_t repeat_stride = 8)
{
    return {in_ub(pointer), block_stride, repeat_stride};
}

ACSIM_FORWARD acsim_lanes masked(int32_t repeats)
{
    return {ACSIM_LANES_CURRENT, repeats, {0}};
}

// As a temporary: the lanes of a count. Unlike Ascend C's, these calls leave the count behind in the mask.
struct counted {
    int64_t count;
    ACSIM_FORWARD operator acsim_lanes() const { return acsim_count(count); }
    ACSIM_FORWARD ~counted() { acsim_set_vector_mask(0, count); }
};

template <acsim_op_id id, class T, class U> constexpr acsim_op op(uint32_t options = 0)
{
    static_assert(has_op(id, dtype_of<T>, dtype_of<U>), ACSIM_CHIP " does not have this instruction for this type");
    return {id, dtype_of<T>, dtype_of<U>, options};
}

template <acsim_op_id id> struct unary {
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src, int64_t count)
    {
        ACSIM_AS_NAME(acsim_vector_unary(op<id, T, T>(), at(dst), at(src), counted{count}));
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src, ACSIM_STRIDES_2)
    {
        ACSIM_AS_NAME(acsim_vector_unary(op<id, T, T>(), ACSIM_AT(dst), ACSIM_AT(src), masked(repeats)));
    }
};

// `mixed` is the instruction where the types differ.
template <acsim_op_id same, acsim_op_id mixed = same> struct binary {
    template <class T, class U> static constexpr acsim_op which = op<std::is_same_v<T, U> ? same : mixed, T, U>();

    template <class T, class U> ACSIM_CALL(const char *name, T *dst, const U *src0, const U *src1, int64_t count)
    {
        ACSIM_AS_NAME(acsim_vector_binary(which<T, U>, at(dst), at(src0), at(src1), counted{count}));
    }
    template <class T, class U>
    ACSIM_CALL(const char *name, T *dst, const U *src0, const U *src1, ACSIM_STRIDES_3, bool upper_half = false)
    {
        if (upper_half)
            acsim_unsupported("a store to the upper half of each block");
        ACSIM_AS_NAME(acsim_vector_binary(which<T, U>, ACSIM_AT(dst), ACSIM_AT(src0), ACSIM_AT(src1), masked(repeats)));
    }
};

enum scalar_use { AS_GIVEN, NEGATED, ROUNDING_SHIFT };

template <acsim_op_id id, scalar_use use = AS_GIVEN> struct scalar {
    template <class T, class U, class S>
    static ACSIM_FORWARD void run(const char *name, acsim_strided dst, acsim_strided src, S value, acsim_lanes lanes,
                                  bool round)
    {
        const U given = static_cast<U>(value);
        const uint32_t options = round || use == ROUNDING_SHIFT ? ACSIM_SHIFT_AND_ROUND : 0;
        const uint64_t bits = raw_bits(use == NEGATED ? static_cast<U>(U(0) - given) : given);
        ACSIM_AS_NAME(acsim_vector_scalar(op<id, T, U>(options), dst, src, bits, lanes));
    }
    template <class T, class U, class S> ACSIM_CALL(const char *name, T *dst, const U *src, S value, int64_t count)
    {
        run<T, U>(name, at(dst), at(src), value, counted{count}, false);
    }
    template <class T, class U, class S>
    ACSIM_CALL(const char *name, T *dst, const U *src, S value, ACSIM_STRIDES_2, bool round = false)
    {
        run<T, U>(name, ACSIM_AT(dst), ACSIM_AT(src), value, masked(repeats), round);
    }
};

template <acsim_dtype from, acsim_dtype to, acsim_rounding mode> struct convert {
    ACSIM_CALL(const char *name, void *dst, const void *src, int64_t count)
    {
        ACSIM_AS_NAME(acsim_cast(to, from, mode, at(dst), at(src), counted{count}));
    }
    ACSIM_CALL(const char *name, void *dst, const void *src, ACSIM_STRIDES_2)
    {
        ACSIM_AS_NAME(acsim_cast(to, from, mode, ACSIM_AT(dst), ACSIM_AT(src), masked(repeats)));
    }
};

template <bool per_lane, bool upper> struct dequantise {
    template <class T> ACSIM_CALL(const char *name, T *dst, const int16_t *src, int64_t count)
    {
        ACSIM_AS_NAME(acsim_cast_dequant(dtype_of<T>, per_lane, upper, at(dst), at(src), counted{count}));
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, const int16_t *src, ACSIM_STRIDES_2)
    {
        ACSIM_AS_NAME(acsim_cast_dequant(dtype_of<T>, per_lane, upper, ACSIM_AT(dst), ACSIM_AT(src), masked(repeats)));
    }
};

struct copy {
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src, int64_t count)
    {
        ACSIM_AS_NAME(acsim_copy_lanes(at(dst), at(src), sizeof(T), counted{count}));
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src, ACSIM_STRIDES_2)
    {
        ACSIM_AS_NAME(acsim_copy_lanes(ACSIM_AT(dst), ACSIM_AT(src), sizeof(T), masked(repeats)));
    }
};

struct duplicate {
    template <class T, class S> ACSIM_CALL(const char *name, T *dst, S value, int64_t count)
    {
        ACSIM_AS_NAME(acsim_duplicate(dtype_of<T>, at(dst), scalar_bits<T>(value), counted{count}));
    }
    template <class T, class S>
    ACSIM_CALL(const char *name, T *dst, S value, int32_t repeats, int32_t dst_block, int32_t dst_repeat)
    {
        ACSIM_AS_NAME(acsim_duplicate(dtype_of<T>, ACSIM_AT(dst), scalar_bits<T>(value), masked(repeats)));
    }
    template <class T, class S>
    ACSIM_CALL(const char *name, T *dst, S value, int32_t repeats, int32_t dst_block, int32_t, int32_t dst_repeat,
               int32_t)
    {
        call(name, dst, value, repeats, dst_block, dst_repeat);
    }
};

template <acsim_relation relation> struct compare {
    template <class T>
    ACSIM_CALL(const char *name, const T *src0, const T *src1, int32_t repeats, int32_t, int32_t src0_block,
               int32_t src1_block, int32_t, int32_t src0_repeat, int32_t src1_repeat)
    {
        ACSIM_AS_NAME(
            acsim_compare_to_register(dtype_of<T>, relation, ACSIM_AT(src0), ACSIM_AT(src1), masked(repeats)));
    }
    template <class T>
    ACSIM_CALL(const char *name, void *dst, const T *src0, const T *src1, int32_t repeats, int32_t, int32_t src0_block,
               int32_t src1_block, int32_t, int32_t src0_repeat, int32_t src1_repeat)
    {
        ACSIM_AS_NAME(
            acsim_compare(dtype_of<T>, relation, in_ub(dst), ACSIM_AT(src0), ACSIM_AT(src1), masked(repeats)));
    }
    template <class T, class S>
    ACSIM_CALL(const char *name, void *dst, const T *src, S value, int32_t repeats, int32_t, int32_t src_block, int32_t,
               int32_t src_repeat)
    {
        ACSIM_AS_NAME(acsim_compare_scalar(dtype_of<T>, relation, in_ub(dst), ACSIM_AT(src), scalar_bits<T>(value),
                                           false, masked(repeats)));
    }
};

struct select {
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src0, const T *src1, int64_t count)
    {
        ACSIM_AS_NAME(
            acsim_select(dtype_of<T>, ACSIM_SELECT_SAME_BITS, at(dst), nullptr, at(src0), at(src1), counted{count}));
    }
    // With a scalar, src1 holds the bits and the compare register the scalar.
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const T *src0, const void *src1, ACSIM_STRIDES_3, uint8_t mode = 0)
    {
        if (mode == ACSIM_SELECT_SCALAR)
            ACSIM_AS_NAME(acsim_select_scalar(dtype_of<T>, ACSIM_SELECT_SCALAR, ACSIM_AT(dst), in_ub(src1),
                                              ACSIM_AT(src0), nullptr, false, masked(repeats)));
        else
            ACSIM_AS_NAME(acsim_select(dtype_of<T>, acsim_select_mode(mode), ACSIM_AT(dst), nullptr, ACSIM_AT(src0),
                                       ACSIM_AT(src1), masked(repeats)));
    }
};

enum group { OF_REPEATS, OF_BLOCKS, OF_PAIRS };

template <int of, acsim_lane_reduction reduction, int usual_order = ACSIM_VALUE_INDEX> struct reduce {
    // The last argument is an extreme's order, or whether a sum goes on through all repeats.
    template <class T>
    static ACSIM_FORWARD void run(const char *name, T *dst, int32_t stride, acsim_strided src, acsim_lanes lanes,
                                  int last)
    {
        static_assert(is_in<T>(T_REAL), ACSIM_CHIP " reduces only half and float");
        if (of == OF_BLOCKS)
            ACSIM_AS_NAME(acsim_reduce_blocks(reduction, dtype_of<T>, in_ub(dst), stride, src, lanes));
        else if (of == OF_PAIRS)
            ACSIM_AS_NAME(acsim_reduce_pairs(dtype_of<T>, in_ub(dst), stride, src, lanes));
        else if (reduction != ACSIM_REDUCE_SUM || !last)
            ACSIM_AS_NAME(
                acsim_reduce_repeats(reduction, dtype_of<T>, in_ub(dst), stride, src, lanes, acsim_reduce_order(last)));
        else if (src.block_stride == 1)
            ACSIM_AS_NAME(acsim_reduce_all(reduction, dtype_of<T>, in_ub(dst), src.view, src.repeat_stride, in_ub(dst),
                                           lanes, false));
        else
            acsim_unsupported("an accumulating vcadd with a block stride");
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src, int64_t count)
    {
        run(name, dst, 1, at(src), counted{count}, usual_order);
    }
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const T *src, int32_t repeats, int32_t dst_repeat, int32_t src_block,
               int32_t src_repeat, int last = usual_order)
    {
        run(name, dst, dst_repeat, ACSIM_AT(src), masked(repeats), last);
    }
};

struct gather_mask {
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const T *src0, const void *src1, int32_t repeats, int32_t src0_block,
               uint32_t pattern, int32_t src0_repeat, int32_t src1_repeat)
    {
        const acsim_mask_register mask = acsim_get_mask();
        const acsim_selection selection = {pattern, at(pattern ? nullptr : src1, 1, src1_repeat), repeats,
                                           mask.counter_mode, uint32_t(mask.low)};
        ACSIM_AS_NAME(acsim_gather_mask(dtype_of<T>, in_ub(dst), ACSIM_AT(src0), &selection));
        acsim_restore_mask(mask);
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src0, const void *src1, uint32_t count)
    {
        acsim_restore_mask({count, 0, true});
        call(name, dst, src0, src1, 1, 1, 0, 8, 8);
        acsim_set_mask_norm();
    }
};

struct broadcast {
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const T *src, int32_t dst_block, int32_t dst_repeat, int32_t repeats)
    {
        ACSIM_AS_NAME(acsim_broadcast_blocks(dtype_of<T>, ACSIM_AT(dst), in_ub(src), repeats));
    }
};

// The raw forms take the offsets first, and the source as an integer.
struct gather {
    template <class T> ACSIM_CALL(const char *name, T *dst, const void *src, const uint32_t *offsets, int64_t count)
    {
        ACSIM_AS_NAME(acsim_gather(dtype_of<T>, in_ub(dst), 8, in_ub(src), in_ub(offsets), 0, counted{count}));
    }
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const void *src, const uint32_t *offsets, int32_t dst_repeat, int32_t repeats)
    {
        ACSIM_AS_NAME(
            acsim_gather(dtype_of<T>, in_ub(dst), dst_repeat, in_ub(src), in_ub(offsets), 0, masked(repeats)));
    }
    template <class T>
    ACSIM_CALL(const char *name, T *dst, const void *src, const uint32_t *offsets, int32_t dst_repeat,
               int32_t dst_block, int32_t repeats)
    {
        ACSIM_AS_NAME(acsim_gather_blocks(dtype_of<T>, ACSIM_AT(dst), in_ub(src), in_ub(offsets), repeats));
    }
};

struct raw_gather {
    template <class T, class... Rest>
    ACSIM_CALL(const char *name, T *dst, const uint32_t *offsets, uint64_t src, Rest... rest)
    {
        gather::call(name, dst, reinterpret_cast<const void *>(src), offsets, rest...);
    }
};

struct sort {
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *scores, const uint32_t *indices, int32_t repeats)
    {
        ACSIM_AS_NAME(acsim_sort32(dtype_of<T>, in_ub(dst), in_ub(scores), in_ub(indices), repeats));
    }
};

struct merge {
    template <class T>
    ACSIM_CALL(const char *name, T *dst, T *const *src, int32_t repeats, uint32_t length0, uint32_t length1,
               uint32_t length2, uint32_t length3, bool stop_early, uint32_t valid)
    {
        const acsim_merge job = {
            {in_ub(src[0]), in_ub(src[1]), in_ub(valid & 4 ? src[2] : nullptr), in_ub(valid & 8 ? src[3] : nullptr)},
            {length0, length1, length2, length3},
            valid,
            stop_early,
            repeats};
        ACSIM_AS_NAME(acsim_merge_sort(dtype_of<T>, in_ub(dst), &job));
    }
    template <class T> ACSIM_CALL(const char *name, T *dst, T *const *src, uint64_t lengths, uint64_t config)
    {
        call(name, dst, src, config & 0xff, uint16_t(lengths), uint16_t(lengths >> 16), uint16_t(lengths >> 32),
             lengths >> 48, config >> 12 & 1, config >> 8 & 15);
    }
};

struct transpose {
    template <class T> ACSIM_CALL(const char *name, T *dst, const T *src)
    {
        ACSIM_AS_NAME(acsim_transpose(dtype_of<T>, in_ub(dst), in_ub(src)));
    }
};

template <acsim_dtype type> struct transpose_lists {
    ACSIM_CALL(const char *name, uint32_t dst, uint32_t src, int32_t repeats, int32_t dst_repeat, int32_t src_repeat,
               bool dst_high = false, bool src_high = false)
    {
        acsim_local to[ACSIM_LIST_BLOCKS], from[ACSIM_LIST_BLOCKS];
        ACSIM_AS_NAME(acsim_address_list_get(dst, to));
        ACSIM_AS_NAME(acsim_address_list_get(src, from));
        ACSIM_AS_NAME(acsim_transpose_views(type, to, from, {dst_high, src_high, repeats, dst_repeat, src_repeat}));
    }
};

#undef ACSIM_AS_NAME
#undef ACSIM_CALL
#undef ACSIM_STRIDES_2
#undef ACSIM_STRIDES_3
#undef ACSIM_AT
} // namespace acsim::shapes
