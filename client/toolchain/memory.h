/* Allocation and strings for a short-lived command: running out of memory ends it. */
#ifndef TOOLCHAIN_MEMORY_H
#define TOOLCHAIN_MEMORY_H

#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *must(void *allocation)
{
    if (!allocation)
        errx(1, "out of memory");
    return allocation;
}

__attribute__((format(printf, 1, 0))) static inline char *vformatted(const char *format, va_list arguments)
{
    char *text;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

__attribute__((format(printf, 1, 2))) static inline char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformatted(format, arguments);
    va_end(arguments);
    return text;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the `length` bytes at `word` are among `words`, which are separated by single spaces. A trailing star on
 * one of those stands for any ending. */
static inline bool word_in(const char *word, size_t length, const char *words)
{
    while (*words) {
        size_t span = strcspn(words, " ");
        bool open_ended = span > 1 && words[span - 1] == '*';
        size_t fixed = span - open_ended;
        if ((open_ended ? length >= fixed : length == fixed) && memcmp(word, words, fixed) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

static inline bool text_in(const char *text, const char *words)
{
    return word_in(text, strlen(text), words);
}

static inline void free_pointee(void *variable)
{
    free(*(void **)variable);
}

/* Frees a pointer variable when it goes out of scope. */
#define SCOPED __attribute__((cleanup(free_pointee)))

#endif
