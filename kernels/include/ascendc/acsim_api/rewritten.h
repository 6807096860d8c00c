// `acsim cc` includes this after the prelude. It lets the keywords that the rewriter acts on reach it.
#pragma once
#pragma GCC system_header

#undef __global__
#undef __aicore__
#undef __vector__
#undef __cube__
#undef __mix__
#undef __gm__
#undef __ubuf__
#undef __cbuf__
#undef __ca__
#undef __cb__
#undef __cc__
#undef __fbuf__
#undef __biasbuf__
#undef __kfc_workspace__

// Portable code tests these, and defines them away where they are missing.
#define __gm__ __gm__
#define __global__ __global__
#define __aicore__ __aicore__

#undef __host_aicore__
#define __host_aicore__ __aicore__

#undef KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE(key, type) __acsim_task_type__(key, type)
#define KERNEL_TASK_TYPE_DEFAULT(type) __acsim_task_type__(default, type)

// The values are those of acsim_core_kind. It is 0 in the usual case of one copy for all cores, which is compiled only
// if nothing tests the macros below.
#if ACSIM_CORE_KIND == 1
#define __DAV_CUBE__ 1
#if __NPU_ARCH__ == 3510
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C220_CUBE__ 1
#endif
#else
#define __DAV_VEC__ 1
#if __NPU_ARCH__ == 3510
#define __DAV_C310_VEC__ 1
#else
#define __DAV_C220_VEC__ 1
#endif
#endif

#if ACSIM_CORE_KIND != 0
#include "halves.h"

#undef ASCEND_IS_AIV
#undef ASCEND_IS_AIC
#define ASCEND_IS_AIV constexpr(ACSIM_CORE_KIND == ACSIM_CORE_VECTOR)
#define ASCEND_IS_AIC constexpr(ACSIM_CORE_KIND == ACSIM_CORE_CUBE)
#endif
