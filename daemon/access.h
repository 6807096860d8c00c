/* Races between processes. Each tells acsimd of its accesses to shared memory, and acsimd compares them. */
#ifndef DAEMON_ACCESS_H
#define DAEMON_ACCESS_H

#include "call.h"

struct access_log;

Acsim__Code handle_accesses(struct call *call, const Acsim__Accesses *request);
void access_log_free(struct access_log *log);

#endif
