/* Daemons, commands and programs for tests and benchmarks that act as a user. A failure here aborts the test. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <acsim/base.h>
#include <sys/types.h>

ACSIM_BEGIN_C

/* Makes a scratch folder and enters it, points ACSIM_SOCKET into it, and puts the installed tree's bin on PATH.
 * $SOURCE is the project's root. */
void scratch_enter(void);
/* Ends the daemon at the scratch socket, whoever started it, and removes the folder. */
void scratch_leave(void);

/* scratch_enter, and an acsimd that is ready on return. `options` are shell words, and may be NULL. */
void daemon_start_with(const char *options);
void daemon_start(void);
/* Fails the test unless the daemon was still running and exits cleanly. Then scratch_leave. */
void daemon_stop(void);
/* The process that listens at ACSIM_SOCKET, or 0. */
pid_t daemon_pid(void);

struct command {
    int status;         /* as a shell gives it: 128 + N for signal N */
    const char *output; /* standard output and error; valid until the next command */
};

/* Runs a bash command line to its end. */
__attribute__((format(printf, 1, 2))) struct command run_command(const char *format, ...);

/* The time that a benchmark's command printed. */
double printed_seconds(struct command command);

/* Builds $SOURCE/`path` with `acsim cc`, with the sanitizers of this build, into the scratch folder as ./`name`. */
void build_program(const char *path, const char *name, const char *flags);

/* Runs `body` in a child that dies with the test. The child must not use Criterion; it reports by its status. */
pid_t start_child(int (*body)(void *argument), void *argument);
int wait_for_child(pid_t child);

ACSIM_END_C

#define expect_output(command, fragment)                                                                               \
    cr_expect(strstr((command).output, fragment) != NULL, "no \"%s\" in:\n%s", fragment, (command).output)

#define assert_status(command, expected)                                                                               \
    cr_assert((command).status == (expected), "status %d, not %d:\n%s", (command).status, expected, (command).output)

#endif
