#ifndef ACSIM_PIPES_H
#define ACSIM_PIPES_H

#include <acsim/core.h>

#endif
