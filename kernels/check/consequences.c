#include "check/finding.h"

/* By class, for an error and for a warning. "Documented" is by the vendor's reference. */
static const char *const consequences[FINDING_CLASS_COUNT][2] = {
    [FINDING_PIPE_RACE] = {"pipes run at once, so the result depends on their timing (documented)"},
    [FINDING_MISALIGNED] = {"the instruction faults (documented)"},
    [FINDING_LOST_TAIL] = {"the bytes are left out, with no message (documented)",
                           "the bytes are left out, with no message (documented)"},
    [FINDING_LOCAL_OVERFLOW] = {"it touches whatever lies there, or faults at the end of the memory (inferred)"},
    [FINDING_DEADLOCK] = {"it hangs until the runtime times out (documented)"},
    [FINDING_FLAG_OVERFLOW] = {"a counter above 15 faults (documented), and a shared one ends a wait early (inferred)"},
    [FINDING_STALE_CACHE] = {"the data cache is not coherent, so old values are read or new ones lost (documented)"},
    [FINDING_UNINITIALISED] = {"the bytes hold whatever was left there (inferred)"},
    [FINDING_GM_OUT_OF_BOUNDS] = {"it faults, or touches other data with no message (inferred)",
                                  "the allocator's padding hides this, but a memory pool's may not (inferred)"},
    [FINDING_CORE_RACE] = {"the result depends on which core comes first (inferred)"},
    [FINDING_EVENT_MISUSE] = {"a pipe hangs, or a wait ends early, here or in the next kernel (documented)"},
    [FINDING_QUEUE_MISUSE] = {"the kernel hangs, or buffers are shared by accident (inferred)"},
    [FINDING_MODE_LEAK] = {"the mode stays on for whatever runs next on that core (inferred)",
                           "the mode stays on for whatever runs next on that core (inferred)"},
    [FINDING_OVERLAP] = {"the result is undefined (documented)"},
    [FINDING_RANK_RACE] = {"the result depends on which rank comes first (inferred)"},
    [FINDING_COLLECTIVE_MISMATCH] = {"the call fails, hangs or gives wrong data (inferred)"},
};

const char *finding_consequence(const struct finding *finding)
{
    return consequences[finding->kind][finding->severity];
}
