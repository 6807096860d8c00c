/* What the cores, streams and host of one process share: the shadow of GM, and the conflicts found in it. */
#ifndef CHECK_MODEL_SHARED_H
#define CHECK_MODEL_SHARED_H

#include "check/model/model.h"

/* Cores take a layer each, so that the readers of a byte do not displace one another. Beyond that many they share. */
enum { LAYERS = 128, SIGNAL_PAGES = 4096 };

struct layered {
    struct spans any;
    uint64_t used[LAYERS / 64];
    struct spans layers[LAYERS];
};

/* Two accesses that nothing orders. `sides[0]` writes, and is the lower actor if both do. */
struct conflict {
    struct mark sides[2];
    enum kind kinds[2];
    uint64_t first;
    uint64_t end;
    uint32_t judge; /* the launch at whose end it is judged */
    struct conflict *next;
};

struct launch_model {
    struct launch_order order;
    bool unqueued;
    bool blind;
    atomic_bool flushes; /* some core has cleaned its cache */
    struct spans unflushed;
    struct edges edges;
    struct cross_flags *cross_flags;
    struct launch_model *prev, *next;
};

/* Nothing is reported while the lock is held: the host takes it while it holds its own. */
extern struct shared {
    pthread_mutex_t lock;
    struct layered accesses[KINDS];
    struct conflict *conflicts;
    struct launch_model *running;
    struct knowledge *common; /* order between streams that came to light only as they ran */

    struct spans undefined;
    struct spans tracked; /* allocations whose every write is seen */
    struct spans exposed; /* allocations that other processes can reach */
    struct spans allocated;
    atomic_bool has_peers;

    struct signal *signals;
    struct knowledge *outside; /* all that other processes may have been told */
    atomic_bool signal_pages[SIGNAL_PAGES];

    struct spans steering; /* the sites, as addresses, of copies whose data the scalar unit goes on to look at */
} shared;

static inline void shared_lock(void)
{
    pthread_mutex_lock(&shared.lock);
}

static inline void shared_unlock(void)
{
    pthread_mutex_unlock(&shared.lock);
}

/* Whether `earlier` comes before `access`, whose core knows `others`, in a launch that started out knowing `known`. */
static inline bool precedes(const struct mark *earlier, const struct mark *access, const struct knowledge *known,
                            const struct knowledge *others)
{
    if (earlier->launch == access->launch)
        return earlier->actor == access->actor || knowledge_covers(others, earlier);
    return knowledge_covers(known, earlier) || knowledge_covers(others, earlier) ||
           knowledge_covers(shared.common, earlier);
}

/* The next layer in use from `layer` on, or LAYERS. */
static inline uint32_t next_layer(const struct layered *layered, uint32_t layer)
{
    for (; layer < LAYERS; layer = (layer | 63) + 1)
        if (layered->used[layer / 64] >> layer % 64)
            return layer + __builtin_ctzll(layered->used[layer / 64] >> layer % 64);
    return LAYERS;
}

#define EACH_LAYER(each, layered) for (uint32_t each = 0; ((each) = next_layer(layered, each)) < LAYERS; (each)++)

/* All of these need the lock, unless they say otherwise. */

/* shared.c */
void shared_check(enum kind kind, const struct span *access, const struct knowledge *known,
                  const struct knowledge *others);
void shared_record(enum kind kind, const struct span *access);
/* Gives the actor's scalar stores in these lines their time. */
void shared_write_back(uint64_t first, uint64_t end, uint32_t actor, uint32_t time);
void shared_erase(uint64_t first, uint64_t end);
void shared_clear(void);

static inline bool is_exposed(uint64_t first, uint64_t end)
{
    return shared.has_peers && (spans_find(&shared.exposed, first, end) || !spans_find(&shared.allocated, first, end));
}

/* ranks.c. The host's accesses have no launch. */
void ranks_note(const struct launch *launch, enum kind kind, const struct span *span, uint64_t heard_ns, bool told);
void ranks_stamp_launch(struct launch_order *order);
/* Needs no lock. */
uint64_t ranks_last_heard(const struct launch_order *order);
void ranks_host_hears(void);
void ranks_device_hears(bool from_host);
/* Other ranks may now learn of the accesses that `known` covers, or that launches up to `last_launch` make. */
void ranks_tell(const struct knowledge *known);
void ranks_stream_tells(uint32_t last_launch);
void ranks_synchronized(const struct knowledge *host);

/* signals.c */
void signals_raise(uint64_t first, uint64_t end, uint32_t stream, struct knowledge *known);
void signals_collect(uint64_t first, uint64_t end, uint32_t stream, struct knowledge **known);
void signals_clear(void);

/* verdicts.c */
void conflict_note(struct conflict conflict);
/* Takes the lock. Reports the conflicts that wait for a launch to end, or with no launch for a host access. */
void conflicts_judge(uint32_t judge, struct launch *launch);
/* Without the lock: "bytes 0..32 of a device allocation of 4096 bytes". */
enum { GM_PLACE_SIZE = 128 };
const char *describe_gm(void *context, uint64_t first, uint64_t end, char text[GM_PLACE_SIZE]);

/* edges.c. Without the lock, once the launch's cores have ended. */
bool edges_show_equal_writes(const struct launch *launch, const struct conflict *conflict);

/* undefined_gm.c; takes the lock. Carries undefined bytes along a copy between device and host, where 0 is the host. */
void undefined_copy(uint64_t dst, uint64_t src, uint64_t size, const struct api_call *call, struct core *core);

/* cross_flags.c and timeline.c; without the lock. */
void cross_flags_free(struct cross_flags *flags);
void timeline_launch_begin(struct launch *launch);
void timeline_launch_end(struct launch *launch);

#endif
