/* Printing and assertions in kernels. Output goes to standard output at once, and one call's is never split. */
#ifndef ACSIM_DEBUG_H
#define ACSIM_DEBUG_H

#include <acsim/core.h>

ACSIM_BEGIN_C

/* Outside a launch this is printf. Inside, each line starts with the core's name, and every integer conversion takes
 * a 64-bit argument whatever its length modifier, as on the device. */
ACSIM_API int acsim_printf(const char *format, ...);
/* The same, but silent inside a launch. */
ACSIM_API int acsim_host_printf(const char *format, ...);

/* Stops the launch with a kernel-fault finding; outside a launch, aborts. Arguments are as for acsim_printf. */
ACSIM_API __attribute__((noreturn)) void acsim_assertion_failed(const char *condition, const char *file, int line,
                                                                const char *format, ...);
ACSIM_API __attribute__((noreturn)) void acsim_trap(void);

typedef struct acsim_dump {
    acsim_dtype type;
    uint32_t label;
    uint32_t count;
    uint32_t dimensions; /* 0 for a flat list */
    const uint32_t *shape;
} acsim_dump;

/* DumpTensor. Like the device's, it waits for all pipes first. */
ACSIM_API void acsim_dump_local(acsim_local tensor, acsim_dump dump);
/* `pointer` is into GM or any on-chip memory, or is an offset in UB. */
ACSIM_API void acsim_dump_pointer(const volatile void *pointer, acsim_dump dump);

ACSIM_API void acsim_print_time_stamp(uint32_t label);

/* For a debugger that has stopped in a kernel: prints `count` elements of the type named as in Ascend C, and checks
 * and changes nothing. `address` is a pointer, or an offset in UB. */
ACSIM_API void acsim_print_tensor(uintptr_t address, const char *type, uint32_t count);

ACSIM_END_C

#endif
