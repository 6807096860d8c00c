#include "library/library.h"

#include <inttypes.h>

struct operand library_scratch(struct core *core, const acsim_local *tmp, uint64_t least, uint64_t most)
{
    if (tmp)
        return scratch_operand(core, *tmp, least, most);
    acsim_local stack = pipes_stack(core);
    if (stack.size < least)
        core_error(core, FINDING_LOCAL_OVERFLOW,
                   "the buffers leave %u bytes of UB, and without a sharedTmpBuffer the device needs %" PRIu64,
                   stack.size, least);
    struct operand operand = scratch_operand(core, stack, 0, most);
    operand.role = "the implicit temporary";
    return operand;
}

void library_leave(struct core *core)
{
    if (on_2201(core))
        vector_reset_mask(&core->vector);
}
