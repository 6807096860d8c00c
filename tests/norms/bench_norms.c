/* Tiled SoftMax, LayerNorm and RmsNorm kernels over rows of 1024, against NumPy working in place. */
#include "bench/bench.h"
#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALL = 16 << 10, LARGE = 16 << 20 };

static void compare(const char *job, bool half, size_t count)
{
    const char *type = half ? "fp16" : "fp32";
    double seconds = printed_seconds(run_command("%s %s %s %zu", "./tiled", job, type, count));
    double numpy = printed_seconds(
        run_command("%s %s %s %zu", "/usr/bin/python3 \"$SOURCE/tests/norms/numpy_peer.py\"", job, type, count));
    char row[64];
    snprintf(row, sizeof row, "%s %s, 16 %s", job, type, count == LARGE ? "Mi" : "Ki");
    bench_row(row, seconds, "NumPy", numpy, count < LARGE ? 0 : half ? 10 : 2);
}

int main(void)
{
    static const char *const JOBS[] = {"SoftMax", "LayerNorm", "RmsNorm"};
    daemon_start();
    build_program("tests/norms/tiled.asc", "tiled", "-I\"$SOURCE/tests\" \"$SOURCE/tests/bench/bench.c\"");
    for (int i = 0; i < 12; i++)
        compare(JOBS[i % 3], i / 3 % 2, i < 6 ? SMALL : LARGE);
    daemon_stop();
}
