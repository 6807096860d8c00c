/* What a kernel does besides moving data and computing on vectors. */
#ifndef ACSIM_PIPES_H
#define ACSIM_PIPES_H

#include <acsim/half.h>
#include <acsim/queue.h>
#include <acsim/scalar.h>
#include <acsim/sync.h>
#include <acsim/tensor.h>

#endif
