/* Element-wise vector instructions. */
#ifndef ACSIM_VECTOR_H
#define ACSIM_VECTOR_H

#include <acsim/lanes.h>

#endif
