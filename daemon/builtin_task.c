#include "builtin_task.h"

#include "builtin/builtin.h"
#include "core/executor.h"
#include "memory.h"

#include <utlist.h>

enum { MAX_BUILTIN_ARGS_SIZE = 128 };

struct builtin_task {
    struct task task;
    const struct builtin_kernel *kernel;
    _Alignas(16) uint8_t args[MAX_BUILTIN_ARGS_SIZE];
    struct run *run;
};

/* Exists only while the kernel runs, which keeps a long queue small. */
struct run {
    struct pins pins; /* first, as it is the launch's context */
    struct launch launch;
    struct builtin_task *task;
    struct finding finding; /* the first of the worst severity, if it has a message */
    char message[FINDING_TEXT_SIZE];
    struct run *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct run *finished_runs;
static uv_async_t run_finished;
static uint32_t running;

static void keep_finding(void *context, const struct finding *finding)
{
    struct run *run = context;
    pthread_mutex_lock(&lock);
    if (!run->finding.message || finding->severity < run->finding.severity) {
        snprintf(run->message, sizeof run->message, "built-in kernel %s: %s", run->task->kernel->name,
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

static void end_run(struct run *run)
{
    struct task *task = &run->task->task;
    if (run->finding.message && task->stream) {
        run->finding.site = origin_site(&task->origin);
        finding_send(run->pins.client, &run->finding);
    }
    if (run->launch.failed)
        task_fail(task, CODE(KERNEL), run->message);
    pins_end(&run->pins);
    task_finish(task);
    free(run);
    if (--running == 0)
        uv_unref((uv_handle_t *)&run_finished);
}

static void collect_runs(uv_async_t *async)
{
    (void)async;
    pthread_mutex_lock(&lock);
    struct run *runs = finished_runs, *run, *next;
    finished_runs = NULL;
    pthread_mutex_unlock(&lock);
    LL_FOREACH_SAFE(runs, run, next)
        end_run(run);
}

void builtin_tasks_init(void)
{
    uv_async_init(&server.loop, &run_finished, collect_runs);
    uv_unref((uv_handle_t *)&run_finished);
}

static void start(struct task *task)
{
    struct builtin_task *builtin = (struct builtin_task *)task;
    const struct rank *rank = task->stream->object.rank;
    struct run *run = builtin->run = calloc(1, sizeof *run);
    if (!run) {
        task_fail(task, CODE(NO_MEMORY), "acsimd is out of host memory");
        task_finish(task);
        return;
    }
    task->busy = true;
    run->task = builtin;
    pins_begin(&run->pins, rank->object.client);
    run->launch.kernel = (acsim_kernel){builtin->kernel->name, builtin->kernel->entry, builtin->args,
                                        .blocks = builtin->kernel->blocks(builtin->args, rank->soc->vector_cores)};
    run->launch.soc = rank->soc;
    run->launch.device = rank->device;
    run->launch.context = run;
    run->launch.finished = on_launch_finished;
    running++;
    uv_ref((uv_handle_t *)&run_finished);
    if (!executor_submit(&run->launch)) {
        task_fail(task, CODE(NO_MEMORY), "acsimd cannot start a thread");
        end_run(run);
    }
}

static bool cancel(struct task *task)
{
    struct run *run = ((struct builtin_task *)task)->run;
    if (run)
        executor_stop(&run->launch);
    return !run;
}

static const struct task_type builtin_type = {sizeof(struct builtin_task), start, cancel};

Acsim__Code builtin_task_queue(struct call *call, struct stream *stream, const Acsim__Launch *request)
{
    char why[160];
    const struct builtin_kernel *kernel = builtin_kernel_check(request->name, request->args.len, why, sizeof why);
    if (!kernel || kernel->args_size > MAX_BUILTIN_ARGS_SIZE)
        return fail(call, CODE(ARGUMENT), "%s", kernel ? "the kernel's arguments are too large" : why);
    struct builtin_task *task = task_create(call, stream, &builtin_type, kernel->name);
    if (!task)
        return call->failure;
    task->kernel = kernel;
    memcpy(task->args, request->args.data, request->args.len);
    return CODE(OK);
}
