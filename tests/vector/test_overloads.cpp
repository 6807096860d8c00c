// Each shape of overload reaches the right call with the right arguments. Built for both chips.
#include "kernel_operator.h"
#include "support/device.h"

#include <criterion/criterion.h>
#include <string.h>

using namespace AscendC;

namespace
{
int failed_line;
#define CHECK(condition) (failed_line = failed_line || (condition) ? failed_line : __LINE__)

template <class T> LocalTensor<T> filled(uint32_t slot, float first, float step = 0)
{
    LocalTensor<T> tensor(TPosition::VECCALC, slot * 4096, 4096 / sizeof(T));
    T *elements = static_cast<T *>(acsim_local_pointer(acsim::view(tensor)));
    for (uint32_t i = 0; i < 512; i++)
        elements[i] = static_cast<T>(first + step * float(i));
    return tensor;
}

template <class T> float at(const LocalTensor<T> &tensor, uint32_t index)
{
    return static_cast<float>(static_cast<T *>(acsim_local_pointer(acsim::view(tensor)))[index]);
}

void expect_checks(void (*body)())
{
    run_options options = {};
    options.soc = ACSIM_CHIP;
    const run_result result = run_kernel(body, options);
    expect_clean(result);
    cr_expect(failed_line == 0, "the check on line %d failed", failed_line);
}

void arithmetic()
{
    auto z = filled<float>(0, -1), x = filled<float>(1, 0, 1), y = filled<float>(2, 1000, 2);
    uint64_t bits[2] = {0b100, 0};
    Sub(z, y, x, 3);
    CHECK(at(z, 2) == 1002 && at(z, 3) == -1);
    Add(z, x, y, 9, 2, {2, 3, 4, 10, 11, 12});
    CHECK(at(z, 80 + 16) == (88 + 24) + 1000 + 2 * (96 + 32) && at(z, 80 + 17) == -1);
    Sqrt(z, x, bits, 2, {1, 1, 20, 64 / 8 - 2});
    CHECK(at(z, 162) > 7.07F && at(z, 162) < 7.08F && at(z, 161) == -1);
    Muls(z, x, 3.0F, 5);
    CHECK(at(z, 4) == 12);

    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(200);
    Adds<float, false>(z, x, 1, MASK_PLACEHOLDER, 1, {});
    SetMaskNorm();
    SetVectorMask<float>(2);
    Duplicate<float, false>(z, 7, MASK_PLACEHOLDER, 2, 1, 4);
    ResetMask();
    CHECK(at(z, 199) == 200 && at(z, 200) == -1 && at(z, 33) == 7 && at(z, 34) == 35);

    auto h = filled<half>(3, 2);
    Axpy(z, h, half(4), 1);
    MulAddDst(z, h, h, 1);
    FusedMulAddRelu(z, z, y, 1);
    CHECK(at(z, 0) == 19 * 19 + 1000);

    auto s = filled<int16_t>(4, 17);
    ShiftRight(s, s, int16_t(1), 1, 1, {}, __NPU_ARCH__ == 2201);
    CHECK(at(s, 0) == (__NPU_ARCH__ == 2201 ? 9 : 8) && at(s, 1) == 17);
}

void conversions()
{
    auto x = filled<float>(0, 0.5, 1);
    auto n = filled<int32_t>(1, -1);
    auto h = filled<half>(2, -1);
    auto bytes = filled<int8_t>(3, -1);
    Cast(n, x, RoundMode::CAST_ROUND, 64, 2, {1, 1, 8, 16});
    CHECK(at(n, 2) == 3 && at(n, 64) == 129);
    SetDeqScale(half(0.5));
    CastDequant(h, n, 3);
    CHECK(at(h, 2) == 1.5F && at(h, 3) == -1);
    AddDeqRelu(h, n, n, 4, 1, {});
    AddReluCast(bytes, h, h, 4);
    CHECK(at(bytes, 3) == 8);
    SetDeqScale(2, -3, true);
    CastDeq<int8_t, int16_t, false, true>(bytes, filled<int16_t>(4, 10), 1);
    CHECK(at(bytes, 16) == 17);

    CHECK(!GetSaturationFlag<SaturationMode::FLOAT>() && GetSaturationFlag<SaturationMode::CAST>());
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    Cast(h, filled<float>(0, 1e9F), RoundMode::CAST_NONE, 1);
    CHECK(at(h, 0) == 65504 && (GetCtrlSpr<48, 48>()) == 0);
}

void selection()
{
    auto z = filled<float>(0, -1), x = filled<float>(1, 0, 1), y = filled<float>(2, 2);
    auto bits = filled<uint8_t>(3, 0);
    Compare(bits, x, y, CMPMODE::LE, 128);
    Select(z, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128);
    CHECK(at(bits, 0) == 7 && at(z, 1) == 1 && at(z, 65) == 2);
    CompareScalar(bits, x, 1.0F, CMPMODE::GT, 64, 1, {});
    Select(z, bits, x, 9.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 3, 1, {});
    CHECK(at(z, 1) == 9 && at(z, 2) == 2);

    // Through the register: as the bits, as the scalar, and as the bits' address.
    Compare(x, y, CMPMODE::LT, 64, {});
    GetCmpMask(bits);
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, 2, {});
    CHECK(at(bits, 0) == 3 && at(z, 65) == 65 && at(z, 66) == 2);
    SetCmpMask(filled<float>(4, 42));
    Select(z, bits, x, 1, {});
    CHECK(at(z, 1) == 1 && at(z, 2) == 42);
    auto address = filled<uint32_t>(4, 0);
    Duplicate(address, uint32_t(bits.GetPhyAddr()), 8);
    SetCmpMask(address);
    Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(z, x, y, 2, {});
    CHECK(at(z, 1) == 1 && at(z, 65) == 2);
}
} // namespace

TestSuite(vector_overloads, .timeout = 30);

Test(vector_overloads, arithmetic)
{
    expect_checks(arithmetic);
}

Test(vector_overloads, conversions)
{
    expect_checks(conversions);
}

Test(vector_overloads, selection)
{
    expect_checks(selection);
}

#if __NPU_ARCH__ == 3510
Test(vector_overloads, the_scalar_may_come_first_or_from_a_tensor)
{
    expect_checks([] {
        static constexpr BinaryConfig first = {0};
        auto z = filled<float>(0, -1), x = filled<float>(1, 0, 1);
        auto bits = filled<uint8_t>(2, 0);
        Subs(z, 10, x, 4);
        CHECK(at(z, 3) == 7);
        Divs(z, x, x[2], 4, 1, {});
        CHECK(at(z, 3) == 1.5F);
        Subs<BinaryDefaultType, true, first>(z, x[9], x, 4);
        CHECK(at(z, 3) == 6);
        Compares(bits, 2, x, CMPMODE::GT, 64);
        Select<BinaryDefaultType, uint8_t, first>(z, bits, x[5], x, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
        CHECK(at(z, 1) == 5 && at(z, 2) == 2);
        Duplicate(z, x[8], 2);
        CHECK(at(z, 1) == 8);
    });
}

Test(vector_overloads, ctrl_holds_the_atomic_mode)
{
    expect_checks([] {
        SetAtomicMax<half>();
        CHECK((GetCtrlSpr<6, 10>()) == 0b01'010);
        ResetCtrlSpr<6, 10>();

        int32_t total[8] = {5};
        GlobalTensor<int32_t> out;
        out.SetGlobalBuffer(total);
        SetCtrlSpr<9, 10>(0b10);
        SetCtrlSpr<6, 8>(0b100);
        DataCopy(out, filled<int32_t>(0, 7, -9), 8);
        DisableDmaAtomic();
        CHECK(total[0] == 5 && total[1] == -2 && (GetCtrlSpr<6, 8>()) == 0);
    });
}

Test(vector_overloads, a_config_keeps_subnormals)
{
    expect_checks([] {
        static constexpr ExpConfig keeping = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
        auto z = filled<float>(0, -1), x = filled<float>(1, -90);
        Exp(z, x, 2);
        Exp<float, keeping>(z, x, 1);
        CHECK(at(z, 0) > 0 && at(z, 1) == 0);
        Truncate<float, RoundMode::CAST_FLOOR>(z, filled<float>(1, -1.25), 1);
        CHECK(at(z, 0) == -2);
    });
}
#endif
