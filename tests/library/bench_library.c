/* AscendQuant, Sum and Exp from launch to the end of the wait, as built-in and as Ascend C kernels, against NumPy. */
#include "bench/bench.h"
#include "library/bench_input.h"
#include "support/process.h"

#include <acsim/acsim.h>
#include <stdio.h>

enum { SMALL = 16 << 10, LARGE = 16 << 20 };

struct launch {
    acsim_stream *stream;
    const char *name;
    const void *args;
    size_t args_size;
    double seconds;
};

static void check(acsim_status status)
{
    if (status != ACSIM_OK) {
        fprintf(stderr, "%s\n", acsim_last_error());
        abort();
    }
}

static void launch_and_wait(void *argument)
{
    const struct launch *launch = argument;
    check(acsim_launch_builtin(launch->stream, launch->name, launch->args, launch->args_size));
    check(acsim_synchronize(launch->stream));
}

static void compare(const struct launch *launch, acsim_dtype type, size_t count)
{
    const char *type_name = type == ACSIM_F16 ? "fp16" : "fp32";
    double seconds[] = {launch->seconds,
                        printed_seconds(run_command("%s %s %s %zu", "./tiled", launch->name, type_name, count))};
    double numpy = printed_seconds(run_command(
        "%s %s %s %zu", "/usr/bin/python3 \"$SOURCE/tests/library/numpy_peer.py\"", launch->name, type_name, count));
    for (int i = 0; i < 2; i++) {
        char row[64];
        snprintf(row, sizeof row, "%s %s, 16 %s, %s", launch->name, type_name, count == LARGE ? "Mi" : "Ki",
                 i ? "Ascend C" : "built in");
        bench_row(row, seconds[i], "NumPy", numpy, count < LARGE ? 0 : type == ACSIM_F16 ? 10 : 2);
    }
}

static void compare_all(acsim_device *device, acsim_stream *stream, acsim_dtype type, size_t count)
{
    size_t size = type == ACSIM_F16 ? 2 : 4;
    acsim_addr x, y;
    check(acsim_malloc(device, count * size, &x));
    check(acsim_malloc(device, count * size, &y));
    void *input = bench_input(count, size);
    check(acsim_write(x, input, count * size));
    free(input);

    acsim_quant_args quant = {y, x, count, type, .scale = 2, .offset = 0.9F};
    acsim_sum_args sum = {y, x, count / ROW, ROW, .type = type};
    acsim_exp_args exp = {y, x, count, type, TAYLOR_LEVEL};
    struct launch launches[] = {
        {stream, "quant", &quant, sizeof quant}, {stream, "sum", &sum, sizeof sum}, {stream, "exp", &exp, sizeof exp}};
    /* These first: for a second after a large process exits, a virtual machine's memory is slower. */
    for (int i = 0; i < 3; i++)
        launches[i].seconds = bench_time(launch_and_wait, &launches[i]);
    for (int i = 0; i < 3; i++)
        compare(&launches[i], type, count);
    check(acsim_free(x));
    check(acsim_free(y));
}

int main(void)
{
    daemon_start();
    build_program("tests/library/tiled.asc", "tiled", "-I\"$SOURCE/tests\" \"$SOURCE/tests/bench/bench.c\"");
    acsim_device *device;
    acsim_stream *stream;
    check(acsim_device_open(0, NULL, &device));
    check(acsim_stream_create(device, &stream));
    for (int i = 0; i < 4; i++)
        compare_all(device, stream, i % 2 ? ACSIM_F16 : ACSIM_F32, i < 2 ? SMALL : LARGE);
    check(acsim_device_close(device));
    daemon_stop();
}
