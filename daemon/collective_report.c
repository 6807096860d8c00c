/* The findings of collectives. */
#include "collective_meeting.h"

enum { MAX_CAMPS = 8, DESCRIPTION_SIZE = 160, RANK_LIST_SIZE = 96 };

/* One of those present that `part` differs from, or NULL. */
static const struct part *opponent(const struct meeting *meeting, const struct part *part, const struct part *reference,
                                   char *why, size_t why_size)
{
    /* In every other kind, two calls that agree with a third agree with each other. */
    bool pairwise = part->call.kind == ACSIM_ALL_TO_ALL_V;
    for (uint32_t seat = 0; seat < (pairwise ? meeting->size : 1); seat++) {
        const struct part *other = pairwise ? meeting_part(meeting, seat) : reference;
        if (!other)
            continue;
        const struct part *low = other->rank < part->rank ? other : part, *high = low == part ? other : part;
        if (!collectives_agree(&low->call, low->rank, &high->call, high->rank, meeting->group->size, why, why_size))
            return other;
    }
    return NULL;
}

bool meeting_disputes(const struct meeting *meeting, const struct part *part)
{
    return opponent(meeting, part, meeting->first_present, NULL, 0) != NULL;
}

/* Ranks that made the same call on the same line. */
struct camp {
    const struct part *first;
    char call[DESCRIPTION_SIZE];
    uint32_t size;
    uint32_t run_start, run_end; /* the ranks not yet in `ranks` */
    char ranks[RANK_LIST_SIZE];
};

static void close_run(struct camp *camp)
{
    size_t used = strlen(camp->ranks), room = sizeof camp->ranks - used;
    if (strstr(camp->ranks, "..."))
        return;
    if (room < 24)
        snprintf(camp->ranks + used, room, ", ...");
    else if (camp->run_start == camp->run_end)
        snprintf(camp->ranks + used, room, "%s%u", used ? ", " : "", camp->run_start);
    else
        snprintf(camp->ranks + used, room, "%s%u-%u", used ? ", " : "", camp->run_start, camp->run_end);
}

static void enlist(struct camp *camp, uint32_t rank)
{
    if (camp->size && rank != camp->run_end + 1)
        close_run(camp);
    if (camp->size++ == 0 || rank != camp->run_end + 1)
        camp->run_start = rank;
    camp->run_end = rank;
}

static bool same_line(const struct origin *a, const struct origin *b)
{
    return a->offset == b->offset && strcmp(a->module ? a->module : "", b->module ? b->module : "") == 0;
}

/* The last camp takes whoever fits no other. Gives how many there are. */
static size_t form_camps(const struct meeting *meeting, struct camp camps[MAX_CAMPS + 1])
{
    size_t count = 0;
    for (uint32_t seat = 0; seat < meeting->size; seat++) {
        const struct part *part = meeting_part(meeting, seat);
        char call[DESCRIPTION_SIZE];
        if (!part)
            continue;
        collective_describe(&part->call, call, sizeof call);
        size_t i = 0;
        while (i < count && i < MAX_CAMPS &&
               !(strcmp(camps[i].call, call) == 0 && same_line(&camps[i].first->origin, &part->origin)))
            i++;
        if (i == count) {
            camps[count++] = (struct camp){.first = part};
            snprintf(camps[i].call, sizeof camps[i].call, "%s", i < MAX_CAMPS ? call : "yet other calls");
        }
        enlist(&camps[i], part->rank);
    }
    return count;
}

static void send_finding(const struct part *part, struct finding finding, const char *why, char headline[HEADLINE_SIZE])
{
    char message[FINDING_TEXT_SIZE];
    snprintf(message, sizeof message, "%s: %s", part->call.name, why);
    snprintf(headline, HEADLINE_SIZE, "%.360s [%s]", message, finding_class_name(finding.kind));
    finding.site = origin_site(&part->origin);
    finding.message = message;
    finding_send(part->member->object.client, &finding);
}

void report_part(const struct part *part, enum finding_class kind, const char *why, char headline[HEADLINE_SIZE])
{
    send_finding(part, (struct finding){kind}, why, headline);
}

/* `part`, unless its process is going and would not show the finding. */
static const struct part *listener(const struct meeting *meeting, const struct part *part)
{
    for (uint32_t seat = 0; seat < meeting->size && part->member->object.client->closing; seat++)
        part = meeting->seats[seat] ? meeting_part(meeting, seat) : part;
    return part;
}

/* With the calls of those present side by side. */
static void report_meeting(const struct meeting *meeting, const struct part *part, enum finding_class kind,
                           const char *why, char headline[HEADLINE_SIZE])
{
    struct camp camps[MAX_CAMPS + 1];
    struct finding_note notes[MAX_CAMPS + 2];
    char texts[MAX_CAMPS + 2][DESCRIPTION_SIZE + RANK_LIST_SIZE + MAX_NAME_LENGTH];
    size_t count = form_camps(meeting, camps);
    for (size_t i = 0; i < count; i++) {
        close_run(&camps[i]);
        snprintf(texts[i], sizeof texts[i], "rank%s %.*s: %.*s", camps[i].size > 1 ? "s" : "", RANK_LIST_SIZE,
                 camps[i].ranks, DESCRIPTION_SIZE, camps[i].call);
        notes[i] =
            (struct finding_note){i < MAX_CAMPS ? origin_site(&camps[i].first->origin) : (struct site){0}, texts[i]};
    }
    if (meeting->key.from == ANY_RANK)
        snprintf(texts[count], sizeof texts[count], "this is collective %u of group \"%s\", reached by %u of %u ranks",
                 meeting->key.sequence + 1, meeting->group->name, meeting->present, meeting->size);
    else
        snprintf(texts[count], sizeof texts[count], "this is message %u from rank %u to rank %u of group \"%s\"",
                 meeting->key.sequence + 1, meeting->key.from, meeting->key.to, meeting->group->name);
    notes[count] = (struct finding_note){.text = texts[count]};
    send_finding(listener(meeting, part), (struct finding){kind, .notes = notes, .note_count = count + 1}, why,
                 headline);
}

static const struct part *lowest_present(const struct meeting *meeting)
{
    uint32_t seat = 0;
    while (!meeting->seats[seat])
        seat++;
    return meeting_part(meeting, seat);
}

/* Of two that differ, the one that fewer ranks side with is the likelier mistake. */
static const struct part *odd_one(const struct meeting *meeting, const struct part *a, const struct part *b)
{
    int lead = 0;
    for (uint32_t seat = 0; seat < meeting->size; seat++) {
        const struct part *other = meeting_part(meeting, seat);
        if (other)
            lead += collectives_agree(&a->call, a->rank, &other->call, other->rank, meeting->group->size, NULL, 0) -
                    collectives_agree(&b->call, b->rank, &other->call, other->rank, meeting->group->size, NULL, 0);
    }
    return lead < 0 ? a : b;
}

bool report_mismatch(const struct meeting *meeting, char headline[HEADLINE_SIZE])
{
    /* Measured against the lowest rank, the finding is the same in whatever order the ranks came. */
    const struct part *lowest = lowest_present(meeting);
    for (uint32_t seat = 0; seat < meeting->size; seat++) {
        char why[256];
        const struct part *part = meeting_part(meeting, seat);
        const struct part *other = part ? opponent(meeting, part, lowest, why, sizeof why) : NULL;
        if (other) {
            report_meeting(meeting, odd_one(meeting, other, part), FINDING_COLLECTIVE_MISMATCH, why, headline);
            return true;
        }
    }
    return false;
}

void report_peer_lost(const struct meeting *meeting, uint32_t rank, char headline[HEADLINE_SIZE])
{
    char why[96];
    snprintf(why, sizeof why, "rank %u has %s, and this call needs it", rank,
             meeting->group->seats[rank].state == SEAT_DIED ? "died" : "left");
    report_meeting(meeting, lowest_present(meeting), FINDING_PEER_LOST, why, headline);
}
