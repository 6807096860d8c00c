/* The hardware's flags between cores: what each wait learns, and counters that could overflow. */
#include "check/model/shared.h"

#include <stdlib.h>
#include <uthash.h>
#include <utlist.h>

enum { COUNTER_LIMIT = 15, PAIR_IDS = 16, PAIR_COUNTER = 32 };

/* One set by each sender of a group, which together raise the receivers' counters by 1. */
struct round {
    struct knowledge *known;
    uint32_t sets;
    struct round *prev, *next;
};

enum role { GROUP, SENDER, RECEIVER };

struct counter {
    uint64_t key;
    uint32_t raised;      /* rounds completed or received, or sets made */
    uint32_t lowered;     /* a receiver's waits */
    struct round *rounds; /* a group's incomplete ones, or those that a receiver has yet to wait for */
    struct round *last;   /* that a sender took part in, while that is incomplete */
    uint32_t waited[COUNTER_LIMIT];
    UT_hash_handle hh;
};

struct cross_flags {
    struct counter *counters;
};

/* `count` cores in each of `blocks` blocks, by their numbers in the launch. */
struct cores {
    uint32_t first, count, blocks, per_block;
};

static struct counter *counter_of(struct core_model *model, enum role role, uint32_t core, uint32_t mode, uint32_t id)
{
    struct cross_flags *flags = model->core->launch->model->cross_flags;
    uint64_t key = (uint64_t)core << 32 | role << 16 | mode << 8 | id;
    struct counter *counter;
    HASH_FIND(hh, flags->counters, &key, sizeof key, counter);
    if (!counter) {
        counter = check_resize(NULL, sizeof *counter);
        *counter = (struct counter){key};
        HASH_ADD(hh, flags->counters, key, sizeof key, counter);
    }
    return counter;
}

static struct round *append_round(struct counter *counter, struct round contents)
{
    struct round *round = check_resize(NULL, sizeof *round);
    *round = contents;
    DL_APPEND(counter->rounds, round);
    return round;
}

/* The caller takes over its knowledge. */
static struct round take_round(struct counter *counter)
{
    struct round *oldest = counter->rounds, contents = *oldest;
    DL_DELETE(counter->rounds, oldest);
    free(oldest);
    return contents;
}

void cross_flags_free(struct cross_flags *flags)
{
    struct counter *counter = flags ? flags->counters : NULL, *next;
    if (flags)
        HASH_CLEAR(hh, flags->counters);
    for (; counter; counter = next) {
        next = counter->hh.next;
        while (counter->rounds)
            knowledge_release(take_round(counter).known);
        free(counter);
    }
    free(flags);
}

static struct cores cores_of_block(const struct core *core, bool cube)
{
    acsim_kernel_type type = core->launch->kernel.type;
    uint32_t cubes = kernel_cube_cores_per_block(type), vectors = kernel_vector_cores_per_block(type);
    return (struct cores){core->block * (cubes + vectors) + (cube ? 0 : cubes), cube ? cubes : vectors, 1,
                          cubes + vectors};
}

/* False if the counter could be past its limit: the senders do not know of the wait that makes room. */
static bool deliver(struct core_model *model, const struct round *round, uint32_t receiver, uint32_t id)
{
    struct counter *counter = counter_of(model, RECEIVER, receiver, 0, id);
    append_round(counter, (struct round){knowledge_retain(round->known)});
    if (counter->raised++ < COUNTER_LIMIT)
        return true;
    uint32_t needed = counter->raised - COUNTER_LIMIT;
    struct mark wait = {.time = counter->waited[needed % COUNTER_LIMIT],
                        .launch = model->launch,
                        .actor = actor_of(actor_stream(model->actor), receiver),
                        .lane = LANE_DIRECT};
    return counter->lowered >= needed && knowledge_covers(round->known, &wait);
}

static bool set_in_pair(struct core_model *model, const struct round *set, uint32_t id)
{
    const struct core *core = model->core;
    bool cube = core->kind == ACSIM_CORE_CUBE;
    uint32_t receiver = cores_of_block(core, !cube).first + (cube ? id / PAIR_IDS : 0);
    return deliver(model, set, receiver, PAIR_COUNTER + (cube ? id % PAIR_IDS : core->sub_block * PAIR_IDS + id));
}

static bool set_in_group(struct core_model *model, const struct round *set, uint32_t mode, uint32_t id)
{
    const struct core *core = model->core;
    bool cube = core->kind == ACSIM_CORE_CUBE, fits = true;
    struct cores senders = cores_of_block(core, cube);
    if (mode == ACSIM_CROSS_ALL)
        senders = (struct cores){senders.first % senders.per_block, senders.count, core->launch->kernel.blocks,
                                 senders.per_block};
    struct cores receivers = mode == ACSIM_CROSS_BLOCK ? cores_of_block(core, !cube) : senders;
    struct counter *group = counter_of(model, GROUP, senders.first, mode, id);
    struct counter *sender = counter_of(model, SENDER, actor_core(model->actor), mode, id);
    struct round *round = sender->raised++ > group->raised ? sender->last->next : group->rounds;
    sender->last = round = round ? round : append_round(group, (struct round){0});
    knowledge_join(&round->known, set->known);
    if (++round->sets < senders.count * senders.blocks)
        return true;

    struct round complete = take_round(group);
    group->raised++;
    for (uint32_t block = 0; block < receivers.blocks; block++)
        for (uint32_t i = 0; i < receivers.count; i++)
            fits &= deliver(model, &complete, receivers.first + block * receivers.per_block + i, id);
    knowledge_release(complete.known);
    return fits;
}

static void report_overflow(struct core *core, uint32_t id)
{
    struct finding_note note = {.text = "nothing holds the producer back: let it wait for a flag from the consumer"};
    core_explain(core, (struct finding){FINDING_FLAG_OVERFLOW, .notes = &note, .note_count = 1},
                 "cross-core flag %u can get %d sets ahead of its waits, and its counter holds %d", id,
                 COUNTER_LIMIT + 1, COUNTER_LIMIT);
}

static void lock_flags(struct core_model *model)
{
    struct launch_model *launch = model->core->launch->model;
    shared_lock();
    if (!launch->cross_flags) {
        launch->cross_flags = check_resize(NULL, sizeof *launch->cross_flags);
        launch->cross_flags->counters = NULL;
    }
}

static void set_flag(struct core_model *model, const struct sync_event *event)
{
    struct round own = {0};
    cache_note_unflushed(model);
    order_publish(model, lane_of(event->from), true, &own.known);
    lock_flags(model);
    bool fits = event->mode == ACSIM_CROSS_PAIR ? set_in_pair(model, &own, event->id)
                                                : set_in_group(model, &own, event->mode, event->id);
    shared_unlock();
    knowledge_release(own.known);
    if (!fits)
        report_overflow(model->core, event->id);
}

static void wait_flag(struct core_model *model, const struct sync_event *event)
{
    lock_flags(model);
    uint32_t id = event->mode == ACSIM_CROSS_PAIR ? PAIR_COUNTER + event->id : event->id;
    struct counter *counter = counter_of(model, RECEIVER, actor_core(model->actor), 0, id);
    struct knowledge *known = counter->rounds ? take_round(counter).known : NULL;
    counter->waited[++counter->lowered % COUNTER_LIMIT] = order_tick(model, LANE_DIRECT);
    shared_unlock();
    order_learn(model, lane_of(event->to), known);
    knowledge_release(known);
}

void cross_flags_sync(struct core_model *model, const struct sync_event *event)
{
    if (!model->shares_gm)
        order_pipes(model, event->kind == SYNC_CROSS_SET ? lane_of(event->from) : LANE_S, LANE_S);
    else if (event->kind == SYNC_CROSS_SET)
        set_flag(model, event);
    else
        wait_flag(model, event);
}
