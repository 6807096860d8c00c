// Compares what two kernel bodies leave in UB.
#pragma once

#include "reduce/reference.h"

#include <acsim_api/library.h>
#include <acsim_api/pipes.h>
#include <acsim_api/reduce.h>
#include <criterion/criterion.h>
#include <cstring>

using namespace AscendC;

namespace
{
enum { SRC = 0, SRC1 = 8192, OFFSETS = 16384, DST = 24576, TMP = 32768, BYTES = 2048 };

template <class T> LocalTensor<T> at(uint32_t offset, uint32_t bytes = BYTES)
{
    return LocalTensor<T>(TPosition::VECCALC, offset, bytes / sizeof(T));
}

using Body = void (*)();

inline void expect_same(Body forwarded, Body direct, int line)
{
    auto call = [](const void *body) {
        TPipe pipe;
        TBuf<> placed_by_hand;
        pipe.InitBuffer(placed_by_hand, 2 * TMP);
        (*static_cast<const Body *>(body))();
    };
    uint64_t seed = 1;
    ub_randomise(&seed);
    ub_numbers(&seed, ACSIM_F16, SRC, 4096);
    ub_numbers(&seed, ACSIM_F16, SRC1, 1024);
    for (uint32_t i = 0; i < 1024; i++)
        set_element(ACSIM_U32, ub + OFFSETS, i, 32 * pick(&seed, 0, 60));
    static uint8_t before[TEST_UB_SIZE];
    memcpy(before, ub, sizeof ub);
    run_in_ub(CHIPS[__NPU_ARCH__ == 3510], call, &direct);
    cr_assert(memcmp(before, ub, sizeof ub) != 0, "line %d changes nothing", line);
    memcpy(expected, ub, sizeof ub);
    memcpy(ub, before, sizeof ub);
    expect_ub(CHIPS[__NPU_ARCH__ == 3510], call, &forwarded, "line %d", line);
}

} // namespace

#define SAME(forwarded, direct) expect_same([] { forwarded; }, [] { direct; }, __LINE__)
