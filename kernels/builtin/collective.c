#include "builtin/collective.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far above any memory, and low enough that no sum or product here overflows. */
#define MAX_ELEMENTS (UINT64_C(1) << 44)
#define MAX_ADDRESS (UINT64_C(1) << 62)

const struct collective_shape COLLECTIVE_SHAPES[ACSIM_COLLECTIVE_KIND_COUNT] = {
    [ACSIM_BARRIER] = {"barrier", PARTY_NOBODY, PARTY_NOBODY},
    [ACSIM_ALL_REDUCE] = {"all-reduce", PARTY_EVERY, PARTY_EVERY},
    [ACSIM_REDUCE] = {"reduce", PARTY_EVERY, PARTY_ROOT},
    [ACSIM_BROADCAST] = {"broadcast", PARTY_ROOT, PARTY_EVERY},
    [ACSIM_SCATTER] = {"scatter", PARTY_ROOT, PARTY_EACH},
    [ACSIM_ALL_GATHER] = {"all-gather", PARTY_EACH, PARTY_EVERY},
    [ACSIM_ALL_GATHER_V] = {"all-gather-v", PARTY_EACH, PARTY_EVERY, true},
    [ACSIM_REDUCE_SCATTER] = {"reduce-scatter", PARTY_EVERY, PARTY_EACH},
    [ACSIM_REDUCE_SCATTER_V] = {"reduce-scatter-v", PARTY_EVERY, PARTY_EACH, true},
    [ACSIM_ALL_TO_ALL] = {"all-to-all", PARTY_EACH, PARTY_EACH},
    [ACSIM_ALL_TO_ALL_V] = {"all-to-all-v", PARTY_EACH, PARTY_EACH, true},
    [ACSIM_SEND] = {"send", PARTY_SELF, PARTY_PEER},
    [ACSIM_RECEIVE] = {"receive", PARTY_PEER, PARTY_SELF},
};

static const char *const REDUCTION_NAMES[ACSIM_REDUCTION_COUNT] = {"sum", "product", "max", "min"};

const char *side_name(enum side side)
{
    return side == SIDE_SEND ? "send" : "receive";
}

static uint64_t element_size(const acsim_collective *call)
{
    return acsim_dtype_bits(call->type) / 8;
}

static const char *type_name(const acsim_collective *call)
{
    return call->type_name ? call->type_name : acsim_dtype_name(call->type);
}

static uint64_t buffer_of(const acsim_collective *call, enum side side)
{
    return side == SIDE_SEND ? call->send : call->receive;
}

static const acsim_rank_slice *slices_of(const acsim_collective *call, enum side side)
{
    return side == SIDE_SEND ? call->send_slices : call->receive_slices;
}

static bool is_sliced(const acsim_collective *call, enum side side)
{
    return (side == SIDE_SEND ? collective_shape(call)->to : collective_shape(call)->from) == PARTY_EACH;
}

bool collective_has_slices(const acsim_collective *call, enum side side)
{
    return collective_shape(call)->varying && is_sliced(call, side);
}

/* How many spans of that side this rank has. */
static uint32_t span_count(const acsim_collective *call, enum side side, uint32_t rank, uint32_t size)
{
    enum party party = side == SIDE_SEND ? collective_shape(call)->from : collective_shape(call)->to;
    if (party == PARTY_NOBODY || party == PARTY_PEER || (party == PARTY_ROOT && rank != call->rank))
        return 0;
    return is_sliced(call, side) ? size : 1;
}

struct span collective_span(const acsim_collective *call, enum side side, uint32_t other)
{
    acsim_rank_slice slice = {is_sliced(call, side) ? other * call->count : 0, call->count};
    if (collective_has_slices(call, side))
        slice = slices_of(call, side)[other];
    uint64_t element = element_size(call);
    return (struct span){buffer_of(call, side) + slice.offset * element, slice.count * element};
}

struct span collective_extent(const acsim_collective *call, enum side side, uint32_t rank, uint32_t size)
{
    uint32_t count = span_count(call, side, rank, size);
    if (!collective_has_slices(call, side))
        return (struct span){buffer_of(call, side), count * call->count * element_size(call)};
    uint64_t first = UINT64_MAX, end = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct span span = collective_span(call, side, i);
        if (span.size && span.address < first)
            first = span.address;
        if (span.size && span.address + span.size > end)
            end = span.address + span.size;
    }
    return end ? (struct span){first, end - first} : (struct span){0};
}

struct verdict {
    char *why;
    size_t size;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict.why, verdict.size, format, arguments);
    va_end(arguments);
    return false;
}

static bool check_values(const acsim_collective *call, uint32_t size, struct verdict verdict)
{
    if ((unsigned)call->kind >= ACSIM_COLLECTIVE_KIND_COUNT)
        return refuse(verdict, "%d is no kind of collective", call->kind);
    if (call->kind == ACSIM_BARRIER)
        return true;
    if (element_size(call) == 0 || (collective_reduces(call) && (call->type == ACSIM_BOOL || call->type_name)))
        return refuse(verdict, "%s does not take elements of type %s", collective_shape(call)->name, type_name(call));
    if (collective_reduces(call) && (unsigned)call->reduction >= ACSIM_REDUCTION_COUNT)
        return refuse(verdict, "%d is no reduction", call->reduction);
    if ((collective_has_root(call) || collective_is_message(call)) && call->rank >= size)
        return refuse(verdict, "the %s is rank %u, and the ranks are 0..%u",
                      collective_has_root(call) ? "root" : "peer", call->rank, size - 1);
    return call->count <= MAX_ELEMENTS || refuse(verdict, "a count of %" PRIu64 " fits no memory", call->count);
}

static bool check_side(const acsim_collective *call, enum side side, uint32_t rank, uint32_t size,
                       struct verdict verdict)
{
    uint64_t buffer = buffer_of(call, side);
    if (span_count(call, side, rank, size) == 0)
        return true;
    if (buffer > MAX_ADDRESS)
        return refuse(verdict, "the %s buffer, %#" PRIx64 ", is no device address", side_name(side), buffer);
    if (collective_reduces(call) && buffer % element_size(call))
        return refuse(verdict, "the %s buffer, %#" PRIx64 ", is not aligned to the %" PRIu64 " bytes of %s",
                      side_name(side), buffer, element_size(call), type_name(call));
    if (!collective_has_slices(call, side))
        return true;
    const acsim_rank_slice *slices = slices_of(call, side);
    if (!slices)
        return refuse(verdict, "the %s slices are missing", side_name(side));
    for (uint32_t i = 0; i < size; i++)
        if (slices[i].count > MAX_ELEMENTS || (slices[i].count && slices[i].offset > MAX_ELEMENTS))
            return refuse(verdict, "%s slice %u, of %" PRIu64 " elements from %" PRIu64 ", fits no memory",
                          side_name(side), i, slices[i].count, slices[i].offset);
    if (call->kind != ACSIM_ALL_TO_ALL_V && slices[rank].count != call->count)
        return refuse(verdict, "the count is %" PRIu64 ", and entry %u of the counts, this rank's own, is %" PRIu64,
                      call->count, rank, slices[rank].count);
    return true;
}

struct touched {
    struct span span;
    enum side side;
    uint32_t slice;
};

static int by_address(const void *left, const void *right)
{
    const struct touched *a = left, *b = right;
    return (a->span.address > b->span.address) - (a->span.address < b->span.address);
}

static bool refuse_overlap(const acsim_collective *call, const struct touched *a, const struct touched *b,
                           struct verdict verdict)
{
    if (a->side == b->side)
        return refuse(verdict, "what ranks %u and %u send would overlap in the receive buffer", a->slice, b->slice);
    bool sends = is_sliced(call, SIDE_SEND), receives = is_sliced(call, SIDE_RECEIVE);
    return refuse(verdict, "the send and receive buffers overlap at %#" PRIx64 "; %s", b->span.address,
                  sends && receives ? "this call cannot work in place"
                  : sends           ? "in place, the receive buffer is this rank's own slice of the send buffer"
                  : receives        ? "in place, the send buffer is this rank's own slice of the receive buffer"
                                    : "in place, they are the same address");
}

/* Bytes that are written may be touched by nothing else, but for those that a rank passes to itself in place. */
static bool check_overlap(const acsim_collective *call, uint32_t rank, uint32_t size, struct verdict verdict)
{
    uint32_t counts[] = {span_count(call, SIDE_SEND, rank, size), span_count(call, SIDE_RECEIVE, rank, size)};
    struct span send = collective_extent(call, SIDE_SEND, rank, size);
    struct span receive = collective_extent(call, SIDE_RECEIVE, rank, size);
    bool apart = send.address + send.size <= receive.address || receive.address + receive.size <= send.address;
    if (receive.size == 0 || (apart && !collective_has_slices(call, SIDE_RECEIVE)))
        return true;

    bool in_place = !(is_sliced(call, SIDE_SEND) && is_sliced(call, SIDE_RECEIVE)) &&
                    collective_span(call, SIDE_SEND, rank).address == collective_span(call, SIDE_RECEIVE, rank).address;
    struct touched all[counts[SIDE_SEND] + counts[SIDE_RECEIVE] + 1];
    size_t count = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (uint32_t i = 0; i < counts[side]; i++) {
            all[count] = (struct touched){collective_span(call, side, i), side, i};
            bool stays = in_place && side == SIDE_SEND && (counts[side] == 1 || i == rank);
            count += all[count].span.size && !stays;
        }
    }
    qsort(all, count, sizeof all[0], by_address);

    const struct touched *furthest[SIDE_COUNT] = {0};
    uint64_t ends[SIDE_COUNT] = {0};
    for (const struct touched *next = all; next < all + count; next++) {
        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (furthest[side] && next->span.address < ends[side] && (side == SIDE_RECEIVE || side != next->side))
                return refuse_overlap(call, furthest[side], next, verdict);
        if (next->span.address + next->span.size > ends[next->side]) {
            ends[next->side] = next->span.address + next->span.size;
            furthest[next->side] = next;
        }
    }
    return true;
}

bool collective_check(const acsim_collective *call, uint32_t rank, uint32_t size, char *why, size_t why_size)
{
    struct verdict verdict = {why, why_size};
    return check_values(call, size, verdict) && check_side(call, SIDE_SEND, rank, size, verdict) &&
           check_side(call, SIDE_RECEIVE, rank, size, verdict) && check_overlap(call, rank, size, verdict);
}

static bool sizes_agree(const acsim_collective *sender, uint32_t from, const acsim_collective *receiver, uint32_t to,
                        struct verdict verdict)
{
    uint64_t sent = collective_span(sender, SIDE_SEND, to).size;
    uint64_t expected = collective_span(receiver, SIDE_RECEIVE, from).size;
    return sent == expected || refuse(verdict, "rank %u sends %" PRIu64 " bytes to rank %u, which expects %" PRIu64,
                                      from, sent, to, expected);
}

static bool slices_agree(const acsim_rank_slice *a, uint32_t rank_a, const acsim_rank_slice *b, uint32_t rank_b,
                         uint32_t size, struct verdict verdict)
{
    for (uint32_t i = 0; i < size; i++)
        if (a[i].count != b[i].count || (a[i].count && a[i].offset != b[i].offset))
            return refuse(verdict,
                          "slice %u is %" PRIu64 " elements from %" PRIu64 " on rank %u, and %" PRIu64 " from %" PRIu64
                          " on rank %u",
                          i, a[i].count, a[i].offset, rank_a, b[i].count, b[i].offset, rank_b);
    return true;
}

/* What two calls differ in, their slices apart, or NULL. */
static const char *difference(const acsim_collective *a, const acsim_collective *b)
{
    if (a->kind != b->kind && !(collective_is_message(a) && collective_is_message(b)))
        return "which collective this is";
    if (a->kind == ACSIM_BARRIER)
        return NULL;
    if (a->type != b->type || strcmp(type_name(a), type_name(b)) != 0)
        return "the type";
    if (!collective_shape(a)->varying && a->count != b->count)
        return "the count";
    if (collective_reduces(a) && a->reduction != b->reduction)
        return "the reduction";
    return collective_has_root(a) && a->rank != b->rank ? "the root" : NULL;
}

bool collectives_agree(const acsim_collective *a, uint32_t rank_a, const acsim_collective *b, uint32_t rank_b,
                       uint32_t size, char *why, size_t why_size)
{
    struct verdict verdict = {why, why_size};
    const char *differs = difference(a, b);
    if (differs)
        return refuse(verdict, "ranks %u and %u disagree about %s", rank_a, rank_b, differs);
    if (a->kind == ACSIM_ALL_TO_ALL_V)
        return sizes_agree(a, rank_a, b, rank_b, verdict) && sizes_agree(b, rank_b, a, rank_a, verdict);
    enum side side = collective_reduces(a) ? SIDE_SEND : SIDE_RECEIVE;
    return !collective_has_slices(a, side) ||
           slices_agree(slices_of(a, side), rank_a, slices_of(b, side), rank_b, size, verdict);
}

void collective_describe(const acsim_collective *call, char *text, size_t text_size)
{
    const struct collective_shape *shape = collective_shape(call);
    char elements[64] = "", rank[32] = "";
    if (call->kind != ACSIM_BARRIER && call->kind != ACSIM_ALL_TO_ALL_V)
        snprintf(elements, sizeof elements, "%" PRIu64 " x %s", call->count, type_name(call));
    else if (call->kind == ACSIM_ALL_TO_ALL_V)
        snprintf(elements, sizeof elements, "%s", type_name(call));
    if (collective_has_root(call) || collective_is_message(call))
        snprintf(rank, sizeof rank, ", %s %u",
                 call->kind == ACSIM_SEND      ? "to rank"
                 : call->kind == ACSIM_RECEIVE ? "from rank"
                                               : "root",
                 call->rank);
    snprintf(text, text_size, "%s(%s%s%s%s)", call->name ? call->name : shape->name, elements,
             collective_reduces(call) ? ", " : "", collective_reduces(call) ? REDUCTION_NAMES[call->reduction] : "",
             rank);
}
