/* Where the ranks' calls meet. See collective.h. */
#ifndef DAEMON_COLLECTIVE_MEETING_H
#define DAEMON_COLLECTIVE_MEETING_H

#include "builtin/collective_plan.h"
#include "group.h"
#include "memory.h"
#include "stream.h"

/* One rank's call. */
struct part {
    acsim_collective call; /* first, as a meeting's seats point to it */
    char type_name[24];
    struct origin origin;
    struct collective_task *task;
    struct member *member; /* NULL once it has left, or the part is done */
    uint32_t rank;
    uint32_t sequence;
    uint32_t cpu;
    struct meeting *meeting;
    struct pins pins;         /* while the data moves */
    struct part *prev, *next; /* among the member's */
};

enum meeting_state {
    MEETING_WAITING,
    MEETING_DOOMED, /* it will fail, without anyone's help */
    MEETING_RUNNING,
};

struct meeting {
    struct meeting_key {
        uint32_t from, to; /* of a message; ANY_RANK for a collective */
        uint32_t sequence;
    } key;
    enum meeting_state state;
    struct group *group; /* NULL while running: the group may go meanwhile */
    uint32_t size;
    uint32_t present;
    struct part *first_present;
    struct collective_lane *lanes; /* behind the seats */
    uint64_t fails_at_ms;
    struct meeting *prev, *next; /* while doomed */
    UT_hash_handle hh;
    const acsim_collective *seats[]; /* by rank; for a message, the sender and then the receiver */
};

static inline struct part *meeting_part(const struct meeting *meeting, uint32_t seat)
{
    return (struct part *)meeting->seats[seat];
}

/* Each of these leads to part_done, at once or later. */
void meeting_join(struct part *part);
/* For a part whose meeting is not running. */
void meeting_withdraw(struct part *part, Acsim__Code code, const char *text);

/* The rank that a waiting meeting needs next. */
uint32_t meeting_absentee(const struct meeting *meeting);

/* Fails the group's waiting and later calls. The first failure stands. */
void meetings_break(struct group *group, Acsim__Code code, const char *text);
void meetings_lose_rank(struct group *group, uint32_t rank);

/* In collective.c. */
void part_done(struct part *part, Acsim__Code code, const char *text);
/* Its meeting has changed state. */
void part_changed(const struct part *part, enum meeting_state before);

/* In collective_report.c. */
bool meeting_disputes(const struct meeting *meeting, const struct part *part);

/* Each of these sends one finding, and puts its first line in `headline`. */
enum { HEADLINE_SIZE = sizeof((struct group_collectives *)0)->failure_text };
/* False, without a finding, if those present agree. */
bool report_mismatch(const struct meeting *meeting, char headline[HEADLINE_SIZE]);
void report_peer_lost(const struct meeting *meeting, uint32_t rank, char headline[HEADLINE_SIZE]);
void report_part(const struct part *part, enum finding_class kind, const char *why, char headline[HEADLINE_SIZE]);

#endif
