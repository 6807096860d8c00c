/* What a process is waiting for, whether in a host call, a stream task or a kernel, and who could end each wait. */
#ifndef DAEMON_WAITS_H
#define DAEMON_WAITS_H

#include "stream.h"

struct pending_wait {
    struct rank *rank;
    const char *api;
    struct site site;
    char text[256]; /* what it does: "waits for rank 3" */
    struct awaited awaited;
    /* One of these is set. */
    struct call *call;
    struct task *task;
    struct stream *stalled;
};

/* A visitor returns false to stop. */
typedef bool wait_visitor(const struct pending_wait *wait, void *argument);
typedef bool helper_visitor(struct client *helper, void *argument);

/* False if a visitor stopped it. A visitor must not end the wait. */
bool visit_waits(struct client *client, wait_visitor *visit, void *argument);

/* Visits the processes that could end the wait, with NULL for one that has yet to connect. */
bool visit_helpers(const struct pending_wait *wait, helper_visitor *visit, void *argument);

/* Whether the process has work that ends by itself. */
bool has_work_under_way(const struct client *client);

/* Ends its waits on other ranks and stops its stalled kernels, all with this error. */
void give_up_waits(struct client *client, Acsim__Code code, const char *text);

#endif
