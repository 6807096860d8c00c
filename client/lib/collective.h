#ifndef LIB_COLLECTIVE_H
#define LIB_COLLECTIVE_H

#include <acsim/acsim.h>

/* All that acsim_communicate asks of a call's own arguments, for one that will be queued later. */
acsim_status collective_admit(const acsim_collective *call, uint32_t rank, uint32_t size);

#endif
