/* Built-in kernels as stream tasks, run by the daemon's executor. */
#ifndef DAEMON_BUILTIN_TASK_H
#define DAEMON_BUILTIN_TASK_H

#include "stream.h"

Acsim__Code builtin_task_queue(struct call *call, struct stream *stream, const Acsim__Launch *request);

#endif
