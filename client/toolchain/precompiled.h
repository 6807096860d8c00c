/* A cache of precompiled headers for g++, which may be deleted at any time. */
#ifndef TOOLCHAIN_PRECOMPILED_H
#define TOOLCHAIN_PRECOMPILED_H

#include "options.h"

/* A header to include first, whose precompiled form holds the prelude and, if the source names it, kernel_operator.h.
 * NULL if there is none for these options, or none yet. The caller frees it. */
char *precompiled_header(const struct options *options, const struct source *source);

/* Whether the unit set a macro that those headers test, too late for the precompiled form to see it. */
bool outdates_precompiled_header(const struct rewritten *unit);

#endif
