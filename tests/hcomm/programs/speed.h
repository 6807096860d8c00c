/* What the two sides of the Hcomm benchmark share. Each has two ranks, and rank 0 prints seconds, one to a line. */
#ifndef PROGRAMS_SPEED_H
#define PROGRAMS_SPEED_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 9, BOUNCES = 40000, SMALL_WRITES = 1000, LARGEST = 64 << 20 };

struct writes {
    size_t size;
    int at_once; /* posted before the sender waits */
    int repeats; /* of that, in a batch */
};

static const struct writes MEBIBYTE = {1 << 20, 1, 200}, LARGE = {LARGEST, 1, 2}, WORDS = {8, SMALL_WRITES, 20};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median batch after a warm-up, divided by the `steps` in it. */
static double time_batches(void (*batch)(const struct writes *writes), const struct writes *writes, int steps)
{
    double seconds[BATCHES];
    batch(writes);
    for (int i = 0; i < BATCHES; i++) {
        double start = now();
        batch(writes);
        seconds[i] = (now() - start) / steps;
    }
    qsort(seconds, BATCHES, sizeof seconds[0], compare_seconds);
    return seconds[BATCHES / 2];
}

static void print_writes(void (*batch)(const struct writes *writes), const struct writes *writes)
{
    printf("%g\n", time_batches(batch, writes, writes->repeats));
}

#endif
