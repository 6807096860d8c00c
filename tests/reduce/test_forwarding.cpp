// Each Ascend C overload must do what the C call with the documented meaning of its arguments does.
#include "reduce/forwarding.h"

namespace
{
const uint64_t BITS[2] = {0x00ff00ff0f0f3355, 0x8001};
const acsim_local c_dst = ub_at(DST), c_src = ub_at(SRC), c_src1 = ub_at(SRC1), c_tmp = ub_at(TMP),
                  c_offsets = ub_at(OFFSETS), c_scales = ub_at(SRC + 4096);
const acsim_strided c_strided = {c_src, 2, 17};

acsim_lanes first(int64_t lanes, int32_t repeats)
{
    return {ACSIM_LANES_FIRST, repeats, {lanes}};
}

acsim_lanes bits(int32_t repeats)
{
    acsim_lanes lanes = {ACSIM_LANES_BITS, repeats, {}};
    lanes.bits = BITS;
    return lanes;
}

// Functions, since a tensor is placed on the core that runs.
LocalTensor<half> dst()
{
    return at<half>(DST);
}
LocalTensor<half> src()
{
    return at<half>(SRC);
}
LocalTensor<half> work()
{
    return at<half>(TMP);
}
LocalTensor<uint8_t> tmp()
{
    return at<uint8_t>(TMP, 8192);
}
LocalTensor<uint32_t> offsets()
{
    return at<uint32_t>(OFFSETS);
}
LocalTensor<int8_t> quantised()
{
    return at<int8_t>(DST);
}
LocalTensor<half> scales()
{
    return at<half>(SRC + 4096, 128);
}
LocalTensor<half> shifts()
{
    return at<half>(SRC1, 128);
}

void quant_channels(uint32_t channels, bool shifted, uint32_t count)
{
    const acsim_channels entries = {c_scales, channels, shifted ? &c_src1 : nullptr, channels, 3};
    acsim_quant_channels(ACSIM_F16, c_dst, c_src, &c_tmp, &entries, count);
}

constexpr AscendQuantConfig FIXED = {96, 32, 32, 512}, NO_TMP_SIZE = {96, 0, 0, 0};

void store_registers(uint64_t low, uint64_t high = 0)
{
    at<uint64_t>(TMP + 4096).SetValue(0, low | high << 32);
}

uint64_t bits_of(half value)
{
    return __builtin_bit_cast(uint16_t, value);
}

void merge_by_name()
{
    const uint16_t lengths[] = {3, 5, 4, 9};
    uint16_t taken[4];
    MrgSort(dst(), {src(), src()[GetSortOffset<half>(16)], src()[GetSortLen<half>(32)], {}}, {lengths, true, 7, 1});
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    store_registers(__builtin_bit_cast(uint64_t, taken));
}

void merge_directly()
{
    const acsim_merge merge = {{c_src, ub_at(128), ub_at(256)}, {3, 5, 4}, 7, true, 1};
    acsim_merge_sort(ACSIM_F16, c_dst, &merge);
    store_registers(acsim_last_merged());
}

void transpose_lists(int form)
{
    LocalTensor<half> to[16], from[16];
    uint64_t to_addresses[16], from_addresses[16];
    acsim_local to_views[16], from_views[16];
    for (uint32_t i = 0; i < 16; i++) {
        to_views[i] = acsim::view(to[i] = dst()[i * 48]);
        from_views[i] = acsim::view(from[i] = src()[i * 16]);
        to_addresses[i] = to[i].GetPhyAddr();
        from_addresses[i] = from[i].GetPhyAddr();
        // These outlast the kernel, so they hold offsets, which every core has alike.
        at<uint64_t>(TMP).SetValue(i, to_views[i].offset);
        at<uint64_t>(TMP).SetValue(16 + i, from_views[i].offset);
    }
    const TransDataTo5HDParams params(false, false, 2, 1, 16);
    if (form == 0)
        acsim_transpose_views(ACSIM_F16, to_views, from_views, {false, false, 2, 1, 16});
    else if (form == 1)
        TransDataTo5HD(to, from, params);
    else if (form == 2)
        TransDataTo5HD<half>(to_addresses, from_addresses, params);
    else
        TransDataTo5HD<half>(at<uint64_t>(TMP), at<uint64_t>(TMP)[16], params);
}

void gather_mask(uint32_t pattern)
{
    const acsim_selection selection = {pattern, {c_src1, 1, 1}, 3, true, 70};
    store_registers(acsim_gather_mask(ACSIM_F16, c_dst, c_strided, &selection));
}

void interpolate()
{
    const acsim_interpolation job = {c_src, c_offsets, c_src1, true, 3, 2, 2, 272};
    acsim_interpolate(c_dst, &job, c_tmp, first(100, 0));
}
} // namespace

TestSuite(forwarding, .timeout = 60);

Test(forwarding, the_library)
{
    SAME(AscendQuant(quantised(), src(), tmp(), 2, 0.9, 64), acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 0.9F, 64));
    SAME(AscendQuant(quantised(), src(), 2, 0.9, 64), acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 0.9F, 64));
    SAME(AscendQuant(quantised(), src(), tmp(), 2, 0.9), acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 0.9F, 1024));
    SAME(AscendQuant(quantised(), src(), 2, 0.9), acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 0.9F, 1024));
    SAME(AscendQuant(quantised(), src(), tmp(), scales(), half(3), 32, 64), quant_channels(32, false, 64));
    SAME(AscendQuant(quantised(), src(), scales(), half(3), 32, 64), quant_channels(32, false, 64));
    SAME(AscendQuant(quantised(), src(), tmp(), scales(), half(3)), quant_channels(64, false, 1024));
    SAME(AscendQuant(quantised(), src(), scales(), half(3)), quant_channels(64, false, 1024));
    SAME(AscendQuant(quantised(), src(), tmp(), scales(), shifts(), 32, 32, 64), quant_channels(32, true, 64));
    SAME(AscendQuant(quantised(), src(), scales(), shifts(), 32, 32, 64), quant_channels(32, true, 64));
    SAME(AscendQuant(quantised(), src(), tmp(), scales(), shifts()), quant_channels(64, true, 1024));
    SAME(AscendQuant(quantised(), src(), scales(), shifts()), quant_channels(64, true, 1024));
    SAME((AscendQuant<half, false, FIXED>(quantised(), src(), scales(), shifts())), quant_channels(32, true, 96));
    SAME((AscendQuant<half, false, FIXED>(quantised(), src(), 2, 1, 64)),
         acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 1, 96));
    SAME((AscendQuant<half, false, NO_TMP_SIZE>(quantised(), src(), 2, 1, 64)),
         acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 1, 64));

    SAME(Sum(dst(), src(), tmp(), {3, 160, 152}), acsim_sum(ACSIM_F16, c_dst, c_src, &c_tmp, 3, 160, 152));
    SAME(Sum(dst(), src(), {3, 160, 152}), acsim_sum(ACSIM_F16, c_dst, c_src, &c_tmp, 3, 160, 152));
    SAME((Exp<half, 2>(dst(), src(), 99)), acsim_exp_taylor(ACSIM_F16, c_dst, c_src, &c_tmp, 2, false, 99));
    SAME((Exp<float, 9, true>(at<float>(DST), at<float>(SRC), tmp(), 99)),
         acsim_exp_taylor(ACSIM_F32, c_dst, c_src, &c_tmp, 9, true, 99));
}

Test(forwarding, reductions_under_both_names)
{
    const Body repeat_sum = [] {
        acsim_reduce_repeats(ACSIM_REDUCE_SUM, ACSIM_F16, c_dst, 4, c_strided, first(50, 3), ACSIM_ONLY_VALUE);
    };
    expect_same([] { ReduceRepeat<ReduceType::SUM>(dst(), src(), 50, 3, 4, 2, 17); }, repeat_sum, __LINE__);
    expect_same([] { WholeReduceSum(dst(), src(), 50, 3, 4, 2, 17); }, repeat_sum, __LINE__);
    expect_same([] { RepeatReduceSum(dst(), src(), 3, 50, 0, 2, 4, 17); }, repeat_sum, __LINE__);
    SAME((SetVectorMask<half>(50), WholeReduceSum<half, false>(dst(), src(), MASK_PLACEHOLDER, 3, 4, 2, 17)),
         WholeReduceSum(dst(), src(), 50, 3, 4, 2, 17));
    SAME(WholeReduceMin(dst(), src(), BITS, 3, 4, 2, 17, ReduceOrder::ORDER_INDEX_VALUE),
         acsim_reduce_repeats(ACSIM_REDUCE_MIN, ACSIM_F16, c_dst, 4, c_strided, bits(3), ACSIM_INDEX_VALUE));
    SAME(half value; half index; WholeReduceMax(dst(), src(), 50, 3, 4, 1, 8); GetReduceMaxMinCount(value, index);
         store_registers(bits_of(value), bits_of(index)),
         acsim_reduce_repeats(ACSIM_REDUCE_MAX, ACSIM_F16, c_dst, 4, acsim_dense(c_src), first(50, 3),
                              ACSIM_VALUE_INDEX);
         store_registers(acsim_last_extreme()));

    SAME(BlockReduceSum(dst(), src(), 3, 50, 4, 2, 17),
         acsim_reduce_blocks(ACSIM_REDUCE_SUM, ACSIM_F16, c_dst, 4, c_strided, first(50, 3)));
    SAME(BlockReduceMax(dst(), src(), 3, BITS, 4, 2, 17),
         acsim_reduce_blocks(ACSIM_REDUCE_MAX, ACSIM_F16, c_dst, 4, c_strided, bits(3)));
    SAME(BlockReduceMin(dst(), src(), 3, 50, 4, 2, 17),
         ReduceDataBlock<ReduceType::MIN>(dst(), src(), 50, 3, 4, 2, 17));
    SAME(PairReduceSum(dst(), src(), 3, 50, 4, 2, 17),
         acsim_reduce_pairs(ACSIM_F16, c_dst, 4, c_strided, first(50, 3)));

    SAME(ReduceSum(dst(), src(), work(), 700);
         store_registers(bits_of(GetAccVal<half>())),
         acsim_reduce_all(ACSIM_REDUCE_SUM, ACSIM_F16, c_dst, c_src, 8, c_tmp, acsim_count(700), false);
         store_registers(acsim_last_sum()));
    SAME(ReduceSum(dst(), src(), work(), 50, 3, 9),
         acsim_reduce_all(ACSIM_REDUCE_SUM, ACSIM_F16, c_dst, c_src, 9, c_tmp, first(50, 3), false));
    SAME(ReduceMax(dst(), src(), work(), 700, true),
         acsim_reduce_all(ACSIM_REDUCE_MAX, ACSIM_F16, c_dst, c_src, 8, c_tmp, acsim_count(700), true));
    SAME(ReduceMin(dst(), src(), work(), BITS, 3, 9),
         acsim_reduce_all(ACSIM_REDUCE_MIN, ACSIM_F16, c_dst, c_src, 9, c_tmp, bits(3), false));
}

Test(forwarding, gathers_fills_transposes_and_sorts)
{
    SAME(Gather(dst(), src(), offsets(), 2, 200),
         acsim_gather(ACSIM_F16, c_dst, 8, c_src, c_offsets, 2, acsim_count(200)));
    SAME(Gather(dst(), src(), offsets(), 2, BITS, 3, 9),
         acsim_gather(ACSIM_F16, c_dst, 9, c_src, c_offsets, 2, bits(3)));
    SAME(Gatherb(at<uint16_t>(DST), at<uint16_t>(SRC), offsets(), 3, {2, 17}),
         acsim_gather_blocks(ACSIM_U16, {c_dst, 2, 17}, c_src, c_offsets, 3));
    SAME(uint64_t kept; GatherMask(dst(), src(), 4, true, 70, {2, 3, 17, 1}, kept);
         store_registers(kept), gather_mask(4));
    SAME(uint64_t kept; GatherMask(dst(), src(), at<uint16_t>(SRC1), true, 70, {2, 3, 17, 1}, kept);
         store_registers(kept), gather_mask(0));
    SAME(BilinearInterpolation(dst(), src(), offsets(), shifts(), 100, 3, true, 2, 272, 2, tmp()), interpolate());
    SAME(Brcb(dst(), src(), 3, {2, 17}), acsim_broadcast_blocks(ACSIM_F16, {c_dst, 2, 17}, c_src, 3));
    SAME(CreateVecIndex(at<int32_t>(DST), 7, 100), int32_t seven = 7;
         acsim_create_index(ACSIM_I32, acsim_dense(c_dst), &seven, acsim_count(100)));
    SAME(CreateVecIndex(at<int32_t>(DST), 7, 50, 3, 2, 17), int32_t seven = 7;
         acsim_create_index(ACSIM_I32, {c_dst, 2, 17}, &seven, first(50, 3)));

    SAME(Transpose(dst(), src()), acsim_transpose(ACSIM_F16, c_dst, c_src));
    SAME(Transpose(dst(), src(), tmp(), {2, 3, 4, 8, TransposeType::TRANSPOSE_NHWC2NCHW}),
         acsim_transpose_images(ACSIM_F16, c_dst, c_src, c_tmp, {ACSIM_NHWC_TO_NCHW, 2, 3, 4, 8}));
    SAME(transpose_lists(1), transpose_lists(0));
    SAME(transpose_lists(2), transpose_lists(0));
    SAME(transpose_lists(3), transpose_lists(0));
    SAME(Sort32(dst(), src(), offsets(), 3), acsim_sort32(ACSIM_F16, c_dst, c_src, c_offsets, 3));
    SAME(merge_by_name(), merge_directly());
}
