// The Ascend C overloads reach the right C calls. Most run on the implicit core, where a test can assert as it goes.
#define __NPU_ARCH__ 3510

#include "pipes/recorder.h"

#include <cmath>
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include <acsim/autofuse/utils.h>

using namespace AscendC;

TestSuite(forwarding, .timeout = 30);

template <class Body> static const char *trace_of(const Body &body, const char *soc = "dav-2201")
{
    run_result result = run_kernel(body, {soc, 1, ACSIM_KERNEL_VECTOR, false, &recorder});
    expect_clean(result);
    return recorded();
}

static_assert(sizeof(half) == 2 && sizeof(bfloat16_t) == 2 && std::is_trivial_v<bfloat16_t>);
static_assert(float(half(2049)) == 2048 && float(bfloat16_t(3) * bfloat16_t(87)) == 260 && int4b_t(9) == -7);
static_assert(acsim::dtype_of<TensorTrait<half>> == ACSIM_F16 && acsim::dtype_of<long long> == ACSIM_I64);
static_assert(GetPhyType(TPosition::B2) == Hardware::L0B && GetPhyType(TPosition::LCM) == Hardware::UB);
static_assert(Std::is_floating_point_v<const half> && SupportType<half, float, half>() && !SupportType<int, half>());
static_assert(Std::get<1>(Std::make_tuple(1, 2.5F)) == 2.5F && AlignUp(33, ONE_BLK_SIZE) == 64);

static_assert(NumericLimits<half>::Max() == 65504 && NumericLimits<float>::Min() == __FLT_MIN__);
static_assert(NumericLimits<int16_t>::Lowest() == -32768 && NumericLimits<uint32_t>::Max() == UINT32_MAX);
static_assert(NumericLimits<bfloat16_t>::SignalingNaN().bits == 0x7fa0 && NumericLimits<int8_t>::Max() == 127);

constexpr auto tiled = MakeLayout(MakeShape(MakeShape(2, 3), 4), MakeStride(MakeStride(1, 8), 2));
static_assert(tiled(MakeCoord(MakeCoord(1, 2), 3)) == 1 + 16 + 6 && Crd2Idx(MakeCoord(5, 3), tiled) == 23);
static_assert(tiled(5 + 6 * 3) == 23 && tiled.GetSize() == 24);

Test(forwarding, tensors_index_slice_and_reinterpret)
{
    LocalTensor<uint16_t> words(TPosition::VECIN, 64, 32);
    words[16].SetValue(1, 0x3c00);
    words(18) = 0xf7a1;
    cr_expect(words.ReinterpretCast<half>().GetValue(17) == half(1));
    cr_expect(words[16].GetSize() == 16 && words.ReinterpretCast<int4b_t>().GetSize() == 128);
    cr_expect_eq(*reinterpret_cast<uint16_t *>(words.GetPhyAddr(17)), 0x3c00);

    LocalTensor<int4b_t> nibbles;
    nibbles.address_.logicPos = uint8_t(TPosition::VECCALC);
    nibbles.address_.bufferAddr = 64 + 2 * 18;
    nibbles.SetValue(2, -2);
    cr_expect(nibbles.GetValue(1) == -6 && words.GetValue(18) == 0xfea1);

    float values[8] = {0, 1, 2, 3};
    GlobalTensor<float> global;
    global.SetGlobalBuffer(values, 8);
    global[4].SetValue(1, global[1].GetValue(2));
    global(6) = global(2);
    cr_expect(values[5] == 3 && values[6] == 2 && global[3].GetSize() == 5);

    const uint32_t shape[] = {2, 4};
    global.SetShapeInfo(ShapeInfo(2, shape, DataFormat::NZ));
    cr_expect(GetShapeSize(global.GetShapeInfo()) == 8 && global.GetShapeInfo().originalShape[1] == 4);
}

Test(forwarding, operators_compute_over_whole_tensors)
{
    LocalMemAllocator<> ub;
    const LocalTensor<float> a = ub.Alloc<float, 64>(), b = ub.Alloc<float, 64>();
    LocalTensor<float> c = ub.Alloc<float, 64>();
    LocalTensor<uint8_t> mask = ub.Alloc<uint8_t, 32>();
    NumericLimits<float>::Infinity(c, 64);
    for (int i = 0; i < 64; i++) {
        a.SetValue(i, i);
        b.SetValue(i, 3);
    }
    mask = a < b;
    cr_expect(mask(0) == 7 && mask(7) == 0 && c(63) == __builtin_inff());
    c = a - b;
    c = c / b;
    cr_expect(c(63) == 20 && c.address_.bufferAddr == 512);
    LocalTensor<int32_t> bits = c.ReinterpretCast<int32_t>();
    bits = a.ReinterpretCast<int32_t>() & b.ReinterpretCast<int32_t>();
    cr_expect_eq(c(63), 3);
}

Test(forwarding, a_tensor_survives_a_spill_and_goes_to_a_file)
{
    static int32_t workspace[32], saved[9];
    static int32_t failed;
    static char path[64];
    FILE *file = tmpfile();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    const auto body = [] {
        TPipe pipe;
        GlobalTensor<int32_t> spill;
        spill.SetGlobalBuffer(workspace);
        pipe.InitSpmBuffer(spill, sizeof workspace);
        const LocalTensor<int32_t> before(TPosition::VECCALC, 0, 8), after(TPosition::VECCALC, 32, 8);
        before.SetValue(7, 77);
        pipe.WriteSpmBuffer(before, 8, 16);
        pipe.ReadSpmBuffer(after, {1, 1, 0, 0}, 16);
        failed = after.ToFile(path);
    };
    cr_expect_str_eq(trace_of(body), "write@S +V_MTE3:0 -V_MTE3:0 +MTE2_MTE3:0 -MTE2_MTE3:0 write@MTE3 +MTE3_MTE2:0 "
                                     "-MTE3_MTE2:0 +MTE3_V:0 -MTE3_V:0 +V_MTE2:0 -V_MTE2:0 write@MTE2 +MTE2_MTE3:0 "
                                     "-MTE2_MTE3:0 +MTE2_V:0 -MTE2_V:0 |ALL read@S |ALL");
    cr_expect(!failed && fread(saved, 4, 9, file) == 8 && saved[7] == 77 && workspace[23] == 77);
    fclose(file);
}

Test(forwarding, mutexes_and_narrow_barriers_on_dav_3510)
{
    static constexpr SyncAllConfig narrow = {PIPE_MTE3, PIPE_MTE2};
    const auto body = [] {
        AllocMutexID();
        const MutexID id = AllocMutexID();
        Mutex::Lock<PIPE_V>(id);
        Mutex::Unlock<PIPE_V>(id);
        ReleaseMutexID(id);
        SyncAll<true, narrow>();
        SyncAll();
    };
    cr_expect_str_eq(trace_of(body, "dav-3510"), "(V:1 V:1) |ALL");
}

Test(forwarding, every_form_of_queue_emits_its_flags)
{
    const auto body = [] {
        TPipe pipe;
        TQue<TPosition::VECOUT, 0> in_place;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bound;
        pipe.InitBuffer(in_place, 1, 64);
        pipe.InitBuffer(bound, 1, 64);
        LocalTensor<float> tensor;
        in_place.AllocTensor(tensor);
        in_place.EnQue(tensor);
        in_place.DeQue(tensor);
        in_place.FreeTensor(tensor);
        bound.EnQue<TPosition::GM, TPosition::VECIN>(bound.AllocTensor<float>());
        bound.FreeTensor(bound.DeQue<TPosition::GM, TPosition::VECIN, float>());
        bound.FreeAllEvent();
    };
    cr_expect_str_eq(trace_of(body),
                     "+V_MTE3:0 -V_MTE3:0 +MTE3_V:0 +MTE2_V:0 -MTE2_V:0 +MTE3_MTE2:0 -MTE3_MTE2:0 -MTE3_V:0 |ALL");
}

Test(forwarding, flags_name_their_pipes)
{
    const auto body = [] {
        TPipe pipe;
        const TEventID first = GetTPipePtr()->AllocEventID<HardEvent::S_MTE3>();
        const auto second = static_cast<event_t>(pipe.FetchEventID(HardEvent::S_MTE3));
        pipe.ReleaseEventID<HardEvent::S_MTE3>(first);
        SetFlag<HardEvent::S_MTE3>(second);
        TQueSync<PIPE_S, PIPE_MTE3>().WaitFlag(1);
        PipeBarrier<PIPE_MTE2>();
        pipe.DestroyWithoutPipeAll();
    };
    cr_expect_str_eq(trace_of(body), "+S_MTE3:1 -S_MTE3:1 |MTE2");
}

Test(forwarding, a_queue_reports_its_state_and_keeps_tags)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, Std::make_tuple(4096, 64), Std::make_tuple(1024U, 32));
    LocalTensor<half> first = queue.AllocTensor<half>(), second = queue.AllocTensor<half>();
    cr_expect(first.address_.bufferAddr == 4096 && second.address_.bufferAddr == 1024 && second.GetSize() == 16);
    second.SetUserTag(42);
    queue.EnQue(second);
    cr_expect(!queue.VacantInQue() && queue.HasTensorInQue() && !queue.HasIdleBuffer());
    cr_expect(queue.GetState(second) == TBufState::ENQUE && queue.GetTensorCountInQue() == 1);
    cr_expect_eq(queue.DeQue<half>().GetUserTag(), 42);
    queue.FreeTensor(first);
    queue.FreeTensor(second);
    cr_expect(queue.VacantInQue() && queue.HasIdleBuffer() && GetTPipePtr() == &pipe);
}

// Lays a queue's buffers out from the top down.
class DescendingPool
{
    EXTERN_IMPL_BUFPOOL(DescendingPool, TPosition::VECCALC, 2);

    template <class Queue> void InitBuffer(Queue &queue, uint8_t count, uint32_t size)
    {
        TBufHandle first = GetBufHandle(GetCurBufSize());
        queue.InitStartBufHandle(first, count, size);
        for (uint32_t i = 0; i < count; i++)
            queue.InitBufHandle(this, i, first, GetCurAddr() + (count - 1 - i) * size, size);
        SetCurBufSize(GetCurBufSize() + count);
    }
};

Test(forwarding, pools_nest_share_and_can_be_written_by_the_user)
{
    TPipe pipe;
    TBuf<> before, inner_buffer, shared_buffer;
    TBufPool<TPosition::VECCALC> outer, inner, shared;
    DescendingPool custom;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(before, 100);
    pipe.InitBufPool(outer, 1024);
    pipe.InitBufPool(shared, 512, outer);
    pipe.InitBufPool(custom, 256);
    outer.InitBuffer(queue, 2, 64);
    outer.InitBufPool(inner, 256);
    inner.InitBuffer(inner_buffer, 64);
    shared.InitBuffer(shared_buffer, 1024);
    custom.InitBuffer(queue, 2, 64);

    cr_expect_eq(inner_buffer.Get<float>().address_.bufferAddr, 256);
    LocalTensor<float> part = shared_buffer.GetWithOffset<float>(8, 64), top = queue.AllocTensor<float>(), stack;
    cr_expect(part.address_.bufferAddr == 192 && part.GetSize() == 8 && top.address_.bufferAddr == 1152 + 64);
    queue.FreeTensor(top);
    PopStackBuffer<float, TPosition::LCM>(stack);
    cr_expect_eq(stack.address_.bufferAddr, 1408);
}

Test(forwarding, the_allocator_packs_tensors_in_its_own_memory)
{
    using Tile = TensorTrait<float, TPosition::VECOUT,
                             Layout<Shape<Std::Int<4>, Std::Int<8>>, Stride<Std::Int<8>, Std::Int<1>>>>;
    LocalMemAllocator<> ub;
    LocalMemAllocator<Hardware::L1> l1;
    const LocalTensor<half> first = ub.Alloc<half, 32>();
    const LocalTensor<float> second = ub.Alloc<TPosition::VECIN, float>(8);
    const LocalTensor<Tile> third = ub.Alloc<Tile>();
    cr_expect(first.GetSize() == 32 && second.address_.bufferAddr == 64 && third.GetSize() == 32);
    cr_expect(ub.GetCurAddr() == 224 && LocalTensor<Tile>(96).GetPhyAddr() == third.GetPhyAddr());
    cr_expect_eq(acsim::view(l1.Alloc<int8_t>(512)).memory, ACSIM_L1);
}

Test(forwarding, cores_know_their_place_and_meet_in_every_way)
{
    static int32_t seen[6], order[6], next, barrier[48], mail[96], turns[24];
    static uint8_t group[1024];
    const auto mixed = [] {
        SyncAll<false>();
        if (g_coreType == AIC)
            return CrossCoreSetFlag<2, PIPE_FIX>(1);
        CrossCoreWaitFlag(1);
        seen[GetBlockIdx()] = 100 * GetBlockNum() + 10 * GetTaskRatio() + GetSubBlockIdx();
    };
    run_result result = run_kernel(mixed, {nullptr, 3, ACSIM_KERNEL_MIX_1_2});
    expect_clean(result);
    cr_expect(seen[0] == 320 && seen[5] == 321);

    const auto vector = [] {
        const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 64);
        GlobalTensor<int32_t> gm;
        gm.SetGlobalBuffer(turns);
        InitDetermineComputeWorkspace(gm, ub);
        WaitPreBlock(gm, ub);
        order[next++] = GetBlockIdx();
        NotifyNextBlock(gm, ub);
        gm.SetGlobalBuffer(barrier);
        SyncAll(gm, ub);
        gm.SetGlobalBuffer(mail);
        GroupBarrier<PipeMode::MTE3_MODE> last(group, 1, 1);
        if (GetBlockIdx() == 1)
            IBWait(gm, ub, 2, 0);
        if (GetBlockIdx() == 0)
            last.Wait(0);
        order[next++] = GetBlockIdx();
        if (GetBlockIdx() == 2)
            IBSet(gm, ub, 2, 0);
        if (GetBlockIdx() == 1)
            last.Arrive(0);
    };
    result = run_kernel(vector, {nullptr, 3});
    expect_clean(result);
    const int32_t expected[] = {0, 1, 2, 2, 1, 0};
    cr_expect_arr_eq(order, expected, sizeof expected);
}

Test(forwarding, scalar_helpers)
{
    cr_expect(GetBitCount<0>(0xff) == 56 && ScalarGetSFFValue<0>(7) == 3 && GetSFFValue<1>(0) == -1);
    cr_expect(Mod(5U, -2) == 1 && Mod(7.5F, 2) == 1 && Ceiling(Rational(60, 32)) == 2 && Floor(INT64_MIN) == INT64_MIN);
    cr_expect(AfInfinity<half>() > half(65504));

    cr_expect((Cast<float, int32_t, RoundMode::CAST_FLOOR>(-0.5F) == -1));
    cr_expect((ScalarCast<float, half, RoundMode::CAST_ODD>(2048.5F) == 2050));
    cr_expect(Cast(Cast(257.0F)) == 256 && ToFloat(ToBfloat16(259.0F)) == 260);

    cr_expect(std::fabs(half(-2.5)) == 2.5F && std::sqrt(half(9)) == 3 && std::isinf(AfInfinity<half>()));

    int16_t word = 0;
    WriteGmByPassDCache<int16_t>(&word, -3);
    cr_expect_eq(ReadGmByPassDCache(&word), -3);

    auto *workspace = static_cast<uint8_t *>(test_gm_alloc(RESERVED_WORKSPACE + 64));
    cr_expect_eq(GetUserWorkspace(workspace), workspace + (16 << 20));
    SetSysWorkspace(workspace);
    cr_expect(GetSysWorkSpacePtr() == workspace && GetUserWorkspace(nullptr) == workspace + (16 << 20));
}
