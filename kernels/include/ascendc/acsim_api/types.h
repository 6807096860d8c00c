// The enumerations and constants that all of Ascend C shares.
#pragma once

#include "data_format.h"
#include "numbers.h"

#include <acsim/tensor.h>

enum pipe_t {
    PIPE_S = ACSIM_PIPE_S,
    PIPE_V = ACSIM_PIPE_V,
    PIPE_M = ACSIM_PIPE_M,
    PIPE_MTE1 = ACSIM_PIPE_MTE1,
    PIPE_MTE2 = ACSIM_PIPE_MTE2,
    PIPE_MTE3 = ACSIM_PIPE_MTE3,
    PIPE_ALL = ACSIM_PIPE_ALL,
    PIPE_FIX = ACSIM_PIPE_FIX,
};

// Any integer may be cast to it, and is then checked.
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// clang-format off
#define ACSIM_HARD_EVENTS(X)                                                                                           \
    X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2) X(MTE3, V) X(V, MTE3) X(M, V) X(V, M)      \
    X(V, V) X(MTE3, MTE1) X(MTE1, MTE3) X(MTE1, V) X(MTE2, M) X(M, MTE2) X(V, MTE1) X(M, FIX) X(FIX, M) X(MTE3, MTE2)  \
    X(MTE2, MTE3) X(S, V) X(V, S) X(S, MTE2) X(MTE2, S) X(S, MTE3) X(MTE3, S) X(MTE2, FIX) X(FIX, MTE2) X(FIX, S)      \
    X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1) X(FIX, FIX)
// clang-format on

namespace AscendC
{
#define ACSIM_AS_NAME(name, memory) name,
enum class TPosition : uint8_t { ACSIM_POSITIONS(ACSIM_AS_NAME) MAX, LCM = VECCALC, SHM = SPM };
#undef ACSIM_AS_NAME
using QuePosition = TPosition;

// The values are those of acsim_memory.
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

#define ACSIM_AS_NAME(from, to) from##_##to,
enum class HardEvent : uint8_t { ACSIM_HARD_EVENTS(ACSIM_AS_NAME) MAX };
#undef ACSIM_AS_NAME

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

using TBufHandle = uint8_t *;
using TEventID = int8_t;
using TTagType = int32_t;

template <class T> using PrimT = typename acsim::element_type<T>::type;

constexpr Hardware GetPhyType(TPosition pos)
{
    return static_cast<Hardware>(ACSIM_POSITION_MEMORY(pos));
}

// Values of g_coreType.
constexpr int32_t MIX = ACSIM_CORE_ANY, AIC = ACSIM_CORE_CUBE, AIV = ACSIM_CORE_VECTOR;

// Blocks and repeats.
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, ONE_BYTE_BIT_SIZE = 8, MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_BLOCK_SIZE = 256, DEFAULT_C0_SIZE = 32;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint64_t FULL_MASK = ~0ULL;
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64, HALF_REPEAT_SIZE = 128,
                   FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255, MAX_REPEAT_FLOAT_SIZE = 64 * 255;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, INT4_TWO = 2, INT4_BIT_NUM = 4;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr int32_t K_MAX_DIM = 8;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

// Memories.
constexpr uint32_t TOTAL_UB_SIZE = (__NPU_ARCH__ == 3510 ? 248 : 192) << 10;
constexpr uint32_t TMP_UB_OFFSET = (__NPU_ARCH__ == 3510 ? 248 : 184) << 10, TMP_UB_SIZE = 8 << 10;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
constexpr uint32_t TOTAL_L1_SIZE = (512 << 10) - (__NPU_ARCH__ == 3510 ? 0 : 128);
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10;
constexpr uint32_t TOTAL_L0C_SIZE = (__NPU_ARCH__ == 3510 ? 256 : 128) << 10;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr size_t RESERVED_WORKSPACE = 16 << 20;
#if __NPU_ARCH__ == 3510
constexpr uint32_t VECTOR_REG_WIDTH = 256, ONE_BLOCK_SIZE = 32;
#endif
} // namespace AscendC
