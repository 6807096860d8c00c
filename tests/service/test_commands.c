/* The installed commands and the examples, used as the README says. */
#include "support/process.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <unistd.h>

/* Private daemons go in the scratch folder too. */
static void set_up(void)
{
    scratch_enter();
    char *scratch = get_current_dir_name();
    setenv("XDG_RUNTIME_DIR", scratch, 1);
    free(scratch);
}

TestSuite(commands, .init = set_up, .fini = scratch_leave, .timeout = 300);

static int occurrences(const char *text, const char *fragment)
{
    int count = 0;
    for (; (text = strstr(text, fragment)); text++)
        count++;
    return count;
}

Test(commands, the_demo_matches_its_reference_and_leaves_nothing_behind)
{
    build_program("client/examples/sharded_softmax.asc", "demo", "--npu-arch=dav-3510 -Wall -Wextra -Werror");
    struct command run = run_command("acsim run -n 4 ./demo");
    assert_status(run, 0);
    cr_expect(occurrences(run.output, "matches the reference") == 4 && occurrences(run.output, "\n") == 4, "%s",
              run.output);
    run = run_command("acsim run -n 11 ./demo");
    assert_status(run, 0);
    cr_expect_str_empty(run_command("ls -A acsim").output);
}

Test(commands, plain_c_ranks_run_against_a_service)
{
    build_program("client/examples/ring.c", "ring", "-Wall -Wextra -Werror");
    struct command run =
        run_command("acsimd --background && for r in 0 1 2; do RANK=$r WORLD_SIZE=3 ./ring & done; wait");
    expect_output(run, "rank 0 got \"hello from rank 2\"");
    expect_output(run, "rank 2 got \"hello from rank 1\"");
    run = run_command("acsimd --background");
    assert_status(run, 3);
    expect_output(run, "another acsimd has this socket");
}

Test(commands, a_kernel_called_as_a_function_needs_no_daemon)
{
    build_program("tests/programs/plain_call.asc", "plain", "");
    struct command run = run_command("./plain");
    assert_status(run, 0);
    cr_expect_str_eq(run.output, "0 0.5 4.5 480.5\n");
    cr_expect(daemon_pid() == 0);

    run = run_command("ACSIM_REPORT='报告 \"1\".json' ./plain overflow");
    assert_status(run, 66);
    expect_output(run, "plain_call.asc:25: error: Mul: ");
    json_t *finding = json_loads(run_command("head -n 1 报告*").output, 0, NULL);
    cr_assert(finding);
    cr_expect_str_eq(json_string_value(json_object_get(finding, "class")), "local-overflow");
    cr_expect(json_integer_value(json_object_get(finding, "line")) == 25);
    json_decref(finding);
}

Test(commands, programs_that_start_at_once_share_one_daemon)
{
    build_program("tests/programs/rank.c", "rank", "");
    /* They meet only if they reach the same daemon, and $(...) returns only if that has let go of the pipe. */
    struct command run = run_command("echo \"$(for r in $(seq 0 7); do RANK=$r WORLD_SIZE=8 ./rank & done; wait)\"");
    cr_expect(occurrences(run.output, " of 8\n") == 8, "%s", run.output);

    pid_t first = daemon_pid();
    cr_assert(first > 0);
    run = run_command("kill -KILL %d && ./rank alone", first);
    assert_status(run, 0);
    cr_expect(daemon_pid() > 0 && daemon_pid() != first);
}

Test(commands, a_started_daemon_exits_when_idle_and_a_long_socket_path_works)
{
    build_program("tests/programs/rank.c", "rank", "");
    struct command run = run_command("export ACSIM_SOCKET=\"$PWD/a $(printf 'long%%.0s' $(seq 40))/socket\"\n"
                                     "./rank alone && test -S \"$ACSIM_SOCKET\" || exit\n"
                                     "flock \"$ACSIM_SOCKET.lock\" ls -A a\\ long*");
    assert_status(run, 0);
    cr_expect_str_eq(run.output, "rank 0 of 2\n");
}

Test(commands, run_fails_when_a_rank_does_or_an_error_was_hidden)
{
    build_program("tests/programs/rank.c", "rank", "");
    struct command run = run_command("acsim run -n 3 ./rank fail-early");
    assert_status(run, 7);
    expect_output(run, "rank 1 exited with status 7");
    cr_expect(occurrences(run.output, "[peer-lost]") == 2, "%s", run.output);

    run = run_command("acsim run -n 3 ./rank stay-away");
    assert_status(run, 1);
    expect_output(run, "rank 0: acsim_group_join waits for rank 1 to join group \"meeting\"");

    run = run_command("acsim run ./rank hide-error");
    assert_status(run, 66);
    expect_output(run, "[gm-out-of-bounds]");

    run = run_command("acsim run -n 2 ./missing");
    assert_status(run, 127);
    expect_output(run, "cannot run ./missing: No such file");
    run = run_command("acsim run -n 0 ./rank");
    assert_status(run, 2);
    cr_expect_str_empty(run_command("ls -A acsim").output);
}

Test(commands, status_shows_who_waits_for_what_and_starts_nothing)
{
    build_program("tests/programs/rank.c", "rank", "");
    struct command run = run_command("acsim status");
    expect_output(run, "no acsimd is running");
    cr_expect(daemon_pid() == 0);

    run = run_command("acsimd --background --devices 3 --memory 1G || exit\n"
                      "./rank >/dev/null & until acsim status | grep -q 'waits for'; do :; done\n"
                      "acsim status >text; acsim status --json; RANK=1 WORLD_SIZE=2 ./rank >/dev/null; wait $!");
    assert_status(run, 0);
    json_t *status = json_loads(run.output, 0, NULL);
    int devices = 0, line = 0;
    json_int_t bytes = 0;
    cr_expect(json_unpack(status, "{s:[{s:i, s:[{s:[{s:I, s:[{s:i}]}]}]}]}", "daemons", "devices", &devices, "clients",
                          "ranks", "bytes", &bytes, "waits", "line", &line) == 0,
              "%s", run.output);
    cr_expect(devices == 3 && bytes == 3 << 20 && line > 0);
    json_decref(status);
    run = run_command("cat text");
    expect_output(run, "of 1024 MiB in use, 1 clients");
    expect_output(run, "acsim_group_join waits for rank 1 to join group \"meeting\"");
}

Test(commands, the_daemon_names_a_bad_option_and_keeps_off_other_files)
{
    struct command run = run_command("acsimd --memory lots");
    assert_status(run, 2);
    expect_output(run, "--memory takes a size");
    run = run_command("echo precious >file; acsimd --socket file; cat file");
    expect_output(run, "File exists\nprecious");
}
