#include "access.h"

#include "check/checker.h"
#include "finding.h"
#include "memory.h"

#include <inttypes.h>
#include <string.h>

/* An allocation remembers this many of the latest. */
enum { LOG_SIZE = 512, TEXT_SIZE = 192 };

struct logged_access {
    Acsim__Access access; /* without its call */
    struct origin origin;
    pid_t process;
};

struct access_log {
    uint64_t count;
    struct logged_access *entries;
};

void access_log_free(struct access_log *log)
{
    if (!log)
        return;
    for (uint64_t i = 0; i < log->count && i < LOG_SIZE; i++)
        origin_clear(&log->entries[i].origin);
    free(log->entries);
    free(log);
}

static bool may_precede(const Acsim__Access *a, const Acsim__Access *b)
{
    return a->told_ns <= b->heard_ns || a->synchronized_ns <= b->submitted_ns;
}

static bool race(const Acsim__Access *a, const Acsim__Access *b)
{
    return a->address < b->address + b->size && b->address < a->address + a->size && (a->writes || b->writes) &&
           !(a->atomic && b->atomic) && !(a->signals && b->signals) && !may_precede(a, b) && !may_precede(b, a);
}

/* Worded alike whichever side came in last: the read is blamed, or else the later line. */
static void report(struct client *client, const struct gm_range *range, const struct logged_access *a,
                   const struct logged_access *b)
{
    bool swaps = a->access.writes && (!b->access.writes || b->origin.offset > a->origin.offset);
    const struct logged_access *blamed = swaps ? b : a, *write = swaps ? a : b;
    uint64_t first = a->access.address > b->access.address ? a->access.address : b->access.address;
    uint64_t end_a = a->access.address + a->access.size, end_b = b->access.address + b->access.size;
    char message[2 * TEXT_SIZE], side[TEXT_SIZE];
    snprintf(message, sizeof message,
             "%s: %s bytes %" PRIu64 "..%" PRIu64 " of an allocation of %" PRIu64
             " bytes on device %u, which another rank writes meanwhile",
             blamed->origin.name, blamed->access.writes ? "writes" : "reads", first - range->base,
             (end_a < end_b ? end_a : end_b) - range->base, range->size, range->device);
    snprintf(side, sizeof side, "%s writes them on the other rank", write->origin.name);
    struct finding_note notes[] = {
        {origin_site(&write->origin), side},
        {.text = "no signal can have passed between them: wait for a notify that follows the first, or for a barrier"}};
    finding_send(client,
                 &(struct finding){FINDING_RANK_RACE, SEVERITY_ERROR, origin_site(&blamed->origin), message, notes, 2});
}

/* NULL without memory. */
static struct logged_access *next_entry(struct allocation *allocation)
{
    if (!allocation->accesses && !(allocation->accesses = calloc(1, sizeof(struct access_log))))
        return NULL;
    struct access_log *log = allocation->accesses;
    if (log->count >= LOG_SIZE) {
        origin_clear(&log->entries[log->count % LOG_SIZE].origin);
    } else if ((log->count & (log->count - 1)) == 0) {
        struct logged_access *grown = reallocarray(log->entries, log->count ? 2 * log->count : 1, sizeof *grown);
        if (!grown)
            return NULL;
        log->entries = grown;
    }
    return &log->entries[log->count++ % LOG_SIZE];
}

/* True if it has reported a race. */
static bool log_access(struct client *client, const Acsim__Access *access, bool may_report)
{
    struct allocation *allocation = memory_granted(client, access->address);
    if (!allocation || !access->call ||
        !range_covers(allocation->range.base, allocation->range.size, access->address, access->size))
        return false;
    struct logged_access *entry = next_entry(allocation);
    if (!entry)
        return false;
    *entry = (struct logged_access){*access, .process = client->pid};
    origin_set(&entry->origin, access->call->name, access->call->site);
    const struct access_log *log = allocation->accesses;
    for (uint64_t i = 0; may_report && i < log->count && i < LOG_SIZE; i++) {
        if (log->entries[i].process != client->pid && race(access, &log->entries[i].access)) {
            report(client, &allocation->range, entry, &log->entries[i]);
            return true;
        }
    }
    return false;
}

Acsim__Code handle_accesses(struct call *call, const Acsim__Accesses *request)
{
    if (request->n_list > RANK_ACCESS_LIMIT)
        return fail(call, CODE(LIMIT), "one request may list %d accesses", RANK_ACCESS_LIMIT);
    bool reported = false;
    for (size_t i = 0; i < request->n_list; i++)
        reported |= log_access(call->client, request->list[i], !reported);
    return CODE(OK);
}
