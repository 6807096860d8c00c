// The compiler's built-in vector instructions of dav-2201. dav-3510 has register instructions in their place.
#pragma once

#include "instructions.h"

namespace acsim_builtin
{
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

// None has a form with a count, and so a program's own vadd(x, y, z, n) stays its own.
#if __NPU_ARCH__ == 2201
#define ACSIM_AS_RAW(raw, name, ...) ACSIM_INSTRUCTION(raw, 5, __VA_ARGS__)
ACSIM_INSTRUCTIONS(ACSIM_AS_RAW)
#undef ACSIM_AS_RAW

#define ACSIM_AS_RAW(name, relation)                                                                                   \
    ACSIM_INSTRUCTION(vcmp_##name, 9, compare<ACSIM_##relation>)                                                       \
    ACSIM_INSTRUCTION(vcmpv_##name, 10, compare<ACSIM_##relation>)                                                     \
    ACSIM_INSTRUCTION(vcmpvs_##name, 8, compare<ACSIM_##relation>)
ACSIM_RELATIONS(ACSIM_AS_RAW)
#undef ACSIM_AS_RAW

#define ACSIM_NARROWING(types)                                                                                         \
    ACSIM_INSTRUCTION(vaddreluconv_##types, 10, binary<ACSIM_OP_ADD_RELU_CAST>)                                        \
    ACSIM_INSTRUCTION(vsubreluconv_##types, 10, binary<ACSIM_OP_SUB_RELU_CAST>)
ACSIM_NARROWING(f162s8)
ACSIM_NARROWING(s162s8)
ACSIM_NARROWING(f322f16)
#undef ACSIM_NARROWING

ACSIM_INSTRUCTION(vadddeqrelu, 10, binary<ACSIM_OP_ADD_DEQ_RELU>)
ACSIM_INSTRUCTION(vector_dup, 7, duplicate)
ACSIM_INSTRUCTION(vcmax, 6, reduce<acsim::shapes::OF_REPEATS, ACSIM_REDUCE_MAX>)
ACSIM_INSTRUCTION(vcmin, 6, reduce<acsim::shapes::OF_REPEATS, ACSIM_REDUCE_MIN>)
ACSIM_INSTRUCTION(vgather, 5, raw_gather)
ACSIM_INSTRUCTION(vgatherb, 6, raw_gather)
ACSIM_INSTRUCTION(vbitsort, 4, sort)
ACSIM_INSTRUCTION(vmrgsort4, 4, merge)
ACSIM_INSTRUCTION(vtranspose, 2, transpose)
ACSIM_INSTRUCTION(scatter_vnchwconv_b8, 7, transpose_lists<ACSIM_U8>)
ACSIM_INSTRUCTION(scatter_vnchwconv_b16, 5, transpose_lists<ACSIM_U16>)
ACSIM_INSTRUCTION(scatter_vnchwconv_b32, 5, transpose_lists<ACSIM_U32>)

// clang-format off
ACSIM_FORWARD void get_cmpmask(void *dst) { ACSIM_AS_SELF(acsim_get_cmp_mask(acsim::in_ub(dst))); }
ACSIM_FORWARD void set_cmpmask(const void *src) { ACSIM_AS_SELF(acsim_set_cmp_mask(acsim::in_ub(src))); }
template <class T> ACSIM_FORWARD void set_deqscale(T value) { acsim_set_deq_scale(acsim::raw_bits(value)); }
ACSIM_FORWARD void set_va_reg_sb(ub_addr8_t list, const uint64_t *addresses) { acsim_address_list_set(list, addresses); }
ACSIM_FORWARD int64_t get_acc_val() { return ACSIM_AS_SELF(acsim_last_sum()); }
ACSIM_FORWARD int64_t get_max_min_cnt() { return ACSIM_AS_SELF(acsim_last_extreme()); }
ACSIM_FORWARD int64_t get_rsvd_cnt() { return ACSIM_AS_SELF(acsim_last_gathered()); }
ACSIM_FORWARD int64_t get_vms4_sr() { return ACSIM_AS_SELF(acsim_last_merged()); }
// clang-format on
#endif
} // namespace acsim_builtin
