/* An observer that writes down the synchronisation of a one-core launch. */
#ifndef PIPES_RECORDER_H
#define PIPES_RECORDER_H

#include "support/device.h"

ACSIM_BEGIN_C

extern const struct observer recorder;

/* One word for each event: "+MTE2_V:0" sets a flag, "-MTE2_V:0" waits for it, "|ALL" is a barrier, "(V:3" and "V:3)"
 * lock and unlock a mutex, and "read@S" and "write@S" are operations. */
const char *recorded(void);

ACSIM_END_C

#endif
