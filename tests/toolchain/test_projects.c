/* Projects that find acsim where they expect the vendor's toolkit. */
#include "support/process.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(projects, .init = scratch_enter, .fini = scratch_leave, .timeout = 240);

#define IN_TOOLKIT "eval \"$(acsim env)\"; export ASCFLAGS=\"-O0 $ACSIM_TEST_CFLAGS\" CXXFLAGS=\"$ACSIM_TEST_CFLAGS\"; "

Test(projects, the_asc_language_builds_libraries_and_rebuilds_after_a_header_changes)
{
    struct command first = run_command(IN_TOOLKIT "cp -r \"$SOURCE/tests/toolchain/projects/language\" 'my project' && "
                                                  "cmake -S 'my project' -B build -DCMAKE_ASC_ARCHITECTURES=dav-3510 "
                                                  "-DCMAKE_ASC_RUN_MODE=cpu && make -C build && "
                                                  "env -u LD_LIBRARY_PATH build/program");
    assert_status(first, 0);
    expect_output(first, "value 41, chip 3510, cpu mode 1");

    struct command second =
        run_command(IN_TOOLKIT "echo '#define VALUE 42' >'my project/value.h' && make -C build && build/program");
    assert_status(second, 0);
    expect_output(second, "value 42, chip 3510, cpu mode 1");
    cr_expect(strstr(second.output, "launcher.asc") == NULL, "%s", second.output);
}

static void expect_older_project_runs(const char *settings, const char *mode)
{
    struct command run =
        run_command(IN_TOOLKIT "%s \"$SOURCE/tests/toolchain/projects/older/run.sh\" %s", settings, mode);
    assert_status(run, 0);
    expect_output(run, "every value is right");
}

Test(projects, an_older_project_runs_in_cpu_mode_with_plain_gxx)
{
    expect_older_project_runs("", "cpu");
}

Test(projects, an_older_project_runs_in_sim_mode)
{
    expect_older_project_runs("CMAKE_GENERATOR=Ninja", "sim");
}

Test(projects, an_older_project_runs_in_npu_mode)
{
    expect_older_project_runs("", "npu Ascend950PR_9599");
}

Test(projects, a_program_linked_by_hand_runs_from_a_moved_installation)
{
    struct command run = run_command(
        "cp -a \"$ACSIM_TEST_PREFIX/.\" \"Ann's acsim\" && eval \"$(\"Ann's acsim/bin/acsim\" env)\" && "
        "printf '#include <acl/acl.h>\\nint main(void) { return aclrtSetDevice(0); }' >main.c && "
        "cc $ACSIM_TEST_CFLAGS main.c -I\"$ASCEND_HOME_PATH/acllib/include\" -L\"$ASCEND_HOME_PATH/runtime/lib64\" "
        "-lascendcl -lruntime && ./a.out && ldd a.out && ccec --version");
    assert_status(run, 0);
    expect_output(run, "Ann's acsim/lib");
    expect_output(run, "acsim cc");
}
