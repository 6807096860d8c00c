#ifndef ACSIM_PIPES_H
#define ACSIM_PIPES_H

#include <acsim/half.h>
#include <acsim/tensor.h>

#endif
