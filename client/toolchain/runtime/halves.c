/* The cube cores' copies of kernels that are compiled once for each kind of core. */
#include <acsim/core.h>
#include <acsim/launch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct cube_half {
    struct cube_half *next;
    void (*entry)(const void *args);
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct cube_half *halves; /* newest first, so a library that is loaded again replaces its old self */

void acsim_cube_half_add(const char *name, void (*entry)(const void *args))
{
    struct cube_half *half = malloc(sizeof *half + strlen(name) + 1);
    if (!half)
        return;
    half->entry = entry;
    strcpy(half->name, name);
    pthread_mutex_lock(&lock);
    LL_PREPEND(halves, half);
    pthread_mutex_unlock(&lock);
}

static void missing_half(const void *args)
{
    (void)args;
    acsim_unsupported("a kernel whose launch is compiled for vector cores only, running on a cube core");
}

void (*acsim_cube_half_find(const char *name))(const void *args)
{
    pthread_mutex_lock(&lock);
    const struct cube_half *half = halves;
    while (half && strcmp(half->name, name) != 0)
        half = half->next;
    pthread_mutex_unlock(&lock);
    return half ? half->entry : missing_half;
}
