/* The device's rules for a destination that shares memory with a source. */
#ifndef OPS_VECTOR_OVERLAP_H
#define OPS_VECTOR_OVERLAP_H

#include "ops/vector/lanes.h"

/* Whether a later repeat may read what an earlier one wrote, through a repeat stride of 0. */
enum accumulation {
    ACCUMULATION_WRONG,
    ACCUMULATION_UNPROMISED, /* not documented, but shipped kernels do it: a warning */
    ACCUMULATION_LEGAL
};

/* After core_issue, for operands from lanes_operand. Reports a repeat whose source and destination meet without being
 * the same, and one that reads what an earlier one wrote.
 * Returns whether working through the lanes in order would overwrite some before they are read. */
bool check_overlap(struct core *core, const struct lanes *lanes, const struct operand *dst, const struct operand *src,
                   enum accumulation accumulation);

#endif
