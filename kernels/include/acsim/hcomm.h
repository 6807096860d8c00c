#ifndef ACSIM_HCOMM_H
#define ACSIM_HCOMM_H

#include <acsim/core.h>

#endif
