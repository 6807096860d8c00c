#include "core/pipes/state.h"

void pipes_core_end(struct core *core)
{
    (void)core;
}

void pipes_launch_end(struct launch *launch)
{
    (void)launch;
}
