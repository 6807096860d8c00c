#include "lib/findings.h"

#include "lib/connection.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uthash.h>

/* A line that is wrong in one launch is wrong in the next thousand, and is shown once. */
struct shown {
    struct {
        const char *module;
        uint64_t offset;
        uint64_t kind_and_severity;
    } key;
    char headline[FINDING_TEXT_SIZE];
    UT_hash_handle hh;
};

static pthread_mutex_t shown_lock = PTHREAD_MUTEX_INITIALIZER;
static struct shown *shown;
static _Atomic pid_t process_with_errors;

static void note_severity(enum severity severity)
{
    if (severity == SEVERITY_ERROR)
        process_with_errors = getpid();
}

static void show_once(const struct finding *finding, char headline[FINDING_TEXT_SIZE])
{
    struct shown wanted = {.key = {finding->site.module, finding->site.offset, 2 * finding->kind + finding->severity}};
    struct shown *entry;
    pthread_mutex_lock(&shown_lock);
    HASH_FIND(hh, shown, &wanted.key, sizeof wanted.key, entry);
    if (entry) {
        memcpy(headline, entry->headline, FINDING_TEXT_SIZE);
    } else {
        finding_write(finding, headline);
        if (finding->site.module && (entry = malloc(sizeof *entry))) {
            *entry = wanted;
            memcpy(entry->headline, headline, FINDING_TEXT_SIZE);
            HASH_ADD(hh, shown, key, sizeof entry->key, entry);
        }
    }
    pthread_mutex_unlock(&shown_lock);
}

void findings_raise(const struct finding *finding, char headline[FINDING_TEXT_SIZE])
{
    note_severity(finding->severity);
    show_once(finding, headline);
    if (!connection_lock())
        return;
    connection_notify(REQUEST(FINDING, finding,
                              PB(Finding, finding, .class_name = (char *)finding_class_name(finding->kind),
                                 .warning = finding->severity == SEVERITY_WARNING, .message = headline)),
                      SEND_NOW);
    connection_leave();
}

void host_report(enum finding_class kind, enum severity severity, const char *format, ...)
{
    struct host_call call = host_current_call();
    char message[FINDING_TEXT_SIZE], headline[FINDING_TEXT_SIZE];
    int length = snprintf(message, sizeof message, "%.64s: ", call.name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    findings_raise(&(struct finding){kind, severity, site_of_call(call.return_address), message}, headline);
}

static struct site site_of_message(const Acsim__Site *site)
{
    return site ? (struct site){site->module, site->offset} : (struct site){0};
}

void findings_show_received(const Acsim__Finding *message)
{
    struct finding_note *notes = calloc(message->n_notes + 1, sizeof *notes);
    struct finding finding = {finding_class_named(message->class_name),
                              message->warning ? SEVERITY_WARNING : SEVERITY_ERROR,
                              site_of_message(message->site),
                              message->message,
                              notes,
                              notes ? message->n_notes : 0};
    if (finding.kind == FINDING_CLASS_COUNT)
        finding.kind = FINDING_UNSUPPORTED;
    for (size_t i = 0; i < finding.note_count; i++)
        notes[i] = (struct finding_note){site_of_message(message->notes[i]->site), message->notes[i]->text};
    note_severity(finding.severity);
    finding_write(&finding, (char[FINDING_TEXT_SIZE]){0});
    free(notes);
}

int acsim_exit_status(int status)
{
    if (status == 0 && process_with_errors == getpid())
        status = FINDING_EXIT_STATUS;
    if (connection_lock_for_exit()) {
        connection_notify(REQUEST(GOODBYE, goodbye, PB(Goodbye, goodbye, .status = status)), SEND_NOW);
        connection_leave();
    }
    return status;
}

static void on_process_exit(int status, void *argument)
{
    (void)argument;
    /* glibc runs the remaining handlers from a nested exit, so coverage data is still written. */
    if (acsim_exit_status(status) != status)
        exit(FINDING_EXIT_STATUS);
}

/* Registered before anything of the program's, so that it runs after all of that. */
__attribute__((constructor)) static void install_exit_hook(void)
{
    on_exit(on_process_exit, NULL);
}
