/* What the ACL calls cost over the memcpy or the libacsim call that does their work. */
#include "bench/bench.h"
#include "support/process.h"

#include <acl/acl.h>
#include <acsim/acl_bridge.h>
#include <acsim/acsim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 48 << 20, ROW = 1000, LAUNCHES = 32 };

static aclrtStream stream;
static void *device, *pinned, *pageable;
static size_t size;

static void require(aclError result)
{
    if (result != ACL_SUCCESS) {
        fprintf(stderr, "%s\n", aclGetRecentErrMsg());
        exit(1);
    }
}

static void plain_copy(void *from)
{
    memcpy(pageable, from, size);
}

static void copy_at_once(void *from)
{
    require(aclrtMemcpy(device, LARGEST, from, size, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void copy_in_stream(void *from)
{
    require(aclrtMemcpyAsync(device, LARGEST, from, size, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    require(aclrtSynchronizeStream(stream));
}

static void copy_rows(void *from)
{
    require(aclrtMemcpy2dAsync(device, ROW + 24, from, ROW, ROW, size / ROW, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    require(aclrtSynchronizeStream(stream));
}

static void do_nothing(const void *args)
{
    (void)args;
}

static acsim_kernel empty = {"empty", do_nothing, .blocks = 1};

static void launch_natively(void *kernel)
{
    for (int i = 0; i < LAUNCHES; i++)
        require(acsim_launch(stream, kernel));
    require(acsim_synchronize(stream));
}

static void queue_launches(const acsim_kernel *kernel)
{
    for (int i = 0; i < LAUNCHES; i++)
        require(acsim_acl_launch(stream, kernel));
}

static void launch_through_acl(void *kernel)
{
    queue_launches(kernel);
    require(aclrtSynchronizeStream(stream));
}

static void replay(void *model)
{
    require(aclmdlRIExecuteAsync(model, stream));
    require(aclrtSynchronizeStream(stream));
}

static void bench_copies(size_t bytes)
{
    const struct {
        const char *name;
        void (*step)(void *from);
        void *from;
    } ways[] = {{"aclrtMemcpy", copy_at_once, pinned},
                {"aclrtMemcpyAsync", copy_in_stream, pinned},
                {"aclrtMemcpyAsync, pageable", copy_in_stream, pageable},
                {"aclrtMemcpy2dAsync", copy_rows, pinned}};
    size = bytes;
    double peer = bench_time(plain_copy, pinned);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        char job[64];
        snprintf(job, sizeof job, "%s, %zu kB", ways[i].name, bytes / 1000);
        bench_row(job, bench_time(ways[i].step, ways[i].from), "memcpy", peer, 0);
    }
}

static void bench_launches(void)
{
    aclmdlRI model;
    require(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    queue_launches(&empty);
    require(aclmdlRICaptureEnd(stream, &model));
    double peer = bench_time(launch_natively, &empty);
    bench_row("32 launches through ACL", bench_time(launch_through_acl, &empty), "libacsim", peer, 0);
    bench_row("32 launches replayed", bench_time(replay, model), "libacsim", peer, 0);
}

int main(void)
{
    daemon_start();
    require(aclrtSetDevice(0));
    require(aclrtCreateStream(&stream));
    require(aclrtMalloc(&device, LARGEST, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMallocHost(&pinned, LARGEST));
    require(aclrtMemset(pinned, LARGEST, 1, LARGEST));
    pageable = malloc(LARGEST);
    bench_copies(60000);
    bench_copies(40000000);
    bench_launches();
    free(pageable);
    require(aclrtResetDevice(0));
    daemon_stop();
    return 0;
}
