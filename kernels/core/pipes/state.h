#ifndef CORE_PIPES_STATE_H
#define CORE_PIPES_STATE_H

#include <acsim/core.h>

struct core;
struct launch;

/* Per core; starts zeroed. */
struct pipes_state {
    int unused;
};

/* Per launch; starts zeroed. */
struct cross_core_state {
    int unused;
};

/* The executor calls these when a kernel has returned on a core, and when a launch's last core has ended. */
void pipes_core_end(struct core *core);
void pipes_launch_end(struct launch *launch);

#endif
