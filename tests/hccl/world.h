/* Runs a function on every rank of a communicator, away from the test's own process. */
#ifndef HCCL_WORLD_H
#define HCCL_WORLD_H

#include "support/process.h"

#include <hccl/hccl.h>

struct rank {
    uint32_t id;
    uint32_t size;
    HcclComm comm;
    aclrtStream stream;
};

enum hosting { AS_PROCESSES, AS_THREADS };

/* Gives the highest status of the ranks' processes, and all that they printed. */
struct command run_world(uint32_t size, enum hosting hosting, void (*body)(struct rank *rank));
/* The same for one process that sets up nothing. */
struct command run_alone(void (*body)(void));

void world_start(void);

/* For a rank: ends its process with status 99, and a line that says why. */
#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == 0)
void check_at(bool holds, const char *text, const char *file, int line);

/* Holding `count` copies of `value`. */
float *device_floats(size_t count, float value);
float first_float(const float *device);

#define expect_clean(run)                                                                                              \
    do {                                                                                                               \
        struct command ran = (run);                                                                                    \
        cr_expect(ran.status == 0 && !*ran.output, "status %d:\n%s", ran.status, ran.output);                          \
    } while (0)

#endif
