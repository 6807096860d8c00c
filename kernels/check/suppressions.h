/* The settings that choose which findings count: ACSIM_SUPPRESS, ACSIM_KERNELS and ACSIM_HALT. */
#ifndef CHECK_SUPPRESSIONS_H
#define CHECK_SUPPRESSIONS_H

#include "check/finding.h"

/* Reads the settings; call it before there are threads. False, with a line on standard error, if one is wrong. */
bool suppressions_load(void);

/* `kernel` is NULL for a finding outside a launch. A fatal finding is never suppressed. */
bool finding_is_suppressed(const struct finding *finding, const char *kernel);
bool anything_was_suppressed(void);

bool halts_at_first_error(void);

#endif
