// The pointer-based API, except for vector arithmetic.
#pragma once

#include "debug.h"
#include "intrinsics.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC

union asc_store_atomic_config {
    uint64_t config = 0;
    __extension__ struct {
        uint64_t atomic_type : 3;
        uint64_t atomic_op : 2;
        uint64_t reserved1 : 59;
    };
};

// clang-format off
ACSIM_FORWARD void asc_init() { acsim_init_soc_state(); }

ACSIM_FORWARD int64_t asc_clz(uint64_t value) { return clz(value); }
ACSIM_FORWARD int64_t asc_sflbits(int64_t value) { return sflbits(value); }
ACSIM_FORWARD int64_t asc_ffz(uint64_t value) { return sff0(value); }
ACSIM_FORWARD int64_t asc_ffs(uint64_t value) { return sff1(value); }
ACSIM_FORWARD int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
ACSIM_FORWARD int64_t asc_popc(uint64_t value) { return bcnt1(value); }
ACSIM_FORWARD uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return sbitset0(bits, index); }
ACSIM_FORWARD uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return sbitset1(bits, index); }

ACSIM_FORWARD int64_t asc_get_block_idx() { return get_block_idx(); }
ACSIM_FORWARD int64_t asc_get_block_num() { return get_block_num(); }
ACSIM_FORWARD int64_t asc_get_sub_block_id() { return get_subblockid(); }
ACSIM_FORWARD int64_t asc_get_sub_block_num() { return get_subblockdim(); }
ACSIM_FORWARD int64_t asc_get_core_id() { return get_coreid(); }
ACSIM_FORWARD int64_t asc_get_system_cycle() { return get_sys_cnt(); }
ACSIM_FORWARD int64_t asc_get_program_counter() { return get_pc(); }
ACSIM_FORWARD int64_t asc_get_ctrl() { return get_ctrl(); }
ACSIM_FORWARD void asc_set_ctrl(uint64_t value) { set_ctrl(value); }
ACSIM_FORWARD int64_t asc_get_ffts_base_addr() { return get_ffts_base_addr(); }
ACSIM_FORWARD void asc_set_ffts_base_addr(uint64_t address) { set_ffts_base_addr(address); }
ACSIM_FORWARD uint64_t asc_get_phy_buf_addr(uint64_t offset) { return get_imm(offset); }

// Registers whose values acsim does not model.
ACSIM_FORWARD void asc_get_arch_ver(uint32_t &) { acsim_unsupported(__func__); }
ACSIM_FORWARD int64_t asc_get_status() { acsim_unsupported(__func__); }
ACSIM_FORWARD uint64_t asc_get_overflow_status() { acsim_unsupported(__func__); }
ACSIM_FORWARD int64_t asc_get_smmu_tag_version() { acsim_unsupported(__func__); }
ACSIM_FORWARD int64_t asc_get_phy_stack_base() { acsim_unsupported(__func__); }
ACSIM_FORWARD int64_t asc_get_sys_virtual_base() { acsim_unsupported(__func__); }

ACSIM_FORWARD void asc_dcci_single(const volatile void *address) { dcci(address, SINGLE_CACHE_LINE); }
ACSIM_FORWARD void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
ACSIM_FORWARD void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }
ACSIM_FORWARD void asc_dcci_entire_atomic() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
// The scalar unit sees UB coherently, and preloads change no value.
ACSIM_FORWARD void asc_ub_dcci_single(const volatile void *) {}
ACSIM_FORWARD void asc_dcci_entire_ub() {}
ACSIM_FORWARD void asc_datacache_preload(const volatile void *, int64_t) {}
ACSIM_FORWARD void asc_icache_preload(const void *, int64_t = 0) {}
ACSIM_FORWARD int64_t asc_get_icache_preload_status() { return 0; }

ACSIM_FORWARD void asc_sync() { acsim_pipe_barrier(ACSIM_PIPE_ALL); }
ACSIM_FORWARD void asc_sync_vec() { asc_sync(); }
ACSIM_FORWARD void asc_sync_pipe(pipe_t pipe) { ACSIM_AS_SELF(acsim_pipe_barrier(acsim_pipe(pipe))); }
ACSIM_FORWARD void asc_sync_notify(pipe_t from, pipe_t to, int64_t id) { ACSIM_AS_SELF(acsim_flag_set(acsim_pipe(from), acsim_pipe(to), id)); }
ACSIM_FORWARD void asc_sync_wait(pipe_t from, pipe_t to, int64_t id) { ACSIM_AS_SELF(acsim_flag_wait(acsim_pipe(from), acsim_pipe(to), id)); }
ACSIM_FORWARD void asc_sync_data_barrier(mem_dsb_t memory) { dsb(memory); }

ACSIM_FORWARD void asc_set_atomic_none() { set_atomic_none(); }
ACSIM_FORWARD void asc_get_store_atomic_config(asc_store_atomic_config &out) { out.config = AscendC::GetStoreAtomicConfig(); }
template <class T> ACSIM_FORWARD void asc_set_copy_pad_val(T value) { acsim_set_pad_value(acsim::raw_bits(value)); }
// clang-format on

ACSIM_FORWARD void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op)
{
    acsim_register_set(ACSIM_STORE_ATOMIC_CONFIG, (type & 7) | (op & 3) << 3);
}

// Everything after waits for one copy pipe.
#define ACSIM_SYNC_AFTER(name, pipe, other)                                                                            \
    ACSIM_FORWARD void name(int id)                                                                                    \
    {                                                                                                                  \
        ACSIM_AS_SELF(acsim_flag_set(pipe, other, id));                                                                \
        ACSIM_AS_SELF(acsim_flag_set(pipe, ACSIM_PIPE_V, id));                                                         \
        ACSIM_AS_SELF(acsim_flag_wait(pipe, other, id));                                                               \
        ACSIM_AS_SELF(acsim_flag_wait(pipe, ACSIM_PIPE_V, id));                                                        \
        ACSIM_AS_SELF(acsim_pipe_barrier(pipe));                                                                       \
    }
ACSIM_SYNC_AFTER(asc_sync_mte2, ACSIM_PIPE_MTE2, ACSIM_PIPE_MTE3)
ACSIM_SYNC_AFTER(asc_sync_mte3, ACSIM_PIPE_MTE3, ACSIM_PIPE_MTE2)
#undef ACSIM_SYNC_AFTER

#define ACSIM_CROSS_CORE(scope, mode)                                                                                  \
    ACSIM_FORWARD void asc_sync_##scope##_arrive(pipe_t pipe, int64_t id)                                              \
    {                                                                                                                  \
        ACSIM_AS_SELF(acsim_cross_core_set(mode, acsim_pipe(pipe), id));                                               \
    }                                                                                                                  \
    ACSIM_FORWARD void asc_sync_##scope##_wait(pipe_t pipe, int64_t id)                                                \
    {                                                                                                                  \
        ACSIM_AS_SELF(acsim_cross_core_wait(mode, acsim_pipe(pipe), id));                                              \
    }
ACSIM_CROSS_CORE(inter, ACSIM_CROSS_ALL)
ACSIM_CROSS_CORE(subblock, ACSIM_CROSS_VECTORS)
ACSIM_CROSS_CORE(block, ACSIM_CROSS_BLOCK)
#if __NPU_ARCH__ == 3510
ACSIM_CROSS_CORE(intra, ACSIM_CROSS_PAIR)
#endif
#undef ACSIM_CROSS_CORE

#define ACSIM_SET_ATOMIC(name, op, type)                                                                               \
    ACSIM_FORWARD void asc_set_atomic_##name()                                                                         \
    {                                                                                                                  \
        ACSIM_AS_SELF(acsim_set_atomic(ACSIM_ATOMIC_##op, ACSIM_##type));                                              \
    }
#define ACSIM_SET_ATOMICS(suffix, type)                                                                                \
    ACSIM_SET_ATOMIC(add_##suffix, ADD, type)                                                                          \
    ACSIM_SET_ATOMIC(max_##suffix, MAX, type) ACSIM_SET_ATOMIC(min_##suffix, MIN, type)
ACSIM_SET_ATOMICS(int8, I8)
ACSIM_SET_ATOMICS(int16, I16)
ACSIM_SET_ATOMICS(int, I32)
ACSIM_SET_ATOMICS(float16, F16)
ACSIM_SET_ATOMICS(bfloat, BF16)
ACSIM_SET_ATOMICS(float, F32)
#undef ACSIM_SET_ATOMICS
#undef ACSIM_SET_ATOMIC

ACSIM_FORWARD void asc_copy_gm2ub(void *dst, const void *src, uint32_t size)
{
    ACSIM_AS_SELF(acsim_copy_in(acsim::in_ub(dst), src, 1, size));
}

ACSIM_FORWARD void asc_copy_ub2gm(void *dst, const void *src, uint32_t size)
{
    ACSIM_AS_SELF(acsim_copy_out(dst, acsim::in_ub(src), 1, size));
}

ACSIM_FORWARD void asc_copy_ub2ub(void *dst, const void *src, uint32_t size)
{
    ACSIM_AS_SELF(acsim_copy_local(acsim::in_ub(dst), acsim::in_ub(src), 1, size));
}

ACSIM_FORWARD void asc_copy_ub2ub(void *dst, const void *src, ACSIM_BURSTS)
{
    ACSIM_AS_SELF(acsim_copy_local_blocks(acsim::in_ub(dst), acsim::in_ub(src), ACSIM_BURSTS_GIVEN));
}

template <class T> ACSIM_FORWARD void asc_copy_ub2gm_align(T *dst, const T *src, uint32_t size)
{
    ACSIM_AS_SELF(acsim_copy_out_bytes(dst, acsim::in_ub(src), sizeof(T), {1, size, 0, 0, false}, false));
}

template <class T> ACSIM_FORWARD void asc_copy_gm2ub_align(T *dst, const T *src, uint32_t size)
{
    ACSIM_AS_SELF(acsim_copy_in_bytes(acsim::in_ub(dst), src, sizeof(T), {1, size, 0, 0, false}, {}));
}

// dav-3510's burst forms have other parameters and units, and are not implemented.
#if __NPU_ARCH__ == 2201
ACSIM_FORWARD void asc_copy_gm2ub(void *dst, const void *src, ACSIM_BURSTS)
{
    ACSIM_AS_SELF(acsim_copy_in_blocks(acsim::in_ub(dst), src, 1, ACSIM_BURSTS_GIVEN));
}

ACSIM_FORWARD void asc_copy_ub2gm(void *dst, const void *src, ACSIM_BURSTS)
{
    ACSIM_AS_SELF(acsim_copy_out_blocks(dst, acsim::in_ub(src), 1, ACSIM_BURSTS_GIVEN));
}

template <class T> ACSIM_FORWARD void asc_copy_gm2ub_align(T *dst, const T *src, ACSIM_PADDED_BURSTS)
{
    ACSIM_AS_SELF(
        acsim_copy_in_bytes(acsim::in_ub(dst), src, sizeof(T), ACSIM_BURSTS_GIVEN, {left, right, false, false, 0}));
}

template <class T> ACSIM_FORWARD void asc_copy_ub2gm_align(T *dst, const T *src, ACSIM_PADDED_BURSTS)
{
    if (left || right)
        acsim_unsupported("padding on a copy to GM");
    ACSIM_AS_SELF(acsim_copy_out_bytes(dst, acsim::in_ub(src), sizeof(T), ACSIM_BURSTS_GIVEN, false));
}
#endif

// The form of a call that then waits for all pipes.
#define ACSIM_WITH_SYNC(name)                                                                                          \
    template <class... Args> ACSIM_FORWARD void name##_sync(Args... args)                                              \
    {                                                                                                                  \
        name(args...);                                                                                                 \
        asc_sync();                                                                                                    \
    }
ACSIM_WITH_SYNC(asc_copy_gm2ub)
ACSIM_WITH_SYNC(asc_copy_ub2gm)
ACSIM_WITH_SYNC(asc_copy_ub2ub)
ACSIM_WITH_SYNC(asc_copy_gm2ub_align)
ACSIM_WITH_SYNC(asc_copy_ub2gm_align)
