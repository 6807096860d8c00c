/* What the checker must know of the requests that involve other ranks. All need the connection's lock. */
#ifndef LIB_RANK_ORDER_H
#define LIB_RANK_ORDER_H

#include "lib/link.h"

/* Before a request is sent, and after its reply. The first may send one of its own. */
void rank_order_before(const Acsim__Request *request);
void rank_order_after(const Acsim__Request *request);

/* Sends what is left, and waits for any finding that comes of it. */
void rank_order_finish(void);

#endif
