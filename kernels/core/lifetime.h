/* Making a core and running a kernel on it. For the executor; instructions need only core.h. */
#ifndef CORE_LIFETIME_H
#define CORE_LIFETIME_H

#include "core/core.h"

/* NULL when memory is short. One core serves any number of launches, one after another. */
struct core *core_create(void);
void core_destroy(struct core *core);

/* Makes this the launch's `number`th core, counting each block's cube core before its vector cores. */
void core_assign(struct core *core, struct launch *launch, uint32_t number);

/* Runs the kernel on the calling thread, until it returns or the core is stopped. */
void core_run(struct core *core);

/* "core 3", or "cube core 3". */
enum { CORE_NAME_SIZE = 32 };
const char *core_name(const struct core *core, char name[CORE_NAME_SIZE]);
const char *launch_core_name(const struct launch *launch, uint32_t number, char name[CORE_NAME_SIZE]);

bool local_memory_map(struct core *core);
void local_memory_unmap(struct core *core);
/* The on-chip memory that `address` is in or has just run off; ACSIM_GM if none. */
acsim_memory local_memory_near(const struct core *core, const void *address);

#endif
