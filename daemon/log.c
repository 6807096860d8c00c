#include "log.h"

#include <stdarg.h>
#include <stdio.h>

const char *const log_level_names[LOG_LEVEL_COUNT] = {"error", "warning", "info", "debug"};
enum log_level log_threshold = LOG_WARNING;

void log_line(enum log_level level, const char *format, ...)
{
    if (level > log_threshold)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "acsimd: %s: %s\n", log_level_names[level], text);
}
