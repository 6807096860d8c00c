// A program of many small cases; the argument names the one to run. A comment such as "// error misaligned: words" says
// what its line must be reported as. Nothing else may be reported.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

// Each case gets two zeroed allocations of this many floats.
constexpr uint32_t ELEMENTS = 1024, BYTES = ELEMENTS * sizeof(float);

struct Case {
    static inline Case *all;
    const char *name;
    void (*run)(uint8_t *in, uint8_t *out, aclrtStream stream);
    Case *next;
    Case(const char *name, decltype(run) run) : name(name), run(run), next(all) { all = this; }
};

#define HOST_CASE(name)                                                                                                \
    static void name##_host(uint8_t *, uint8_t *, aclrtStream);                                                        \
    static Case name##_case(#name, name##_host);                                                                       \
    static void name##_host(uint8_t *in, uint8_t *out, aclrtStream stream)

#define KERNEL_CASE(name, blocks, cores)                                                                               \
    __global__ cores void name(GM_ADDR, GM_ADDR);                                                                      \
    HOST_CASE(name)                                                                                                    \
    {                                                                                                                  \
        name<<<blocks, nullptr, stream>>>(in, out);                                                                    \
    }                                                                                                                  \
    __global__ cores void name(GM_ADDR in, GM_ADDR out)

#define CASE(name, blocks) KERNEL_CASE(name, blocks, __vector__)

// Out of line, to keep the program quick to build.
#define HELPER __aicore__ inline __attribute__((noinline))

template <class T = float> HELPER GlobalTensor<T> Gm(GM_ADDR address, uint32_t offset = 0)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(address) + offset);
    return tensor;
}

// Filled with ones.
HELPER LocalTensor<float> Buffer(TPipe &pipe, uint32_t count)
{
    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    LocalTensor<float> tensor = buffer.Get<float>();
    Duplicate(tensor, 1.0f, count);
    PipeBarrier<PIPE_ALL>();
    return tensor;
}

int main(int argc, char **argv)
{
    aclrtStream stream;
    void *in, *out;
    if (argc != 2 || aclInit(nullptr) || aclrtSetDevice(0) || aclrtCreateStream(&stream) ||
        aclrtMalloc(&in, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMalloc(&out, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) ||
        aclrtMemset(in, BYTES, 0, BYTES) || aclrtMemset(out, BYTES, 0, BYTES))
        return 1;
    for (const Case *one = Case::all; one; one = one->next) {
        if (strcmp(one->name, argv[1]) == 0) {
            one->run(static_cast<uint8_t *>(in), static_cast<uint8_t *>(out), stream);
            aclrtSynchronizeStream(stream);
            return 0;
        }
    }
    return 1;
}
