/* The checker as a user meets it: compiled programs, streams and the host. */
#include "support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(programs, .init = daemon_start, .fini = daemon_stop, .timeout = 300);

static const char source[] = "tests/programs/checked.asc";

static long line_of(const char *marker)
{
    return strtol(run_command("grep -nE '; // (.*, )?%s(,|$)' \"$SOURCE/%s\"", marker, source).output, NULL, 10);
}

/* `text` is what must follow the line that `marker` is on. */
static void expect_line(const char *scene, int status, const char *marker, const char *text)
{
    char expected[256];
    snprintf(expected, sizeof expected, "checked.asc:%ld: %s", line_of(marker), text);
    struct command command = run_command("./checked %s wrong", scene);
    expect_output(command, expected);
    assert_status(command, status);
}

static void expect_pair(const char *scene, int status, const char *text)
{
    struct command right = run_command("./checked %s", scene);
    cr_expect(right.status == 0 && !strstr(right.output, "checked.asc"), "%s: %s", scene, right.output);
    expect_line(scene, status, scene, text);
    struct command unchecked = run_command("ACSIM_CHECK=0 ./checked %s wrong", scene);
    cr_expect(!strstr(unchecked.output, text), "%s: %s", scene, unchecked.output);
}

Test(programs, each_mistake_is_reported_at_its_line_and_its_twin_is_silent)
{
    build_program(source, "checked", "");
    expect_pair("pipes", 66, "error: write-after-write race on UB, dst+0..512, core 0");
    expect_line("pipes", 66, "first side", "DataCopy may still be writing them on pipe MTE2");
    expect_line("pipes", 66, "early flag", "the last MTE2_V flag that was waited for was set here");
    expect_pair("plain_call", 66, "error: write-after-write race on UB");

    for (int i = 0; i < 5; i++) {
        expect_pair("read_back", 66,
                    "error: aclrtMemcpy: reads device memory that a pending launch writes [host-misuse]");
        expect_pair("overwrite", 66, "error: aclrtMemset: writes device memory that a pending launch reads");
        expect_pair("free", 66, "error: aclrtFree: frees device memory that a pending launch reads");
        expect_pair("streams", 66, "error: DataCopyPad: writes device memory that a launch on another stream writes");
    }
}
