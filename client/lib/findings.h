/* Showing findings to the user, and the exit status that follows from them. */
#ifndef LIB_FINDINGS_H
#define LIB_FINDINGS_H

#include "lib/link.h"

/* Shows a finding of this process's own and tells acsimd. Not with the connection's lock held. */
void findings_raise(const struct finding *finding, char headline[FINDING_TEXT_SIZE]);

void findings_show_received(const Acsim__Finding *message);

#endif
