/* Executes a send queue: checks each entry, moves its bytes, and writes the notify word and the completion.
 * It trusts nothing in the channel's memory. */
#ifndef URMA_ENGINE_H
#define URMA_ENGINE_H

#include "core/host.h"
#include "urma/channel.h"

enum { URMA_FAULT_SIZE = 256 };

struct urma_engine {
    struct urma_channel *channel;
    uint32_t depth;
    const struct urma_target *target;
    /* What it resolves must stay mapped until the run ends. */
    bool (*resolve)(void *context, uint64_t address, struct gm_range *range);
    void *context;

    /* Set by the run in which an entry first fails. */
    enum urma_status failure;
    char fault[URMA_FAULT_SIZE];
};

enum urma_run {
    URMA_RUN_DONE,        /* up to the doorbell, or until the completion queue is full */
    URMA_RUN_BUSY,        /* another thread is running this channel */
    URMA_RUN_OVER_BUDGET, /* the next entry would take it past `budget` */
};

/* `budget` is roughly the bytes that this run may move. */
enum urma_run urma_engine_run(struct urma_engine *engine, uint64_t budget);

/* The class of finding that a failure is. */
enum finding_class urma_failure_class(enum urma_status failure);

#endif
