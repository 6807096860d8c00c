/* A kernel that only copies, tile by tile through UB, beside memcpy doing the same on one thread. */
#include "bench/bench.h"
#include "support/device.h"

#include <acsim/kernel.h>
#include <stdio.h>
#include <string.h>

struct job {
    uint8_t *from, *to;
    size_t size, tile;
    size_t passes; /* so that the launch does not show */
    bool atomic;
};

static void copy_kernel(const void *args)
{
    const struct job *job = args;
    acsim_local tile = acsim_local_at(ACSIM_UB, NULL);
    if (job->atomic)
        acsim_set_atomic(ACSIM_ATOMIC_ADD, ACSIM_F32);
    for (size_t pass = 0; pass < job->passes; pass++) {
        for (size_t at = 0; at < job->size; at += job->tile) {
            acsim_copy_in(tile, job->from + at, 4, job->tile / 4);
            acsim_copy_out(job->to + at, tile, 4, job->tile / 4);
        }
    }
    acsim_disable_atomic();
}

static void with_acsim(void *job)
{
    run_kernel(copy_kernel, job, (struct run_options){.check_gm = true});
}

static void with_memcpy(void *argument)
{
    static _Alignas(64) uint8_t tile[64 << 10];
    const struct job *job = argument;
    for (size_t pass = 0; pass < job->passes; pass++) {
        for (size_t at = 0; at < job->size; at += job->tile) {
            memcpy(tile, job->from + at, job->tile);
            __asm__ volatile("" : : "r"(tile) : "memory");
            memcpy(job->to + at, tile, job->tile);
        }
    }
}

static void compare(struct job job)
{
    char name[80];
    snprintf(name, sizeof name, "%s %zu KiB in tiles of %zu B", job.atomic ? "atomic add" : "DataCopy", job.size >> 10,
             job.tile);
    bench_row(name, bench_time(with_acsim, &job) / job.passes, "memcpy", bench_time(with_memcpy, &job) / job.passes, 0);
}

int main(void)
{
    static const size_t sizes[] = {128 << 10, 64 << 20}, tiles[] = {256, 4 << 10, 64 << 10};
    for (int s = 0; s < 2; s++) {
        struct job job = {test_gm_alloc(sizes[s]), test_gm_alloc(sizes[s]), sizes[s], .passes = s ? 1 : 256};
        for (int t = 0; t < 3; t++) {
            job.tile = tiles[t];
            compare(job);
        }
        job.atomic = true;
        compare(job);
    }
    return 0;
}
