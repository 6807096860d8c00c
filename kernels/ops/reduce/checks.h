/* Argument checks shared by the instructions that are not element-wise, and by the library. */
#ifndef OPS_REDUCE_CHECKS_H
#define OPS_REDUCE_CHECKS_H

#include "core/core.h"

#define TYPE_BIT(id) (1U << ACSIM_##id)
enum { FLOAT_TYPES = TYPE_BIT(F16) | TYPE_BIT(F32) };

static inline bool on_2201(const struct core *core)
{
    return core->chip->arch == ACSIM_DAV_2201;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Gives the size of an element, after checking that the type is in the core's chip's set of TYPE_BITs. */
uint32_t checked_size(struct core *core, acsim_dtype type, uint32_t types_2201, uint32_t types_3510);

void check_range(struct core *core, const char *name, int64_t value, int64_t low, int64_t high);

/* The part of a temporary that the device uses: all of it up to `most` bytes. Fewer than `least` is an error. */
struct operand scratch_operand(struct core *core, acsim_local tmp, uint64_t least, uint64_t most);

/* core_issue on the vector pipe, which reaches only UB. */
void issue_vector(struct core *core, enum flow flow, struct operand *operands, uint32_t count);
#define ISSUE_VECTOR(core, flow, array) issue_vector(core, flow, array, sizeof(array) / sizeof((array)[0]))

/* For two operands whose spans must not meet. */
void check_apart(struct core *core, const struct operand *a, const struct operand *b);

#endif
