/* Flags and barriers within a core, for the calls that are built on them. */
#ifndef CORE_PIPES_FLAGS_H
#define CORE_PIPES_FLAGS_H

#include "core/core.h"

static inline uint32_t pipe_index(acsim_pipe pipe)
{
    return pipe == ACSIM_PIPE_FIX ? EVENT_PIPES - 1 : pipe;
}

static inline struct event_state *event_of(struct core *core, acsim_pipe from, acsim_pipe to)
{
    return &core->pipes.events[pipe_index(from)][pipe_index(to)];
}

/* Code for both kinds of core names the pipes of both; each skips what it lacks. */
static inline bool core_has_pipes(acsim_pipe from, acsim_pipe to)
{
    const unsigned vector_only = 1U << ACSIM_PIPE_V;
    const unsigned cube_only = 1U << ACSIM_PIPE_M | 1U << ACSIM_PIPE_MTE1 | 1U << ACSIM_PIPE_FIX;
    unsigned lacking = core_kind() == ACSIM_CORE_VECTOR ? cube_only : core_kind() == ACSIM_CORE_CUBE ? vector_only : 0;
    return !((1U << from | 1U << to) & lacking);
}

/* Fails unless `pipe` is a single pipe. */
void require_pipe(struct core *core, acsim_pipe pipe);

/* Reserves the lowest free id from `first` to before `end`. */
uint32_t event_reserve(struct core *core, acsim_pipe from, acsim_pipe to, uint32_t first, uint32_t end);
void flag_set(struct core *core, acsim_pipe from, acsim_pipe to, uint32_t id);
void flag_wait(struct core *core, acsim_pipe from, acsim_pipe to, uint32_t id);
void pipe_barrier(struct core *core, acsim_pipe pipe);

/* Waits for the slot's pending flag, if any, and gives its id back. */
void slot_wait(struct core *core, acsim_slot *slot);
void queue_attach(struct core *core, acsim_queue *queue, acsim_slot *slots, uint32_t count);

void reset_modes(struct core *core);

/* Fails if `blocks` blocks, which are to wait for each other, do not all run at once. */
void require_resident(struct core *core, uint64_t blocks);

#endif
