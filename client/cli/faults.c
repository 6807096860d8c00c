#include "cli/faults.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* Moves `*text` past the number. */
static bool take_number(const char **text, uint64_t *number)
{
    char *end;
    errno = 0;
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool take_word(const char **text, const char *word)
{
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool take_trigger(const char **text, struct fault_triggers *triggers)
{
    uint64_t rank, at;
    if (!take_number(text, &rank) || rank > UINT32_MAX || !take_word(text, ":") || !take_number(text, &at) || at == 0 ||
        triggers->count == MAX_FAULT_TRIGGERS)
        return false;
    triggers->items[triggers->count] = *PB(JobFaults__Trigger, job_faults__trigger, .rank = rank, .at = at);
    triggers->pointers[triggers->count] = &triggers->items[triggers->count];
    triggers->count++;
    return true;
}

static bool take_fault(const char **text, struct fault_options *options)
{
    if (take_word(text, "delay"))
        return options->delay = true;
    if (take_word(text, "reorder"))
        return options->reorder = true;
    if (take_word(text, "fail="))
        return take_trigger(text, &options->fail);
    return take_word(text, "kill=") && take_trigger(text, &options->kill);
}

bool faults_parse(struct fault_options *options, const char *list)
{
    for (const char *text = list; take_fault(&text, options);) {
        if (!*text)
            return true;
        if (!take_word(&text, ","))
            break;
    }
    fprintf(stderr,
            "acsim run: --fault takes a list of delay, reorder, fail=RANK:N and kill=RANK:N (N from 1, at most %d of "
            "each), not \"%s\"\n",
            MAX_FAULT_TRIGGERS, list);
    return false;
}

bool faults_parse_seed(struct fault_options *options, const char *text)
{
    const char *rest = text;
    options->has_seed = take_number(&rest, &options->seed) && !*rest;
    if (!options->has_seed)
        fprintf(stderr, "acsim run: --seed takes a number from 0 to %" PRIu64 ", not \"%s\"\n", UINT64_MAX, text);
    return options->has_seed;
}

bool faults_describe(struct fault_options *options, Acsim__JobFaults *message)
{
    bool random = options->delay || options->reorder;
    if (random && !options->has_seed) {
        uint32_t seed = 0;
        (void)!getrandom(&seed, sizeof seed, 0);
        options->seed = seed;
        fprintf(stderr, "acsim run: replay these faults with --seed %" PRIu32 "\n", seed);
    }
    *message = *PB(JobFaults, job_faults, .seed = options->seed, .delay = options->delay, .reorder = options->reorder,
                   .n_fail = options->fail.count, .fail = options->fail.pointers, .n_kill = options->kill.count,
                   .kill = options->kill.pointers);
    return random || options->fail.count || options->kill.count;
}
