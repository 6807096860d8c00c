/* Showing findings to the user, and the exit status that follows from them. */
#ifndef LIB_FINDINGS_H
#define LIB_FINDINGS_H

#include "lib/link.h"

/* Shows a finding of this process's own and tells acsimd; false if it is suppressed. Not with the connection's lock
 * held. */
bool findings_raise(const struct finding *finding, char headline[FINDING_TEXT_SIZE]);

/* For the summary. False for acsim's own kernels, which copy memory or call the host. */
bool findings_count_launch(const acsim_kernel *kernel);

void findings_show_received(const Acsim__Finding *message);

#endif
