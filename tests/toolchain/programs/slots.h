// Device memory for a test program's results: one cache line for each core to write to.
#pragma once

#include "acl/acl.h"

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

struct alignas(64) Slot {
    int64_t value;
};

constexpr int SLOT_COUNT = 16;

inline Slot *FreshSlots()
{
    static void *slots;
    if (!slots && (aclrtSetDevice(0) || aclrtMalloc(&slots, sizeof(Slot[SLOT_COUNT]), ACL_MEM_MALLOC_HUGE_FIRST)))
        std::exit(1);
    aclrtMemset(slots, sizeof(Slot[SLOT_COUNT]), 0, sizeof(Slot[SLOT_COUNT]));
    return static_cast<Slot *>(slots);
}

// Waits for the kernels, and exits unless the slots hold `expected` and then zeros.
inline void Expect(Slot *slots, std::initializer_list<int64_t> expected, int line = __builtin_LINE())
{
    Slot results[SLOT_COUNT];
    aclrtSynchronizeDevice();
    aclrtMemcpy(results, sizeof results, slots, sizeof results, ACL_MEMCPY_DEVICE_TO_HOST);
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        int64_t wanted = i < expected.size() ? expected.begin()[i] : 0;
        if (results[i].value != wanted) {
            std::printf("line %d: slot %zu holds %ld, not %ld\n", line, i, results[i].value, wanted);
            std::exit(1);
        }
    }
    FreshSlots();
}
