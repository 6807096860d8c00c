/* SLEEF binds a thousand symbols as it loads, so it is loaded when first needed and not by every program. */
#include "ops/simd/dispatch.h"

#include <dlfcn.h>
#include <stdio.h>

#ifdef __x86_64__
#define NATIVE_NAME "Sleef_cinz_%sf8_u%davx"
#else
#define NATIVE_NAME "Sleef_cinz_%sf4_u%dadvsimdnofma"
#endif

sleef_routine sleef_find(const char *name, int tenths_of_ulp)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, simd_native ? NATIVE_NAME : "Sleef_cinz_%sf1_u%dpurec", name, tenths_of_ulp);
    void *library = dlopen("libsleef.so.3", RTLD_LAZY);
    return library ? (sleef_routine)dlsym(library, symbol) : NULL;
}
