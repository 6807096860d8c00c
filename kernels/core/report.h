/* A launch's findings. They are held until it ends, and then shown one for each cause, as the lowest core met it, so
 * that a report does not depend on which thread came first. */
#ifndef CORE_REPORT_H
#define CORE_REPORT_H

#include "core/launch.h"

/* For a finding that belongs to no one core, and has its site. It is shown at once; an error fails the launch. */
void launch_report(struct launch *launch, const struct finding *finding);

/* Shows what the launch's cores have found, and forgets it. */
void launch_end_findings(struct launch *launch);

/* Shows what running launches have found so far: the process is about to end, or a launch may never do so.
 * Not with the executor's lock held. */
void show_held_findings(void);

#endif
