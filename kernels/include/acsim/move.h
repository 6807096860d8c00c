#ifndef ACSIM_MOVE_H
#define ACSIM_MOVE_H

#include <acsim/core.h>

#endif
