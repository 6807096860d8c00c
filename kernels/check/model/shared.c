/* The shadow of GM: who last read and wrote each byte, on any core or stream of the process. */
#include "check/model/shared.h"

struct shared shared = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

/* Spreads the cores of different streams over different layers. */
enum { STREAM_STEP = 53 };

static uint32_t layer_of(uint32_t actor)
{
    return (actor_stream(actor) * STREAM_STEP + actor_core(actor)) % LAYERS;
}

void shared_check(enum kind kind, const struct span *access, const struct knowledge *known,
                  const struct knowledge *others)
{
    for (enum kind rival = 0; rival < KINDS; rival++) {
        const struct layered *layered = &shared.accesses[rival];
        if (!kinds_conflict(kind, rival) || !spans_find(&layered->any, access->first, access->end))
            continue;
        EACH_LAYER(layer, layered) {
            EACH_SPAN(span, &layered->layers[layer], access->first, access->end) {
                if (!precedes(&span->mark, &access->mark, known, others))
                    conflict_note((struct conflict){{access->mark, span->mark},
                                                    {kind, rival},
                                                    higher(access->first, span->first),
                                                    lower(access->end, span->end),
                                                    access->mark.launch});
            }
        }
    }
}

void shared_record(enum kind kind, const struct span *access)
{
    struct layered *layered = &shared.accesses[kind];
    uint32_t layer = layer_of(access->mark.actor);
    layered->used[layer / 64] |= UINT64_C(1) << layer % 64;
    spans_set(&layered->layers[layer], access->first, access->end, &access->mark);
    spans_set(&layered->any, access->first, access->end, &(struct mark){0});
    if (kind == KIND_WRITE || (kind == KIND_ATOMIC && access->mark.traits & TRAIT_UNCACHED))
        spans_erase(&shared.undefined, access->first, access->end);
}

void shared_write_back(uint64_t first, uint64_t end, uint32_t actor, uint32_t time)
{
    for (int line = 0; line < 2; line++) {
        struct spans *stores = &shared.accesses[line ? KIND_LINE : KIND_WRITE].layers[layer_of(actor)];
        const struct span *found;
        for (uint64_t at = first; (found = spans_find(stores, at, end));) {
            struct span store = *found;
            at = store.end;
            store.mark.time = time;
            if (found->mark.time == NOT_YET && store.mark.actor == actor)
                spans_set(stores, higher(first, store.first), lower(end, store.end), &store.mark);
        }
    }
}

void shared_erase(uint64_t first, uint64_t end)
{
    for (struct layered *layered = shared.accesses; layered < shared.accesses + KINDS; layered++) {
        spans_erase(&layered->any, first, end);
        EACH_LAYER(layer, layered)
            spans_erase(&layered->layers[layer], first, end);
    }
}

void shared_clear(void)
{
    for (struct layered *layered = shared.accesses; layered < shared.accesses + KINDS; layered++) {
        spans_clear(&layered->any);
        EACH_LAYER(layer, layered)
            spans_clear(&layered->layers[layer]);
        for (int i = 0; i < LAYERS / 64; i++)
            layered->used[i] = 0;
    }
}

static void settle_span(struct core_model *model, enum kind kind, const struct span *span)
{
    if (span->mark.lane != LANE_DIRECT)
        history_add(&model->history[SETTLED_GM], kind, span->first, span->end, &span->mark);
    if (!model->shares_gm)
        return;
    const struct knowledge *known = model->core->launch->model->order.known;
    const struct knowledge *others = model->order.known[pipe_of_lane(span->mark.lane)].others;
    shared_check(kind, span, known, others);
    shared_record(kind, span);
    const struct launch *launch = model->core->launch;
    if (!(span->mark.traits & (TRAIT_CACHED | TRAIT_UNCACHED)) && is_exposed(span->first, span->end))
        ranks_note(launch, kind, span, ranks_last_heard(&launch->model->order),
                   kind != KIND_READ && span->mark.traits & TRAIT_SMALL);
    if (kind == KIND_READ || !(span->mark.traits & TRAIT_CACHED))
        return;
    struct span line = {span->first & -CACHE_LINE_SIZE, (span->end + CACHE_LINE_SIZE - 1) & -CACHE_LINE_SIZE,
                        span->mark};
    shared_check(KIND_LINE, &line, known, others);
    shared_record(KIND_LINE, &line);
}

/* Tiles that no clock can tell apart any more become one span. */
static void settle_map(struct core_model *model, enum kind kind, const struct spans *map)
{
    struct span joined = {0};
    uint32_t from = NOT_YET, to = 0;
    for (uint32_t i = 0; i < map->leaf_count; i++) {
        const struct span_leaf *leaf = map->leaves[i];
        for (const struct span *span = leaf->spans; span < leaf->spans + leaf->count; span++) {
            uint32_t time = span->mark.time;
            if (time < from || time > to) {
                from = time;
                to = span->mark.lane == LANE_DIRECT ? time : order_round_up(model, span->mark.lane, time);
            }
            if (span->first == joined.end && to == joined.mark.time && span->mark.site == joined.mark.site &&
                span->mark.traits == joined.mark.traits) {
                joined.end = span->end;
                continue;
            }
            if (joined.end)
                settle_span(model, kind, &joined);
            joined = *span;
            joined.mark.time = to;
        }
    }
    if (joined.end)
        settle_span(model, kind, &joined);
}

void settle_gm(struct core_model *model)
{
    struct history *recent = &model->history[ACSIM_GM];
    model->unsettled = 0;
    if (!recent->used)
        return;
    if (model->shares_gm)
        shared_lock();
    for (uint32_t maps = recent->used; maps; maps &= maps - 1)
        settle_map(model, __builtin_ctz(maps) / LANES, &recent->maps[__builtin_ctz(maps)]);
    if (model->shares_gm)
        shared_unlock();
    history_clear(recent);
}
