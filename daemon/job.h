/* A job is the processes of one `acsim run`, which holds its handle. */
#ifndef DAEMON_JOB_H
#define DAEMON_JOB_H

#include "client.h"

void job_add_client(struct client *client, uint64_t job);
void job_remove_client(struct client *client);
void job_count_error(const struct client *client);

/* Whether a process of the job has failed, and if so the RANK of the first. */
bool job_has_failed(uint64_t job, uint32_t *rank);

/* Whether the job has `processes` of them, and each has connected or ended. */
bool job_is_accounted_for(uint64_t job, uint32_t processes);

/* NULL if none were asked for. */
const Acsim__JobFaults *job_faults(uint64_t job);

Acsim__Code handle_job_open(struct call *call, const Acsim__JobOpen *request);
Acsim__Code handle_job_faults(struct call *call, const Acsim__JobFaults *request);
Acsim__Code handle_job_rank_ended(struct call *call, const Acsim__JobRankEnded *request);
Acsim__Code handle_job_result(struct call *call, const Acsim__Handle *request);

#endif
