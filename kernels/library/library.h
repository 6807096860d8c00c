/* What the high-level calls share. */
#ifndef LIBRARY_LIBRARY_H
#define LIBRARY_LIBRARY_H

#include "ops/reduce/checks.h"

#include <acsim/library.h>

/* scratch_operand for the caller's temporary or, if that is NULL, for the UB that no buffer holds. */
struct operand library_scratch(struct core *core, const acsim_local *tmp, uint64_t least, uint64_t most);

/* The same, given what the host's sizing function gives. */
static inline struct operand library_tmp(struct core *core, const acsim_local *tmp, acsim_tmp_size size)
{
    return library_scratch(core, tmp, size.least, larger(size.least, size.most));
}

/* The same, but an operand that touches nothing if the call uses no temporary. */
static inline struct operand library_tmp_if_used(struct core *core, const acsim_local *tmp, acsim_tmp_size size)
{
    if (size.least == 0 && size.most == 0)
        return local_operand("sharedTmpBuffer", ACCESS_WRITE | ACCESS_SCRATCH, (acsim_local){.memory = ACSIM_UB}, 0);
    return library_tmp(core, tmp, size);
}

/* `count` adjoining elements of `size` bytes, each a lane. */
static inline struct operand library_elements(const char *role, unsigned access, acsim_local view, uint64_t count,
                                              uint32_t size)
{
    struct operand operand = local_operand(role, access, view, count * size);
    operand.footprint.lane_bits = size * 8;
    return operand;
}

/* On dav-2201 these calls are made of masked instructions, and end in normal mode with a full mask. */
void library_leave(struct core *core);

/* Sum's arithmetic, after core_issue: one result for each repeat of `src`, which is a run of up to LONGEST_ROW bytes.
 */
enum { LONGEST_ROW = 256 << 10 };
void sum_rows(const struct core *core, acsim_dtype type, uint8_t *dst, const struct operand *src);

#endif
