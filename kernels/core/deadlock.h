/* The report on a launch whose cores all wait for each other. Call these with the executor's lock held. */
#ifndef CORE_DEADLOCK_H
#define CORE_DEADLOCK_H

#include "core/core.h"

enum { DEADLOCK_NOTES = 8, DEADLOCK_NOTE_SIZE = 320 };

/* `finding` points into the rest. */
struct deadlock {
    struct api_call call;
    struct finding finding;
    struct finding_note notes[DEADLOCK_NOTES];
    char message[FINDING_TEXT_SIZE];
    char texts[DEADLOCK_NOTES][DEADLOCK_NOTE_SIZE];
};

void deadlock_describe(const struct launch *launch, struct deadlock *deadlock);

/* The core that speaks for a stuck launch: one that says what it waits for, and then the lowest. */
struct core *launch_spokesman(const struct launch *launch);

#endif
