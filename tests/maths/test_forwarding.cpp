// Each shape of overload reaches the right function with the right operands, and the host gives the toolkit's sizes.
#include "kernel_operator.h"
#include "reduce/reference.h"
#include "tiling/tiling_api.h"

#include <cmath>
#include <criterion/criterion.h>

using namespace AscendC;

TestSuite(forwarding, .timeout = 60);

// Programs define these beside `using namespace AscendC`.
template <class T> static T Floor(T a, T b)
{
    return a / b * b;
}

constexpr uint32_t N = 64;
constexpr CumSumConfig DOWN_COLUMNS = {false, false, false};

Test(forwarding, overloads)
{
    struct {
        double got, wanted;
    } checks[32];
    size_t count = 0;
    const run_result result = run_kernel([&] {
        TPipe pipe;
        TBuf<> buffers[5];
        for (TBuf<> &buffer : buffers)
            pipe.InitBuffer(buffer, &buffer == buffers ? 8192 : N * sizeof(float));
        LocalTensor<uint8_t> tmp = buffers[0].Get<uint8_t>();
        LocalTensor<float> two = buffers[1].Get<float>(), three = buffers[2].Get<float>(), y = buffers[3].Get<float>();
        LocalTensor<half> halves = buffers[4].Get<half>();
        const auto expect = [&](double wanted, uint32_t index = N - 1) {
            checks[count++] = {y.GetValue(index), wanted};
        };
        Duplicate(two, 2.0F, N);
        Duplicate(three, 3.0F, N);
        Duplicate(halves, half(0.5F), N);

        Sin(y, two), expect(std::sin(2));
        Cosh(y, two, tmp, N - 1), expect(std::sin(2)), expect(std::cosh(2), 0);
        Log10(y, three, N), expect(std::log10(3));
        Floor(y, three, Floor(N, 8U)), expect(3);
        Power(y, two, three, tmp), expect(8);
        Power(y, two, 4.0F), expect(16);
        Power(y, 5.0F, two, N), expect(25);
        Axpy(y, halves, half(4.0F), tmp, N), expect(27);
        Fmod(y, three, two), expect(1);
        ClampMax(y, three, tmp, 2.5F, N), expect(2.5);
        FasterGelu<float, true>(y, two, N), expect(2 / (1 + std::exp(-3.404)));
        Swish(y, two, N, 0.5F), expect(2 / (1 + std::exp(-1)));
        SwiGLU(y, three, two, 0.5F, tmp), expect(6 / (1 + std::exp(-1)));
        CumSum<float, DOWN_COLUMNS>(y, two, three, {2, N / 2}), expect(6), expect(3, 1);

        LocalTensor<int32_t> integers = buffers[4].Get<int32_t>();
        Duplicate(integers, 7, N);
        AscendDequant(y, integers, two, tmp, {2, N / 2, N / 2}), expect(14);
        AscendDequant(y, integers, 0.5F, {1, N, 8}), expect(3.5);
        AscendDequant(y, integers, three, 8), expect(21, 7), expect(3.5, 8);

        LocalTensor<int8_t> bytes = buffers[1].Get<int8_t>();
        bytes.SetSize(N);
        Duplicate(buffers[1].Get<int16_t>(), int16_t(0x0505), N);
        AscendAntiQuant<int8_t, half, false>(halves, bytes, half(1.0F), half(0.5F), 2);
        Cast(y, halves, RoundMode::CAST_NONE, N), expect(3);
        LocalTensor<half> scales = buffers[2].Get<half>();
        Duplicate(scales, half(2.0F), N);
        scales.SetValue(N - 1, half(3.0F));
        AscendAntiQuant<int8_t, half, false>(halves, bytes, scales, tmp, 2, {0, 0, 2, N / 2});
        Cast(y, halves, RoundMode::CAST_NONE, N), expect(15), expect(10, N / 2 - 1);
    });
    expect_clean(result);
    cr_expect_eq(count, 23);
    for (size_t i = 0; i < count; i++)
        cr_expect_float_eq(checks[i].got, checks[i].wanted, 1e-5, "check %zu gives %g", i, checks[i].got);
}

#define expect_sizes(call, wanted_most, wanted_least)                                                                  \
    call;                                                                                                              \
    cr_expect(most == (wanted_most) && least == (wanted_least), "%s gives %u and %u", #call, most, least)

Test(forwarding, host_sizes)
{
    const TensorShape shape({4, 256}), scales({1, 256});
    uint32_t most = 0, least = 0;
    expect_sizes(GetTanhMaxMinTmpSize(shape, 2, false, most, least), 8192, 1024);
    expect_sizes(GetSinMaxMinTmpSize(shape, 4, true, most, least), 8192, 512);
    expect_sizes(GetSinMaxMinTmpSize({SinAlgo::RADIAN_REDUCTION}, shape, 2, false, most, least), 8224, 8224);
    expect_sizes(GetFloorMaxMinTmpSize(shape, 4, false, most, least), 0, 0);
    expect_sizes(GetClampMaxMinTmpSize(shape, 4, false, most, least), 1024, 64);
    expect_sizes(GetGeluMaxMinTmpSize(shape, 2, most, least), 12288, 768);
    expect_sizes(GetSwiGLUMaxMinTmpSize(shape, 2, most, least, false), 12288, 1536);
    expect_sizes(GetExpMaxMinTmpSize(shape, 4, false, most, least), 12288, 768);
    expect_sizes(GetCumSumMaxMinTmpSize(shape, 2, true, false, most, least), 24576, 24576);
    expect_sizes(GetAscendQuantMaxMinTmpSize(shape, 2, most, least), 2048, 512);
    expect_sizes(GetAscendDequantMaxMinTmpSize(shape, 4, most, least), 5408, 2336);
    expect_sizes(GetAscendAntiQuantMaxMinTmpSize(shape, scales, false, ge::DT_INT8, ge::DT_BF16, most, least), 3072,
                 3072);
    expect_sizes(GetErfcTmpBufferFactorSize(4, most, least), 7, 0);
}
