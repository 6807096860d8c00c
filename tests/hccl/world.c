#include "world.h"

#include <acsim/acsim.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_RANKS = 64 };

static struct {
    HcclRootInfo root;
    uint32_t size;
    void (*body)(struct rank *rank);
    void (*alone)(void);
} world;

void world_start(void)
{
    daemon_start_with("--devices 64");
}

void check_at(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s; last error: %s\n", file, line, text, acsim_last_error());
    _exit(99);
}

float *device_floats(size_t count, float value)
{
    void *device = NULL;
    float host[count];
    for (size_t i = 0; i < count; i++)
        host[i] = value;
    OK(aclrtMalloc(&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMemcpy(device, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE));
    return device;
}

float first_float(const float *device)
{
    float value = 0;
    OK(aclrtMemcpy(&value, sizeof value, device, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

static void *live(void *id)
{
    struct rank rank = {(uintptr_t)id, world.size};
    OK(aclrtSetDevice((int32_t)rank.id));
    OK(aclrtCreateStream(&rank.stream));
    OK(HcclCommInitRootInfo(rank.size, &world.root, rank.id, &rank.comm));
    world.body(&rank);
    if (rank.comm)
        OK(HcclCommDestroy(rank.comm));
    OK(aclrtResetDevice((int32_t)rank.id));
    return NULL;
}

static void enter_process(void)
{
    dup2(open("output", O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
    OK(aclInit(NULL));
}

static int host_one_rank(void *id)
{
    enter_process();
    live(id);
    return acsim_exit_status(0);
}

static int host_all_ranks(void *argument)
{
    (void)argument;
    pthread_t threads[MAX_RANKS];
    uint32_t size = world.size;
    enter_process();
    for (uintptr_t id = 0; id < size; id++)
        OK(pthread_create(&threads[id], NULL, live, (void *)id));
    for (uint32_t id = 0; id < size; id++)
        pthread_join(threads[id], NULL);
    return acsim_exit_status(0);
}

static int host_no_rank(void *argument)
{
    (void)argument;
    enter_process();
    world.alone();
    return acsim_exit_status(0);
}

static struct command run_children(uint32_t count, int (*body)(void *argument))
{
    pid_t children[MAX_RANKS];
    close(creat("output", 0600));
    for (uintptr_t id = 0; id < count; id++)
        children[id] = start_child(body, (void *)id);
    int highest = 0;
    for (uint32_t id = 0; id < count; id++) {
        int status = wait_for_child(children[id]);
        highest = status > highest ? status : highest;
    }
    return (struct command){highest, run_command("cat output").output};
}

struct command run_world(uint32_t size, enum hosting hosting, void (*body)(struct rank *rank))
{
    world.size = size;
    world.body = body;
    OK(HcclGetRootInfo(&world.root));
    return hosting == AS_THREADS ? run_children(1, host_all_ranks) : run_children(size, host_one_rank);
}

struct command run_alone(void (*body)(void))
{
    world.alone = body;
    return run_children(1, host_no_rank);
}
