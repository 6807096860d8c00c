// AscendC::Hcomm: one-sided transfers between ranks.
#pragma once

#include "tensor.h"

#include <acsim/hcomm.h>

namespace AscendC
{
using ::CommEngine, ::COMM_ENGINE_RESERVED, ::COMM_ENGINE_CPU, ::COMM_ENGINE_CPU_TS, ::COMM_ENGINE_AICPU,
    ::COMM_ENGINE_AICPU_TS, ::COMM_ENGINE_AIV, ::COMM_ENGINE_CCU;
using ::CommProtocol, ::COMM_PROTOCOL_RESERVED, ::COMM_PROTOCOL_HCCS, ::COMM_PROTOCOL_ROCE, ::COMM_PROTOCOL_PCIE,
    ::COMM_PROTOCOL_SIO, ::COMM_PROTOCOL_UBC_CTP, ::COMM_PROTOCOL_UB_CTP, ::COMM_PROTOCOL_UBC_TP,
    ::COMM_PROTOCOL_UB_MEM, ::COMM_PROTOCOL_UBOE, ::COMM_PROTOCOL_HCCS_ONLY, ::COMM_PROTOCOL_UB_RTP,
    ::COMM_PROTOCOL_UBG;
using ::CQ_CONTEXT_TYPE_INVALID, ::CQ_CONTEXT_TYPE_ROCE, ::CQ_CONTEXT_TYPE_UB_JFC;
using ::PROTECTION_TYPE_INVALID, ::PROTECTION_TYPE_ROCE, ::PROTECTION_TYPE_UB;
using ::REGED_BUFFER_INVALID, ::REGED_BUFFER_IPC, ::REGED_BUFFER_RMA;
using ::SQ_CONTEXT_TYPE_INVALID, ::SQ_CONTEXT_TYPE_ROCE, ::SQ_CONTEXT_TYPE_UB_JFS;

using ChannelHandle = uint64_t;
using CommEngineType = CommEngine;
using CommAbiHeader = acsim_abi_header;
using ChannelEntity = acsim_channel_entity;
using SqContext = acsim_sq_context;
using CqContext = acsim_cq_context;
using ProtectionInfo = acsim_protection;
using RegedBufferEntity = acsim_registered_buffer;

constexpr int32_t HCOMM_SUCCESS = 0;
constexpr int32_t HCOMM_FAILED = -1;
constexpr uint32_t HCOMM_URMA_TMP_BUF_SIZE = ACSIM_HCOMM_SCRATCH_SIZE;
constexpr uint32_t HCOMM_UB_BUF_SIZE = ACSIM_HCOMM_SCRATCH_SIZE;
constexpr uint32_t HCOMM_URMA_WQE_U32_NUM = 32;
constexpr uint32_t HCOMM_URMA_CQE_U32_NUM = 16;
constexpr uint32_t HCOMM_URMA_DEFAULT_QP_IDX = 0;

struct UrmaWqeEntry {
    uint8_t odr : 3;
    uint8_t fence : 1;
    uint8_t se : 1;
    uint8_t cqe : 1;
    uint8_t inlineEn : 1;
};
using WqeEntry = UrmaWqeEntry;

inline constexpr UrmaWqeEntry URMA_DEFAULT_CFG = {5, 1, 0, 1, 0};
} // namespace AscendC

namespace acsim
{
template <bool commit, auto const &config>
constexpr uint32_t hcomm_flags = config.odr | config.fence << 3 | config.se << 4 | config.cqe << 5 |
                                 config.inlineEn << 6 | (commit ? ACSIM_HCOMM_COMMIT : 0);
}

namespace AscendC
{
// URMA ignores the pipe arguments.
#define ACSIM_HCOMM_POST                                                                                               \
    template <bool commit = true, pipe_t = PIPE_S, pipe_t = PIPE_MTE3, auto const &config = URMA_DEFAULT_CFG>          \
    ACSIM_FORWARD int32_t

template <CommProtocol protocol = COMM_PROTOCOL_UBC_CTP> class Hcomm
{
    static_assert(protocol == COMM_PROTOCOL_UBC_CTP, "acsim implements Hcomm for COMM_PROTOCOL_UBC_CTP only");
    static_assert(__NPU_ARCH__ == 3510 || protocol != COMM_PROTOCOL_UBC_CTP,
                  "Hcomm over URMA needs --npu-arch=dav-3510");

public:
    ACSIM_FORWARD int32_t Init(uint8_t *buff, uint32_t len) { return acsim_hcomm_init(&state_, buff, len, len); }

    template <class T> ACSIM_FORWARD int32_t Init(const LocalTensor<T> &buff, uint32_t len)
    {
        return acsim_hcomm_init(&state_, acsim_local_pointer(acsim::view(buff)), len, acsim::view(buff).size);
    }

    ACSIM_HCOMM_POST WriteNbi(ChannelHandle channel, GM_ADDR dst, GM_ADDR src, uint64_t len)
    {
        return acsim_hcomm_write(&state_, channel, dst, src, len, acsim::hcomm_flags<commit, config>);
    }

    ACSIM_HCOMM_POST ReadNbi(ChannelHandle channel, GM_ADDR dst, GM_ADDR src, uint64_t len)
    {
        return acsim_hcomm_read(&state_, channel, dst, src, len, acsim::hcomm_flags<commit, config>);
    }

    ACSIM_HCOMM_POST WriteWithNotifyNbi(ChannelHandle channel, GM_ADDR dst, GM_ADDR src, uint64_t len,
                                        GM_ADDR notifyAddr, uint64_t notifyVal)
    {
        return acsim_hcomm_write_notify(&state_, channel, dst, src, len, notifyAddr, notifyVal,
                                        acsim::hcomm_flags<commit, config>);
    }

    template <pipe_t = PIPE_S> ACSIM_FORWARD int32_t Commit(ChannelHandle channel)
    {
        return acsim_hcomm_commit(&state_, channel);
    }

    template <pipe_t = PIPE_MTE3> ACSIM_FORWARD int32_t Drain(ChannelHandle channel)
    {
        return acsim_hcomm_drain(&state_, channel);
    }

private:
    acsim_hcomm state_ = {};
};

#undef ACSIM_HCOMM_POST
} // namespace AscendC
