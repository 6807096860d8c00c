#include "acl/fixture.h"

#include <acsim/core.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

aclrtStream stream;
uint32_t *counter;
static sem_t gate;

void check_result(aclError result, aclError expected, const char *call, int line)
{
    if (result == expected)
        return;
    const char *cause = aclGetRecentErrMsg();
    cr_assert_fail("line %d: %s gave %d, not %d (%s)", line, call, result, expected, cause ? cause : "no message");
}

void acl_start(void)
{
    daemon_start();
    cr_redirect_stderr();
    setenv("ACSIM_REPORT", "findings.json", 1);
    sem_init(&gate, 0, 0);
    OK(aclrtSetDevice(0));
    OK(aclrtCreateStream(&stream));
    counter = device_bytes(sizeof *counter);
    OK(aclrtMemset(counter, sizeof *counter, 0, sizeof *counter));
}

void acl_stop(void)
{
    open_gate();
    aclrtResetDeviceForce(0);
    daemon_stop();
}

void *device_bytes(size_t size)
{
    void *pointer = NULL;
    OK(aclrtMalloc(&pointer, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return pointer;
}

void *pinned_bytes(size_t size)
{
    void *pointer = NULL;
    OK(aclrtMallocHost(&pointer, size));
    return pointer;
}

uint32_t read_word(const uint32_t *word)
{
    uint32_t value = 0;
    OK(aclrtMemcpy(&value, sizeof value, word, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

struct digit {
    uint32_t *counter;
    uint32_t value;
};

static void digit_kernel(const void *args)
{
    const struct digit *digit = args;
    *digit->counter = *digit->counter * 10 + digit->value;
}

aclError append_digit(aclrtStream on, uint32_t digit)
{
    struct digit args = {counter, digit};
    return acsim_acl_launch(on, &(acsim_kernel){"digit", digit_kernel, &args, sizeof args, .blocks = 1});
}

static void failing_kernel(const void *args)
{
    (void)args;
    acsim_unsupported("what this test asks for");
}

aclError launch_failing_kernel(aclrtStream on)
{
    return acsim_acl_launch(on, &(acsim_kernel){"failing", failing_kernel, .blocks = 1});
}

static void wait_at_gate(void *semaphore)
{
    while (sem_wait(semaphore) != 0) {
    }
}

void close_gate(aclrtStream on)
{
    OK(aclrtLaunchHostFunc(on, wait_at_gate, &gate));
}

void open_gate(void)
{
    sem_post(&gate);
}

bool reported(const char *fragment)
{
    return strstr(run_command("cat findings.json").output, fragment) != NULL;
}

static void *run_body(void *body)
{
    (*(void (**)(void))body)();
    return NULL;
}

void on_another_thread(void (*body)(void))
{
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, run_body, &body) == 0);
    pthread_join(thread, NULL);
}
