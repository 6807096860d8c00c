#ifndef ACSIM_REDUCE_H
#define ACSIM_REDUCE_H

#include <acsim/core.h>

#endif
