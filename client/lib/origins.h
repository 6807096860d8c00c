/* Where this process allocated its device memory, and where it freed the last of it. For reports. */
#ifndef LIB_ORIGINS_H
#define LIB_ORIGINS_H

#include "core/host.h"

/* By the current host call. */
void origin_allocated(uint64_t base, uint64_t size);
/* Does nothing unless a live allocation starts at `base`. `return_address` may be NULL. */
void origin_freed(uint64_t base, const void *return_address);

/* Copies `text`, putting words for the addresses in it, which differ from run to run. */
void name_addresses(const char *text, char named[FINDING_TEXT_SIZE]);

/* For device_host. */
bool origin_find(uint64_t address, struct gm_origin *origin);

#endif
