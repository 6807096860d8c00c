#include "acl/acl.h"

#include <cstdio>

void launch(void *out);

int main()
{
    int32_t results[3];
    void *out;
    aclrtSetDevice(0);
    aclrtMalloc(&out, sizeof results, ACL_MEM_MALLOC_HUGE_FIRST);
    launch(out);
    aclrtSynchronizeDevice();
    aclrtMemcpy(results, sizeof results, out, sizeof results, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("value %d, chip %d, cpu mode %d\n", results[0], results[1], results[2]);
}
