/* A TPipe's spill buffer in GM, and the flags around each copy to or from it. */
#include "core/pipes/flags.h"

#include <inttypes.h>

static void order(struct core *core, acsim_pipe from, acsim_pipe to)
{
    if (!core_has_pipes(from, to))
        return;
    uint32_t id = lowest_free_id(core, from, to, 0, ACSIM_EVENT_IDS);
    flag_set(core, from, to, id);
    flag_wait(core, from, to, id);
}

static const char *call_name(bool writing)
{
    return writing ? "WriteSpmBuffer" : "ReadSpmBuffer";
}

void *acsim_spill_begin(const acsim_tpipe *pipe, bool writing, int64_t offset, int64_t size)
{
    struct core *core = CORE_ENTER(call_name(writing));
    if (!pipe->spill)
        core_fail(core, FINDING_QUEUE_MISUSE, "no InitSpmBuffer has given the TPipe a spill buffer");
    if (offset < 0 || offset + size > pipe->spill_size)
        core_error(core, FINDING_GM_OUT_OF_BOUNDS, "touches bytes %" PRId64 "..%" PRId64 " of a spill buffer of %d",
                   offset, offset + size, pipe->spill_size);
    order(core, ACSIM_PIPE_V, writing ? ACSIM_PIPE_MTE3 : ACSIM_PIPE_MTE2);
    if (writing)
        order(core, ACSIM_PIPE_MTE2, ACSIM_PIPE_MTE3);
    return (void *)((uintptr_t)pipe->spill + offset);
}

void acsim_spill_end(bool writing)
{
    struct core *core = CORE_ENTER(call_name(writing));
    acsim_pipe copier = writing ? ACSIM_PIPE_MTE3 : ACSIM_PIPE_MTE2;
    order(core, copier, writing ? ACSIM_PIPE_MTE2 : ACSIM_PIPE_MTE3);
    order(core, copier, ACSIM_PIPE_V);
}
