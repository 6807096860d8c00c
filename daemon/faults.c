#include "faults.h"

#include "group.h"
#include "job.h"
#include "memory.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

struct rank_faults {
    struct object object;
    struct urma_faults common;
    uint64_t channels;
    struct allocation *tally;
};

static void destroy_faults(struct object *object)
{
    struct rank_faults *faults = (struct rank_faults *)object;
    if (faults->tally)
        grant_remove(object->client, faults->tally);
    free(faults);
}

static const struct object_type faults_type = {"fault plan", sizeof(struct rank_faults), destroy_faults};

static struct object *oldest_of_type(const struct rank *rank, const struct object_type *type)
{
    struct object *object;
    DL_SEARCH_SCALAR(rank->objects, object, type, type);
    return object;
}

/* The earliest for that rank, or 0. */
static uint64_t trigger_for(Acsim__JobFaults__Trigger *const *triggers, size_t count, uint32_t number)
{
    uint64_t at = 0;
    for (size_t i = 0; i < count; i++)
        if (triggers[i]->rank == number && (!at || triggers[i]->at < at))
            at = triggers[i]->at;
    return at;
}

static bool add_tally(struct call *call, struct rank_faults *faults)
{
    faults->tally = allocation_create_sparse(call, faults->object.rank, sizeof(struct urma_tally), GM_DATA);
    if (!faults->tally)
        return false;
    grant_add(call->client, faults->tally, GM_DATA); /* Ours, which lasts even if the client frees it. */
    faults->common.tally = faults->tally->range.base;
    return true;
}

struct rank_faults *faults_of_rank(struct call *call, struct rank *rank)
{
    const Acsim__JobFaults *plan = job_faults(call->client->job);
    struct rank_faults *faults = plan ? (struct rank_faults *)oldest_of_type(rank, &faults_type) : NULL;
    if (!plan || faults || !(faults = object_create(call, &faults_type, rank)))
        return faults;

    const struct member *member = (const struct member *)oldest_of_type(rank, &member_type);
    uint32_t number = member ? member->rank : rank->device;
    faults->common =
        (struct urma_faults){.modes = (plan->delay ? URMA_FAULT_DELAY : 0) | (plan->reorder ? URMA_FAULT_REORDER : 0),
                             .seed = urma_mix(plan->seed, number),
                             .fail_at = trigger_for(plan->fail, plan->n_fail, number),
                             .kill_at = trigger_for(plan->kill, plan->n_kill, number)};
    if ((!faults->common.fail_at && !faults->common.kill_at) || add_tally(call, faults))
        return faults;
    object_destroy(&faults->object);
    return NULL;
}

struct urma_faults faults_for_channel(struct rank_faults *faults)
{
    if (!faults)
        return (struct urma_faults){0};
    struct urma_faults own = faults->common;
    own.seed = urma_mix(own.seed, faults->channels++);
    return own;
}

bool faults_kill_at_collective(const struct rank *rank)
{
    const struct rank_faults *faults =
        job_faults(rank->object.client->job) ? (struct rank_faults *)oldest_of_type(rank, &faults_type) : NULL;
    if (!faults || !faults->common.kill_at)
        return false;
    struct urma_tally *tally = (struct urma_tally *)faults->common.tally;
    if (__atomic_add_fetch(&tally->steps, 1, __ATOMIC_RELAXED) < faults->common.kill_at)
        return false;
    faults_kill(rank->object.client);
    return true;
}

void faults_kill(const struct client *client)
{
    syscall(SYS_pidfd_send_signal, client->pidfd, SIGKILL, NULL, 0);
}
