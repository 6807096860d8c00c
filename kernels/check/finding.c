#include "check/finding.h"

#include "check/json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define AS_NAME(id, name) name,
static const char *const class_names[FINDING_CLASS_COUNT] = {FINDING_CLASSES(AS_NAME)};

const char *finding_class_name(enum finding_class kind)
{
    return class_names[kind];
}

enum finding_class finding_class_named(const char *name)
{
    enum finding_class kind = 0;
    while (kind < FINDING_CLASS_COUNT && strcmp(name, class_names[kind]) != 0)
        kind++;
    return kind;
}

enum { PLACE_SIZE = sizeof(struct source_line) + 16 };

static const char *place_of(const struct source_line *source, char place[PLACE_SIZE])
{
    snprintf(place, PLACE_SIZE, source->line ? "%s:%d" : "%s", source->file, source->line);
    return place;
}

/* One write for each finding, so that those of several ranks do not mix. */
static void append_json(const char *path, json_t *entry)
{
    char *text = json_dumps(entry, JSON_COMPACT);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (!text || file < 0 || writev(file, (struct iovec[]){{text, strlen(text)}, {"\n", 1}}, 2) < 0)
        dprintf(STDERR_FILENO, "acsim: cannot append to ACSIM_REPORT (%s): %s\n", path, strerror(errno));
    if (file >= 0)
        close(file);
    free(text);
}

void finding_write(const struct finding *finding, char headline[FINDING_TEXT_SIZE])
{
    const char *severity = finding->severity == SEVERITY_ERROR ? "error" : "warning";
    struct source_line source = site_source_line(finding->site);
    char place[PLACE_SIZE], *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    FILE *stream = out ? out : stderr;

    fprintf(stream, "%s: %s: %s [%s]\n", place_of(&source, place), severity, finding->message,
            class_names[finding->kind]);
    snprintf(headline, FINDING_TEXT_SIZE, "%.300s: %.680s [%s]", place, finding->message, class_names[finding->kind]);
    json_t *entry = json_pack("{s:s, s:s, s:[]}", "class", class_names[finding->kind], "severity", severity, "notes");
    json_object_update_new(entry, json_message_at(finding->site.module ? &source : NULL, finding->message));

    for (size_t i = 0; i < finding->note_count; i++) {
        const struct finding_note *note = &finding->notes[i];
        source = site_source_line(note->site);
        if (note->site.module)
            fprintf(stream, "  %s: %s\n", place_of(&source, place), note->text);
        else
            fprintf(stream, "  %s\n", note->text);
        json_array_append_new(json_object_get(entry, "notes"),
                              json_message_at(note->site.module ? &source : NULL, note->text));
    }
    if (out && fclose(out) == 0)
        (void)!write(STDERR_FILENO, text, size);
    free(text);

    const char *path = getenv("ACSIM_REPORT");
    if (path && *path)
        append_json(path, entry);
    json_decref(entry);
}
