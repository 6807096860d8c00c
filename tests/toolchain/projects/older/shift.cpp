#include "kernel_operator.h"
#include "shift_tiling.h"

using namespace AscendC;

// Adds `amount` to each element, and leaves the result in the user's part of the workspace.
extern "C" __global__ __aicore__ void shift(GM_ADDR x, float amount, ShiftTiling tiling, GM_ADDR workspace)
{
#ifndef HAVE_WORKSPACE
    workspace = GetUserWorkspace(workspace);
#endif
    uint32_t length = tiling.block_length;
    GlobalTensor<float> input, output;
    input.SetGlobalBuffer((__gm__ float *)x + GetBlockIdx() * length);
    output.SetGlobalBuffer((__gm__ float *)workspace + GetBlockIdx() * length);
    LocalTensor<float> tile(TPosition::VECCALC, 0, length);
    DataCopy(tile, input, length);
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, amount, length);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, tile, length);
}
