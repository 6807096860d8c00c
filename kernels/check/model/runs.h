/* An operand's bytes, after masks and strides, as a list of intervals. */
#ifndef CHECK_MODEL_RUNS_H
#define CHECK_MODEL_RUNS_H

#include "core/operation.h"

/* Addresses in GM, offsets on chip. */
struct run {
    uint64_t first;
    uint64_t end;
    uint64_t offset; /* of `first` in its repeat, were the repeat's runs side by side */
    uint32_t repeat;
};

/* Starts zeroed. */
struct runs {
    uint64_t first; /* these two enclose the list */
    uint64_t end;
    struct run *list;
    uint32_t count;
    uint32_t capacity;
};

static inline uint64_t operand_start(const struct operand *operand)
{
    return operand->local.memory == ACSIM_GM ? (uintptr_t)operand->data : operand->local.offset;
}

void runs_list_pattern(struct runs *runs, const struct operand *operand);

static inline void runs_list(struct runs *runs, const struct operand *operand)
{
    const struct footprint *shape = &operand->footprint;
    if (shape->runs > 1 || shape->repeats > 1 || shape->lane_mask || shape->byte_limit || !runs->capacity) {
        runs_list_pattern(runs, operand);
        return;
    }
    runs->first = operand_start(operand);
    runs->end = runs->first + shape->run_size;
    runs->count = shape->run_size != 0;
    runs->list[0] = (struct run){runs->first, runs->end};
}

#define EACH_RUN(each, runs)                                                                                           \
    for (const struct run *each = (runs)->list; (each) < (runs)->list + (runs)->count; (each)++)

#endif
