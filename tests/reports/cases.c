#include "reports/cases.h"

#include "support/process.h"

#include <criterion/criterion.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 96, MAX_ENTRIES = 256 };

/* "// error CLASS: words" holds for the case that it is in; "// error CLASS in CASE: words" names another. */
struct expectation {
    char in_case[WORD], severity[WORD], class_name[WORD], words[WORD];
    int line;
};

struct program {
    char cases[MAX_ENTRIES][WORD];
    struct expectation expected[MAX_ENTRIES];
    size_t case_count, expected_count;
};

static void take(const char *line, regmatch_t match, char word[WORD])
{
    if (match.rm_so >= 0)
        snprintf(word, WORD, "%.*s", (int)(match.rm_eo - match.rm_so), line + match.rm_so);
}

static void read_program(const char *name, struct program *program)
{
    char line[512];
    snprintf(line, sizeof line, "%s/tests/reports/programs/%s.asc", getenv("SOURCE"), name);
    FILE *source = fopen(line, "re");
    cr_assert(source != NULL, "cannot read %s", line);
    regex_t heading, comment;
    regcomp(&heading, "^[A-Z_]*CASE\\(([a-z0-9_]+)", REG_EXTENDED);
    regcomp(&comment, "// (error|warning) ([a-z-]+)( in ([a-z0-9_]+))?(: (.*))?$", REG_EXTENDED | REG_NEWLINE);
    regmatch_t match[7];
    for (int number = 1; fgets(line, sizeof line, source); number++) {
        cr_assert(program->case_count < MAX_ENTRIES && program->expected_count < MAX_ENTRIES);
        if (regexec(&heading, line, 2, match, 0) == 0)
            take(line, match[1], program->cases[program->case_count++]);
        if (regexec(&comment, line, 7, match, 0) != 0)
            continue;
        struct expectation *expected = &program->expected[program->expected_count++];
        if (program->case_count)
            memcpy(expected->in_case, program->cases[program->case_count - 1], WORD);
        take(line, match[1], expected->severity);
        take(line, match[2], expected->class_name);
        take(line, match[4], expected->in_case);
        take(line, match[6], expected->words);
        expected->line = number;
    }
    regfree(&heading);
    regfree(&comment);
    fclose(source);
}

static size_t count_of(const char *text, const char *fragment)
{
    size_t count = 0;
    for (; (text = strstr(text, fragment)); text++)
        count++;
    return count;
}

static bool shows(const char *output, const char *name, const struct expectation *expected)
{
    char start[3 * WORD], end[2 * WORD];
    snprintf(start, sizeof start, "%s.asc:%d: %s: ", name, expected->line, expected->severity);
    snprintf(end, sizeof end, " [%s]\n", expected->class_name);
    const char *headline = strstr(output, start), *class_name = headline ? strstr(headline, end) : NULL;
    return class_name && class_name < strchr(headline, '\n') && strstr(headline, expected->words);
}

static void check_case(const char *name, const struct program *program, const char *one)
{
    struct command run = run_command("timeout 10 ./%s %s", name, one);
    size_t findings = 0;
    bool fails = false;
    for (size_t i = 0; i < program->expected_count; i++) {
        const struct expectation *expected = &program->expected[i];
        if (strcmp(expected->in_case, one) != 0)
            continue;
        findings++;
        fails |= strcmp(expected->severity, "error") == 0;
        cr_expect(shows(run.output, name, expected), "%s: no %s %s with \"%s\" at line %d in:\n%s", one,
                  expected->severity, expected->class_name, expected->words, expected->line, run.output);
    }
    bool nothing_else =
        findings ? count_of(run.output, ": error: ") + count_of(run.output, ": warning: ") <= findings : !*run.output;
    cr_expect(nothing_else && run.status == (fails ? 66 : 0), "%s ends with %d after:\n%s", one, run.status,
              run.output);
}

void build_cases(const char *name, const char *flags)
{
    char path[2 * WORD];
    snprintf(path, sizeof path, "tests/reports/programs/%s.asc", name);
    build_program(path, name, flags);
}

void check_cases(const char *name)
{
    static struct program program;
    memset(&program, 0, sizeof program);
    read_program(name, &program);
    cr_assert(program.case_count > 0);
    for (size_t i = 0; i < program.case_count; i++)
        check_case(name, &program, program.cases[i]);
}
