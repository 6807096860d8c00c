// Macros whose names programs and the C library also define. Whose definition holds depends on the order of includes,
// so this file has no guard and is left out of the precompiled header: it acts where the program includes it.
#ifndef ACSIM_PRECOMPILING

#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)

#ifndef ASSERT
#define ASSERT(condition) ASCENDC_ASSERT(condition, )
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#endif
