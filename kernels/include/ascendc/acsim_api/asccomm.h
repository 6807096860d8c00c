// asc::asccomm: Hcomm under its newer names.
#pragma once

#include "dialect.h"
#include "hcomm.h"

namespace asc
{
ACSIM_USE_PROTOCOLS;
using AscendC::ChannelHandle, AscendC::HCOMM_SUCCESS, AscendC::HCOMM_FAILED, AscendC::HCOMM_URMA_TMP_BUF_SIZE,
    AscendC::URMA_DEFAULT_CFG, AscendC::URMA_INLINE_CFG;

using multi_channel_handle = uint64_t;
using buf_desc = acsim_hcomm_segment;
using asccomm_reduce_op = AscendC::HcommUrmaReduceOp;
using asccomm_urma_reduce_op = asccomm_reduce_op;
template <class> using batch_handle = acsim_hcomm_batch;

struct wqe_entry {
    uint8_t odr : 3;
    uint8_t fence : 1;
    uint8_t se : 1;
    uint8_t cqe : 1;
    uint8_t inline_en : 1;
};

inline constexpr wqe_entry ASCCOMM_DEFAULT_CFG = {5, 1, 0, 1, 0};
inline constexpr wqe_entry ASCCOMM_INLINE_CFG = {5, 1, 0, 1, 1};

// Published programs call the methods with the prefix and without it.
template <CommProtocol protocol = COMM_PROTOCOL_UB_CTP> class asccomm : acsim::hcomm_base
{
    static_assert(acsim::can_run_hcomm<protocol>());

public:
    ACSIM_HCOMM_METHODS(init, write_nbi, read_nbi, write_with_notify_nbi, write_value_nbi, write_reduce_nbi, atomic_faa,
                        atomic_cas, commit, drain, lock, unlock, make_batch_handle, get_handle_ref, batch_commit)
    ACSIM_HCOMM_METHODS(asccomm_init, asccomm_write_nbi, asccomm_read_nbi, asccomm_write_with_notify_nbi,
                        asccomm_write_value_nbi, asccomm_write_reduce_nbi, asccomm_atomic_faa, asccomm_atomic_cas,
                        asccomm_commit, asccomm_drain, asccomm_lock, asccomm_unlock, asccomm_make_batch_handle,
                        asccomm_get_handle_ref, asccomm_batch_commit)
};
} // namespace asc
