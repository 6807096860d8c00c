#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[64];
static pid_t started_daemon;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "test support: %s\n", what);
        abort();
    }
}

static const char *setting(const char *name)
{
    require(getenv(name), "run this through ./dev test, or set ACSIM_TEST_PREFIX and ACSIM_TEST_SOURCE");
    return getenv(name);
}

pid_t start_child(int (*body)(void *argument), void *argument)
{
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0, "fork failed");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int status = body(argument);
        fflush(NULL);
        _exit(status);
    }
    return child;
}

int wait_for_child(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child, "waitpid failed");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct shell {
    const char *line;
    int output;
    bool with_errors;
};

static int run_shell(void *argument)
{
    const struct shell *shell = argument;
    dup2(shell->output, STDOUT_FILENO);
    if (shell->with_errors)
        dup2(shell->output, STDERR_FILENO);
    execlp("bash", "bash", "-c", shell->line, (char *)NULL);
    return 127;
}

struct command run_command(const char *format, ...)
{
    static char *output;
    char *line;
    va_list arguments;
    va_start(arguments, format);
    require(vasprintf(&line, format, arguments) >= 0, "out of memory");
    va_end(arguments);

    struct shell shell = {line, memfd_create("output", MFD_CLOEXEC), true};
    fcntl(shell.output, F_SETFL, O_APPEND);
    int status = wait_for_child(start_child(run_shell, &shell));
    off_t size = lseek(shell.output, 0, SEEK_END);
    free(line);
    free(output);
    output = calloc(1, size + 1);
    require(output && pread(shell.output, output, size, 0) == size, "cannot read a command's output");
    close(shell.output);
    return (struct command){status, output};
}

double printed_seconds(struct command command)
{
    double seconds = strtod(command.output, NULL);
    require(command.status == 0 && seconds > 0, command.output);
    return seconds;
}

void build_program(const char *path, const char *name, const char *flags)
{
    struct command build = run_command("acsim cc $ACSIM_TEST_CFLAGS \"$SOURCE/%s\" %s -o '%s'", path, flags, name);
    require(build.status == 0, build.output);
}

void scratch_enter(void)
{
    snprintf(scratch, sizeof scratch, "/tmp/acsim-test-XXXXXX");
    require(mkdtemp(scratch) && chdir(scratch) == 0, "cannot make a scratch folder");
    char text[8192];
    snprintf(text, sizeof text, "%s/socket", scratch);
    setenv("ACSIM_SOCKET", text, 1);
    snprintf(text, sizeof text, "%s/bin:%s", setting("ACSIM_TEST_PREFIX"), setting("PATH"));
    setenv("PATH", text, 1);
    setenv("SOURCE", setting("ACSIM_TEST_SOURCE"), 1);
}

pid_t daemon_pid(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", scratch);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer = {0};
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    close(connection);
    return peer.pid;
}

void scratch_leave(void)
{
    pid_t daemon = daemon_pid();
    struct pollfd ended = {.fd = daemon ? (int)syscall(SYS_pidfd_open, daemon, 0) : -1, .events = POLLIN};
    if (ended.fd >= 0) {
        kill(daemon, SIGTERM);
        poll(&ended, 1, -1);
        close(ended.fd);
    }
    require(chdir("/") == 0 && run_command("rm -rf '%s'", scratch).status == 0, "cannot remove the scratch folder");
}

void daemon_start_with(const char *options)
{
    scratch_enter();
    char line[512];
    int ready[2];
    require(pipe2(ready, O_CLOEXEC) == 0, "pipe failed");
    snprintf(line, sizeof line, "exec acsimd --ready-fd 1 %s", options ? options : "");
    started_daemon = start_child(run_shell, &(struct shell){line, ready[1], false});
    close(ready[1]);
    require(read(ready[0], line, 1) == 1, "acsimd did not start");
    close(ready[0]);
}

void daemon_start(void)
{
    daemon_start_with(NULL);
}

void daemon_stop(void)
{
    kill(started_daemon, SIGTERM);
    require(wait_for_child(started_daemon) == 0, "acsimd did not end cleanly");
    scratch_leave();
}
