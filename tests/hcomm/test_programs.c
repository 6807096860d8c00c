/* Whole programs, built and run as a user does: the C++ names, the example, and faults on demand. */
#include "service/ranks.h"

#include <criterion/criterion.h>

static void start_large_daemon(void)
{
    daemon_start_with("--devices 64");
}

TestSuite(programs, .init = start_large_daemon, .fini = daemon_stop, .timeout = 300);

Test(programs, every_overload_forwards_its_arguments)
{
    build_program("tests/hcomm/programs/forwarding.asc", "forwarding", "--npu-arch=dav-3510 -O0 -Wall -Wextra -Werror");
    struct command run = run_command("./forwarding");
    assert_status(run, 0);
    expect_silence(run.output);
}

Test(programs, host_headers_compile_as_c_and_as_cpp14)
{
    struct command build = run_command(
        "eval \"$(acsim env)\" && cd $ASCEND_HOME_PATH/include && printf '#include <%%s>\\n' hcomm_res.h "
        "hcomm/hcomm_{host,res_entity_defs}.h hccl/hccl_{res,rank_graph,channel}.h >$OLDPWD/all.h && cd $OLDPWD && "
        "set -- -Wall -Wextra -Werror -fsyntax-only -I$ASCEND_HOME_PATH/include && cc -std=c11 \"$@\" -xc all.h && "
        "c++ -std=c++14 \"$@\" -include asccomm/asccomm_host.h -xc++ all.h");
    assert_status(build, 0);
}

Test(programs, the_mixture_of_experts_matches_its_reference)
{
    build_program("client/examples/moe_dispatch.asc", "moe", "--npu-arch=dav-3510 -O0 -Wall -Wextra -Werror");
    struct command run = run_command("./moe 64 >out; status=$?; grep -c 'matches the reference' out; sort -V out | "
                                     "tail -n 1; exit $status");
    assert_status(run, 0);
    cr_expect_str_eq(run.output, "64\nrank 63: got 0 tokens from other ranks, output matches the reference\n");
    run = run_command("acsim run --fault delay,reorder --seed 5 ./moe 5");
    assert_status(run, 0);
}

static struct command run_faulty(const char *options, const char *where, const char *scenario)
{
    return run_command("acsim run -n 2 %s ./faulty %s %s", options, where, scenario);
}

static void expect_run(const char *options, const char *where, const char *scenario, int status, const char *output)
{
    struct command run = run_faulty(options, where, scenario);
    cr_expect(run.status == status && (*output ? strstr(run.output, output) != NULL : !*run.output),
              "%s %s %s ended with %d:\n%s", options, where, scenario, run.status, run.output);
}

static void expect_faults_to_bite(const char *where)
{
    const char *stale = "rank 1 exited with status 3";
    expect_run("", where, "relaxed", 0, "");
    expect_run("--fault delay --seed 1", where, "relaxed", 0, "");
    expect_run("--fault delay,reorder --seed 2", where, "strong", 0, "");
    expect_run("--fault reorder --seed 3", where, "relaxed", 3, stale);
    expect_run("--fault reorder --seed 4", where, "two-channels", 3, stale);
    expect_run("--fault delay --seed 5", where, "reuse", 3, stale);
    expect_run("--fault kill=0:3", where, "results", 137, "0,0,");
}

static void expect_seed_to_decide_order(void)
{
    char first[64], replay[64];
    expect_run("", "kernel", "order", 0, "0 1 2 3 4 5 6 7 8 9 10 11\n");
    struct command run = run_faulty("--fault reorder", "kernel", "order");
    char seed[32];
    cr_assert(sscanf(run.output, "acsim run: replay these faults with --seed %31s %63[^\n]", seed, first) == 2, "%s",
              run.output);
    snprintf(replay, sizeof replay, "--fault reorder --seed %s", seed);
    expect_run(replay, "kernel", "order", 0, first);

    snprintf(first, sizeof first, "%s", run_faulty("--fault reorder --seed 1", "kernel", "order").output);
    cr_expect_str_neq(first, run_faulty("--fault reorder --seed 2", "kernel", "order").output);
}

Test(programs, faults_on_demand_fail_just_the_programs_that_rely_on_luck)
{
    build_program("tests/hcomm/programs/faulty.c", "faulty", "-O0");
    expect_faults_to_bite("kernel");
    expect_faults_to_bite("socket");
    expect_seed_to_decide_order();

    /* The other channel goes on, the failed one flushes, and nothing is reported. */
    cr_expect_str_eq(run_faulty("--fault fail=0:3", "kernel", "results").output, "0,0,0x400,0,0x600,");
    cr_expect_str_eq(run_faulty("--fault fail=0:3", "socket", "results").output, "0,0,8,0,8,");
    expect_run("--fault fail=1:3", "kernel", "results", 0, "0,0,0,0,0,");

    struct command run = run_faulty("--fault kill=1:2", "socket", "collectives");
    expect_output(run, "sum 1 done");
    expect_output(run, "[peer-lost]");
    cr_expect(run.status != 0 && !strstr(run.output, "sum 2 done"), "%s", run.output);

    expect_run("--fault fail=0:0", "kernel", "order", 2, "not \"fail=0:0\"");
    expect_run("--fault delay,", "kernel", "order", 2, "--fault takes a list");
    expect_run("--seed -1", "kernel", "order", 2, "--seed takes a number");
}
