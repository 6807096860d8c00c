/* One source file, from preprocessing to the goal. */
#ifndef TOOLCHAIN_COMPILE_H
#define TOOLCHAIN_COMPILE_H

#include "options.h"

/* `output` is "-" for standard output. `target` is what a dependency file names, and is named after. */
bool compile(const struct options *options, const struct source *source, const char *output, const char *target);

/* The last part of `path` with another extension. The caller frees it. */
char *renamed(const char *path, const char *extension);

#endif
