/* The data movement of every collective, straight between the ranks' buffers. */
#ifndef BUILTIN_COLLECTIVE_PLAN_H
#define BUILTIN_COLLECTIVE_PLAN_H

#include "builtin/collective.h"

#include <stdatomic.h>

/* The flows of a collective lie end to end, and are cut into pieces that threads take in turn. */
struct collective_plan {
    const acsim_collective *const *calls; /* by rank; for a message, the send and then the receive */
    uint32_t call_count;
    uint64_t length;  /* of the flows together */
    uint64_t traffic; /* bytes read and written */
    uint64_t piece_size;
    _Atomic uint64_t taken; /* of the length */
};

/* The calls must agree, and their ranges must be valid until the plan has run. */
void collective_plan_init(struct collective_plan *plan, const acsim_collective *const *calls, uint32_t call_count);
/* Does pieces until none is left. Any number of threads may call it; the plan is done when all have returned. */
void collective_plan_run(struct collective_plan *plan);

#endif
