#ifndef DAEMON_EVENT_H
#define DAEMON_EVENT_H

#include "call.h"

Acsim__Code handle_event_create(struct call *call, const Acsim__Handle *request);
Acsim__Code handle_event_record(struct call *call, const Acsim__EventOnStream *request);
Acsim__Code handle_event_wait(struct call *call, const Acsim__EventOnStream *request);
Acsim__Code handle_event_synchronize(struct call *call, const Acsim__Handle *request);

#endif
