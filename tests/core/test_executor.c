#include "core/core.h"
#include "support/device.h"

#include <criterion/criterion.h>
#include <sched.h>

TestSuite(executor, .timeout = 60);

static atomic_int visits[3][4000];

static void count_visit(const void *args)
{
    (void)args;
    visits[core_kind()][acsim_core_index()]++;
}

Test(executor, every_core_of_a_mixed_launch_runs_once)
{
    struct run_result result =
        run_kernel(count_visit, NULL, (struct run_options){.blocks = 1000, .type = ACSIM_KERNEL_MIX_1_2});
    expect_clean(result);
    for (int i = 0; i < 4000; i++)
        cr_assert(visits[ACSIM_CORE_CUBE][i] == (i < 1000) && visits[ACSIM_CORE_VECTOR][i] == (i < 2000), "core %d", i);
}

static atomic_int turn;

/* Each core waits for a later one, so all must be running at once. */
static void poll_without_calls(const void *args)
{
    (void)args;
    while (turn != acsim_block_num - 1 - acsim_block_idx) {
    }
    turn++;
}

Test(executor, a_bare_polling_loop_does_not_starve_its_writer_on_one_cpu)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert(sched_setaffinity(0, sizeof one, &one) == 0);
    struct run_result result = run_kernel(poll_without_calls, NULL, (struct run_options){.blocks = 6});
    expect_clean(result);
    cr_expect(turn == 6);
}

static bool all_arrived(void *count)
{
    return turn >= *(const int *)count;
}

static void meet(const void *count)
{
    struct core *core = core_enter("Meet", NULL);
    turn++;
    core_wake_waiters(core);
    core_wait(core, &(struct wait){all_arrived, (void *)count, "the other cores", NULL});
}

Test(executor, all_resident_cores_can_wait_for_each_other)
{
    for (int round = 0; round < 50; round++) {
        turn = 0;
        struct run_result result = run_kernel(meet, &(int){48}, (struct run_options){.blocks = 48});
        expect_clean(result);
    }
}

Test(executor, a_wait_that_no_core_can_end_is_a_deadlock)
{
    struct run_result result = run_kernel(meet, &(int){5}, (struct run_options){.blocks = 4});
    expect_finding(result, "deadlock", "Meet: core 0 waits for the other cores");
    turn = 0;
    result = run_kernel(meet, &(int){49}, (struct run_options){.blocks = 49});
    expect_finding(result, "deadlock", "Meet");
    cr_expect(turn == 48);
}

static void fail_while_others_poll(const void *flag)
{
    struct core *core = core_enter("Poll", NULL);
    if (acsim_block_idx == 7)
        core_fail(core, FINDING_BAD_ARGUMENT, "planted");
    for (;;) {
        struct operand operands[] = {gm_operand("src", ACCESS_READ, flag, 4)};
        CORE_ISSUE(core, ACSIM_PIPE_S, FLOW_CONSUME, operands);
    }
}

Test(executor, a_failing_core_stops_those_that_poll)
{
    struct run_result result = run_kernel(fail_while_others_poll, test_gm_alloc(4), (struct run_options){.blocks = 8});
    expect_finding(result, "bad-argument", "Poll: planted, core 7");
    cr_expect(result.errors == 1);
}

enum { WARNING_LINE = __LINE__ + 9 };
static __attribute__((noinline)) void warn(void)
{
    core_warn(CORE_ENTER("Warn"), FINDING_LOST_TAIL, "planted");
}

static void warn_often(const void *count)
{
    for (int i = 0; i < *(const int *)count; i++)
        warn();
}

Test(executor, a_finding_names_its_line_once_for_all_cores)
{
    struct run_result result = run_kernel(warn_often, &(int){3}, (struct run_options){.blocks = 8});
    cr_expect(result.warnings == 1);
    struct source_line source = site_source_line(result.site);
    cr_expect(strstr(source.file, "test_executor.c") && source.line == WARNING_LINE, "%s:%d", source.file, source.line);
}
