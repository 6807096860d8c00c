/* The --fault and --seed options of `acsim run`. */
#ifndef CLI_FAULTS_H
#define CLI_FAULTS_H

#include "messages.h"

#include <stdbool.h>

enum { MAX_FAULT_TRIGGERS = 64 };

struct fault_triggers {
    size_t count;
    Acsim__JobFaults__Trigger items[MAX_FAULT_TRIGGERS], *pointers[MAX_FAULT_TRIGGERS];
};

/* Starts zeroed. */
struct fault_options {
    bool delay, reorder, has_seed;
    uint64_t seed;
    struct fault_triggers fail, kill;
};

/* These say what is wrong, and give false. */
bool faults_parse(struct fault_options *options, const char *list);
bool faults_parse_seed(struct fault_options *options, const char *text);

/* Chooses a seed if one is needed, and says which. False if no fault was asked for. */
bool faults_describe(struct fault_options *options, Acsim__JobFaults *message);

#endif
