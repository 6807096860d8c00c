// The vector instructions of the pointer-based API.
#pragma once

#include "pointer_api.h"
#include "vector_intrinsics.h"

using order_t = Order_t;
constexpr uint16_t ASC_C_API_DATABLOCK_NUM = 8, ASC_C_API_ONE_DATABLOCK_SIZE = 32;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4, ASC_VDEQ_SIZE = 16;

// clang-format off
ACSIM_FORWARD void asc_set_mask_count() { set_mask_count(); }
ACSIM_FORWARD void asc_set_mask_norm() { set_mask_norm(); }
ACSIM_FORWARD void asc_set_vector_mask(uint64_t high, uint64_t low) { set_vector_mask(high, low); }
// clang-format on

#if __NPU_ARCH__ == 2201
#define ACSIM_POINTER_CALL(name, ...) ACSIM_INSTRUCTION(name, 2, __VA_ARGS__) ACSIM_WITH_SYNC(name)
#define ACSIM_AS_POINTER_CALL(raw, name, ...) ACSIM_POINTER_CALL(asc_##name, __VA_ARGS__)
ACSIM_INSTRUCTIONS(ACSIM_AS_POINTER_CALL)
#undef ACSIM_AS_POINTER_CALL

#define ACSIM_AS_POINTER_CALL(name, relation)                                                                          \
    ACSIM_POINTER_CALL(asc_##name, compare<ACSIM_##relation>)                                                          \
    ACSIM_POINTER_CALL(asc_##name##_scalar, compare<ACSIM_##relation>)
ACSIM_RELATIONS(ACSIM_AS_POINTER_CALL)
#undef ACSIM_AS_POINTER_CALL

#define ACSIM_EXTREMES(suffix, order)                                                                                  \
    ACSIM_POINTER_CALL(asc_repeat_reduce_max_##suffix, reduce<acsim::shapes::OF_REPEATS, ACSIM_REDUCE_MAX, order>)     \
    ACSIM_POINTER_CALL(asc_repeat_reduce_min_##suffix, reduce<acsim::shapes::OF_REPEATS, ACSIM_REDUCE_MIN, order>)
ACSIM_EXTREMES(value_index, ACSIM_VALUE_INDEX)
ACSIM_EXTREMES(index_value, ACSIM_INDEX_VALUE)
ACSIM_EXTREMES(only_value, ACSIM_ONLY_VALUE)
ACSIM_EXTREMES(only_index, ACSIM_ONLY_INDEX)
#undef ACSIM_EXTREMES

ACSIM_POINTER_CALL(asc_sub_scalar, scalar<ACSIM_OP_ADDS, acsim::shapes::NEGATED>)
ACSIM_POINTER_CALL(asc_shiftright_round, scalar<ACSIM_OP_SHIFT_RIGHT, acsim::shapes::ROUNDING_SHIFT>)
ACSIM_POINTER_CALL(asc_duplicate, duplicate)
ACSIM_POINTER_CALL(asc_gather, gather)
ACSIM_POINTER_CALL(asc_gather_datablock, gather)
ACSIM_POINTER_CALL(asc_bitsort, sort)
ACSIM_POINTER_CALL(asc_mrgsort4, merge)
ACSIM_POINTER_CALL(asc_transpose, transpose)
ACSIM_POINTER_CALL(asc_transto5hd_b8, transpose_lists<ACSIM_U8>)
ACSIM_POINTER_CALL(asc_transto5hd_b16, transpose_lists<ACSIM_U16>)
ACSIM_POINTER_CALL(asc_transto5hd_b32, transpose_lists<ACSIM_U32>)
#undef ACSIM_POINTER_CALL

template <class... Args> void asc_squeeze(Args...)
{
    static_assert(sizeof...(Args) == 0, "acsim does not implement asc_squeeze; asc_reduce packs selected elements");
}

// clang-format off
ACSIM_FORWARD void asc_get_cmp_mask(void *dst) { get_cmpmask(dst); }
ACSIM_FORWARD void asc_set_cmp_mask(const void *src) { set_cmpmask(src); }
ACSIM_FORWARD int64_t asc_get_acc_val() { return get_acc_val(); }
ACSIM_FORWARD int64_t asc_get_rsvd_count() { return get_rsvd_cnt(); }
ACSIM_FORWARD void asc_set_deq_scale(half scale) { set_deqscale(scale); }
template <class T> ACSIM_FORWARD void asc_set_va_reg(ub_addr8_t list, T *const *blocks) { ACSIM_AS_SELF(acsim_address_list_set(list, blocks)); }
// clang-format on

ACSIM_FORWARD void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode)
{
    acsim_set_deq_scale(acsim_deq_parameters(scale, offset, sign_mode));
}

ACSIM_FORWARD void asc_set_deq_scale(uint64_t *tmp, const float *scales, const int16_t *offsets, const bool *sign_modes)
{
    ACSIM_AS_SELF(acsim_set_deq_table(acsim::in_ub(tmp), scales, offsets, sign_modes));
}

ACSIM_FORWARD void asc_get_vms4_sr(uint16_t sorted_num[4])
{
    const int64_t counts = get_vms4_sr();
    __builtin_memcpy(sorted_num, &counts, sizeof counts);
}

template <class T> ACSIM_FORWARD void asc_get_reduce_max_cnt(T &value, uint32_t &index)
{
    const uint64_t both = get_max_min_cnt();
    value = acsim::from_raw_bits<T>(both);
    index = both >> 32;
}

template <class T> ACSIM_FORWARD void asc_get_reduce_min_cnt(T &value, uint32_t &index)
{
    asc_get_reduce_max_cnt(value, index);
}
#endif
