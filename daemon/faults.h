/* A job's faults on demand, as they fall on one rank. */
#ifndef DAEMON_FAULTS_H
#define DAEMON_FAULTS_H

#include "rank.h"
#include "urma/faults.h"

struct rank_faults;

/* NULL if the job has none, or, with call->failure set, if there is no room. The first use takes a handle. */
struct rank_faults *faults_of_rank(struct call *call, struct rank *rank);

/* `faults` may be NULL. Each call gives another seed. */
struct urma_faults faults_for_channel(struct rank_faults *faults);

/* Counts a collective that the rank starts, after faults_of_rank. True if the rank has been killed instead. */
bool faults_kill_at_collective(const struct rank *rank);

void faults_kill(const struct client *client);

#endif
