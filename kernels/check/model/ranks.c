/* Accesses to memory that other processes can reach. No clock crosses to another process. Instead each access notes
 * when this process last heard from outside before it, and when it first told the outside after it. A chain of order
 * from one process to another has to leave the first before it enters the second, so acsimd can tell from these times
 * that two accesses cannot be ordered, whatever the means and however many ranks lie between. */
#include "check/model/shared.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_ACCESSES = 4 };

struct noted_access {
    struct rank_access access;
    struct mark mark;
};

/* Guarded by the shared lock. Accesses past the limit go unchecked until the host next calls on other ranks. */
static struct {
    struct noted_access list[RANK_ACCESS_LIMIT];
    uint32_t count;
    uint32_t first_untold;
    uint64_t host_heard_ns;
    _Atomic uint64_t device_heard_ns;
    uint64_t host_steered_ns; /* when the host last did something that running launches may wait for */
    uint32_t stream_told_of;  /* the last launch that a task queued after it may tell others of */
} ranks;

static bool is_strict(void)
{
    const char *setting = getenv("ACSIM_CHECK");
    return setting && strcmp(setting, "strict") == 0;
}

void ranks_stamp_launch(struct launch_order *order)
{
    order->heard_ns = ranks.host_heard_ns;
    order->submitted_ns = monotonic_ns();
}

void ranks_device_hears(bool from_host)
{
    ranks.device_heard_ns = monotonic_ns();
    if (from_host)
        ranks.host_steered_ns = ranks.device_heard_ns;
}

uint64_t ranks_last_heard(const struct launch_order *order)
{
    return higher(order->heard_ns, ranks.device_heard_ns);
}

static bool is_covered(const struct noted_access *noted, const struct knowledge *known)
{
    return knowledge_covers(known, &noted->mark) || knowledge_covers(shared.common, &noted->mark);
}

void ranks_tell(const struct knowledge *known)
{
    uint64_t now = ranks.first_untold < ranks.count ? monotonic_ns() : 0;
    for (uint32_t i = ranks.first_untold; i < ranks.count; i++) {
        struct noted_access *noted = &ranks.list[i];
        if (!noted->access.told_ns && is_covered(noted, known))
            noted->access.told_ns = now;
        if (noted->access.told_ns && i == ranks.first_untold)
            ranks.first_untold++;
    }
}

void ranks_stream_tells(uint32_t last_launch)
{
    ranks.stream_told_of = last_launch;
    for (uint64_t now = monotonic_ns(); ranks.first_untold < ranks.count; ranks.first_untold++)
        if (!ranks.list[ranks.first_untold].access.told_ns)
            ranks.list[ranks.first_untold].access.told_ns = now;
}

void ranks_synchronized(const struct knowledge *host)
{
    uint64_t now = ranks.count ? monotonic_ns() : 0;
    for (struct noted_access *noted = ranks.list; noted < ranks.list + ranks.count; noted++)
        if (!noted->access.synchronized_ns && is_covered(noted, host))
            noted->access.synchronized_ns = now;
}

static bool continues(struct noted_access *earlier, const struct noted_access *later)
{
    if (earlier->access.told_ns || later->access.told_ns || earlier->access.end != later->access.first ||
        earlier->access.heard_ns != later->access.heard_ns || earlier->access.writes != later->access.writes ||
        memcmp(&earlier->mark, &later->mark, sizeof later->mark) != 0)
        return false;
    earlier->access.end = later->access.end;
    return true;
}

void ranks_note(const struct launch *launch, enum kind kind, const struct span *span, uint64_t heard_ns, bool told)
{
    const struct launch_order *order = launch ? &launch->model->order : NULL;
    if (ranks.count == RANK_ACCESS_LIMIT || (launch && is_blind(launch)))
        return;
    bool tells = told || (launch && order->number <= ranks.stream_told_of);
    uint64_t now = tells || !launch ? monotonic_ns() : 0;
    struct noted_access noted = {{.first = span->first,
                                  .end = span->end,
                                  .writes = kind != KIND_READ,
                                  .atomic = kind == KIND_ATOMIC,
                                  .signals = kind != KIND_READ && span->mark.traits & TRAIT_SMALL,
                                  .name = span->mark.name,
                                  .site = span->mark.site,
                                  .heard_ns = launch ? heard_ns : higher(ranks.host_heard_ns, ranks.device_heard_ns),
                                  .submitted_ns = launch ? higher(order->submitted_ns, ranks.host_steered_ns) : now,
                                  .told_ns = tells ? now : 0,
                                  .synchronized_ns = launch ? 0 : now},
                                 span->mark};
    for (uint32_t age = 1; age <= RECENT_ACCESSES && age <= ranks.count; age++)
        if (continues(&ranks.list[ranks.count - age], &noted))
            return;
    ranks.list[ranks.count++] = noted;
}

static bool is_poll(const struct noted_access *noted)
{
    uintptr_t site = (uintptr_t)noted->mark.site;
    return !noted->access.writes && noted->mark.traits & TRAIT_SMALL && spans_find(&shared.steering, site, site + 1);
}

size_t check_host_tells_ranks(struct rank_access accesses[RANK_ACCESS_LIMIT])
{
    if (!shared.has_peers)
        return 0;
    shared_lock();
    uint64_t now = monotonic_ns();
    bool strict = ranks.count && is_strict();
    uint32_t count = 0, kept = 0;
    for (const struct noted_access *noted = ranks.list; noted < ranks.list + ranks.count; noted++) {
        if (!noted->access.synchronized_ns) {
            ranks.list[kept++] = *noted;
        } else if (!is_poll(noted)) {
            accesses[count] = noted->access;
            accesses[count].told_ns = noted->access.told_ns ? noted->access.told_ns : now;
            accesses[count++].submitted_ns = strict ? 0 : noted->access.submitted_ns;
        }
    }
    ranks.count = kept;
    ranks.first_untold = 0;
    shared_unlock();
    return count;
}

void ranks_host_hears(void)
{
    ranks.host_heard_ns = monotonic_ns();
}
