// Flags, barriers and mutexes, within a core and between cores.
#pragma once

#include "tensor.h"

#include <acsim/sync.h>

namespace acsim
{
#define ACSIM_AS_SOURCE(from, to) ACSIM_PIPE_##from,
#define ACSIM_AS_TARGET(from, to) ACSIM_PIPE_##to,
// HardEvent::MAX gives a pipe that the C API refuses.
inline constexpr acsim_pipe event_sources[] = {ACSIM_HARD_EVENTS(ACSIM_AS_SOURCE) ACSIM_PIPE_LIMIT};
inline constexpr acsim_pipe event_targets[] = {ACSIM_HARD_EVENTS(ACSIM_AS_TARGET) ACSIM_PIPE_LIMIT};
#undef ACSIM_AS_SOURCE
#undef ACSIM_AS_TARGET
#define ACSIM_EVENT_PIPES(event) acsim::event_sources[size_t(event)], acsim::event_targets[size_t(event)]
} // namespace acsim

namespace AscendC
{
template <HardEvent event> ACSIM_FORWARD void SetFlag(int32_t eventID)
{
    acsim_flag_set(ACSIM_EVENT_PIPES(event), eventID);
}
template <HardEvent event> ACSIM_FORWARD void WaitFlag(int32_t eventID)
{
    acsim_flag_wait(ACSIM_EVENT_PIPES(event), eventID);
}
template <pipe_t pipe> ACSIM_FORWARD void PipeBarrier()
{
    acsim_pipe_barrier(acsim_pipe(pipe));
}

template <pipe_t src, pipe_t dst> struct TQueSync {
    ACSIM_FORWARD void SetFlag(TEventID id) { acsim_flag_set(acsim_pipe(src), acsim_pipe(dst), id); }
    ACSIM_FORWARD void WaitFlag(TEventID id) { acsim_flag_wait(acsim_pipe(src), acsim_pipe(dst), id); }
};

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT memory> ACSIM_FORWARD void DataSyncBarrier()
{
    acsim_data_barrier(memory == MemDsbT::DDR ? ACSIM_GM : memory == MemDsbT::UB ? ACSIM_UB : ACSIM_MEMORY_COUNT);
}

using MutexID = uint8_t;
struct Mutex {
    template <pipe_t pipe> static ACSIM_FORWARD void Lock(uint32_t id)
    {
        static_assert(acsim::on_3510<std::integral_constant<int, pipe>>, "Mutex needs dav-3510");
        acsim_mutex_lock(acsim_pipe(pipe), id);
    }
    template <pipe_t pipe> static ACSIM_FORWARD void Unlock(uint32_t id)
    {
        static_assert(acsim::on_3510<std::integral_constant<int, pipe>>, "Mutex needs dav-3510");
        acsim_mutex_unlock(acsim_pipe(pipe), id);
    }
};
template <class Use = void> ACSIM_FORWARD MutexID AllocMutexID()
{
    static_assert(acsim::on_3510<Use>, "AllocMutexID needs dav-3510");
    return acsim_mutex_alloc();
}
template <class Use = void> ACSIM_FORWARD void ReleaseMutexID(uint32_t id)
{
    static_assert(acsim::on_3510<Use>, "ReleaseMutexID needs dav-3510");
    acsim_mutex_release(id);
}

template <uint8_t modeId, pipe_t pipe> ACSIM_FORWARD void CrossCoreSetFlag(uint16_t flagId)
{
    acsim_cross_core_set(modeId, acsim_pipe(pipe), flagId);
}
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S> ACSIM_FORWARD void CrossCoreWaitFlag(uint16_t flagId)
{
    acsim_cross_core_wait(modeId, acsim_pipe(pipe), flagId);
}
template <pipe_t pipe> ACSIM_FORWARD void NotifyEvent(uint16_t flagId)
{
    CrossCoreSetFlag<ACSIM_CROSS_BLOCK, pipe>(flagId);
}
template <pipe_t pipe = PIPE_S> ACSIM_FORWARD void WaitEvent(uint16_t flagId)
{
    CrossCoreWaitFlag<0, pipe>(flagId);
}
// The flags need no memory of the program's here.
ACSIM_FORWARD void SetSyncBaseAddr(uint64_t) {}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true> ACSIM_FORWARD void SyncAll()
{
    acsim_sync_all(isAIVOnly);
}
template <bool isAIVOnly, const SyncAllConfig &config> ACSIM_FORWARD void SyncAll()
{
    static_assert(acsim::on_3510<std::bool_constant<isAIVOnly>>, "SyncAllConfig needs dav-3510");
    if constexpr (isAIVOnly)
        acsim_sync_all_pipes(acsim_pipe(config.triggerPipe), acsim_pipe(config.waitPipe));
    else
        acsim_sync_all(false);
}

#define ACSIM_WORKSPACES const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace
#define ACSIM_WORKSPACE_VIEWS gmWorkspace.GetPhyAddr(), acsim::view(ubWorkspace)
template <bool isAIVOnly = true> ACSIM_FORWARD void SyncAll(ACSIM_WORKSPACES, int32_t usedCores = 0)
{
    acsim_sync_all_in_gm(ACSIM_WORKSPACE_VIEWS, usedCores, isAIVOnly);
}
template <bool isAIVOnly = true> ACSIM_FORWARD void IBSet(ACSIM_WORKSPACES, int32_t blockIdx, int32_t eventID)
{
    acsim_mailbox_set(ACSIM_WORKSPACE_VIEWS, blockIdx, eventID, isAIVOnly);
}
template <bool isAIVOnly = true> ACSIM_FORWARD void IBWait(ACSIM_WORKSPACES, int32_t blockIdx, int32_t eventID)
{
    acsim_mailbox_wait(ACSIM_WORKSPACE_VIEWS, blockIdx, eventID, isAIVOnly);
}
ACSIM_FORWARD void InitDetermineComputeWorkspace(ACSIM_WORKSPACES)
{
    acsim_turns_init(ACSIM_WORKSPACE_VIEWS);
}
ACSIM_FORWARD void WaitPreBlock(ACSIM_WORKSPACES)
{
    acsim_turns_wait(ACSIM_WORKSPACE_VIEWS);
}
ACSIM_FORWARD void NotifyNextBlock(ACSIM_WORKSPACES)
{
    acsim_turns_pass(ACSIM_WORKSPACE_VIEWS);
}
#undef ACSIM_WORKSPACES
#undef ACSIM_WORKSPACE_VIEWS

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };
template <PipeMode mode> class GroupBarrier
{
    static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier takes only PipeMode::MTE3_MODE");
    acsim_core_group barrier_;

public:
    ACSIM_FORWARD GroupBarrier(uint8_t *groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : barrier_{groupWorkspace, arriveSize, waitSize, 0, false}
    {
    }
    ACSIM_FORWARD void Arrive(uint32_t arriveIndex) { acsim_core_group_arrive(&barrier_, arriveIndex); }
    ACSIM_FORWARD void Wait(uint32_t waitIndex) { acsim_core_group_wait(&barrier_, waitIndex); }
    ACSIM_FORWARD uint64_t GetWorkspaceLen() { return acsim_core_group_workspace_size(&barrier_); }
};

// These let kernels overlap inside a SuperKernel. Elsewhere a kernel starts after the last has ended, as all do here.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false> ACSIM_FORWARD void SetNextTaskStart() {}
template <bool = false> ACSIM_FORWARD void WaitPreTaskEnd() {}
} // namespace AscendC
