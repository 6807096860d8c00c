// Each Ascend C overload must do what the C call with the documented meaning of its arguments does, and the host's
// functions must give the device's sizes.
#include "norms/scene.h"

#include <acsim_api/axis.h>
#include <acsim_api/norm.h>
#include <acsim_api/norm_sizing.h>
#include <acsim_api/pipes.h>
#include <acsim_api/softmax.h>
#include <criterion/criterion.h>
#include <cstring>

using namespace AscendC;

namespace
{
// Tensors are numbered; all but the last two hold positive numbers, whether read as half or as float.
enum { SLOT = 8192, COUNTS = 9, TMP = 10, TMP_SIZE = 32768 };

acsim_local c(uint32_t slot)
{
    return {slot * SLOT, slot == TMP ? uint32_t{TMP_SIZE} : uint32_t{SLOT}, 0, ACSIM_UB};
}
template <class T> __attribute__((noinline)) LocalTensor<T> at(uint32_t slot)
{
    return LocalTensor<T>(TPosition::VECCALC, slot * SLOT, c(slot).size / sizeof(T));
}
constexpr auto h = at<half>;
constexpr auto f = at<float>;
LocalTensor<uint8_t> tmp()
{
    return at<uint8_t>(TMP);
}
const acsim_local c_tmp = c(TMP), c1 = c(1), c2 = c(2), c7 = c(7), c_counts = c(COUNTS);

using Body = void (*)();

void expect_same(Body forwarded, Body direct, int line)
{
    auto call = [](const void *body) {
        TPipe pipe;
        TBuf<> placed_by_hand;
        pipe.InitBuffer(placed_by_hand, TMP * SLOT + TMP_SIZE);
        (*static_cast<const Body *>(body))();
    };
    static uint8_t before[TEST_UB_SIZE];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < COUNTS * SLOT / 2; i++)
        set_element(ACSIM_U16, before, i, pick(&seed, 0x3c00, 0x4100));
    for (uint32_t i = 0; i < 64; i++)
        set_element(ACSIM_I32, before + COUNTS * SLOT, i, i % 5);
    memcpy(ub, before, sizeof ub);
    run_in_ub(CHIPS[0], call, &direct);
    cr_assert(memcmp(before, ub, sizeof ub) != 0, "line %d changes nothing", line);
    memcpy(expected, ub, sizeof ub);
    memcpy(ub, before, sizeof ub);
    expect_ub(CHIPS[0], call, &forwarded, "line %d", line);
}

#define SAME(forwarded, direct) expect_same([] { ACSIM_UNWRAP forwarded; }, [] { ACSIM_UNWRAP direct; }, __LINE__)

constexpr SoftMaxShapeInfo INFO = {4, 32, 4, 27};
constexpr SoftMaxTiling ANY;
constexpr SoftMaxTiling TILED = SoftMaxFlashV2TilingFunc(INFO, 2, 4, 1024);
static_assert(TILED.splitM == 2 && TILED.rangeM == 2 && TILED.srcSize == 128, "tiled at compile time");
constexpr SoftmaxConfig COMPACT = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC}, CONSTANT = {false, 4, 27};
const acsim_flash_state STATE = {c(1), c(2), c(4), c(5), c(6)};

acsim_softmax_setup setup(acsim_softmax_form form, acsim_softmax_shape shape = {4, 32, 27})
{
    return {form, shape, 0, false, nullptr, &c_tmp};
}

LocalTensor<float> shaped(uint32_t slot)
{
    const uint32_t dims[] = {2, 2, 32}, original[] = {2, 2, 27};
    LocalTensor<float> tensor = f(slot);
    tensor.SetShapeInfo(ShapeInfo(3, dims, 3, original, DataFormat::ND));
    return tensor;
}

const TensorShape LAYERS({2, 3, 32, 32}), THREE({2, 3, 32}), ROWS({6, 27});
LayerNormTiling layer;
DeepNormTiling deep;
LayerNormSeparateTiling separate;
RmsNormTiling rms;
BatchNormTiling batch;
GroupNormTiling group;
LayerNormGradTiling grad;
LayerNormGradBetaTiling grad_beta;
constexpr LayerNormConfig NO_BETA = {true};
constexpr WelfordUpdateConfig IN_PLACE = {true};
const WelfordFinalizePara FINAL = {5, 16, 5, 3, 4, 13, 0.0625F, 0.015F};
const acsim_welford WELFORD = {c(0), c(1), c(2), c(3), &c_tmp};
const acsim_welford_counts C_FINAL = {5, 16, 5, 3, 4, 13, 0.0625F, 0.015F, 0.015F};
const uint32_t MATRIX[] = {5, 27};

acsim_norm norm(acsim_dtype type)
{
    return {type, c(0), c(1), c(2), c(3), c(4), c(5), &c_tmp, 0.25F, false};
}
} // namespace

Test(forwarding, the_softmax_family, .timeout = 60)
{
    SAME((SoftMax(h(0), f(1), f(2), h(3), tmp(), ANY, INFO)),
         (acsim_softmax(setup({ACSIM_SOFTMAX, 2, 4}), c(0), &c1, &c2, c(3))));
    SAME((SoftMax<half, false, false, true>(h(0), h(1), h(2), h(3), ANY, INFO)),
         (acsim_softmax(setup({ACSIM_SOFTMAX, 2, 2, false, false, false, true}), c(0), &c1, &c2, c(3))));
    SAME((SoftMax(f(0), shaped(3), tmp(), ANY)),
         (acsim_softmax(setup({ACSIM_SOFTMAX, 4, 4}), c(0), nullptr, nullptr, c(3))));
    SAME((SimpleSoftMax<float>(f(0), f(1), f(2), f(3), tmp(), ANY, INFO)),
         (acsim_softmax(setup({ACSIM_SOFTMAX_SIMPLE, 4, 4}), c(0), &c1, &c2, c(3))));
    SAME((LogSoftMax(f(0), f(1), f(2), f(3), tmp(), LogSoftMaxTiling(), INFO)),
         (acsim_softmax(setup({ACSIM_SOFTMAX_LOG, 4, 4}), c(0), &c1, &c2, c(3))));
    SAME((SoftmaxFlash(h(0), f(1), f(2), h(3), h(4), f(5), f(6), ANY, true, INFO)),
         (acsim_softmax_flash(setup({ACSIM_SOFTMAX_FLASH, 2, 4, true}), c(0), c(3), STATE, nullptr)));
    SAME((SoftmaxFlashV2<half, true, false, false, false, CONSTANT>(h(0), f(1), f(2), h(3), h(4), f(5), f(6), tmp(),
                                                                    TILED)),
         (acsim_softmax_flash(setup({ACSIM_SOFTMAX_FLASH_V2, 2, 4, true}), c(0), c(3), STATE, nullptr)));
    SAME((SoftmaxFlashV2<float, true, false, false, false, COMPACT>(f(0), f(7), f(1), f(2), f(3), f(4), f(5), f(6), ANY,
                                                                    INFO)),
         (acsim_softmax_flash(setup({ACSIM_SOFTMAX_FLASH_V2, 4, 4, true, false, true}), c(0), c(3), STATE, &c7)));
    SAME((SoftmaxFlashV3<half, float, true>(h(0), f(7), f(1), f(2), h(3), h(4), f(8), f(5), f(6), tmp(), ANY,
                                            {8, 512, 8, 512, 2, 8, 0.5F})),
         (acsim_softmax_flash_v3(setup({ACSIM_SOFTMAX_FLASH_V3, 2, 4, true}, {8, 512, 512}), c(0), c(3), STATE,
                                 {c(7), c(8), 2, 8, 0.5F})));
    SAME((SoftmaxGrad(f(0), f(1), f(2), tmp(), ANY, false, INFO)),
         (acsim_softmax_grad(setup({ACSIM_SOFTMAX_GRAD, 4, 4}), c(0), c(1), c(2))));
    SAME((SoftmaxGradFront(h(0), h(1), h(2), ANY, INFO)),
         (acsim_softmax_grad(setup({ACSIM_SOFTMAX_GRAD_FRONT, 2, 2}), c(0), c(1), c(2))));
    SAME((AdjustSoftMaxRes<half, float, false, 1>(h(0), f(COUNTS), 2, half(7), INFO)),
         (acsim_softmax_adjust({ACSIM_SOFTMAX, 2, 4, false, false, true}, {4, 32, 27}, c(0), c(COUNTS), 2, 7)));
}

Test(forwarding, normalisations_and_reductions, .timeout = 60)
{
    GetLayerNormNDTilingInfo(LAYERS, TMP_SIZE, 2, false, layer);
    GetLayerNormNDTilingInfo(ROWS, TMP_SIZE, 2, false, true, separate);
    cr_assert(GetDeepNormTilingInfo(THREE, THREE, TMP_SIZE, 4, false, false, deep));
    cr_assert(GetRmsNormTilingInfo(THREE, TensorShape({2, 3, 27}), TMP_SIZE, 4, rms));
    cr_assert(GetBatchNormNDTilingInfo(THREE, THREE, TMP_SIZE, 4, false, batch));
    GetGroupNormNDTilingInfo(TensorShape({2, 6, 3, 3}), TMP_SIZE, 4, false, 3, group);
    GetLayerNormGradNDTilingInfo(LAYERS, TMP_SIZE, 4, false, grad);
    GetLayerNormGradBetaNDTilingInfo(LAYERS, TMP_SIZE, 4, false, grad_beta);

    SAME((LayerNorm(h(0), h(1), h(2), h(3), h(4), h(5), tmp(), half(0.25), layer)),
         (acsim_layer_norm(norm(ACSIM_F16), acsim::twin(layer))));
    SAME((LayerNorm<float, half, false, NO_BETA>(h(0), f(1), f(2), h(3), f(4), f(5), 0.25F, tmp(), {6, 27, 32},
                                                 separate)),
         (acsim_layer_norm_rows(norm(ACSIM_F16), {6, 27, 32, ACSIM_F32, false, true}, true, acsim::twin(separate))));
    SAME((Normalize<float, float, false, NLCFG_NOGAMMA>(f(0), f(6), f(1), f(2), f(3), f(4), f(5), 0.25F, {6, 27, 32})),
         (acsim_normalize(norm(ACSIM_F32), {6, 27, 32, ACSIM_F32, true, false}, c(6))));
    SAME((DeepNorm(f(0), f(1), f(2), f(3), f(6), f(5), f(4), 3.0F, 0.25F, deep)),
         (acsim_deep_norm(norm(ACSIM_F32), c(6), 3, acsim::twin(deep))));
    SAME((RmsNorm(f(0), f(1), f(2), 0.25F, rms)),
         (acsim_rms_norm(ACSIM_F32, c(0), c(1), c(2), &c_tmp, 0.25F, acsim::twin(rms))));
    SAME((BatchNorm(f(0), f(1), f(2), f(3), f(4), f(5), 0.25F, batch)),
         (acsim_batch_norm(norm(ACSIM_F32), acsim::twin(batch))));
    SAME((GroupNorm(f(0), f(1), f(2), f(3), f(4), f(5), tmp(), 0.25F, group)),
         (acsim_group_norm(norm(ACSIM_F32), acsim::twin(group))));
    SAME((LayerNormGrad(f(0), f(1), f(2), f(3), f(4), f(5), f(6), tmp(), 0.25F, grad)),
         (acsim_layer_norm_grad({ACSIM_F32, c(0), c(1), c(2), c(3), c(4), c(5), c(6), &c_tmp, 0.25F},
                                acsim::twin(grad))));
    SAME((LayerNormGradBeta(f(0), f(1), f(2), f(3), grad_beta)),
         (acsim_layer_norm_grad_beta(ACSIM_F32, c(0), c(1), c(2), c(3), &c_tmp, acsim::twin(grad_beta))));
    SAME((WelfordUpdate<half, float, false, IN_PLACE>(f(0), f(1), f(2), f(3), h(4), {1, 32, 27, 0.5F})),
         (acsim_welford_update(WELFORD, ACSIM_F16, c(4), {1, 32, 27, 0.5F, true})));
    SAME((WelfordFinalize(f(0), f(1), f(2), f(3), tmp(), FINAL)), (acsim_welford_finalize(WELFORD, C_FINAL, nullptr)));
    SAME((WelfordFinalize(f(0), f(1), f(2), f(3), at<int32_t>(COUNTS), FINAL)),
         (acsim_welford_finalize(WELFORD, C_FINAL, &c_counts)));

    SAME((ReduceMin<half, Pattern::Reduce::RA>(h(0), h(1), tmp(), MATRIX, true)),
         (acsim_reduce_axis({ACSIM_AXIS_MIN, ACSIM_F16, 5, 27, true, true}, c(0), c(1), &c_tmp)));
    SAME((ReduceProd<float, Pattern::Reduce::AR, true>(f(0), f(1), MATRIX, true)),
         (acsim_reduce_axis({ACSIM_AXIS_PRODUCT, ACSIM_F32, 5, 27, false, true}, c(0), c(1), &c_tmp)));
    SAME((Mean<half, float>(h(0), h(1), {5, 112, 99})),
         (acsim_mean(ACSIM_F16, ACSIM_F32, c(0), c(1), &c_tmp, 5, 112, 99)));
    SAME((ReduceXorSum(at<int16_t>(0), at<int16_t>(1), at<int16_t>(2), tmp(), 3)),
         (acsim_xor_sum(c(0), c(1), c(2), &c_tmp, false, 3)));
}

#define expect_sizes(call, least_size, most_size)                                                                      \
    call;                                                                                                              \
    cr_expect(least == (least_size) && most == (most_size), "%s gives %u..%u", #call, least, most)

// The figures are worked out by hand from the device's formulas.
Test(sizing, temporaries_are_those_of_dav_2201, .timeout = 60)
{
    const TensorShape matrix({2, 12, 128});
    cr_expect_eq(GetSoftMaxMinTmpSize(matrix, 2, false), 4 * (16 + 128 + 64));
    cr_expect_eq(GetLogSoftMaxMaxTmpSize(matrix, 4, false), 24 * 4 * (8 + 128 + 64));
    cr_expect_eq(GetSoftMaxFlashMinTmpSize(matrix, 4, true, false), 4 * (32 + 256));
    cr_expect_eq(GetSoftMaxFlashV2MinTmpSize(matrix, 4, 4, true, true), 8 * 4 * (8 + 64));
    cr_expect_eq(GetSoftMaxFlashV2MinTmpSize(matrix, 2, 4, true, false, true), 16 * 4 * (16 + 128 + 64));
    cr_expect_eq(GetSoftMaxGradMinTmpSize(matrix, 2, true, false), 4 * (32 + 384 + 64));

    uint32_t most = 0, least = 0;
    expect_sizes(GetSoftMaxFlashV3MaxMinTmpSize(matrix, 2, 4, most, least, true), 1440, 24 * 1440);
    expect_sizes(GetLayerNormMaxMinTmpSize(LAYERS, 4, true, most, least), 2 * 128 + 64, 2 * 768 + 64);
    expect_sizes(GetLayerNormMaxMinTmpSize(ROWS, 2, false, true, false, most, least), 512 + 32, 18 * 128 + 32);
    expect_sizes(GetNormalizeMaxMinTmpSize(ROWS, 4, 2, false, true, false, most, least), 256, 18 * 128);
    expect_sizes(GetDeepNormMaxMinTmpSize(THREE, 2, true, false, most, least), 3 * 128 + 64, 3 * 768 + 64);
    expect_sizes(GetRmsNormMaxMinTmpSize(THREE, 2, most, least), 4 * (64 + 8), 4 * (384 + 16));
    expect_sizes(GetBatchNormMaxMinTmpSize(THREE, THREE, 4, false, most, least), 192 + 768, 3 * 768 + 768);
    expect_sizes(GetGroupNormMaxMinTmpSize(TensorShape({2, 6, 3, 3}), 4, false, 3, most, least), 384 + 64, 2304 + 64);
    expect_sizes(GetLayerNormGradMaxMinTmpSize(LAYERS, 4, false, most, least), 6 * 768, 6 * 4096);
    expect_sizes(GetLayerNormGradBetaMaxMinTmpSize(LAYERS, 2, false, most, least), 512, 6 * 512);
    expect_sizes(GetWelfordUpdateMaxMinTmpSize(TensorShape({1, 80}), 2, 4, false, false, most, least), 768, 1536);
    expect_sizes(GetWelfordFinalizeMaxMinTmpSize(TensorShape({80}), 4, false, most, least), 1024, 4 * (128 + 160));
    expect_sizes(GetSumMaxMinTmpSize(600, 4, false, most, least), 64, 64);
    expect_sizes(GetMeanMaxMinTmpSize(99, 2, 4, false, most, least), 32 + 448, 32 + 448);
    expect_sizes(GetReduceXorSumMaxMinTmpSize(ROWS, 2, true, most, least), 648, 648);
    expect_sizes(GetReduceMaxMaxMinTmpSize(ROWS, ge::DT_FLOAT16, ReducePattern::RA, true, false, most, least), 256,
                 256);
    cr_expect_not(GetRmsNormMaxMinTmpSize(THREE, 2, most, least, true), "not a basic block");
}

Test(sizing, the_hosts_tiling_has_the_kernels_bytes, .timeout = 60)
{
    optiling::SoftMaxTiling host;
    SoftMaxTilingFunc(TensorShape({20, 128}), 4, 13 * 4 * (8 + 128 + 64), host);
    SoftMaxTiling kernel;
    cr_assert_eq(host.GetDataSize(), sizeof kernel);
    memcpy(static_cast<void *>(&kernel), &host, sizeof kernel);
    cr_expect(kernel.splitM == 8 && kernel.rangeM == 2 && kernel.tailM == 4 && kernel.tailReduceSize == 32);
    cr_expect_not(IsBasicBlockInSoftMax(host, 4));
    SoftMaxTilingFunc(TensorShape({24, 128}), 4, 17 * 4 * (8 + 128 + 64), kernel);
    cr_expect(kernel.splitM == 8 && IsBasicBlockInSoftMax(kernel, 4));
}
