/* Handshakes through GM. A small write leaves what its pipe knows with the bytes, and a small read picks that up. */
#include "check/model/shared.h"

#include <stdlib.h>
#include <uthash.h>

/* A line of code that makes more small writes in a row than this is storing results. */
enum { GRANULE = 32, PAGE_BITS = 12, LONGEST_STREAK = 256 };

struct signal {
    uint64_t granule;
    uint32_t stream;
    struct knowledge *known;
    UT_hash_handle hh;
};

static atomic_bool *page_flag(uint64_t address)
{
    return &shared.signal_pages[(address >> PAGE_BITS) % SIGNAL_PAGES];
}

static void tell_outside(struct knowledge *known)
{
    knowledge_join(&shared.outside, known);
    ranks_tell(known);
}

static struct signal *find_signal(uint64_t granule)
{
    struct signal *signal;
    HASH_FIND(hh, shared.signals, &granule, sizeof granule, signal);
    return signal;
}

void signals_raise(uint64_t first, uint64_t end, uint32_t stream, struct knowledge *known)
{
    for (uint64_t granule = first / GRANULE; granule * GRANULE < end; granule++) {
        struct signal *signal = find_signal(granule);
        if (!signal) {
            signal = check_resize(NULL, sizeof *signal);
            *signal = (struct signal){granule, stream};
            HASH_ADD(hh, shared.signals, granule, sizeof granule, signal);
        }
        signal->stream = signal->stream == stream ? stream : STREAM_IDS;
        knowledge_join(&signal->known, known);
        *page_flag(granule * GRANULE) = true;
    }
    if (is_exposed(first, end))
        tell_outside(known);
}

void signals_clear(void)
{
    struct signal *signal = shared.signals, *next;
    HASH_CLEAR(hh, shared.signals);
    for (; signal; signal = next) {
        next = signal->hh.next;
        atomic_store_explicit(page_flag(signal->granule * GRANULE), false, memory_order_relaxed);
        knowledge_release(signal->known);
        free(signal);
    }
    knowledge_release(shared.outside);
    shared.outside = NULL;
}

/* Gives what a signal from `lane` would tell a core of any launch. */
static struct knowledge *message_from(struct core_model *model, uint32_t lane, bool after_own_work)
{
    struct knowledge *known = NULL;
    order_publish(model, lane, after_own_work, &known);
    knowledge_join(&known, model->core->launch->model->order.known);
    return known;
}

static void release(struct core_model *model, uint64_t first, uint64_t end, uint32_t lane, bool after_own_work)
{
    struct knowledge *known = message_from(model, lane, after_own_work);
    shared_lock();
    signals_raise(first, end, actor_stream(model->actor), known);
    shared_unlock();
    knowledge_release(known);
}

/* Whatever comes of a handshake with another stream, the host may learn through either. */
void signals_collect(uint64_t first, uint64_t end, uint32_t stream, struct knowledge **known)
{
    for (uint64_t granule = first / GRANULE; granule * GRANULE < end; granule++) {
        const struct signal *signal = find_signal(granule);
        if (signal)
            knowledge_join(known, signal->known);
        if (signal && signal->stream != stream)
            knowledge_join(&shared.common, signal->known);
    }
}

/* A flag that has been read has been written, though its signal could not say so. Gives one such write. */
static struct mark forget_seen_writes(const struct core_model *model, const struct span *read)
{
    const struct knowledge *known = model->core->launch->model->order.known;
    const struct knowledge *others = model->order.known[pipe_of_lane(read->mark.lane)].others;
    struct mark seen = {0};
    for (enum kind kind = KIND_WRITE; kind <= KIND_ATOMIC; kind++) {
        struct layered *writes = &shared.accesses[kind];
        EACH_LAYER(layer, writes) {
            const struct span *write;
            for (uint64_t at = read->first; (write = spans_find(&writes->layers[layer], at, read->end));) {
                at = write->end;
                if (!(write->mark.traits & TRAIT_SMALL) || precedes(&write->mark, &read->mark, known, others))
                    continue;
                seen = write->mark;
                uint64_t first = higher(write->first, read->first), end = lower(at, read->end);
                spans_erase(&writes->layers[layer], first, end);
                if (seen.traits & TRAIT_CACHED)
                    spans_erase(&shared.accesses[KIND_LINE].layers[layer], first & -CACHE_LINE_SIZE,
                                (end + CACHE_LINE_SIZE - 1) & -CACHE_LINE_SIZE);
            }
        }
    }
    return seen;
}

/* Another process may have passed on anything that it was told. */
static void hear_from_outside(struct core_model *model)
{
    settle_gm(model);
    shared_lock();
    ranks_device_hears(false);
    struct knowledge *known = knowledge_retain(shared.outside);
    knowledge_join(&shared.common, known);
    shared_unlock();
    order_learn(model, LANE_S, known);
    knowledge_release(known);
}

static bool is_shared_with_peers(uint64_t first, uint64_t end)
{
    shared_lock();
    bool exposed = is_exposed(first, end);
    shared_unlock();
    return exposed;
}

static void hear_through(struct core_model *model, uint64_t first, uint64_t end)
{
    if (!shared.has_peers || !is_shared_with_peers(first, end))
        return;
    transfers_may_have_ended(model);
    hear_from_outside(model);
}

static void acquire(struct core_model *model, const struct pending_poll *poll)
{
    const struct span *read = &poll->read;
    struct knowledge *known = NULL;
    shared_lock();
    signals_collect(read->first, read->end, actor_stream(model->actor), &known);
    shared_unlock();
    if (!known)
        return;
    settle_gm(model);
    shared_lock();
    /* A write that has come since must not be forgotten without its signal. */
    signals_collect(read->first, read->end, actor_stream(model->actor), &known);
    struct mark seen = forget_seen_writes(model, read);
    shared_unlock();
    if (seen.site && poll->rereads_cache)
        cache_report_blind_poll(model, &read->mark, &seen);
    order_learn(model, pipe_of_lane(read->mark.lane), known);
    knowledge_release(known);
}

void signals_finish_poll(struct core_model *model)
{
    struct pending_poll *poll = &model->signalling.poll;
    atomic_thread_fence(memory_order_acquire);
    if (*page_flag(poll->read.first) || *page_flag(poll->read.end - 1))
        acquire(model, poll);
    if (poll->read.mark.lane == LANE_DIRECT)
        hear_through(model, poll->read.first, poll->read.end);
    poll->read.end = 0;
}

void signals_scalar_load(struct core_model *model)
{
    struct signalling *state = &model->signalling;
    if (!state->fetch_count)
        return;
    shared_lock();
    for (uint32_t i = 0; i < lower(state->fetch_count, FETCH_SITES); i++)
        spans_set(&shared.steering, (uintptr_t)state->fetch_sites[i], (uintptr_t)state->fetch_sites[i] + 1,
                  &(struct mark){0});
    shared_unlock();
    state->fetch_count = 0;
    if (state->fetched_exposed)
        hear_through(model, state->fetched_exposed, state->fetched_exposed + 1);
    state->fetched_exposed = 0;
}

static void note_poll(struct core_model *model, const struct runs *runs, const struct mark *access)
{
    struct signalling *state = &model->signalling;
    struct span *last = &model->cache.last_read;
    state->poll.read.first = runs->first;
    state->poll.read.end = runs->end;
    state->poll.read.mark = *access;
    state->poll.rereads_cache = false;
    if (access->traits & TRAIT_CACHED) {
        state->poll.rereads_cache = last->end == runs->end && last->mark.site == access->site;
        *last = state->poll.read;
    } else if (access->lane != LANE_DIRECT) {
        if (shared.has_peers && !state->fetched_exposed && is_shared_with_peers(runs->first, runs->end))
            state->fetched_exposed = runs->first;
        for (uint32_t i = 0; i < lower(state->fetch_count, FETCH_SITES); i++)
            if (state->fetch_sites[i] == access->site)
                return;
        state->fetch_sites[state->fetch_count++ % FETCH_SITES] = access->site;
    }
}

static bool is_in_long_streak(struct signalling *state, const void *site)
{
    for (int i = 0; i < STREAKS; i++) {
        if (state->streaks[i].site == site) {
            state->streaks[i].count += state->streaks[i].count <= LONGEST_STREAK;
            return state->streaks[i].count > LONGEST_STREAK;
        }
    }
    state->streaks[state->next_streak % STREAKS].site = site;
    state->streaks[state->next_streak++ % STREAKS].count = 0;
    return false;
}

/* A scalar store signals at once, since that is when the other cores of the emulator see it. */
static void note_small_write(struct core_model *model, const struct runs *runs, const struct mark *access)
{
    struct signalling *state = &model->signalling;
    uint64_t granule = access->traits & TRAIT_CACHED ? (runs->end - 1) / GRANULE : 0;
    if ((granule && granule == state->last_granule) || is_in_long_streak(state, access->site))
        return;
    release(model, runs->first, runs->end, pipe_of_lane(access->lane), false);
    state->last_granule = granule;
}

void signals_access(struct core_model *model, const struct runs *runs, enum kind kind, const struct mark *access)
{
    if (!(access->traits & TRAIT_SMALL)) {
        if (kind != KIND_READ)
            signals_end_streaks(model);
        return;
    }
    if (kind != KIND_READ && access->traits & TRAIT_UNCACHED)
        return; /* These come with events of their own. */
    if (kind == KIND_READ)
        note_poll(model, runs, access);
    else
        note_small_write(model, runs, access);
}

static void ring_doorbell(struct core_model *model)
{
    struct knowledge *known = message_from(model, LANE_S, true);
    shared_lock();
    tell_outside(known);
    spans_clear(&shared.undefined);
    spans_clear(&shared.tracked);
    shared_unlock();
    knowledge_release(known);
}

static void acquire_word(struct core_model *model, uint64_t word, uint32_t lane)
{
    struct knowledge *known = NULL;
    shared_lock();
    signals_collect(word, word + 1, actor_stream(model->actor), &known);
    shared_unlock();
    order_learn(model, lane, known);
    knowledge_release(known);
    hear_through(model, word, word + 1);
}

void signals_sync(struct core_model *model, const struct sync_event *event)
{
    uint64_t word = (uintptr_t)event->address;
    if (!model->shares_gm)
        return;
    if (event->kind == SYNC_RELEASE) {
        cache_note_unflushed(model);
        release(model, word, word + 1, lane_of(event->from), true);
    } else if (event->kind == SYNC_ACQUIRE) {
        acquire_word(model, word, lane_of(event->to));
    } else if (event->kind == SYNC_URMA_DOORBELL) {
        transfers_ring(model, event->address);
        ring_doorbell(model);
    } else if (transfers_drain(model, event->address)) {
        hear_from_outside(model);
    }
}
