/* A kernel running on the daemon's executor, and its way back to the loop. */
#ifndef DAEMON_RUN_H
#define DAEMON_RUN_H

#include "core/launch.h"
#include "memory.h"

/* Starts zeroed. */
struct run {
    struct pins pins; /* what the kernel's instructions resolve; first, as it is the launch's context */
    struct launch launch;
    void (*ended)(struct run *run);
    struct finding finding; /* the first of the worst severity, if it has a message */
    char message[FINDING_TEXT_SIZE];
    struct run *next;
};

void runs_init(void);

/* Runs the kernel on `rank`'s device, then calls `ended` from the loop. Until then the run and the kernel's arguments
 * stay allocated. False, with nothing started, if no thread can be had. */
bool run_start(struct run *run, const struct rank *rank, acsim_kernel kernel, void (*ended)(struct run *run));

#endif
