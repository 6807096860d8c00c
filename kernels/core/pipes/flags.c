/* Event flags, barriers and mutexes between the pipes of one core. */
#include "core/pipes/flags.h"

#include "core/lifetime.h"

#include <inttypes.h>
#include <stdio.h>

enum { FIRST_RESERVED_MUTEX = 28 };

static acsim_pipe pipe_at(uint32_t index)
{
    return index == EVENT_PIPES - 1 ? ACSIM_PIPE_FIX : (acsim_pipe)index;
}

void require_pipe(struct core *core, acsim_pipe pipe)
{
    if ((unsigned)pipe > ACSIM_PIPE_MTE3 && pipe != ACSIM_PIPE_FIX)
        core_fail(core, FINDING_BAD_ARGUMENT, "pipe %d (%s) is not one of S, V, M, MTE1, MTE2, MTE3 and FIX", pipe,
                  pipe_name(pipe));
}

static inline void require_event(struct core *core, acsim_pipe from, acsim_pipe to, int64_t id)
{
    require_pipe(core, from);
    require_pipe(core, to);
    if (id < 0 || id >= ACSIM_EVENT_IDS)
        core_fail(core, FINDING_EVENT_MISUSE, "event id %" PRId64 " of %s_%s is not in 0..%d", id, pipe_name(from),
                  pipe_name(to), ACSIM_EVENT_IDS - 1);
}

void report_second_set(struct core *core, acsim_pipe from, acsim_pipe to, uint32_t id)
{
    char message[256], name[CORE_NAME_SIZE];
    snprintf(message, sizeof message, "%s: flag %s_%s %u is set again before a wait has cleared it, %s",
             core->call.name, pipe_name(from), pipe_name(to), id, core_name(core, name));
    struct finding_note notes[] = {
        {site_of_call(event_of(core, from, to)->set_at[id]), "first set here"},
        {.text = "queues take event ids too: get one from AllocEventID for each flag that is in flight"},
    };
    core_report(core, core->call,
                &(struct finding){.kind = FINDING_EVENT_MISUSE, .message = message, .notes = notes, .note_count = 2});
}

void pipe_barrier(struct core *core, acsim_pipe pipe)
{
    atomic_thread_fence(memory_order_acq_rel);
    note_sync(core, (struct sync_event){.kind = SYNC_PIPE_BARRIER, .from = pipe});
}

void acsim_flag_set(acsim_pipe from, acsim_pipe to, int64_t id)
{
    struct core *core = CORE_ENTER("SetFlag");
    require_event(core, from, to, id);
    if (!core_has_pipes(from, to))
        return;
    if (from == ACSIM_PIPE_V && to == ACSIM_PIPE_V)
        pipe_barrier(core, ACSIM_PIPE_V);
    else
        flag_set(core, from, to, id);
}

void acsim_flag_wait(acsim_pipe from, acsim_pipe to, int64_t id)
{
    struct core *core = CORE_ENTER("WaitFlag");
    require_event(core, from, to, id);
    if (core_has_pipes(from, to) && !(from == ACSIM_PIPE_V && to == ACSIM_PIPE_V))
        flag_wait(core, from, to, id);
}

void acsim_pipe_barrier(acsim_pipe pipe)
{
    struct core *core = CORE_ENTER("PipeBarrier");
    if (pipe == ACSIM_PIPE_S)
        core_fail(core, FINDING_BAD_ARGUMENT, "PIPE_S takes no barrier: the scalar unit runs in order");
    if (pipe != ACSIM_PIPE_ALL)
        require_pipe(core, pipe);
    if (core_has_pipes(pipe, pipe))
        pipe_barrier(core, pipe);
}

void acsim_data_barrier(acsim_memory memory)
{
    struct core *core = CORE_ENTER("DataSyncBarrier");
    atomic_thread_fence(memory_order_seq_cst);
    core_sync(core, &(struct sync_event){.kind = SYNC_DATA_BARRIER, .id = memory});
}

void fail_out_of_ids(struct core *core, acsim_pipe from, acsim_pipe to, uint32_t count)
{
    core_fail(core, FINDING_EVENT_MISUSE,
              "all %u event ids of %s_%s are taken, by AllocEventID and by queue buffers; ReleaseEventID and "
              "FreeAllEvent give them back",
              count, pipe_name(from), pipe_name(to));
}

int32_t acsim_event_fetch(acsim_pipe from, acsim_pipe to)
{
    struct core *core = CORE_ENTER("FetchEventID");
    require_event(core, from, to, 0);
    return (int32_t)lowest_free_id(core, from, to, 0, ACSIM_EVENT_IDS);
}

int32_t acsim_event_alloc(acsim_pipe from, acsim_pipe to)
{
    struct core *core = CORE_ENTER("AllocEventID");
    require_event(core, from, to, 0);
    return (int32_t)event_reserve(core, from, to, 0, ACSIM_EVENT_IDS);
}

void acsim_event_release(acsim_pipe from, acsim_pipe to, int64_t id)
{
    struct core *core = CORE_ENTER("ReleaseEventID");
    require_event(core, from, to, id);
    event_of(core, from, to)->reserved_ids &= ~(1ULL << id);
}

static void require_mutex(struct core *core, uint32_t id)
{
    if (!core->chip->has_mutexes)
        core_fail(core, FINDING_UNSUPPORTED, "%s has no mutexes", core->chip->name);
    if (id >= ACSIM_MUTEX_IDS)
        core_fail(core, FINDING_EVENT_MISUSE, "mutex id %u is not in 0..%d", id, ACSIM_MUTEX_IDS - 1);
}

static void switch_mutex(struct core *core, acsim_pipe pipe, uint32_t id, bool lock)
{
    require_mutex(core, id);
    require_pipe(core, pipe);
    if (!core_has_pipes(pipe, pipe))
        return;
    uint32_t *locked = &core->pipes.locked_mutexes[pipe_index(pipe)];
    if ((*locked >> id & 1) == lock)
        core_fail(core, FINDING_EVENT_MISUSE, "pipe %s %s mutex %u", pipe_name(pipe),
                  lock ? "already holds" : "does not hold", id);
    *locked ^= 1U << id;
    atomic_thread_fence(memory_order_acq_rel);
    core_sync(core, &(struct sync_event){
                        .kind = lock ? SYNC_MUTEX_LOCK : SYNC_MUTEX_UNLOCK, .from = pipe, .to = pipe, .id = id});
}

void acsim_mutex_lock(acsim_pipe pipe, uint32_t id)
{
    switch_mutex(CORE_ENTER("Mutex::Lock"), pipe, id, true);
}

void acsim_mutex_unlock(acsim_pipe pipe, uint32_t id)
{
    switch_mutex(CORE_ENTER("Mutex::Unlock"), pipe, id, false);
}

uint32_t acsim_mutex_alloc(void)
{
    struct core *core = CORE_ENTER("AllocMutexID");
    uint32_t id = __builtin_ctz(~core->pipes.reserved_mutexes);
    require_mutex(core, id);
    if (id >= FIRST_RESERVED_MUTEX)
        core_fail(core, FINDING_EVENT_MISUSE, "all %d mutex ids are taken", FIRST_RESERVED_MUTEX);
    core->pipes.reserved_mutexes |= 1U << id;
    return id;
}

void acsim_mutex_release(uint32_t id)
{
    struct core *core = CORE_ENTER("ReleaseMutexID");
    require_mutex(core, id);
    core->pipes.reserved_mutexes &= ~(1U << id);
}

static void report_flags_left(struct core *core, acsim_pipe from, acsim_pipe to)
{
    const struct event_state *event = event_of(core, from, to);
    for (uint32_t id = 0; id < ACSIM_EVENT_IDS; id++) {
        if (!event->sets[id])
            continue;
        core->call = (struct api_call){"SetFlag", event->set_at[id]};
        core_error(core, FINDING_EVENT_MISUSE,
                   "flag %s_%s %u is still set when the kernel ends, and would release the next kernel's wait",
                   pipe_name(from), pipe_name(to), id);
    }
}

void pipes_core_end(struct core *core)
{
    struct api_call last = core->call;
    for (uint32_t from = 0; from < EVENT_PIPES; from++) {
        if (core->pipes.locked_mutexes[from])
            core_error(core, FINDING_EVENT_MISUSE, "pipe %s still holds mutex %d when the kernel ends",
                       pipe_name(pipe_at(from)), __builtin_ctz(core->pipes.locked_mutexes[from]));
        for (uint32_t to = 0; to < EVENT_PIPES && core->pipes.flags_set; to++)
            report_flags_left(core, pipe_at(from), pipe_at(to));
        core->call = last;
    }
}
