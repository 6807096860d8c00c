/* What a user is told, and how they choose it. A test builds a program once and asks much of it. */
#include "reports/cases.h"
#include "support/process.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(reports, .init = daemon_start, .fini = daemon_stop, .timeout = 120);

#define expect_no_output(command, fragment)                                                                            \
    cr_expect(strstr((command).output, fragment) == NULL, "\"%s\" in:\n%s", fragment, (command).output)

Test(reports, bugs_on_one_device_are_reported_and_their_look_alikes_are_not)
{
    build_cases("device", "-O0");
    check_cases("device");
}

Test(reports, misuse_of_a_channel_is_reported_and_its_look_alikes_are_not)
{
    build_cases("channel", "-O0 --npu-arch=dav-3510");
    check_cases("channel");
}

static void check_pointers(const char *compiler)
{
    setenv("ACSIM_CXX", compiler, 1);
    build_cases("pointers", "");
    check_cases("pointers");
    struct command run = run_command("ACSIM_SUMMARY=1 ./pointers every_form_keeps_its_meaning");
    expect_no_output(run, "raw pointer");
}

static void start_impatient_daemon(void)
{
    setenv("ACSIM_DEADLOCK_SECONDS", "0.001", 1);
    daemon_start();
}

TestSuite(pointers, .init = start_impatient_daemon, .fini = daemon_stop, .timeout = 120);

Test(pointers, raw_accesses_are_checked_with_gcc)
{
    check_pointers("g++");
}

Test(pointers, raw_accesses_are_checked_with_clang)
{
    /* A library with gcc's sanitizers does not mix with clang's. */
    if (*getenv("ACSIM_TEST_CFLAGS"))
        cr_skip_test();
    check_pointers("clang++");
}

Test(pointers, a_unit_that_cannot_be_wrapped_still_builds_and_the_summary_says_so)
{
    struct command run = run_command(
        "cat > rows.asc <<'END'\n"
        "#include <acl/acl.h>\n"
        "__global__ __vector__ void rows(int n) { int grid[2][n]; grid[1][0] = n; (void)grid; }\n"
        "int main() { aclInit(nullptr); aclrtSetDevice(0); rows<<<1>>>(2); return aclrtSynchronizeDevice(); }\n"
        "END\n"
        "acsim cc $ACSIM_TEST_CFLAGS rows.asc -o rows && ACSIM_SUMMARY=1 ./rows");
    assert_status(run, 0);
    expect_output(run, "not every access through a raw pointer was visible in rows");
    expect_no_output(run, "error:");
}

static void check_one_report_for_each_cause(void)
{
    struct command run = run_command("for i in 1 2 3 4 5 6; do ./shapes many_cores 2>&1 | cksum; done | uniq | wc -l");
    cr_expect(strcmp(run.output, "1\n") == 0, "%s different texts", run.output);
    run = run_command("./shapes many_cores");
    assert_status(run, 66);
    expect_output(run, "shapes.asc:19: error: Duplicate: dst writes bytes 64..320 of a UB buffer of 256 bytes, core 2");
    expect_output(run, "in many_cores, launch 1 of its stream, device 0; on 6 of 8 cores; 18 times\n");
    expect_output(run, "shapes.asc:21: error: WaitFlag");
    expect_output(run, "shapes.asc:23: error: GetValue");
    expect_output(run, "\n  on a device: ");
    expect_output(run, "acsim: 3 errors and 0 warnings; checked bounds");

    run = run_command("./shapes three_launches");
    expect_output(run, "acsim: 1 error and 0 warnings, met 2 more times;");
    run = run_command("./shapes others_wait_for_a_failed_core");
    expect_output(run, "acsim: 1 error and 0 warnings;");
}

static void check_that_nothing_found_is_lost(void)
{
    struct command run = run_command("./shapes error_then_abort");
    assert_status(run, 134);
    expect_output(run, "[misaligned]");
    run = run_command("./shapes error_then_crash");
    expect_output(run, "[misaligned]");
    run = run_command("exec 3< <(exec ./shapes error_then_hang 2>&1); head -1 <&3; kill $!");
    expect_output(run, "[misaligned]");
}

static void check_json_and_summary(void)
{
    struct command run = run_command("ACSIM_REPORT=found ./shapes many_cores 2>/dev/null; wc -l < found; cat found");
    expect_output(run, "3\n{\"class\":\"local-overflow\",\"severity\":\"error\",\"file\":");
    expect_output(run, "\"kernel\":\"many_cores\",\"device\":0,\"launch\":1,\"cores\":6,\"times\":18}\n");
    run = run_command("./shapes clean");
    cr_expect(run.status == 0 && !*run.output, "%s", run.output);
    run = run_command("ACSIM_SUMMARY=1 ACSIM_CHECK=0 ./shapes clean");
    expect_output(run, "acsim: 0 errors and 0 warnings; checked only bounds and arguments in 1 launch\n");
}

static void check_suppressions(void)
{
    static const struct {
        const char *file; /* for printf */
        int status;
    } cases[] = {
        {"misaligned shapes.asc:8", 0},
        {"\\xef\\xbb\\xbf# 已知问题\\r\\n\\r\\n  *\\tprograms/sh*.asc:5-9  # 待修复\\r\\n", 0},
        {"overlap x.asc\\rmisaligned shapes.asc\\r", 0},
        {"misaligned shapes.asc:9\\noverlap shapes.asc\\nmisaligned apes.asc", 66},
        {"misalined shapes.asc", 2},
        {"misaligned shapes.asc:x", 2},
        {"misaligned", 2},
        {"m\\0i\\0", 2},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct command run = run_command(
            "printf '%s' > 'known bugs'; ACSIM_SUPPRESS='known bugs' ./shapes one_line_twice", cases[i].file);
        cr_expect(run.status == cases[i].status, "%s: status %d after:\n%s", cases[i].file, run.status, run.output);
    }
    struct command run = run_command("echo '* *' > all; ACSIM_SUPPRESS=all ./shapes many_cores");
    assert_status(run, 66);
    expect_output(run, "acsim: 2 errors and 0 warnings, not counting suppressed ones");

    run = run_command("ACSIM_KERNELS='clean,many_*' ./shapes one_line_twice");
    assert_status(run, 0);
    run = run_command("ACSIM_KERNELS='clean, one_*' ./shapes one_line_twice");
    assert_status(run, 66);
}

static void check_halting(void)
{
    struct command run = run_command("ACSIM_HALT=1 ./shapes one_line_twice");
    assert_status(run, 66);
    expect_output(run, "[misaligned]");
    expect_no_output(run, "went on");
    run = run_command("ACSIM_HALT=1 gdb -nx -batch -ex run -ex backtrace --args ./shapes one_line_twice");
    expect_output(run, "SIGTRAP");
    expect_output(run, " Misalign<float> (x=");
}

Test(reports, a_report_has_its_form_and_follows_the_settings)
{
    build_cases("shapes", "-O0");
    check_one_report_for_each_cause();
    check_that_nothing_found_is_lost();
    check_json_and_summary();
    check_suppressions();
    check_halting();
}
