// AscendC::Hcomm: one-sided transfers between ranks.
#pragma once

#include "hcomm_types.h"
#include "tensor.h"

namespace acsim
{
// The two generations spell this member differently.
constexpr bool is_inline(const AscendC::UrmaWqeEntry &config)
{
    return config.inlineEn;
}
template <class Config> constexpr auto is_inline(const Config &config) -> decltype(config.inline_en != 0)
{
    return config.inline_en;
}

template <bool commit, auto const &config>
constexpr uint32_t hcomm_flags = config.odr | config.fence << 3 | config.se << 4 | config.cqe << 5 |
                                 is_inline(config) << 6 | (commit ? ACSIM_HCOMM_COMMIT : 0);

template <class T> constexpr bool is_remote_atomic = dtype_of<T> >= ACSIM_I32 &&dtype_of<T> <= ACSIM_U64;

#define ACSIM_OR_IS(id, code) || dtype_of<T> == ACSIM_##id
template <class T> constexpr bool is_remote_reducible = false ACSIM_REMOTE_TYPES(ACSIM_OR_IS);
#undef ACSIM_OR_IS
} // namespace acsim

// URMA ignores the pipe arguments.
#define ACSIM_HCOMM_OPTIONS(default_config)                                                                            \
    bool rings = true, pipe_t = PIPE_S, pipe_t = PIPE_MTE3, auto const &config = default_config
#define ACSIM_HCOMM_POST template <ACSIM_HCOMM_OPTIONS(AscendC::URMA_DEFAULT_CFG)> ACSIM_FORWARD int32_t
#define ACSIM_HCOMM_STAGE template <auto const &config = AscendC::URMA_DEFAULT_CFG> ACSIM_FORWARD int32_t
#define ACSIM_HCOMM_FLAGS acsim::hcomm_flags<rings, config>

// The calls of an Hcomm object, under one generation's names.
#define ACSIM_HCOMM_METHODS(Init, Write, Read, WriteNotify, WriteValue, WriteReduce, FetchAdd, CompareSwap, Commit,    \
                            Drain, Lock, Unlock, MakeBatch, GetHandleRef, BatchCommit)                                 \
    ACSIM_FORWARD int32_t Init(uint8_t *buff, uint32_t len)                                                            \
    {                                                                                                                  \
        return acsim_hcomm_init(&state_, buff, len, len);                                                              \
    }                                                                                                                  \
    template <class T> ACSIM_FORWARD int32_t Init(const AscendC::LocalTensor<T> &buff, uint32_t len)                   \
    {                                                                                                                  \
        return acsim_hcomm_init(&state_, acsim_local_pointer(acsim::view(buff)), len, acsim::view(buff).size);         \
    }                                                                                                                  \
    ACSIM_HCOMM_POST Write(uint64_t channel, GM_ADDR dst, GM_ADDR src, uint64_t len)                                   \
    {                                                                                                                  \
        return acsim_hcomm_write(&state_, channel, dst, src, len, ACSIM_HCOMM_FLAGS);                                  \
    }                                                                                                                  \
    ACSIM_HCOMM_POST Read(uint64_t channel, GM_ADDR dst, GM_ADDR src, uint64_t len)                                    \
    {                                                                                                                  \
        return acsim_hcomm_read(&state_, channel, dst, src, len, ACSIM_HCOMM_FLAGS);                                   \
    }                                                                                                                  \
    ACSIM_HCOMM_POST WriteNotify(uint64_t channel, GM_ADDR dst, GM_ADDR src, uint64_t len, GM_ADDR notify,             \
                                 uint64_t value)                                                                       \
    {                                                                                                                  \
        return acsim_hcomm_write_notify(&state_, channel, dst, src, len, notify, value, ACSIM_HCOMM_FLAGS);            \
    }                                                                                                                  \
    ACSIM_HCOMM_POST Write(uint64_t channel, GM_ADDR dst, const acsim_hcomm_segment *src, uint32_t count)              \
    {                                                                                                                  \
        return post_list(channel, {ACSIM_HCOMM_WRITE, ACSIM_HCOMM_FLAGS, dst, src, count, nullptr, 0});                \
    }                                                                                                                  \
    ACSIM_HCOMM_POST Read(uint64_t channel, const acsim_hcomm_segment *dst, uint32_t count, GM_ADDR src)               \
    {                                                                                                                  \
        return post_list(channel, {ACSIM_HCOMM_READ, ACSIM_HCOMM_FLAGS, src, dst, count, nullptr, 0});                 \
    }                                                                                                                  \
    ACSIM_HCOMM_POST WriteNotify(uint64_t channel, GM_ADDR dst, const acsim_hcomm_segment *src, uint32_t count,        \
                                 GM_ADDR notify, uint64_t value)                                                       \
    {                                                                                                                  \
        return post_list(channel, {ACSIM_HCOMM_WRITE_NOTIFY, ACSIM_HCOMM_FLAGS, dst, src, count, notify, value});      \
    }                                                                                                                  \
    template <class T, ACSIM_HCOMM_OPTIONS(AscendC::URMA_INLINE_CFG)>                                                  \
    ACSIM_FORWARD int32_t WriteValue(uint64_t channel, GM_ADDR dst, T value)                                           \
    {                                                                                                                  \
        static_assert(acsim::is_inline(config), "a value travels inline, so the config must enable that");             \
        static_assert(sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0, "a value has 1, 2, 4 or 8 bytes");         \
        return acsim_hcomm_write_value(&state_, channel, dst, acsim::raw_bits(value), sizeof(T), ACSIM_HCOMM_FLAGS);   \
    }                                                                                                                  \
    template <class T, AscendC::HcommUrmaReduceOp op, ACSIM_HCOMM_OPTIONS(AscendC::URMA_DEFAULT_CFG)>                  \
    ACSIM_FORWARD int32_t WriteReduce(uint64_t channel, GM_ADDR dst, GM_ADDR src, uint64_t count)                      \
    {                                                                                                                  \
        static_assert(!acsim::is_inline(config), "a reduction cannot travel inline");                                  \
        static_assert(acsim::is_remote_reducible<T>, "URMA has no reduction of this type");                            \
        return acsim_hcomm_write_reduce(&state_, channel, dst, src, count, acsim::dtype_of<T>, acsim_remote_op(op),    \
                                        ACSIM_HCOMM_FLAGS);                                                            \
    }                                                                                                                  \
    template <class T, ACSIM_HCOMM_OPTIONS(AscendC::URMA_DEFAULT_CFG)>                                                 \
    ACSIM_FORWARD int32_t FetchAdd(uint64_t channel, GM_ADDR dst, GM_ADDR fetched, T addend)                           \
    {                                                                                                                  \
        static_assert(acsim::is_remote_atomic<T>, "URMA's atomics take integers of 32 or 64 bits");                    \
        return acsim_hcomm_fetch_add(&state_, channel, dst, fetched, sizeof(T), addend, ACSIM_HCOMM_FLAGS);            \
    }                                                                                                                  \
    template <class T, ACSIM_HCOMM_OPTIONS(AscendC::URMA_DEFAULT_CFG)>                                                 \
    ACSIM_FORWARD int32_t CompareSwap(uint64_t channel, GM_ADDR dst, GM_ADDR fetched, T expected, T desired)           \
    {                                                                                                                  \
        static_assert(acsim::is_remote_atomic<T>, "URMA's atomics take integers of 32 or 64 bits");                    \
        return acsim_hcomm_compare_swap(&state_, channel, dst, fetched, sizeof(T), expected, desired,                  \
                                        ACSIM_HCOMM_FLAGS);                                                            \
    }                                                                                                                  \
    template <pipe_t = PIPE_S> ACSIM_FORWARD int32_t Commit(uint64_t channel)                                          \
    {                                                                                                                  \
        return acsim_hcomm_commit(&state_, channel);                                                                   \
    }                                                                                                                  \
    template <pipe_t = PIPE_MTE3> ACSIM_FORWARD int32_t Drain(uint64_t channel)                                        \
    {                                                                                                                  \
        return acsim_hcomm_drain(&state_, channel);                                                                    \
    }                                                                                                                  \
    ACSIM_FORWARD int32_t Lock(uint64_t channel)                                                                       \
    {                                                                                                                  \
        return acsim_hcomm_lock(channel);                                                                              \
    }                                                                                                                  \
    ACSIM_FORWARD int32_t Unlock(uint64_t channel)                                                                     \
    {                                                                                                                  \
        return acsim_hcomm_unlock(channel);                                                                            \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    ACSIM_FORWARD acsim_hcomm_batch MakeBatch(T channel, uint8_t *buff, uint32_t len, GM_ADDR remote = nullptr,        \
                                              GM_ADDR = nullptr)                                                       \
    {                                                                                                                  \
        return acsim_hcomm_batch_make(uint64_t(channel), buff, len, len, remote);                                      \
    }                                                                                                                  \
    template <class T, class U>                                                                                        \
    ACSIM_FORWARD acsim_hcomm_batch MakeBatch(T channel, const AscendC::LocalTensor<U> &buff, uint32_t len,            \
                                              GM_ADDR remote = nullptr, GM_ADDR = nullptr)                             \
    {                                                                                                                  \
        return acsim_hcomm_batch_make(uint64_t(channel), acsim_local_pointer(acsim::view(buff)), len,                  \
                                      acsim::view(buff).size, remote);                                                 \
    }                                                                                                                  \
    ACSIM_FORWARD acsim_hcomm_batch &GetHandleRef(acsim_hcomm_batch &batch, uint32_t index, GM_ADDR remote = nullptr)  \
    {                                                                                                                  \
        acsim_hcomm_batch_select(&batch, index, remote);                                                               \
        return batch;                                                                                                  \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE Write(acsim_hcomm_batch &batch, GM_ADDR dst, const acsim_hcomm_segment *src, uint32_t count)     \
    {                                                                                                                  \
        return stage<config>(batch, {ACSIM_HCOMM_WRITE, 0, dst, src, count, nullptr, 0});                              \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE Read(acsim_hcomm_batch &batch, const acsim_hcomm_segment *dst, uint32_t count, GM_ADDR src)      \
    {                                                                                                                  \
        return stage<config>(batch, {ACSIM_HCOMM_READ, 0, src, dst, count, nullptr, 0});                               \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE WriteNotify(acsim_hcomm_batch &batch, GM_ADDR dst, const acsim_hcomm_segment *src,               \
                                  uint32_t count, GM_ADDR notify, uint64_t value)                                      \
    {                                                                                                                  \
        return stage<config>(batch, {ACSIM_HCOMM_WRITE_NOTIFY, 0, dst, src, count, notify, value});                    \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE Write(acsim_hcomm_batch &batch, GM_ADDR dst, GM_ADDR src, uint32_t len)                          \
    {                                                                                                                  \
        acsim_hcomm_segment only = {src, len};                                                                         \
        return Write<config>(batch, dst, &only, 1);                                                                    \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE Read(acsim_hcomm_batch &batch, GM_ADDR dst, GM_ADDR src, uint32_t len)                           \
    {                                                                                                                  \
        acsim_hcomm_segment only = {dst, len};                                                                         \
        return Read<config>(batch, &only, 1, src);                                                                     \
    }                                                                                                                  \
    ACSIM_HCOMM_STAGE WriteNotify(acsim_hcomm_batch &batch, GM_ADDR dst, GM_ADDR src, uint32_t len, GM_ADDR notify,    \
                                  uint64_t value)                                                                      \
    {                                                                                                                  \
        acsim_hcomm_segment only = {src, len};                                                                         \
        return WriteNotify<config>(batch, dst, &only, 1, notify, value);                                               \
    }                                                                                                                  \
    ACSIM_FORWARD int32_t BatchCommit(acsim_hcomm_batch &batch)                                                        \
    {                                                                                                                  \
        return acsim_hcomm_batch_commit(&batch);                                                                       \
    }                                                                                                                  \
    template <pipe_t = PIPE_MTE3> ACSIM_FORWARD int32_t Drain(acsim_hcomm_batch &batch)                                \
    {                                                                                                                  \
        return acsim_hcomm_batch_drain(&batch);                                                                        \
    }

namespace acsim
{
class hcomm_base
{
protected:
    ACSIM_FORWARD int32_t post_list(uint64_t channel, acsim_hcomm_list list)
    {
        return acsim_hcomm_post_list(&state_, channel, &list);
    }

    template <auto const &config> ACSIM_FORWARD int32_t stage(acsim_hcomm_batch &batch, acsim_hcomm_list list)
    {
        static_assert(!is_inline(config), "a batch takes no inline data");
        list.flags = hcomm_flags<false, config>;
        return acsim_hcomm_batch_add(&batch, &list);
    }

    acsim_hcomm state_ = {};
};

template <CommProtocol protocol> constexpr bool can_run_hcomm()
{
    static_assert(protocol == COMM_PROTOCOL_UBC_CTP, "acsim implements Hcomm for COMM_PROTOCOL_UB_CTP only");
    static_assert(__NPU_ARCH__ == 3510 || protocol != COMM_PROTOCOL_UBC_CTP,
                  "Hcomm over URMA needs --npu-arch=dav-3510");
    return true;
}
} // namespace acsim

namespace AscendC
{
template <CommProtocol protocol = COMM_PROTOCOL_UBC_CTP> class Hcomm : acsim::hcomm_base
{
    static_assert(acsim::can_run_hcomm<protocol>());

public:
    ACSIM_HCOMM_METHODS(Init, WriteNbi, ReadNbi, WriteWithNotifyNbi, WriteValueNbi, WriteReduceNbi, AtomicFAA,
                        AtomicCAS, Commit, Drain, Lock, Unlock, MakeBatchHandle, GetHandleRef, BatchCommit)
};
} // namespace AscendC
