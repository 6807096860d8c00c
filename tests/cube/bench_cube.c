/* A half matmul through LoadData, Mmad and Fixpipe, against OpenBLAS on all the same CPUs. */
#include "bench/bench.h"
#include "support/process.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 2048, TARGET_SIDE = 1024 };

static float a[LARGEST * LARGEST], b[LARGEST * LARGEST], c[LARGEST * LARGEST];

static void multiply(void *argument)
{
    int side = *(int *)argument;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, a, side, b, side, 0, c, side);
}

int main(void)
{
    for (size_t i = 0; i < LARGEST * LARGEST; i++)
        a[i] = b[i] = (float)(i % 5) - 2;
    daemon_start();
    build_program("tests/cube/matmul.asc", "matmul", "-I\"$SOURCE/tests\" \"$SOURCE/tests/bench/bench.c\"");
    for (int side = 256; side <= LARGEST; side *= 2) {
        struct command run = run_command("./matmul %d", side);
        if (run.status != 0) {
            fprintf(stderr, "matmul failed:\n%s", run.output);
            return EXIT_FAILURE;
        }
        char row[64];
        snprintf(row, sizeof row, "half matmul %d^3, LoadData and Mmad", side);
        bench_row(row, strtod(run.output, NULL), "sgemm", bench_time(multiply, &side), side == TARGET_SIDE ? 0.5 : 0);
    }
    daemon_stop();
}
