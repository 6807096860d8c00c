/* Memory and events that one process offers under a key, and others take up. */
#ifndef DAEMON_SHARE_H
#define DAEMON_SHARE_H

#include "call.h"

Acsim__Code handle_share_export(struct call *call, const Acsim__ShareExport *request);
Acsim__Code handle_share_admit(struct call *call, const Acsim__ShareAdmit *request);
Acsim__Code handle_share_import(struct call *call, const Acsim__ShareImport *request);

#endif
