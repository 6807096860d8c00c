#ifndef DAEMON_EVENT_H
#define DAEMON_EVENT_H

#include "object.h"

extern const struct object_type event_type;

/* A handle for the calling client on another's event. NULL, with call->failure set, on failure. */
struct object *event_alias(struct call *call, struct rank *rank, struct object *event);

Acsim__Code handle_event_create(struct call *call, const Acsim__Handle *request);
Acsim__Code handle_event_record(struct call *call, const Acsim__EventOnStream *request);
Acsim__Code handle_event_wait(struct call *call, const Acsim__EventOnStream *request);
Acsim__Code handle_event_synchronize(struct call *call, const Acsim__Handle *request);

#endif
