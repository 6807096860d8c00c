#include "lib/rank_order.h"

#include "check/checker.h"
#include "lib/connection.h"

static bool ever_sent;

/* Another rank may go on because of these, or this one because of another. */
static bool meets_ranks(const Acsim__Request *request)
{
    switch (request->body_case) {
    case ACSIM__REQUEST__BODY_GROUP_JOIN:
    case ACSIM__REQUEST__BODY_GROUP_EXCHANGE:
    case ACSIM__REQUEST__BODY_GROUP_DEVICES:
    case ACSIM__REQUEST__BODY_GROUP_DRAIN:
    case ACSIM__REQUEST__BODY_SHARE_EXPORT:
    case ACSIM__REQUEST__BODY_SHARE_IMPORT:
    case ACSIM__REQUEST__BODY_CHANNELS_OPEN:
    case ACSIM__REQUEST__BODY_POST:
    case ACSIM__REQUEST__BODY_DRAIN:
    case ACSIM__REQUEST__BODY_WAIT_NOTIFY:
        return true;
    default:
        return false;
    }
}

static void send_accesses(void)
{
    static struct rank_access accesses[RANK_ACCESS_LIMIT];
    static struct {
        Acsim__Access access;
        Acsim__Call call;
        Acsim__Site site;
    } messages[RANK_ACCESS_LIMIT];
    static Acsim__Access *list[RANK_ACCESS_LIMIT];
    size_t count = check_host_tells_ranks(accesses);
    for (size_t i = 0; i < count; i++) {
        const struct rank_access *access = &accesses[i];
        messages[i].call = *PB(Call, call, .name = (char *)access->name,
                               .site = site_message(site_of_call(access->site), &messages[i].site));
        messages[i].access =
            *PB(Access, access, .address = access->first, .size = access->end - access->first, .writes = access->writes,
                .atomic = access->atomic, .signals = access->signals, .call = &messages[i].call,
                .heard_ns = access->heard_ns, .submitted_ns = access->submitted_ns, .told_ns = access->told_ns,
                .synchronized_ns = access->synchronized_ns);
        list[i] = &messages[i].access;
    }
    ever_sent |= count > 0;
    if (count)
        connection_notify(REQUEST(ACCESSES, accesses, PB(Accesses, accesses, .n_list = count, .list = list)),
                          SEND_SOON);
}

void rank_order_before(const Acsim__Request *request)
{
    Acsim__Request__BodyCase body = request->body_case;
    if (meets_ranks(request) || body == ACSIM__REQUEST__BODY_FREE || body == ACSIM__REQUEST__BODY_DESTROY)
        send_accesses();
    if (body == ACSIM__REQUEST__BODY_REGION_REGISTER)
        check_memory_exposed(request->region_register->address, request->region_register->size);
    else if (body == ACSIM__REQUEST__BODY_SHARE_EXPORT)
        check_memory_exposed(request->share_export->address, request->share_export->size);
    else if (body == ACSIM__REQUEST__BODY_SHARE_IMPORT || body == ACSIM__REQUEST__BODY_CHANNELS_OPEN)
        check_memory_exposed(0, 0);
    else if (body == ACSIM__REQUEST__BODY_POST)
        check_memory_written_unseen();
}

void rank_order_after(const Acsim__Request *request)
{
    if (meets_ranks(request))
        check_host_hears_ranks(request->body_case != ACSIM__REQUEST__BODY_GROUP_EXCHANGE);
}

void rank_order_finish(void)
{
    send_accesses();
    if (ever_sent)
        connection_call(REQUEST(ACCESSES, accesses, PB(Accesses, accesses, .n_list = 0)), NULL);
}
