/* Where things are: the installed tree, and this run's temporary files. */
#ifndef TOOLCHAIN_PLACES_H
#define TOOLCHAIN_PLACES_H

#include <stdbool.h>

struct installation {
    char *include;
    char *vendor_include; /* headers under the vendor's names */
    char *lib;
    char *toolkit; /* what ASCEND_HOME_PATH names */
};

/* The tree that this program runs from. */
const struct installation *installation(void);

/* A new path in a folder that is removed on exit, and on the signals that end a build. The caller frees it. */
char *temporary_path(const char *name);

/* Removes a folder that holds only files. */
void remove_folder(const char *path);

#endif
