// The Ascend C overloads, the pointer-based API and the raw intrinsics reach the right C calls with the right
// arguments.
#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "support/device.h"

#include <algorithm>
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <initializer_list>
#include <numeric>

using namespace AscendC;

TestSuite(forwarding, .timeout = 60);

namespace
{
// Runs on the test's own implicit core, so it may assert.
template <class T> void expect_values(int line, const T *data, std::initializer_list<float> expected)
{
    for (float value : expected)
        cr_expect(float(*data++) == value, "line %d: %g, not %g", line, float(data[-1]), value);
}
#define EXPECT_VALUES(data, ...) expect_values(__LINE__, data, {__VA_ARGS__})

// 0, 1, 2... at an offset of UB.
template <class T> T *ramp(uint32_t offset, int count = 256)
{
    T *data = reinterpret_cast<T *>(get_imm(offset));
    for (int i = 0; i < count; i++)
        data[i] = T(i);
    return data;
}

struct Tensors {
    float in[256], out[256] = {};
    GlobalTensor<float> x, y;
    LocalTensor<float> a{TPosition::VECIN, 0, 256}, b{TPosition::VECOUT, 1024, 256};
    float *ub = ramp<float>(0, 512);

    Tensors()
    {
        std::iota(in, in + 256, 1000);
        x.SetGlobalBuffer(in);
        y.SetGlobalBuffer(out);
    }
};

void silence()
{
    cr_redirect_stdout();
    cr_redirect_stderr();
}
} // namespace

Test(forwarding, bursts_and_padding)
{
    Tensors t;
    DataCopy(t.a, t.x, {2, 1, 1, 2});
    EXPECT_VALUES(t.ub + 23, 23, 1016);
    DataCopy(t.b, t.a[24], 8);
    DataCopy(t.y[1], t.b, DataCopyParams{1, 1, 0, 0}, DataCopyEnhancedParams{});
    EXPECT_VALUES(t.out, 0, 1016, 1017);

    DataCopyPad(t.a, t.x, {2, 8, 4, 1, 0}, {true, 1, 2, 0.5F});
    EXPECT_VALUES(t.ub + 15, 15, 0.5, 1003, 1004, 0.5);
    SetPadValue(7.0F);
    DataCopyPad(t.a, t.x, DataCopyParams{1, 4, 0, 0}, DataCopyPadParams{false, 1, 0, 0});
    DataCopyPad(t.y, t.a, DataCopyExtParams{2, 8, 1, 4, 0});
    EXPECT_VALUES(t.out, 7, 1000, 1017, 0.5, 1003);

    Copy(t.b, t.a[64], 9, 2, {2, 1, 4, 3});
    EXPECT_VALUES(t.ub + 256 + 32 + 16, 96, 305);
}

Test(forwarding, a_length_too_wide_for_its_field_is_reported_before_it_is_cut)
{
    static float gm[20000];
    const auto copy = [](auto params) {
        return run_kernel([&] {
            GlobalTensor<float> tensor;
            tensor.SetGlobalBuffer(gm);
            params.blockLen = sizeof gm;
            params.dstStride = -1; // of no account with one burst
            DataCopyPad(tensor, LocalTensor<float>(TPosition::VECOUT, 0, 20000), params);
        });
    };
    const run_result narrow = copy(DataCopyParams()), wide = copy(DataCopyExtParams());
    expect_finding(narrow, "bad-argument", "blockLen is 80000, outside 0..65535");
    expect_clean(wide);
}

Test(forwarding, layouts)
{
    Tensors t;
    const SliceInfo from[] = {{1, 8, 0, 1, 10}, {0, 2, 1, 1, 3}}, to[] = {{0, 7, 0, 1, 8}, {0, 1, 0, 1, 2}};
    DataCopy(t.a, t.x, to, from, 2);
    EXPECT_VALUES(t.ub + 7, 1008, 1021);

    // A fractal of float is 16 wide in dav-2201's UB, both ways.
    DataCopy(t.a, t.x, Nd2NzParams{1, 2, 32, 0, 40, 4, 2, 0});
    EXPECT_VALUES(t.ub + 31, 1055, 1016);
    DataCopy(t.y, t.a, Nz2NdParamsFull{1, 2, 32, 1, 2, 33, 1});
    EXPECT_VALUES(t.out + 31, 1031, 0, 1040);
}

Test(forwarding, fills_and_atomics)
{
    static half gm[40000];
    GlobalTensor<half> tensor;
    tensor.SetGlobalBuffer(gm);
    TPipe pipe;
    Fill(tensor, 39999, half(2));
    SetAtomicAdd<half>();
    InitOutput(tensor[1], 2, half(3));
    SetAtomicMin<half>();
    InitGlobalMemory(tensor, 2, half(4));
    SetAtomicNone();
    InitOutput<half>(tensor[3], 1);
    EXPECT_VALUES(gm, 2, 4, 5, 0, 2);
    cr_expect_eq(std::count(gm, gm + 40000, half(2)), 39996);
}

Test(forwarding, tensor_lists)
{
    float first[6], second[20];
    uint64_t list[] = {56, 2, 2, 3, 2 | 1ULL << 32, 4, 5, uintptr_t(first), uintptr_t(second)}, shape[2];
    ListTensorDesc tensors(list, sizeof list, 2);
    TensorDesc<float> desc;
    desc.SetShapeAddr(shape);
    tensors.GetDesc(desc, 1);
    cr_expect(tensors.GetSize() == 2 && tensors.GetDataPtr<float>(0) == first && desc.GetDataPtr() == second);
    cr_expect(desc.GetDim() == 2 && desc.GetShape(0) == 4 && desc.GetShape(1) == 5);
}

Test(forwarding, printing_takes_the_devices_types, .init = cr_redirect_stdout)
{
    const run_result result = run_kernel([] {
        printf("%f %f %d %d\n", half(1.5), bfloat16_t(-2), int8_t(-3), GetBlockNum() << 32);
        AscendC::printf("plain\n");
        ramp<int16_t>(0);
        DumpAccChkPoint(LocalTensor<int16_t>(TPosition::VECIN, 0, 32), 9, 16, 2);
    });
    expect_clean(result);
    printf("host %s %*d %.1f\n", "text", 3, -1, half(4));
    fflush(stdout);
    cr_expect_stdout_eq_str("[AIV Block 0/1] 1.500000 -2.000000 -3 4294967296\n[AIV Block 0/1] plain\n"
                            "DumpTensor: desc=9, addr=0x20, data_type=int16, position=UB, dump_size=2\n[16, 17]\n"
                            "host text  -1 4.0\n");
}

Test(forwarding, failed_assertions_are_kernel_faults, .init = silence)
{
    run_result result =
        run_kernel([] { ascendc_assert(GetBlockIdx() == 0, "block %d\n", GetBlockIdx()); }, {.blocks = 2});
    expect_finding(result, "kernel-fault", "`GetBlockIdx() == 0` is false: block 1");
    result = run_kernel([] { ASCENDC_ASSERT(GetBlockNum() > 1, { KERNEL_LOG(KERNEL_ERROR, "%d", 1); }); });
    expect_finding(result, "kernel-fault", "`GetBlockNum() > 1` is false");
    result = run_kernel([] { assert(GetBlockNum() == 1); });
    expect_clean(result);
}

Test(forwarding, pointer_calls_take_a_count_or_strides)
{
    float *x = ramp<float>(0), *y = ramp<float>(1024), *z = ramp<float>(2048);
    asc_sub_scalar(y, x, 1.0F, 3);
    asc_mul_sync(z, x, y, 4);
    EXPECT_VALUES(z, 0, 0, 2, 9, 4);
    // The count stays in the mask, where 4 is the third lane's bit.
    vadd(z, x, x, 2, 1, 1, 1, 1, 2, 3);
    EXPECT_VALUES(z + 8, 8, 9, 18 + 26, 11);

    asc_init();
    asc_duplicate(y, 2.5F, 1, 2, 8);
    EXPECT_VALUES(y + 7, 2.5, 8);
    auto *whole = reinterpret_cast<int32_t *>(z);
    vconv_f322s32a(whole, y, 1, 1, 1, 8, 8);
    asc_float2int32_rn(whole, y, 1);
    asc_shiftright_round(whole, whole, 1, 2);
    EXPECT_VALUES(whole, 1, 2, 3);
    auto *narrow = reinterpret_cast<half *>(z);
    asc_add_relu(narrow, x, y, 2);
    EXPECT_VALUES(narrow, 2.5, 3.5);
}

Test(forwarding, pointer_calls_compare_select_and_reduce)
{
    float *x = ramp<float>(0), *y = ramp<float>(1024), *z = ramp<float>(2048), most;
    auto *bits = ramp<uint8_t>(3072);
    asc_lt_scalar(bits, x, 2.0F, 1, 1, 1, 8, 8);
    asc_set_cmp_mask(bits);
    asc_select(z, x + 8, y + 16, 3);
    EXPECT_VALUES(z, 8, 9, 18, 3);

    uint32_t index;
    asc_repeat_reduce_max_only_value(z, x, 70);
    asc_get_reduce_max_cnt(most, index);
    EXPECT_VALUES(z, 63, 69);
    cr_expect(most == 69 && index == 69);
    asc_init();
    vcadd(z, x, 2, 2, 1, 1, false);
    EXPECT_VALUES(z, 2016, 69, 2016 + 8 * 64);
    asc_datablock_reduce_sum(z, x, 16);
    EXPECT_VALUES(z, 28, 92);
}

Test(forwarding, pointer_calls_move_and_sort_elements)
{
    uint32_t *words = ramp<uint32_t>(0), *out = ramp<uint32_t>(1024), *offsets = ramp<uint32_t>(2048);
    asc_reduce(out, words, words + 8, 8 + 32);
    EXPECT_VALUES(out, 3, 32, 35, 3);
    cr_expect_eq(asc_get_rsvd_count(), 3);
    asc_mul_scalar(reinterpret_cast<int32_t *>(offsets), reinterpret_cast<int32_t *>(offsets), 32, 8);
    asc_gather(out, words + 8, offsets, 2);
    EXPECT_VALUES(out, 8, 16);
    vgatherb(out, offsets, uint64_t(words), 8, 2, 1);
    EXPECT_VALUES(out + 16, 8, 9);
    asc_brcb(out, words + 8, 1, 8, 1);
    EXPECT_VALUES(out + 7, 8, 9);

    float *scores = ramp<float>(3072), *sorted = ramp<float>(4096), *merged = ramp<float>(5120);
    asc_bitsort(sorted, scores, words, 2);
    float *queues[] = {sorted, sorted + 64, nullptr, nullptr};
    asc_mrgsort4(merged, queues, 1, 2, 1, 0, 0, false, 3);
    cr_expect(merged[0] == 63 && merged[2] == 31 && merged[4] == 30);

    uint16_t *square = ramp<uint16_t>(0), *turned = ramp<uint16_t>(1024), *rows[32];
    for (int i = 0; i < 32; i++)
        rows[i] = (i < 16 ? turned : square) + i % 16 * 16;
    for (int list = VA0; list <= VA3; list++)
        asc_set_va_reg(ub_addr8_t(list), rows + 8 * list);
    asc_transto5hd_b16(VA0, VA2, 1, 0, 0);
    EXPECT_VALUES(turned + 15, 240, 1, 17);
}

Test(forwarding, pointer_copies_and_atomics)
{
    int32_t gm[16] = {1, 2, 3}, *ub = ramp<int32_t>(0);
    asc_set_copy_pad_val(-1);
    asc_copy_gm2ub_align(ub, gm, 1, 8, 1, 0, 0, 0);
    asc_set_atomic_max_int();
    const int64_t ctrl = asc_get_ctrl();
    asc_set_atomic_none();
    asc_copy_ub2gm_sync(gm + 8, ub, 32);
    asc_set_ctrl(ctrl);
    copy_ubuf_to_gm(gm, nullptr, 0, 1, 1, 0, 0);
    EXPECT_VALUES(gm, 1, 2, 3, 0, 0, 0, 0, 0, -1, 1, 2, -1);
    cr_expect_eq(ctrl >> 6 & 31, 4 | 1 << 3);
}

Test(forwarding, findings_and_observers_see_a_pointer_call_as_one)
{
    static int through_pointers;
    const observer counter = {[](core *) {},
                              [](core *, const operation *op) { through_pointers += op->through_pointers; },
                              [](core *, const sync_event *) {}, [](core *) {}};
    const run_result result = run_kernel(
        [] {
            float *x = ramp<float>(0);
            asc_abs(x, x, 8);
            const LocalTensor<float> tensor(TPosition::VECIN, 0, 8);
            Abs(tensor, tensor, 8);
            vexp(x, x, 256, 1, 1, 8, 8);
        },
        {.observer = &counter});
    expect_finding(result, "bad-argument", "vexp: repeatTime is 256");
    cr_expect_eq(through_pointers, 1);
}

Test(forwarding, unqualified_scalar_names_yield_to_the_standard_ones)
{
    cr_expect(min(3U, int64_t(-1)) == -1 && max(half(1), half(2)) == half(2) && likely(sqrt(2.25F) == 1.5F));
    using namespace std;
    const int low = 1, high = 2;
    cr_expect(&min(low, high) == &low);
}
