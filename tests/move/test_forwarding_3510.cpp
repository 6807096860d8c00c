// The forms that only dav-3510 has reach the right C calls with the right arguments.
#include "kernel_operator.h"

#include <criterion/criterion.h>

using namespace AscendC;

TestSuite(forwarding_3510, .timeout = 60);

namespace
{
struct Tensors {
    char gm[64] = "abcdefghijklmnopqrstuvwxyz";
    GlobalTensor<char> global;
    LocalTensor<char> local{TPosition::VECIN, 0, 256};
    char *ub = reinterpret_cast<char *>(local.GetPhyAddr());

    Tensors()
    {
        global.SetGlobalBuffer(gm);
        __builtin_memset(ub, 0, 256);
    }
};
} // namespace

Test(forwarding_3510, compact_copies_in_loops)
{
    Tensors t;
    SetLoopModePara({2, 2, 1, 32, 10, 128}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad<char, PaddingMode::Compact>(t.local, t.global, {2, 3, -1, 0, 0}, {true, 0, 0, 0});
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    cr_expect_str_eq(t.ub + 128 + 32, "lmnnop");
    Copy(t.local[64], t.local[32], 5);
    DataCopyPad<char, PaddingMode::Compact>(t.global, t.local[64], {2, 2, 0, 1, 0});
    cr_expect_str_eq(t.ub + 64, "bcdde");
    cr_expect_arr_eq(t.gm, "bccddf", 6);
}

Test(forwarding_3510, nddma)
{
    static constexpr NdDmaConfig nearest = {true, 1, 0};
    Tensors t;
    DataCopy<char, 2>(t.local, t.global, {{{3, 1}, {1, 3}, {2, 2}, {0, 0}, {1, 0}}, '.'});
    cr_expect_str_eq(t.ub, "ad.be.");
    DataCopy<char, 1, nearest>(t.local[32], t.global, {{{2}, {1}, {3}, {5}, {5}}, '.'});
    cr_expect_str_eq(t.ub + 32, "aace");
}

Test(forwarding_3510, scalar_atomics)
{
    float real = 1;
    uint32_t word = 7;
    cr_expect(AtomicAdd(&real, 0.5F) == 1 && AtomicMax(&real, 1.25F) == 1.5F && AtomicMin(&real, -1.0F) == 1.5F);
    cr_expect(AtomicCas(&word, 7U, 8U) == 7 && AtomicExch(&word, 9U) == 8 && real == -1 && word == 9);
}
