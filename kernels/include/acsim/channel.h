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

/* A ChannelHandle is the address of one of these. */
struct acsim_channel_entity {
    struct acsim_abi_header abiHeader;
    CommEngine engine;
    CommProtocol protocol;
    uint32_t localNotifyNum, remoteNotifyNum, localBufferNum, remoteBufferNum, sqNum, cqNum;
    void *localNotifyAddr, *remoteNotifyAddr;
    struct acsim_registered_buffer *localBufferAddr, *remoteBufferAddr;
    struct acsim_sq_context *sqContextAddr;
    struct acsim_cq_context *cqContextAddr;
    uint8_t reserve[48];
    uint32_t sqHead, sqTail, cqHead, cqTail; /* cqHead counts the completions that are expected */

    /* acsim's own, in bytes that the hardware reserves. */
    uint32_t committed_head;
    uint32_t committed_completions;
    uint32_t first_failure; /* consumed to make room, and kept for Drain */
    uint8_t unused[84];
};

#endif
