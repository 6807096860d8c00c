#include "urma/faults.h"

#include "core/wait.h"

/* A pause outlasts the naps of a peer that is polling. */
enum { LONGEST_DELAY_NS = 2000000, PAUSE_NS = 6000000 };

/* splitmix64's output function. */
uint64_t urma_mix(uint64_t seed, uint64_t value)
{
    uint64_t bits = seed + (value + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static void count_entry(const struct urma_faults *faults, struct urma_schedule *schedule, struct urma_tally *tally)
{
    if (__atomic_add_fetch(&tally->transfers, 1, __ATOMIC_RELAXED) == faults->fail_at)
        schedule->failing = (struct urma_mark){true, schedule->admitted};
    if (__atomic_add_fetch(&tally->steps, 1, __ATOMIC_RELAXED) == faults->kill_at)
        schedule->fatal = (struct urma_mark){true, schedule->admitted};
}

void urma_admit(const struct urma_faults *faults, struct urma_schedule *schedule, struct urma_tally *tally,
                const struct urma_queue *queue, uint32_t first, uint32_t pending)
{
    if (schedule->admitted - first >= pending)
        return;
    if (faults->modes) {
        uint64_t now = monotonic_ns();
        SHARED_STORE(&schedule->rung_ns, now);
        if (schedule->admitted == first) {
            SHARED_STORE(&schedule->due_ns, now + URMA_HOLD_NS);
            SHARED_STORE(&schedule->held, true);
        }
    }
    while (schedule->admitted - first < pending) {
        union urma_wqe wqe;
        if (tally)
            count_entry(faults, schedule, tally);
        schedule->admitted += urma_fetch(queue, schedule->admitted, &wqe);
    }
}

void urma_release(const struct urma_faults *faults, struct urma_schedule *schedule, bool overtaken)
{
    if (!__atomic_exchange_n(&schedule->held, false, __ATOMIC_ACQ_REL))
        return;
    uint64_t wait = 0;
    if (faults->modes & URMA_FAULT_DELAY)
        wait += urma_mix(~faults->seed, schedule->admitted) % LONGEST_DELAY_NS;
    if (faults->modes & URMA_FAULT_REORDER && overtaken)
        wait += PAUSE_NS;
    SHARED_STORE(&schedule->due_ns, monotonic_ns() + wait);
}

void urma_pause(struct urma_schedule *schedule)
{
    SHARED_STORE(&schedule->due_ns, monotonic_ns() + PAUSE_NS);
}

/* A fence is taken at its weaker reading: it waits for reads and atomics, and not for writes. */
static bool must_follow(const struct urma_sqe *later, const struct urma_sqe *earlier)
{
    if (later->flags & ACSIM_HCOMM_STRONG && earlier->flags & URMA_ORDER_MASK)
        return true;
    return later->flags & ACSIM_HCOMM_FENCE && (earlier->opcode == URMA_READ || urma_is_atomic(earlier->opcode));
}

/* The newest entry is the likeliest to be a signal, so it goes whenever it may. */
uint64_t urma_choose_overtakers(const struct urma_faults *faults, const struct urma_sqe *headers, uint32_t count,
                                uint32_t first)
{
    uint64_t willing = urma_mix(faults->seed, first), chosen = 0;
    for (uint32_t later = 1; later < count; later++) {
        bool goes = willing >> later & 1 || later == count - 1;
        for (uint32_t earlier = 0; goes && earlier < later; earlier++)
            goes = chosen >> earlier & 1 || !must_follow(&headers[later], &headers[earlier]);
        chosen |= (uint64_t)goes << later;
    }
    return chosen;
}
