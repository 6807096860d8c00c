#include "server.h"

#include "client.h"
#include "collective.h"
#include "core/wait.h"
#include "endpoint.h"
#include "log.h"
#include "run.h"
#include "stream.h"
#include "word.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_CLIENTS = 1024, SPARE_DESCRIPTORS = 32, FIRST_CLIENT_MS = 10000 };

struct server server;

static char socket_path[PATH_MAX], lock_path[PATH_MAX + 8];
static int listener;
static uint32_t client_limit;
static uv_poll_t listener_poll;
static uv_prepare_t before_sleep;
static uv_timer_t idle_timer;
static uv_signal_t stop_signals[2];
static bool stopping;

/* Held for life: it decides who may bind or unlink the socket. */
static bool take_lock(void)
{
    for (;;) {
        int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        struct stat held, named;
        if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0 || fstat(lock, &held) != 0)
            return false;
        /* A daemon on its way out may have unlinked the file that we opened. */
        if (stat(lock_path, &named) == 0 && named.st_ino == held.st_ino)
            return true;
        close(lock);
    }
}

static bool remove_stale_socket(void)
{
    struct stat status;
    if (lstat(socket_path, &status) != 0)
        return true;
    errno = EEXIST;
    return S_ISSOCK(status.st_mode) && unlink(socket_path) == 0;
}

int server_listen(const char *path)
{
    snprintf(socket_path, sizeof socket_path, "%s", path);
    snprintf(lock_path, sizeof lock_path, "%s.lock", path);
    if (!endpoint_prepare_folder(path)) {
        log_line(LOG_ERROR, "cannot use the folder of %s: %s", path,
                 errno == EPERM ? "another user owns it or can write to it" : strerror(errno));
        return EXIT_FAILURE;
    }
    if (!take_lock()) {
        bool taken = errno == EWOULDBLOCK;
        log_line(LOG_ERROR, "cannot lock %s: %s", lock_path,
                 taken ? "another acsimd has this socket" : strerror(errno));
        return taken ? DAEMON_EXIT_TAKEN : EXIT_FAILURE;
    }
    if (!remove_stale_socket() || (listener = endpoint_listen(path)) < 0) {
        log_line(LOG_ERROR, "cannot listen at %s: %s", path, strerror(errno));
        unlink(lock_path);
        return EXIT_FAILURE;
    }
    return 0;
}

static void stop(void)
{
    if (stopping)
        return;
    stopping = true;
    unlink(socket_path);
    unlink(lock_path);
    uv_close((uv_handle_t *)&listener_poll, NULL);
    close(listener);
    clients_close_all();
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)handle;
    log_line(LOG_INFO, "stopping on %s", strsignal(number));
    stop();
}

static void on_idle(uv_timer_t *timer)
{
    (void)timer;
    if (server.client_count == 0)
        stop();
}

void server_client_left(void)
{
    if (server.client_count == 0 && server.idle_exit_ms >= 0 && !stopping)
        uv_timer_start(&idle_timer, on_idle, server.idle_exit_ms, 0);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)poll, (void)status, (void)events;
    int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0)
        return;
    pid_t pid = endpoint_peer(socket);
    if (pid < 0)
        client_refuse(socket, CODE(DAEMON), "this acsimd belongs to another user");
    else if (server.client_count >= client_limit)
        client_refuse(socket, CODE(LIMIT), "acsimd already serves as many clients as it can");
    else
        client_accept(socket, pid);
}

static bool has_events(void *argument)
{
    (void)argument;
    return poll(&(struct pollfd){uv_backend_fd(&server.loop), POLLIN}, 1, 0) != 0;
}

/* Handlers only mark what has become possible. Doing it here keeps them from calling into each other. */
static void settle(uv_prepare_t *prepare)
{
    (void)prepare;
    do {
        streams_advance();
        calls_resume();
    } while (streams_advance() || clients_settle());
    /* Requests come in runs, and waking from sleep costs more than serving one. */
    if (server.served)
        wait_yielding(has_events, NULL);
    server.served = false;
}

static uint32_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    /* A client takes a socket and a pidfd. */
    rlim_t clients = limit.rlim_cur > SPARE_DESCRIPTORS ? (limit.rlim_cur - SPARE_DESCRIPTORS) / 2 : 1;
    return clients < MAX_CLIENTS ? clients : MAX_CLIENTS;
}

static void close_handle(uv_handle_t *handle, void *argument)
{
    (void)argument;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void server_run(void (*on_ready)(void))
{
    client_limit = raise_descriptor_limit();
    calls_init();
    deadlocks_init();
    word_tasks_init();
    runs_init();
    collectives_init();
    uv_poll_init(&server.loop, &listener_poll, listener);
    uv_poll_start(&listener_poll, UV_READABLE, on_connection);
    uv_prepare_init(&server.loop, &before_sleep);
    uv_prepare_start(&before_sleep, settle);
    uv_unref((uv_handle_t *)&before_sleep);
    uv_timer_init(&server.loop, &idle_timer);
    uv_unref((uv_handle_t *)&idle_timer);
    if (server.idle_exit_ms >= 0)
        uv_timer_start(&idle_timer, on_idle, server.idle_exit_ms + FIRST_CLIENT_MS, 0);
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&server.loop, &stop_signals[i]);
        uv_signal_start(&stop_signals[i], on_signal, i ? SIGINT : SIGTERM);
        uv_unref((uv_handle_t *)&stop_signals[i]);
    }
    on_ready();

    uv_run(&server.loop, UV_RUN_DEFAULT);
    uv_walk(&server.loop, close_handle, NULL);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    uv_loop_close(&server.loop);
}
