/* Findings about an operand that leaves its memory. core_issue tests, and these explain. */
#ifndef CORE_BOUNDS_H
#define CORE_BOUNDS_H

#include "core/core.h"

/* `first` is in no allocation. */
_Noreturn void fail_outside_gm(struct core *core, const struct operand *operand, uint64_t first, uint64_t size);

/* Returns only if the access ends within the allocator's padding. */
void report_past_allocation(struct core *core, const struct operand *operand, struct gm_range range, uint64_t offset,
                            uint64_t size);

/* `bytes` count from the start of the operand's memory. Returns only if they are all inside that. */
void report_outside_buffer(struct core *core, const struct operand *operand, struct extent bytes);

void report_misaligned(struct core *core, const struct operand *operand);

static inline const char *verb_of(const struct operand *operand)
{
    return operand->access & ACCESS_WRITE ? "writes" : "reads";
}

#endif
