/* What is known to have finished on other cores and streams: a sparse vector clock. A value never changes, and is
 * shared by counting references. NULL knows nothing. */
#ifndef CHECK_MODEL_KNOWLEDGE_H
#define CHECK_MODEL_KNOWLEDGE_H

#include "check/model/spans.h"

/* What runs side by side in one core. The pipes keep their own numbers, but for FIX. LANE_DIRECT has the scalar unit's
 * accesses to GM and its waits for other cores, which are over before the next instruction is issued. */
enum { LANE_S, LANE_V, LANE_M, LANE_MTE1, LANE_MTE2, LANE_MTE3, LANE_FIX, LANE_DIRECT, LANES, PIPES = LANE_DIRECT };

/* An actor is a stream and one of its launches' cores, or WHOLE_STREAM. The host is stream 0. */
enum { ACTOR_CORE_BITS = 18, WHOLE_STREAM = (1 << ACTOR_CORE_BITS) - 1, STREAM_IDS = 1 << (32 - ACTOR_CORE_BITS) };
enum { HOST_STREAM, UNQUEUED_STREAM, FIRST_STREAM };

static inline uint32_t actor_of(uint32_t stream, uint32_t core)
{
    return stream << ACTOR_CORE_BITS | core;
}

static inline uint32_t actor_stream(uint32_t actor)
{
    return actor >> ACTOR_CORE_BITS;
}

static inline uint32_t actor_core(uint32_t actor)
{
    return actor & WHOLE_STREAM;
}

/* How far a core has come in a launch, or which launch a whole stream has finished. */
struct progress {
    uint32_t actor;
    uint32_t launch;
    uint32_t time[LANES];
};

struct knowledge;

struct knowledge *knowledge_retain(struct knowledge *known);
void knowledge_release(struct knowledge *known);

/* These replace `*known` by its union with the other, and say whether that is more. */
bool knowledge_join(struct knowledge **known, struct knowledge *other);
bool knowledge_add(struct knowledge **known, const struct progress *progress);

/* NULL if nothing is known of it. */
const struct progress *knowledge_of(const struct knowledge *known, uint32_t actor);
/* Whether the access is known to have finished. */
bool knowledge_covers(const struct knowledge *known, const struct mark *access);

#endif
