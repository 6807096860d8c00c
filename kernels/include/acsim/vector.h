#ifndef ACSIM_VECTOR_H
#define ACSIM_VECTOR_H

#include <acsim/core.h>

#endif
