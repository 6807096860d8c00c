#ifndef ACSIM_LIBRARY_H
#define ACSIM_LIBRARY_H

#include <acsim/core.h>

#endif
