/* printf and assertions. */
#include "core/launch.h"
#include "ops/debug/text.h"

#include <acsim/debug.h>
#include <acsim/scalar.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Host code reaches these calls too, and must not get an implicit core for it. */
static struct core *launched_core(void)
{
    return current_core && !current_core->launch->implicit ? current_core : NULL;
}

void text_begin(struct text *text)
{
    text->stream = open_memstream(&text->bytes, &text->size);
    if (!text->stream) {
        perror("acsim: cannot print");
        abort();
    }
}

static void print_named_lines(struct core *core, const char *bytes, size_t size)
{
    for (const char *line = bytes, *end; line < bytes + size; line = end) {
        end = memchr(line, '\n', bytes + size - line);
        if (!core->move.printed_part_of_line)
            printf("[%s Block %" PRId64 "/%" PRId64 "] ", core->kind == ACSIM_CORE_CUBE ? "AIC" : "AIV",
                   acsim_core_index(), acsim_block_num * acsim_cores_per_block());
        core->move.printed_part_of_line = !end;
        end = end ? end + 1 : bytes + size;
        fwrite(line, 1, end - line, stdout);
    }
}

void text_print(struct text *text, struct core *core)
{
    fclose(text->stream);
    flockfile(stdout);
    if (core && !core->launch->implicit)
        print_named_lines(core, text->bytes, text->size);
    else
        fwrite(text->bytes, 1, text->size, stdout);
    fflush(stdout);
    funlockfile(stdout);
    free(text->bytes);
}

/* The device sends each integer to the host in 64 bits, and ignores length modifiers. */
static int format_as_device(FILE *out, const char *format, va_list arguments)
{
    struct text widened;
    text_begin(&widened);
    while (*format) {
        size_t plain = strcspn(format, "%");
        size_t kept = format[plain] ? plain + 1 + strspn(format + plain + 1, "-+ #0123456789.*") : plain;
        fwrite(format, 1, kept, widened.stream);
        format += kept;
        size_t modifiers = strspn(format, "hljzt");
        if (format[modifiers] && strchr("diouxX", format[modifiers])) {
            fputs("ll", widened.stream);
            format += modifiers;
        }
        if (*format)
            fputc(*format++, widened.stream);
    }
    fclose(widened.stream);
    int size = vfprintf(out, widened.bytes, arguments);
    free(widened.bytes);
    return size;
}

int acsim_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size;
    if (launched_core()) {
        struct text text;
        text_begin(&text);
        size = format_as_device(text.stream, format, arguments);
        text_print(&text, CORE_ENTER("printf"));
    } else {
        size = vprintf(format, arguments);
    }
    va_end(arguments);
    return size;
}

int acsim_host_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = launched_core() ? 0 : vprintf(format, arguments);
    va_end(arguments);
    return size;
}

void acsim_assertion_failed(const char *condition, const char *file, int line, const char *format, ...)
{
    char message[FINDING_TEXT_SIZE] = "";
    FILE *stream = fmemopen(message, sizeof message - 1, "w");
    if (stream) {
        va_list arguments;
        va_start(arguments, format);
        format_as_device(stream, format, arguments);
        va_end(arguments);
        fclose(stream);
    }
    /* A finding's headline is one line. */
    size_t size = strlen(message);
    while (size && message[size - 1] == '\n')
        message[--size] = '\0';
    for (char *newline = message; (newline = strchr(newline, '\n'));)
        *newline = ' ';

    fflush(stdout);
    fprintf(stderr, "[ASSERT] %s:%d: Assertion `%s' %s\n", file, line, condition, size ? message : "failed.");
    if (!launched_core())
        abort();
    core_fail(CORE_ENTER("assert"), FINDING_KERNEL_FAULT, "`%s` is false%s%s", condition, size ? ": " : "", message);
}

void acsim_trap(void)
{
    core_fail(CORE_ENTER("Trap"), FINDING_KERNEL_FAULT, "the kernel stopped itself");
}

void acsim_print_time_stamp(uint32_t label)
{
    struct core *core = CORE_ENTER("PrintTimeStamp");
    struct text text;
    text_begin(&text);
    fprintf(text.stream, "descId is %u, rsv is 0, timeStamp is %" PRId64 ", pcPtr is %" PRIuPTR ", entry is 0.\n",
            label, acsim_system_cycle(), (uintptr_t)core->call.return_address);
    text_print(&text, core);
}
