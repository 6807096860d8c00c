#include "core/deadlock.h"

#include "core/launch.h"
#include "core/lifetime.h"

#include <stdarg.h>
#include <stdio.h>
#include <utlist.h>

struct core *launch_spokesman(const struct launch *launch)
{
    struct core *core, *chosen = launch->cores;
    DL_FOREACH(launch->cores, core)
        if (core->activity.blocked && !chosen->activity.blocked)
            chosen = core;
    return chosen;
}

PRINTF_LIKE(3) static void add_note(struct deadlock *deadlock, const void *return_address, const char *format, ...)
{
    size_t index = deadlock->finding.note_count++;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(deadlock->texts[index], DEADLOCK_NOTE_SIZE, format, arguments);
    va_end(arguments);
    deadlock->notes[index] = (struct finding_note){site_of_call(return_address), deadlock->texts[index]};
}

/* Nothing, unless `core` is the first that waits in its place. */
static void note_place(struct deadlock *deadlock, const struct core *core)
{
    uint32_t others = 0;
    const struct core *other;
    DL_FOREACH(core->launch->cores, other) {
        if (other == core || other->activity.waits_at != core->activity.waits_at)
            continue;
        if (other->number < core->number)
            return;
        others++;
    }
    char name[CORE_NAME_SIZE], company[32] = "";
    if (others)
        snprintf(company, sizeof company, ", with %u more,", others);
    add_note(deadlock, core->activity.waits_at, "%s%s waits in %s for %s", core_name(core, name), company,
             core->activity.waits_in, core->activity.waits_for);
}

/* The running cores are listed in order, so the first gap is the lowest core that has returned. */
static void note_returned(struct deadlock *deadlock, const struct launch *launch)
{
    uint32_t number = 0;
    const struct core *core;
    DL_FOREACH(launch->cores, core)
        number += core->number == number;
    char name[CORE_NAME_SIZE];
    if (number < launch->started)
        add_note(deadlock, NULL, "%s has already returned", launch_core_name(launch, number, name));
}

void deadlock_describe(const struct launch *launch, struct deadlock *deadlock)
{
    const struct core *first = launch_spokesman(launch), *core;
    char name[CORE_NAME_SIZE];
    deadlock->call = (struct api_call){first->activity.waits_in, first->activity.waits_at};
    snprintf(deadlock->message, sizeof deadlock->message, "%s: %s waits for %s, which no core can bring about",
             deadlock->call.name, core_name(first, name), first->activity.waits_for);
    deadlock->finding =
        (struct finding){FINDING_DEADLOCK, .message = deadlock->message, .notes = deadlock->notes, .fatal = true};

    add_note(deadlock, NULL, "of %u cores, %u wait, %u have returned and %u have no place on the chip yet",
             launch->core_count, launch->running, launch->started - launch->running,
             launch->core_count - launch->started);
    note_returned(deadlock, launch);
    DL_FOREACH(launch->cores, core)
        if (core->activity.waits_at != first->activity.waits_at && deadlock->finding.note_count < DEADLOCK_NOTES)
            note_place(deadlock, core);
}
