// Each Ascend C overload, given the host's tiling, must do what the C call does.
#include "reduce/forwarding.h"

#include <acsim_api/shapes.h>
#include <acsim_api/shapes_sizing.h>

TestSuite(forwarding, .timeout = 60);

namespace
{
const acsim_local c_dst = ub_at(DST), c_src = ub_at(SRC), c_src1 = ub_at(SRC1), c_tmp = ub_at(TMP),
                  c_offsets = ub_at(OFFSETS), c_dst1 = ub_at(DST + 4096);
constexpr TransDataConfig PACK = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
const uint32_t WIDE[] = {5, 19}, NARROW[] = {5, 1};
const int64_t PLAIN[] = {1, 3, 2, 2, 5}, PACKED[] = {1, 2, 1, 2, 5, 16};

LocalTensor<half> dst()
{
    return at<half>(DST);
}
LocalTensor<half> src()
{
    return at<half>(SRC);
}
LocalTensor<uint8_t> tmp()
{
    return at<uint8_t>(TMP);
}

platform_ascendc::PlatformAscendC chip()
{
    return platform_ascendc::PlatformAscendC(acsim_soc_find("dav-2201"));
}
} // namespace

Test(forwarding, sorts)
{
    SAME(LocalTensor<half> joined; Concat(joined, src(), at<half>(TMP), 6);
         (Sort<half, true>(dst(), joined, at<uint32_t>(OFFSETS), at<half>(TMP), 3)),
         acsim_sort(ACSIM_F16, c_dst, c_src, c_offsets, c_tmp, 3, true));
    SAME(Extract(dst(), at<uint32_t>(DST + 4096), src(), 3), acsim_extract(ACSIM_F16, c_dst, c_dst1, c_src, 3));
    SAME(TopkTiling made; TopKTilingFunc(chip(), 64, 2, 5, 2, true, TopKMode::TOPK_NORMAL, false, made);
         (TopK<half, true>(dst(), at<int32_t>(DST + 4096), src(), at<int32_t>(OFFSETS), {}, tmp(), 5, made, {2, 64, 60},
                           false)),
         ({
             const acsim_top_k_shape shape = {2, 64, 5, false, true, false};
             const acsim_top_k_operands operands = {c_dst, c_dst1, c_src, c_offsets, {}, false, 60};
             const acsim_top_k_tiling made = acsim_top_k_tile(ACSIM_DAV_2201, shape, 2);
             acsim_top_k(ACSIM_F16, &operands, &c_tmp, shape, &made);
         }));
}

Test(forwarding, a_merge_that_stops_says_what_it_took)
{
    static uint32_t taken[4];
    const uint16_t lengths[4] = {2, 3};
    const run_result result = run_kernel([&] {
        LocalTensor<float> a = at<float>(SRC), b = at<float>(SRC1);
        a.SetValue(0, 9.F), a.SetValue(2, 5.F), b.SetValue(0, 7.F), b.SetValue(2, 4.F), b.SetValue(4, 1.F);
        MrgSort<float, true>(at<float>(DST), {a, b, a, a}, lengths, taken, 3, 1);
    });
    expect_clean(result);
    cr_expect(taken[0] == 2 && taken[1] == 1 && taken[2] == 0 && taken[3] == 0);
}

Test(forwarding, transforms)
{
    SAME(ConfusionTransposeTiling made; GetConfusionTransposeTilingInfo(TensorShape({1, 2, 16, 9}), 1024, 2, 5, made);
         ConfusionTranspose(dst(), src(), TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N, made), ({
             const acsim_transpose_tiling made = acsim_transpose_tile(TensorShape({1, 2, 16, 9}), 1024, 2, 5);
             acsim_transpose_tiled(ACSIM_F16, c_dst, c_src, &c_tmp, ACSIM_JOIN_TO_ND, &made);
         }));
    SAME(auto from = MakeLayout(MakeShape(1, 3, 2, 2, 5), MakeStride());
         auto to = MakeLayout(MakeShape(1, 2, 1, 2, 5, 16), MakeStride());
         (TransData<PACK>(dst(), src(), tmp(), TransDataParams<decltype(from), decltype(to)>{from, to})),
         acsim_trans_data(ACSIM_F16, c_dst, c_src, &c_tmp, {ACSIM_NDC1HWC0, {PACKED, 6}}, {ACSIM_NCDHW, {PLAIN, 5}}));
    SAME((BroadCast<half, 2, 1>(dst(), src(), WIDE, NARROW)),
         acsim_expand(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 1, WIDE, NARROW));
    SAME(PadTiling made; PadTilingFunc(TensorShape({16, 13}), TensorShape({16, 13}), 1024, 2, made);
         Pad(dst(), src(), {1, 2, 3}, tmp(), made), ({
             const acsim_pad_tiling made = acsim_pad_tile(TensorShape({16, 13}), TensorShape({16, 13}), 1024, 2);
             acsim_pad(ACSIM_F16, c_dst, c_src, &c_tmp, 1, 2, 0x4200, &made);
         }));
    SAME(UnPadTiling made; UnPadTilingFunc(TensorShape({4, 32}), 0, 2, made);
         UnPad(dst(), src(), {0, 3}, tmp(), made), ({
             const acsim_unpad_tiling made = {4, 32};
             acsim_unpad(ACSIM_F16, c_dst, c_src, 3, &made);
         }));
}

Test(forwarding, filters_and_arange)
{
    SAME(Select(dst(), src(), half(3), at<uint8_t>(OFFSETS), tmp(), {3, 16, 32}),
         acsim_select_bytes(ACSIM_F16, c_dst, c_src, 0x4200, false, {c_offsets, ACSIM_U8, 3, 16, 32}, true, c_tmp));
    SAME((SelectWithBytesMask<half, int16_t, false>(dst(), half(3), src(), at<int16_t>(OFFSETS), tmp(), {3, 16, 32})),
         acsim_select_bytes(ACSIM_F16, c_dst, c_src, 0x4200, true, {c_offsets, ACSIM_I16, 3, 16, 32}, false, c_tmp));
    SAME((DropOut<half, false, 4>(dst(), src(), at<uint8_t>(SRC1), 0.25F, {3, 16, 32})),
         acsim_drop_out(ACSIM_F16, c_dst, c_src, {c_src1, ACSIM_U8, 3, 16, 32}, &c_tmp, 0.25F, ACSIM_DROP_PADDED_BITS));
    SAME(ArithProgression(at<int32_t>(DST), -4, 3, 70), acsim_arange(ACSIM_I32, c_dst, -4, 3, 70));
}

Test(forwarding, the_hosts_tilings_have_the_kernels_bytes)
{
    cr_expect(sizeof(optiling::TopkTiling) == 112 && sizeof(TopkTiling) == 112);
    cr_expect(sizeof(optiling::PadTiling) == 104 && sizeof(optiling::ConfusionTransposeTiling) == 72);
    optiling::UnPadTiling made;
    UnPadTilingFunc(TensorShape({320, 64}), 0, 2, made);
    cr_expect(made.get_srcHeight() == 320 && made.get_srcWidth() == 64);
    optiling::TopkTiling unused;
    cr_expect(!TopKTilingFunc(chip(), 32, 2, 33, 4, true, TopKMode::TOPK_NORMAL, true, unused));
}
