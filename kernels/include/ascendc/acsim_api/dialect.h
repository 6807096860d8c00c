// The language's keywords and built-in variables, as far as a header can carry them.
#pragma once

#include <acsim/core.h>

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

#define __global__
#define __aicore__
#define __gm__
#define __ubuf__
#define GM_ADDR __gm__ uint8_t *

// Marks every forwarding function. Inlined even at -O0, so that the C call returns into the user's own function,
// which is how a finding gets its line.
#define ACSIM_FORWARD inline __attribute__((always_inline, artificial))

extern __thread int64_t block_idx __asm__("acsim_block_idx");
extern __thread int64_t block_num __asm__("acsim_block_num");
extern __thread int32_t g_coreType __asm__("acsim_core_type");

namespace acsim
{
inline const bool arch_declared = acsim_soc_declare(__NPU_ARCH__ == 3510 ? "dav-3510" : "dav-2201");
}
