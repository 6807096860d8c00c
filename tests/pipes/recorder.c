#include "pipes/recorder.h"

#include "core/core.h"

#include <stdio.h>
#include <string.h>

static char text[2048];

#define NOTE(format, ...) snprintf(text + strlen(text), sizeof text - strlen(text), " " format, __VA_ARGS__)

static void begin(struct core *core)
{
    (void)core;
    memset(text, 0, sizeof text);
}

static void note_operation(struct core *core, const struct operation *operation)
{
    (void)core;
    unsigned access = 0;
    for (uint32_t i = 0; i < operation->operand_count; i++)
        access |= operation->operands[i].access;
    NOTE("%s@%s", access & ACCESS_WRITE ? "write" : "read", pipe_name(operation->pipe));
}

static void note_sync(struct core *core, const struct sync_event *event)
{
    (void)core;
    const char *from = pipe_name(event->from), *to = pipe_name(event->to);
    if (event->kind == SYNC_FLAG_SET || event->kind == SYNC_FLAG_WAIT)
        NOTE("%c%s_%s:%u", event->kind == SYNC_FLAG_SET ? '+' : '-', from, to, event->id);
    if (event->kind == SYNC_PIPE_BARRIER)
        NOTE("|%s", from);
    if (event->kind == SYNC_MUTEX_LOCK)
        NOTE("(%s:%u", to, event->id);
    if (event->kind == SYNC_MUTEX_UNLOCK)
        NOTE("%s:%u)", from, event->id);
}

static void end(struct core *core)
{
    (void)core;
}

const struct observer recorder = {begin, note_operation, note_sync, end};

const char *recorded(void)
{
    return text + 1;
}
