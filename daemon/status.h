#ifndef DAEMON_STATUS_H
#define DAEMON_STATUS_H

#include "call.h"

Acsim__Code handle_status(struct call *call, const Acsim__Empty *request);

#endif
