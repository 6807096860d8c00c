// TPipe, its queues and pools, and LocalMemAllocator.
#pragma once

#include "data_copy.h"
#include "standard.h"
#include "sync.h"

#include <acsim/queue.h>

namespace AscendC
{
enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

// Hints for the device's compiler.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};
} // namespace AscendC

namespace acsim
{
template <class T> ACSIM_FORWARD acsim_slot *slot_of(const AscendC::LocalTensor<T> &tensor)
{
    return reinterpret_cast<acsim_slot *>(tensor.address_.bufferHandle);
}

// What TQueBind and TBuf share.
template <AscendC::TPosition src, AscendC::TPosition dst, int32_t depth> struct queue_base {
    static constexpr auto position = AscendC::TPosition(acsim_queue_position(acsim_position(src), acsim_position(dst)));

    template <class T> ACSIM_FORWARD AscendC::TBufState GetState(const AscendC::LocalTensor<T> &tensor) const
    {
        return AscendC::TBufState(slot_of(tensor) ? slot_of(tensor)->state : 0);
    }
    ACSIM_FORWARD AscendC::TBuffAddr GetBufferAddr(void *handle) const
    {
        return address_of(static_cast<acsim_slot *>(handle)->view, position, handle);
    }
    ACSIM_FORWARD void InitStartBufHandle(AscendC::TBufHandle start, uint32_t num, uint32_t)
    {
        acsim_queue_attach(&queue_, reinterpret_cast<acsim_slot *>(start), num);
    }
    template <class Pool>
    ACSIM_FORWARD void InitBufHandle(Pool *pool, uint32_t index, AscendC::TBufHandle, uint32_t addr, uint32_t len)
    {
        acsim_queue_place(&queue_, &pool->acsimPool.pool, index, addr, len);
    }

    acsim_queue queue_ = {uint8_t(src), uint8_t(dst), depth, 0, 0, 0, 0, 0, nullptr, nullptr, nullptr};
};

template <AscendC::TPosition pos, uint32_t slot_count> struct pool_storage {
    acsim_pool pool = {slots, slot_count, ACSIM_POSITION_MEMORY(pos), 0, 0, 0, 0, {}};
    acsim_slot slots[slot_count];
};
} // namespace acsim

namespace AscendC
{
template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind : public acsim::queue_base<src, dst, depth>
{
public:
    template <class T> ACSIM_FORWARD LocalTensor<T> AllocTensor()
    {
        static_assert(depth != 0, "a queue of depth 0 takes AllocTensor(tensor)");
        return LocalTensor<T>(this->GetBufferAddr(acsim_queue_alloc(&this->queue_)));
    }
    template <class T> ACSIM_FORWARD void AllocTensor(LocalTensor<T> &tensor)
    {
        static_assert(depth == 0, "AllocTensor(tensor) needs a queue of depth 0");
        tensor.SetAddr(this->GetBufferAddr(acsim_queue_alloc(&this->queue_)));
    }

    template <class T> ACSIM_FORWARD bool EnQue(const LocalTensor<T> &tensor)
    {
        return EnQue(tensor.GetBufferHandle());
    }
    ACSIM_FORWARD bool EnQue(TBufHandle handle)
    {
        acsim_queue_push(&this->queue_, reinterpret_cast<acsim_slot *>(handle));
        return true;
    }
    template <TPosition from, TPosition to, class T> ACSIM_FORWARD bool EnQue(const LocalTensor<T> &tensor)
    {
        acsim_queue_push_via(&this->queue_, acsim::slot_of(tensor), acsim_position(from), acsim_position(to));
        return true;
    }

    template <class T> ACSIM_FORWARD LocalTensor<T> DeQue()
    {
        static_assert(depth != 0, "a queue of depth 0 takes DeQue(tensor)");
        return LocalTensor<T>(this->GetBufferAddr(DeQue()));
    }
    ACSIM_FORWARD TBufHandle DeQue() { return reinterpret_cast<TBufHandle>(acsim_queue_pop(&this->queue_)); }
    template <class T> ACSIM_FORWARD void DeQue(LocalTensor<T> &tensor)
    {
        static_assert(depth == 0, "DeQue(tensor) needs a queue of depth 0");
        acsim_queue_pop_slot(&this->queue_, acsim::slot_of(tensor));
    }
    template <TPosition from, TPosition to, class T> ACSIM_FORWARD LocalTensor<T> DeQue()
    {
        return LocalTensor<T>(
            this->GetBufferAddr(acsim_queue_pop_via(&this->queue_, acsim_position(from), acsim_position(to))));
    }

    template <class T> ACSIM_FORWARD void FreeTensor(const LocalTensor<T> &tensor)
    {
        FreeBuffer(tensor.GetBufferHandle());
    }
    ACSIM_FORWARD void FreeBuffer(TBufHandle handle)
    {
        acsim_queue_free(&this->queue_, reinterpret_cast<acsim_slot *>(handle));
    }
    ACSIM_FORWARD void FreeAllEvent() { acsim_queue_release_events(&this->queue_); }

    ACSIM_FORWARD bool VacantInQue() const { return GetTensorCountInQue() < depth; }
    ACSIM_FORWARD bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
    ACSIM_FORWARD int32_t GetTensorCountInQue() const { return this->queue_.length; }
    ACSIM_FORWARD bool HasIdleBuffer() const { return acsim_queue_has_free(&this->queue_); }
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<TPosition(acsim_queue_source(acsim_position(pos))),
                             TPosition(acsim_queue_destination(acsim_position(pos))), depth, mask>
{
};

template <TPosition pos, int32_t depth = 1, auto mask = 0> using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM> class TBuf : public acsim::queue_base<pos, pos, 0>
{
    template <class T> ACSIM_FORWARD LocalTensor<T> Part(uint32_t offset, uint64_t bytes) const
    {
        return LocalTensor<T>(
            acsim::address_of(acsim_queue_view(&this->queue_, offset, bytes), pos, this->queue_.slots));
    }

public:
    template <class T> ACSIM_FORWARD LocalTensor<T> Get() const { return Part<T>(0, ACSIM_WHOLE_BUFFER); }
    template <class T> ACSIM_FORWARD LocalTensor<T> Get(uint32_t len) const { return GetWithOffset<T>(len, 0); }
    template <class T> ACSIM_FORWARD LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const
    {
        return Part<T>(bufOffset, acsim::bytes_of<T>(size));
    }

    // A TBuf takes a queue's calls, and orders nothing.
    template <class T> ACSIM_FORWARD LocalTensor<T> AllocTensor() { return Get<T>(); }
    template <class T> ACSIM_FORWARD void EnQue(const LocalTensor<T> &) {}
    template <class T> ACSIM_FORWARD LocalTensor<T> DeQue() { return Get<T>(); }
    template <class T> ACSIM_FORWARD void FreeTensor(const LocalTensor<T> &) {}
};
} // namespace AscendC

// The calls that TPipe and TBufPool share, on the acsim_pool `from`.
#define ACSIM_POOL_CALLS(from)                                                                                         \
    template <class Queue> ACSIM_FORWARD bool InitBuffer(Queue &que, uint32_t num, uint32_t len)                       \
    {                                                                                                                  \
        acsim_pool_init_queue(&from, &que.queue_, num, len);                                                           \
        return true;                                                                                                   \
    }                                                                                                                  \
    template <TPosition bufPos> ACSIM_FORWARD bool InitBuffer(TBuf<bufPos> &buf, uint32_t len)                         \
    {                                                                                                                  \
        return InitBuffer(buf, 1, len);                                                                                \
    }                                                                                                                  \
    template <class Pool> ACSIM_FORWARD bool InitBufPool(Pool &bufPool, uint32_t len)                                  \
    {                                                                                                                  \
        acsim_pool_split(&from, &bufPool.acsimPool.pool, len, nullptr);                                                \
        return true;                                                                                                   \
    }                                                                                                                  \
    template <class Pool, class Shared> ACSIM_FORWARD bool InitBufPool(Pool &bufPool, uint32_t len, Shared &shareBuf)  \
    {                                                                                                                  \
        acsim_pool_split(&from, &bufPool.acsimPool.pool, len, &shareBuf.acsimPool.pool);                               \
        return true;                                                                                                   \
    }

#define EXTERN_IMPL_BUFPOOL(Pool, position, bufIDCount)                                                                \
public:                                                                                                                \
    static constexpr AscendC::TPosition poolPos = position;                                                            \
    ACSIM_FORWARD ~Pool()                                                                                              \
    {                                                                                                                  \
        Reset();                                                                                                       \
    }                                                                                                                  \
    ACSIM_FORWARD void Init()                                                                                          \
    {                                                                                                                  \
        Reset();                                                                                                       \
    }                                                                                                                  \
    ACSIM_FORWARD void Reset()                                                                                         \
    {                                                                                                                  \
        acsim_pool_reset(&acsimPool.pool);                                                                             \
    }                                                                                                                  \
    ACSIM_FORWARD AscendC::TBufHandle GetBufHandle(uint32_t index)                                                     \
    {                                                                                                                  \
        return reinterpret_cast<AscendC::TBufHandle>(acsim_pool_slot(&acsimPool.pool, index));                         \
    }                                                                                                                  \
    ACSIM_FORWARD uint32_t GetCurAddr() const                                                                          \
    {                                                                                                                  \
        return acsimPool.pool.top[acsimPool.pool.memory];                                                              \
    }                                                                                                                  \
    ACSIM_FORWARD void SetCurAddr(uint32_t addr)                                                                       \
    {                                                                                                                  \
        acsimPool.pool.top[acsimPool.pool.memory] = addr;                                                              \
    }                                                                                                                  \
    ACSIM_FORWARD uint8_t GetCurBufSize() const                                                                        \
    {                                                                                                                  \
        return acsimPool.pool.slot_count;                                                                              \
    }                                                                                                                  \
    ACSIM_FORWARD void SetCurBufSize(uint8_t count)                                                                    \
    {                                                                                                                  \
        acsimPool.pool.slot_count = count;                                                                             \
    }                                                                                                                  \
    acsim::pool_storage<position, bufIDCount> acsimPool

namespace AscendC
{
template <TPosition pos, uint32_t bufIDSize = 4> class TBufPool
{
    EXTERN_IMPL_BUFPOOL(TBufPool, pos, bufIDSize);
    ACSIM_POOL_CALLS(acsimPool.pool)
};

class TPipe
{
public:
    ACSIM_FORWARD TPipe() { acsim_tpipe_init(&pipe_); }
    ACSIM_FORWARD ~TPipe() { Destroy(); }
    ACSIM_FORWARD void Init() { acsim_tpipe_reopen(&pipe_); }
    ACSIM_FORWARD void Reset() { acsim_tpipe_reset(&pipe_); }
    ACSIM_FORWARD void Destroy() { acsim_tpipe_destroy(&pipe_, true); }
    ACSIM_FORWARD void DestroyWithoutPipeAll() { acsim_tpipe_destroy(&pipe_, false); }

    ACSIM_POOL_CALLS(pipe_.pool)
    template <class Queue, class U, class V, class... More>
    ACSIM_FORWARD bool InitBuffer(Queue &que, const Std::tuple<U, V> &first, const More &...more)
    {
        const uint32_t places[][2] = {{uint32_t(Std::get<0>(first)), uint32_t(Std::get<1>(first))},
                                      {uint32_t(Std::get<0>(more)), uint32_t(Std::get<1>(more))}...};
        acsim_pool_place_queue(&pipe_.pool, &que.queue_, 1 + sizeof...(more), places);
        return true;
    }

    static ACSIM_FORWARD TEventID FetchEventID(HardEvent event) { return acsim_event_fetch(ACSIM_EVENT_PIPES(event)); }
    template <HardEvent event> static ACSIM_FORWARD TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event> static ACSIM_FORWARD TEventID AllocEventID()
    {
        return acsim_event_alloc(ACSIM_EVENT_PIPES(event));
    }
    template <HardEvent event> static ACSIM_FORWARD void ReleaseEventID(int32_t id)
    {
        acsim_event_release(ACSIM_EVENT_PIPES(event), id);
    }

    static ACSIM_FORWARD uint8_t *GetBaseAddr(int8_t logicPos)
    {
        return static_cast<uint8_t *>(acsim_local_pointer({0, 0, 0, ACSIM_POSITION_MEMORY(logicPos)}));
    }
    template <TPosition pos, class T> static ACSIM_FORWARD LocalTensor<T> GetAbsAddr(int32_t offset, int32_t size)
    {
        return LocalTensor<T>(pos, offset, size);
    }
    template <TPosition pos> static ACSIM_FORWARD TBuffAddr GetAbsAddr(int32_t offset, int32_t len)
    {
        return GetAbsAddr<pos, uint8_t>(offset, len).address_;
    }

    template <class T> ACSIM_FORWARD void InitSpmBuffer(const GlobalTensor<T> &workspace, int32_t bufferSize)
    {
        pipe_.spill = workspace.GetPhyAddr();
        pipe_.spill_size = bufferSize;
    }
    // `extent` is a count or a DataCopyParams.
    template <class T, class Extent = DataCopyParams>
    ACSIM_FORWARD void WriteSpmBuffer(const LocalTensor<T> &src, const Extent &extent, int32_t offset = 0)
    {
        DataCopy(BeginSpill<T>(true, offset, extent), src, extent);
        acsim_spill_end(true);
    }
    template <class T, class Extent = DataCopyParams>
    ACSIM_FORWARD void ReadSpmBuffer(const LocalTensor<T> &dst, const Extent &extent, int32_t offset = 0)
    {
        DataCopy(dst, BeginSpill<T>(false, offset, extent), extent);
        acsim_spill_end(false);
    }

private:
    template <class T, class Extent>
    ACSIM_FORWARD GlobalTensor<T> BeginSpill(bool writing, int64_t offset, Extent extent)
    {
        int64_t size = 0;
        if constexpr (std::is_integral_v<Extent>) {
            size = acsim::bytes_of<T>(extent);
        } else if (extent.blockCount) {
            const int64_t gap = writing ? extent.dstStride : extent.srcStride;
            size = ((extent.blockLen + gap) * extent.blockCount - gap) * ONE_BLK_SIZE;
        }
        GlobalTensor<T> place;
        place.SetGlobalBuffer(
            static_cast<PrimT<T> *>(acsim_spill_begin(&pipe_, writing, offset * acsim::bits_of<T> / 8, size)));
        return place;
    }

    acsim_tpipe pipe_; // the only member, for GetTPipePtr
};
#undef ACSIM_POOL_CALLS

template <class T, TPosition pos> ACSIM_FORWARD bool PopStackBuffer(LocalTensor<T> &popBuffer)
{
    static_assert(GetPhyType(pos) == Hardware::UB, "PopStackBuffer takes a position in UB");
    popBuffer.SetAddr(acsim::address_of(acsim_stack_buffer(), pos));
    return true;
}

template <Hardware hard = Hardware::UB> class LocalMemAllocator
{
    static constexpr TPosition positions[ACSIM_MEMORY_COUNT] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                                                TPosition::A2, TPosition::B2,       TPosition::CO1,
                                                                TPosition::C2, TPosition::C2PIPE2GM};
    uint32_t top_ = 0;

public:
    ACSIM_FORWARD uint32_t GetCurAddr() const { return top_; }

    template <TPosition pos, class T> ACSIM_FORWARD LocalTensor<T> Alloc(uint32_t tileSize)
    {
        static_assert(GetPhyType(pos) == hard, "the position is not in this allocator's memory");
        return LocalTensor<T>(
            acsim::address_of(acsim_local_allocate(acsim_memory(hard), &top_, acsim::bytes_of<T>(tileSize)), pos));
    }
    template <TPosition pos, class T, uint32_t tileSize> ACSIM_FORWARD LocalTensor<T> Alloc()
    {
        return Alloc<pos, T>(tileSize);
    }
    template <class T> ACSIM_FORWARD LocalTensor<T> Alloc(uint32_t tileSize)
    {
        return Alloc<positions[size_t(hard)], T>(tileSize);
    }
    template <class T, uint32_t tileSize> ACSIM_FORWARD LocalTensor<T> Alloc() { return Alloc<T>(tileSize); }
    template <class Trait> ACSIM_FORWARD LocalTensor<Trait> Alloc(const typename Trait::LiteLayoutType &layout = {})
    {
        LocalTensor<Trait> tensor = Alloc<Trait::tPos, Trait>(layout.GetSize());
        tensor.SetTensorTrait(layout);
        return tensor;
    }
};
} // namespace AscendC

ACSIM_FORWARD AscendC::TPipe *GetTPipePtr()
{
    return reinterpret_cast<AscendC::TPipe *>(acsim_tpipe_current());
}

namespace AscendC
{
using ::GetTPipePtr;
}
