#include "run.h"

#include "core/executor.h"

#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct run *finished_runs;
static uv_async_t run_finished;
static uint32_t running;

static void keep_finding(void *context, const struct finding *finding)
{
    struct run *run = context;
    pthread_mutex_lock(&lock);
    if (!run->finding.message || finding->severity < run->finding.severity) {
        snprintf(run->message, sizeof run->message, "built-in kernel %s: %s", run->launch.kernel.name,
                 finding->message);
        run->finding = (struct finding){.kind = finding->kind, .severity = finding->severity, .message = run->message};
    }
    pthread_mutex_unlock(&lock);
}

/* Resolving pins. */
static void already_held(void *context)
{
    (void)context;
}

const struct device_host device_host = {pins_resolve, already_held, already_held, keep_finding};

static void on_launch_finished(struct launch *launch)
{
    pthread_mutex_lock(&lock);
    LL_PREPEND(finished_runs, (struct run *)launch->context);
    uv_async_send(&run_finished);
    pthread_mutex_unlock(&lock);
}

static void collect_runs(uv_async_t *async)
{
    pthread_mutex_lock(&lock);
    struct run *runs = finished_runs, *run, *next;
    finished_runs = NULL;
    pthread_mutex_unlock(&lock);
    LL_FOREACH_SAFE(runs, run, next) {
        struct pins pins = run->pins; /* They keep the client for `ended`, which frees the run. */
        run->ended(run);
        pins_end(&pins);
        if (--running == 0)
            uv_unref((uv_handle_t *)async);
    }
}

void runs_init(void)
{
    uv_async_init(&server.loop, &run_finished, collect_runs);
    uv_unref((uv_handle_t *)&run_finished);
}

bool run_start(struct run *run, const struct rank *rank, acsim_kernel kernel, void (*ended)(struct run *run))
{
    pins_begin(&run->pins, rank->object.client);
    run->ended = ended;
    run->launch.kernel = kernel;
    run->launch.soc = rank->soc;
    run->launch.device = rank->device;
    run->launch.context = run;
    run->launch.finished = on_launch_finished;
    if (!executor_submit(&run->launch)) {
        pins_end(&run->pins);
        return false;
    }
    running++;
    uv_ref((uv_handle_t *)&run_finished);
    return true;
}
