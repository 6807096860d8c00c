/* A URMA channel as kernels see it. Field names and offsets are the hardware's, since programs read them. */
#ifndef ACSIM_CHANNEL_H
#define ACSIM_CHANNEL_H

#include <acsim/base.h>

typedef enum CommEngine {
    COMM_ENGINE_RESERVED = -1,
    COMM_ENGINE_CPU = 0,
    COMM_ENGINE_CPU_TS = 1,
    COMM_ENGINE_AICPU = 2,
    COMM_ENGINE_AICPU_TS = 3,
    COMM_ENGINE_AIV = 4,
    COMM_ENGINE_CCU = 5,
} CommEngine;

typedef enum CommProtocol {
    COMM_PROTOCOL_RESERVED = -1,
    COMM_PROTOCOL_HCCS = 0,
    COMM_PROTOCOL_ROCE = 1,
    COMM_PROTOCOL_PCIE = 2,
    COMM_PROTOCOL_SIO = 3,
    COMM_PROTOCOL_UBC_CTP = 4,
    COMM_PROTOCOL_UB_CTP = 4,
    COMM_PROTOCOL_UBC_TP = 5,
    COMM_PROTOCOL_UB_MEM = 6,
    COMM_PROTOCOL_UBOE = 7,
    COMM_PROTOCOL_HCCS_ONLY = 8,
    COMM_PROTOCOL_UB_RTP = 9,
    COMM_PROTOCOL_UBG = 9,
} CommProtocol;

enum acsim_sq_type { SQ_CONTEXT_TYPE_INVALID = -1, SQ_CONTEXT_TYPE_UB_JFS, SQ_CONTEXT_TYPE_ROCE };
enum acsim_cq_type { CQ_CONTEXT_TYPE_INVALID = -1, CQ_CONTEXT_TYPE_UB_JFC, CQ_CONTEXT_TYPE_ROCE };
enum acsim_protection_type { PROTECTION_TYPE_INVALID = -1, PROTECTION_TYPE_ROCE, PROTECTION_TYPE_UB };
enum acsim_buffer_type { REGED_BUFFER_INVALID = -1, REGED_BUFFER_IPC, REGED_BUFFER_RMA };

enum acsim_notify_type {
    REGED_NOTIFY_INVALID = -1,
    REGED_NOTIFY_IPC_RT,
    REGED_NOTIFY_IPC_MEM,
    REGED_NOTIFY_RMA_RT,
    REGED_NOTIFY_RMA_MEM,
};

struct acsim_abi_header {
    uint32_t version, magicWord, size, reserved;
};

struct acsim_sq_context {
    enum acsim_sq_type type;
    union {
        struct {
            uint64_t sqVa, headAddr, tailAddr, dbVa;
            uint32_t jfsID, wqeSize, sqDepth, tpID;
            uint8_t remoteEID[16];
        } ubJfs;
        uint8_t raws[120];
    } contextInfo;
};

struct acsim_cq_context {
    enum acsim_cq_type type;
    union {
        struct {
            uint64_t scqVa, headAddr, tailAddr, dbVa;
            uint32_t jfcID, cqeSize, cqDepth;
        } ubJfc;
        uint8_t raws[120];
    } contextInfo;
};

struct acsim_protection {
    enum acsim_protection_type type;
    union {
        struct {
            uint32_t tokenId, tokenValue;
        } ub;
        struct {
            uint32_t lkey, rkey;
        } roce;
        uint8_t raws[24];
    } memInfo;
};

struct acsim_registered_buffer {
    enum acsim_buffer_type type;
    union {
        struct {
            uint64_t addr, size;
        } ipc;
        struct {
            uint64_t addr, size;
            struct acsim_protection protectionInfo;
        } rma;
        uint8_t raws[56];
    } bufferInfo;
};

/* URMA channels have none of these. */
struct acsim_registered_notify {
    enum acsim_notify_type type;
    union {
        struct {
            uint64_t addr;
            uint32_t size;
            int32_t notifyId;
        } ipcRt;
        struct {
            uint64_t addr;
            uint32_t size;
        } ipcMem;
        struct {
            uint64_t addr;
            uint32_t size;
            int32_t notifyId;
            struct acsim_protection protectionInfo;
        } rmaRt;
        struct {
            uint64_t addr;
            uint32_t size;
            struct acsim_protection protectionInfo;
        } rmaMem;
        uint8_t raws[56];
    } notifyInfo;
};

/* A ChannelHandle is the address of one of these. */
struct acsim_channel_entity {
    struct acsim_abi_header abiHeader;
    CommEngine engine;
    CommProtocol protocol;
    uint32_t localNotifyNum, remoteNotifyNum, localBufferNum, remoteBufferNum, sqNum, cqNum;
    struct acsim_registered_notify *localNotifyAddr, *remoteNotifyAddr;
    struct acsim_registered_buffer *localBufferAddr, *remoteBufferAddr;
    struct acsim_sq_context *sqContextAddr;
    struct acsim_cq_context *cqContextAddr;
    uint8_t reserve[48];
    uint32_t sqHead, sqTail, cqHead, cqTail; /* cqHead counts the completions that are expected */

    /* acsim's own, in bytes that the hardware reserves. */
    uint32_t committed_head;
    uint32_t committed_completions;
    uint32_t first_failure;  /* consumed to make room, and kept for Drain */
    uint32_t last_is_silent; /* the newest entry asks for no completion */
    uint64_t lock_holder;
    uint8_t unused[72];
};

/* One of the peers that a shared queue serves. */
struct acsim_multi_channel_peer {
    uint64_t remoteBufferAddr;
    uint32_t remoteBufferNum, tpId;
    uint64_t remoteEidLow, remoteEidHigh;
};

enum { ACSIM_MULTI_CHANNEL_MARK = 0x4D554C54 };

/* A MultiChannelHandle is the address of one of these. */
struct acsim_multi_channel {
    uint64_t channelHandle; /* of any channel on the queue */
    uint32_t channelNum;
    uint32_t mark; /* acsim's own, where a channel's entity has 0: both kinds of handle may come as a uint64_t */
    uint64_t remoteInfoAddr;
};

#endif
