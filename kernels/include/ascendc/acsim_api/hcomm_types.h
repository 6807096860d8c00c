// The types and constants of Hcomm, and the ring entries of kernels that drive a queue themselves.
#pragma once

#include "types.h"

#include <acsim/hcomm.h>

#define ACSIM_USE_PROTOCOLS                                                                                            \
    using ::CommProtocol, ::COMM_PROTOCOL_RESERVED, ::COMM_PROTOCOL_HCCS, ::COMM_PROTOCOL_ROCE, ::COMM_PROTOCOL_PCIE,  \
        ::COMM_PROTOCOL_SIO, ::COMM_PROTOCOL_UBC_CTP, ::COMM_PROTOCOL_UB_CTP, ::COMM_PROTOCOL_UBC_TP,                  \
        ::COMM_PROTOCOL_UB_MEM, ::COMM_PROTOCOL_UBOE, ::COMM_PROTOCOL_HCCS_ONLY, ::COMM_PROTOCOL_UB_RTP,               \
        ::COMM_PROTOCOL_UBG

namespace AscendC
{
ACSIM_USE_PROTOCOLS;
using ::CommEngine, ::COMM_ENGINE_RESERVED, ::COMM_ENGINE_CPU, ::COMM_ENGINE_CPU_TS, ::COMM_ENGINE_AICPU,
    ::COMM_ENGINE_AICPU_TS, ::COMM_ENGINE_AIV, ::COMM_ENGINE_CCU;
using ::CQ_CONTEXT_TYPE_INVALID, ::CQ_CONTEXT_TYPE_ROCE, ::CQ_CONTEXT_TYPE_UB_JFC;
using ::PROTECTION_TYPE_INVALID, ::PROTECTION_TYPE_ROCE, ::PROTECTION_TYPE_UB;
using ::REGED_BUFFER_INVALID, ::REGED_BUFFER_IPC, ::REGED_BUFFER_RMA;
using ::REGED_NOTIFY_INVALID, ::REGED_NOTIFY_IPC_RT, ::REGED_NOTIFY_IPC_MEM, ::REGED_NOTIFY_RMA_RT,
    ::REGED_NOTIFY_RMA_MEM;
using ::SQ_CONTEXT_TYPE_INVALID, ::SQ_CONTEXT_TYPE_ROCE, ::SQ_CONTEXT_TYPE_UB_JFS;

using ChannelHandle = uint64_t;
enum class MultiChannelHandle : uint64_t {};
using CommEngineType = CommEngine;
using CommAbiHeader = acsim_abi_header;
using ChannelEntity = acsim_channel_entity;
using SqContext = acsim_sq_context;
using CqContext = acsim_cq_context;
using ProtectionInfo = acsim_protection;
using RegedBufferEntity = acsim_registered_buffer;
using RegedNotifyEntity = acsim_registered_notify;
using MultiChannelEntity = acsim_multi_channel;
using MultiChannelRemoteInfo = acsim_multi_channel_peer;
using BufDesc = acsim_hcomm_segment;
template <class> using BatchHandle = acsim_hcomm_batch;

constexpr int32_t HCOMM_SUCCESS = 0;
constexpr int32_t HCOMM_FAILED = -1;
constexpr uint32_t HCOMM_URMA_TMP_BUF_SIZE = ACSIM_HCOMM_SCRATCH_SIZE;
constexpr uint32_t HCOMM_UB_BUF_SIZE = ACSIM_HCOMM_SCRATCH_SIZE;
constexpr uint32_t HCOMM_URMA_WQE_U32_NUM = 32;
constexpr uint32_t HCOMM_URMA_CQE_U32_NUM = 16;
constexpr uint32_t HCOMM_URMA_DEFAULT_QP_IDX = 0;
constexpr uint32_t HCOMM_URMA_MAX_RETRY_TIMES = 1000000;

enum class HcommUrmaReduceOp : uint32_t { MAX = ACSIM_REMOTE_MAX, MIN = ACSIM_REMOTE_MIN, SUM = ACSIM_REMOTE_SUM };

struct UrmaWqeEntry {
    uint8_t odr : 3;
    uint8_t fence : 1;
    uint8_t se : 1;
    uint8_t cqe : 1;
    uint8_t inlineEn : 1;
};
using WqeEntry = UrmaWqeEntry;

inline constexpr UrmaWqeEntry URMA_DEFAULT_CFG = {5, 1, 0, 1, 0};
inline constexpr UrmaWqeEntry URMA_INLINE_CFG = {5, 1, 0, 1, 1};

enum class HcommUrmaOpCode : uint32_t {
    SEND,
    SEND_WITH_IMM,
    SEND_WITH_INV,
    WRITE,
    WRITE_WITH_IMM,
    WRITE_WITH_NOTIFY,
    READ,
    CAS,
    ATOMIC_SWAP,
    ATOMIC_STORE,
    ATOMIC_LOAD,
    FAA,
    WRITE_WITH_REDUCE = 0x10,
    NOP,
};

struct HcommUrmaSqeCtx {
    uint32_t sqeBbIdx : 16, flag : 8, rsv0 : 3, nf : 1, tokenEn : 1, rmtJettyType : 2, owner : 1;
    uint32_t targetHint : 8, opcode : 8, rsv1 : 6, inlineMsgLen : 10;
    uint32_t tpId : 24, sgeNum : 8;
    uint32_t rmtJettyOrSegId : 20, rsv2 : 12;
    uint64_t rmtEidL, rmtEidH;
    uint32_t rmtTokenValue;
    uint32_t udfType : 8, reduceDataType : 4, reduceOpcode : 4, rsv3 : 16;
    uint32_t rmtAddrLOrTokenId, rmtAddrHOrTokenValue;
};

struct HcommUrmaSgeCtx {
    uint32_t len, tokenId;
    uint64_t va;
};

struct HcommUrmaNotifyCtx {
    uint32_t notifyTokenId : 20, rsv : 12;
    uint32_t notifyTokenValue, notifyAddrL, notifyAddrH, notifyDataL, notifyDataH, rsv2[2];
};

struct HcommUrmaJfcCqeCtx {
    uint32_t sR : 1, isJetty : 1, owner : 1, inlineEn : 1, opcode : 3, fd : 1, rsv : 8, substatus : 8, status : 8;
    uint32_t entryIdx : 16, localNumL : 16;
    uint32_t localNumH : 4, rmtIdx : 20, rsv1 : 8;
    uint32_t tpn : 24, rsv2 : 8;
    uint32_t byteCnt, userDataL, userDataH, rmtEid[4], dataL, dataH, inlineData[3];
};
} // namespace AscendC
