#include "value.h"

__global__ __vector__ void store(__gm__ int32_t *out)
{
    out[0] = VALUE;
    out[1] = __NPU_ARCH__;
#ifdef ASCENDC_CPU_DEBUG
    out[2] = 1;
#else
    out[2] = 0;
#endif
}
