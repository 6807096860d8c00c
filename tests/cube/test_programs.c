/* Whole programs, built and run as a user does. */
#include "support/process.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(programs, .init = scratch_enter, .fini = scratch_leave, .timeout = 300);

Test(programs, fused_attention_matches_its_reference)
{
    build_program("client/examples/attention.asc", "attention", "-Wall -Wextra -Werror");
    struct command run = run_command("acsim run ./attention");
    assert_status(run, 0);
    expect_output(run, "matches the reference");
    cr_expect(strstr(run.output, "warning") == NULL, "%s", run.output);
}

Test(programs, dav_3510_refuses_cube_calls_when_compiling)
{
    struct command run = run_command("acsim cc --npu-arch=dav-3510 -c \"$SOURCE/client/examples/attention.asc\"");
    assert_status(run, 1);
    expect_output(run, "acsim does not implement the cube unit of dav-3510");
}
