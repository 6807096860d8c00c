#include "check/suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_FILE_SIZE = 1 << 20 };

struct rule {
    enum finding_class kind; /* FINDING_CLASS_COUNT for any */
    long first_line, last_line;
    struct rule *next;
    char file[]; /* a pattern */
};

static struct rule *rules;
static char *kernel_patterns; /* each ends in a null, and an empty one ends the list */
static bool halts;
static atomic_bool suppressed;

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

/* Cuts ":12" or ":12-20" off a place. */
static bool take_lines(char *place, long *first, long *last)
{
    char *colon = strrchr(place, ':'), *end;
    *first = 0;
    *last = LONG_MAX;
    if (!colon)
        return true;
    *colon = '\0';
    *first = *last = strtol(colon + 1, &end, 10);
    if (*end == '-')
        *last = strtol(end + 1, &end, 10);
    return !*end && *first > 0 && *first <= *last;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_rule(char *line)
{
    line[strcspn(line, "#")] = '\0';
    char *place = trimmed(line), *name = strsep(&place, BLANKS);
    if (!*name)
        return NULL;
    struct rule rule = {finding_class_named(name)};
    if (rule.kind == FINDING_CLASS_COUNT && strcmp(name, "*") != 0)
        return "the first word is no class of finding";
    if (place && !take_lines(place, &rule.first_line, &rule.last_line))
        return "the place has no line, or range of lines, after its colon";
    if (!place || !*(place = trimmed(place)))
        return "the file is missing";
    if (strncmp(place, "./", 2) == 0)
        place += 2;

    struct rule *added = malloc(sizeof *added + strlen(place) + 1);
    if (!added)
        return "out of memory";
    *added = rule;
    strcpy(added->file, place);
    LL_PREPEND(rules, added);
    return NULL;
}

static bool add_rules(const char *path, char *text)
{
    for (int number = 1; *text; number++) {
        if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        const char *problem = add_rule(text);
        if (problem) {
            fprintf(stderr, "acsim: %s:%d: %s; a suppression reads like \"lost-tail add.asc:41\"\n", path, number,
                    problem);
            return false;
        }
        text = next;
    }
    return true;
}

static bool load_rules(const char *path)
{
    char *text = calloc(MAX_FILE_SIZE + 2, 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
    const char *problem = !file || ferror(file)  ? strerror(errno)
                          : size > MAX_FILE_SIZE ? "it is larger than 1 MiB"
                          : strlen(text) != size ? "it is not plain text; save it as UTF-8"
                                                 : NULL;
    if (problem)
        fprintf(stderr, "acsim: cannot read ACSIM_SUPPRESS (%s): %s\n", path, problem);
    bool loaded = !problem && add_rules(path, text);
    if (file)
        fclose(file);
    free(text);
    return loaded;
}

static void load_kernel_patterns(const char *list)
{
    char *out = kernel_patterns = calloc(strlen(list) + 2, 1);
    while (out && *(list += strspn(list, "," BLANKS))) {
        size_t length = strcspn(list, "," BLANKS);
        out = (char *)mempcpy(out, list, length) + 1;
        list += length;
    }
}

bool suppressions_load(void)
{
    const char *path = getenv("ACSIM_SUPPRESS"), *kernels = getenv("ACSIM_KERNELS"), *halt = getenv("ACSIM_HALT");
    halts = halt && *halt && strcmp(halt, "0") != 0;
    if (kernels && *kernels)
        load_kernel_patterns(kernels);
    return !path || !*path || load_rules(path);
}

static bool is_chosen(const char *kernel)
{
    for (const char *pattern = kernel_patterns; *pattern; pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, kernel, 0) == 0)
            return true;
    return false;
}

/* The pattern may leave out leading folders. */
static bool names_file(const char *pattern, const char *path)
{
    for (const char *slash; fnmatch(pattern, path, 0) != 0; path = slash + 1)
        if (!(slash = strchr(path, '/')))
            return false;
    return true;
}

static bool matches_a_rule(const struct finding *finding)
{
    struct source_line source = site_source_line(finding->site);
    const struct rule *rule;
    LL_FOREACH(rules, rule) {
        if ((rule->kind == finding->kind || rule->kind == FINDING_CLASS_COUNT) && source.line >= rule->first_line &&
            source.line <= rule->last_line && names_file(rule->file, source.file))
            return true;
    }
    return false;
}

bool finding_is_suppressed(const struct finding *finding, const char *kernel)
{
    bool filtered = kernel && kernel_patterns && !is_chosen(kernel);
    if (finding->fatal || !(filtered || (rules && matches_a_rule(finding))))
        return false;
    suppressed = true;
    return true;
}

bool anything_was_suppressed(void)
{
    return suppressed;
}

bool halts_at_first_error(void)
{
    return halts;
}
