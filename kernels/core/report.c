/* Findings raised by a core. */
#include "core/executor.h"
#include "core/lifetime.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t reported_lock = PTHREAD_MUTEX_INITIALIZER;

static bool first_report(struct launch *launch, const void *return_address, enum finding_class kind,
                         enum severity severity)
{
    bool first = true;
    pthread_mutex_lock(&reported_lock);
    for (uint32_t i = 0; first && i < launch->reported_count && i < LAUNCH_MAX_FINDINGS; i++)
        first = launch->reported[i].return_address != return_address || launch->reported[i].kind != kind ||
                launch->reported[i].severity != severity;
    if (first) {
        uint32_t slot = launch->reported_count++ % LAUNCH_MAX_FINDINGS;
        launch->reported[slot].return_address = return_address;
        launch->reported[slot].kind = kind;
        launch->reported[slot].severity = severity;
    }
    pthread_mutex_unlock(&reported_lock);
    return first;
}

void core_report(struct core *core, struct api_call call, struct finding *finding)
{
    struct launch *launch = core->launch;
    if (finding->severity == SEVERITY_ERROR)
        launch->failed = true;
    /* What goes wrong in a launch that is being stopped follows from the first error. */
    if (launch->stopping || !first_report(launch, call.return_address, finding->kind, finding->severity))
        return;
    finding->site = site_of_call(call.return_address);
    device_host.report(launch->context, finding);
}

static void report_formatted(struct core *core, enum finding_class kind, enum severity severity, const char *format,
                             va_list arguments)
{
    char detail[FINDING_TEXT_SIZE / 2], message[FINDING_TEXT_SIZE], name[CORE_NAME_SIZE];
    vsnprintf(detail, sizeof detail, format, arguments);
    snprintf(message, sizeof message, "%s: %s, %s", core->call.name ? core->call.name : "kernel", detail,
             core_name(core, name));
    core_report(core, core->call, &(struct finding){.kind = kind, .severity = severity, .message = message});
}

void core_warn(struct core *core, enum finding_class kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_formatted(core, kind, SEVERITY_WARNING, format, arguments);
    va_end(arguments);
}

void core_error(struct core *core, enum finding_class kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_formatted(core, kind, SEVERITY_ERROR, format, arguments);
    va_end(arguments);
}

void core_fail(struct core *core, enum finding_class kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_formatted(core, kind, SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    core_stop(core);
}

void core_stop(struct core *core)
{
    if (core->launch->implicit)
        exit(FINDING_EXIT_STATUS);
    executor_stop(core->launch);
    siglongjmp(core->stop, 1);
}
