/* Which devices' memory a launch may touch. From any thread. */
#ifndef LIB_PEERS_H
#define LIB_PEERS_H

#include <acsim/acsim.h>

bool peers_can_reach(uint32_t device, uint32_t other);

/* Setting up a communicator enables peer access on a real machine too. */
void peers_allow_all(void);

#endif
