/* What one rank's call to a collective reads and writes, and the rules that it must keep.
 *
 * Every kind is a set of flows. A flow takes bytes from one rank, or reduces those of all, and puts them in one rank or
 * in all. A kind says only who the two ends are. */
#ifndef BUILTIN_COLLECTIVE_H
#define BUILTIN_COLLECTIVE_H

#include <acsim/collectives.h>

enum party {
    PARTY_NOBODY,
    PARTY_ROOT,
    PARTY_EVERY, /* all the ranks, in one flow */
    PARTY_EACH,  /* a flow for each rank, so that the buffer at the other end is sliced */
    PARTY_SELF,
    PARTY_PEER,
};

struct collective_shape {
    const char *name;
    enum party from;
    enum party to;
    bool varying; /* slices come from arrays */
};

extern const struct collective_shape COLLECTIVE_SHAPES[ACSIM_COLLECTIVE_KIND_COUNT];

static inline const struct collective_shape *collective_shape(const acsim_collective *call)
{
    return &COLLECTIVE_SHAPES[call->kind];
}

static inline bool collective_is_message(const acsim_collective *call)
{
    return call->kind == ACSIM_SEND || call->kind == ACSIM_RECEIVE;
}

static inline bool collective_has_root(const acsim_collective *call)
{
    return collective_shape(call)->from == PARTY_ROOT || collective_shape(call)->to == PARTY_ROOT;
}

static inline bool collective_reduces(const acsim_collective *call)
{
    return collective_shape(call)->from == PARTY_EVERY;
}

enum side { SIDE_SEND, SIDE_RECEIVE, SIDE_COUNT };

const char *side_name(enum side side);
/* Whether the kind takes that side's slices from an array. */
bool collective_has_slices(const acsim_collective *call, enum side side);

/* Whether rank `rank` of `size` may make this call, its ranges apart. If not, `why` gets a sentence. */
bool collective_check(const acsim_collective *call, uint32_t rank, uint32_t size, char *why, size_t why_size);

/* The rest need a call that has passed that check. */

struct span {
    uint64_t address;
    uint64_t size;
};

/* What the call gives to, or gets from, rank `other`. */
struct span collective_span(const acsim_collective *call, enum side side, uint32_t other);
/* Encloses all that the call touches on that side. Its size is 0 if that is nothing. */
struct span collective_extent(const acsim_collective *call, enum side side, uint32_t rank, uint32_t size);

/* Whether the calls of two ranks fit together. If not, `why` gets a clause that names both. */
bool collectives_agree(const acsim_collective *a, uint32_t rank_a, const acsim_collective *b, uint32_t rank_b,
                       uint32_t size, char *why, size_t why_size);
/* "HcclReduce(8 x float, sum, root 0)" */
void collective_describe(const acsim_collective *call, char *text, size_t text_size);

#endif
