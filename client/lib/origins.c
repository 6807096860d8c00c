#include "lib/origins.h"

#include "core/range_map.h"
#include "lib/call.h"

#include <pthread.h>
#include <stdlib.h>

enum { FREED_KEPT = 1024 };

struct live {
    struct gm_range range;
    const void *allocated_at;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_map allocations;
static struct gm_origin freed[FREED_KEPT];
static uint64_t freed_count;

static struct gm_origin origin_of(const struct live *live)
{
    return (struct gm_origin){live->range.base, live->range.size, live->allocated_at};
}

static void forget(struct live *live)
{
    range_map_remove(&allocations, &live->range);
    free(live);
}

void origin_allocated(uint64_t base, uint64_t size)
{
    struct live *live = malloc(sizeof *live);
    if (!live)
        return;
    *live = (struct live){{base, size}, host_current_call().return_address};
    pthread_mutex_lock(&lock);
    if (!range_map_add(&allocations, &live->range))
        free(live);
    pthread_mutex_unlock(&lock);
}

void origin_freed(uint64_t base, const void *return_address)
{
    pthread_mutex_lock(&lock);
    struct live *live = (struct live *)range_map_find(&allocations, base);
    if (live && live->range.base == base) {
        struct gm_origin *origin = &freed[freed_count++ % FREED_KEPT];
        *origin = origin_of(live);
        origin->freed = true;
        origin->freed_at = return_address;
        forget(live);
    }
    pthread_mutex_unlock(&lock);
}

bool origin_find(uint64_t address, struct gm_origin *origin)
{
    pthread_mutex_lock(&lock);
    const struct live *live = (struct live *)range_map_find(&allocations, address);
    bool found = live != NULL;
    if (live)
        *origin = origin_of(live);
    for (uint64_t age = 1; !found && age <= freed_count && age <= FREED_KEPT; age++) {
        *origin = freed[(freed_count - age) % FREED_KEPT];
        found = address - origin->base < origin->size;
    }
    pthread_mutex_unlock(&lock);
    return found;
}
