/* What IPC memory, notifies and IPC events have in common. */
#ifndef ACL_SHARING_H
#define ACL_SHARING_H

#include "state.h"

/* Keys travel as text, of at most this size. */
enum { ACL_KEY_SIZE = 64 };

void acl_key_format(uint64_t key, char text[ACL_KEY_SIZE]);
aclError acl_key_parse(const char *text, uint64_t *key);
aclError acl_check_key_room(const char *key, size_t len);

/* Imports on the thread's device, and with `with_peer_access` enables that towards the owner's. */
aclError acl_import(uint64_t key, bool with_peer_access, acsim_import **imported, acsim_addr *address);

#endif
