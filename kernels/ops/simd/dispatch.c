#include "ops/simd/dispatch.h"

#if defined(__x86_64__)
#include <cpuid.h>

static const char NATIVE_NAME[] = "AVX2";

static bool cpu_has_native(void)
{
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           ecx & bit_F16C;
}
#else
static const char NATIVE_NAME[] = "NEON";

static bool cpu_has_native(void)
{
    return true;
}
#endif

bool simd_native;

bool simd_use_native(bool wanted)
{
    simd_native = wanted && cpu_has_native();
    return simd_native;
}

const char *simd_name(void)
{
    return simd_native ? NATIVE_NAME : "plain C";
}

/* Start-up order does not matter: whatever runs earlier gets the same bits from the plain loops. */
__attribute__((constructor)) static void choose_at_load(void)
{
    simd_use_native(true);
}
