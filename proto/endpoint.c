#include "endpoint.h"

#include "acsim.pb-c.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char *absolute_setting(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

void endpoint_folder(char folder[PATH_MAX])
{
    const char *runtime = absolute_setting("XDG_RUNTIME_DIR"), *temporary = absolute_setting("TMPDIR");
    struct stat status;
    /* su and sudo can leave another user's runtime folder in the environment. */
    if (runtime && stat(runtime, &status) == 0 && status.st_uid == geteuid())
        snprintf(folder, PATH_MAX, "%s/acsim", runtime);
    else
        snprintf(folder, PATH_MAX, "%s/acsim-%u", temporary ? temporary : "/tmp", geteuid());
}

bool endpoint_path(const char *given, char path[PATH_MAX])
{
    char folder[PATH_MAX] = "", name[64];
    given = given ? given : getenv("ACSIM_SOCKET");
    if (!given || !*given) {
        endpoint_folder(folder);
        snprintf(name, sizeof name, "%s-%d.sock", ACSIM_VERSION, ACSIM__VERSION__VERSION_CURRENT);
        given = name;
    } else if (given[0] != '/' && !getcwd(folder, sizeof folder)) {
        return false;
    }
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", given) < PATH_MAX;
}

static const char *folder_of(const char *path, char copy[PATH_MAX])
{
    snprintf(copy, PATH_MAX, "%s", path);
    return dirname(copy);
}

bool endpoint_prepare_folder(const char *path)
{
    char copy[PATH_MAX];
    const char *folder = folder_of(path, copy);
    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || stat(folder, &status) != 0)
        return false;
    errno = EPERM;
    return (status.st_uid == geteuid() || status.st_uid == 0) &&
           (!(status.st_mode & S_IWOTH) || status.st_mode & S_ISVTX);
}

/* A path too long for sockaddr_un goes through a descriptor of its folder. */
static int open_socket(const char *path, int (*attach)(int, const struct sockaddr *, socklen_t))
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder = -1, length = snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (length >= (int)sizeof address.sun_path) {
        char copy[PATH_MAX];
        folder = open(folder_of(path, copy), O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0)
            return -1;
        length = snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d%s", folder, strrchr(path, '/'));
    }
    errno = ENAMETOOLONG;
    int result = length < (int)sizeof address.sun_path ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    bool attached = result >= 0 && attach(result, (const struct sockaddr *)&address, sizeof address) == 0;
    int error = errno;
    if (folder >= 0)
        close(folder);
    if (result >= 0 && !attached)
        close(result);
    errno = error;
    return attached ? result : -1;
}

static int connect_to_own(int socket, const struct sockaddr *address, socklen_t size)
{
    if (connect(socket, address, size) != 0)
        return -1;
    errno = EPERM;
    return endpoint_peer(socket) < 0 ? -1 : 0;
}

static int bind_and_listen(int socket, const struct sockaddr *address, socklen_t size)
{
    return fchmod(socket, 0600) == 0 && bind(socket, address, size) == 0 ? listen(socket, SOMAXCONN) : -1;
}

int endpoint_connect(const char *path)
{
    return open_socket(path, connect_to_own);
}

int endpoint_listen(const char *path)
{
    return open_socket(path, bind_and_listen);
}

pid_t endpoint_peer(int socket)
{
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 || peer.uid != geteuid())
        return -1;
    return peer.pid;
}
