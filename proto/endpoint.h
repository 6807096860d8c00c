/* Where a daemon's socket is. Functions that fail set errno. */
#ifndef PROTO_ENDPOINT_H
#define PROTO_ENDPOINT_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* acsimd's exit status when another one has the socket. */
enum { DAEMON_EXIT_TAKEN = 3 };

/* The user's own folder for sockets. It may not exist yet. */
void endpoint_folder(char folder[PATH_MAX]);

/* `given`, or else ACSIM_SOCKET, or else the default; made absolute. */
bool endpoint_path(const char *given, char path[PATH_MAX]);

/* Makes the socket's folder if it is missing. Fails with EPERM where another user could replace the socket. */
bool endpoint_prepare_folder(const char *path);

/* Each gives a close-on-exec socket, or -1. Connecting fails with EPERM if another user listens there. */
int endpoint_connect(const char *path);
int endpoint_listen(const char *path);

/* The process at the other end; -1 if it belongs to another user. It is 0 if it is in another pid namespace. */
pid_t endpoint_peer(int socket);

#endif
