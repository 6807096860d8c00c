/* Whether any thread of the program could still act, which only the process itself is allowed to see. */
#ifndef LIB_THREADS_H
#define LIB_THREADS_H

#include "messages.h"

#include <stdbool.h>
#include <sys/types.h>

/* `is_waiting` says which threads are in a call to acsimd; there are `waiting` of them. */
Acsim__HostState__Kind host_threads_state(uint32_t waiting, bool (*is_waiting)(pid_t thread));

/* How long an uncertain deadlock is given, from ACSIM_DEADLOCK_SECONDS. */
uint32_t deadlock_patience_ms(void);

#endif
