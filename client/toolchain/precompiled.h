/* A cache of precompiled headers for g++, which may be deleted at any time. */
#ifndef TOOLCHAIN_PRECOMPILED_H
#define TOOLCHAIN_PRECOMPILED_H

#include "options.h"

/* Each gives a header to include first, whose precompiled form holds the prelude, and kernel_operator.h too if
 * `with_kernel_api`. NULL if there is none for these options. The caller frees it. */
char *precompiled_header_find(const struct options *options, enum language language, bool with_kernel_api);
/* Also makes it, if it is likely to be used again. */
char *precompiled_header_obtain(const struct options *options, enum language language, bool with_kernel_api);

/* Whether the unit sets a macro that kernel_operator.h tests, too late for a precompiled form to see it. */
bool configures_kernel_api(const struct rewritten *unit);

#endif
