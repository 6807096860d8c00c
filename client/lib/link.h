/* Reaching acsimd: connecting, starting one, and plain blocking requests. */
#ifndef LIB_LINK_H
#define LIB_LINK_H

#include "arena.h"
#include "frame.h"
#include "lib/call.h"
#include "messages.h"

struct link {
    int socket;
    int memory; /* the descriptor of device memory, or -1 */
    struct frame_buffer input;
    Acsim__Welcome welcome;
};

/* One attempt. After ACSIM_ERR_DAEMON, `*absent` says whether there simply is no daemon (yet, or any more). */
acsim_status link_open(struct link *link, const char *path, bool maps_memory, uint64_t job, bool *absent);

/* The reply lives in `arena`. For a link with no other request under way. */
acsim_status link_ask(struct link *link, Acsim__Request *request, struct arena *arena, Acsim__Reply **reply);

void link_close(struct link *link);

/* Turns an error reply into this thread's last error. */
acsim_status status_of_reply(const Acsim__Reply *reply);

/* Starts `acsimd --background --socket PATH` with further `options`, which end in NULL. The program is in `folder`,
 * relative to the folder of this code. Succeeds too if another daemon has won the socket. */
acsim_status start_daemon(const char *folder, const char *path, const char *const *options);

#endif
