#include <securec.h>
#include <stdbool.h>
#include <stdint.h>

static errno_t check_destination(const void *dest, size_t destMax)
{
    if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN)
        return ERANGE;
    return dest ? EOK : EINVAL;
}

static bool overlap(const void *a, const void *b, size_t size)
{
    uintptr_t distance = (uintptr_t)a > (uintptr_t)b ? (uintptr_t)a - (uintptr_t)b : (uintptr_t)b - (uintptr_t)a;
    return distance != 0 && distance < size;
}

static errno_t check_source(const void *dest, size_t room, const void *src, size_t size, bool may_overlap)
{
    if (!src)
        return EINVAL_AND_RESET;
    if (size > room)
        return ERANGE_AND_RESET;
    return !may_overlap && overlap(dest, src, size) ? EOVERLAP_AND_RESET : EOK;
}

static errno_t copy_bytes(void *dest, size_t destMax, const void *src, size_t count, bool may_overlap)
{
    errno_t error = check_destination(dest, destMax);
    if (error != EOK)
        return error;
    error = check_source(dest, destMax, src, count, may_overlap);
    if (error == EOK)
        memmove(dest, src, count);
    else
        memset(dest, 0, destMax);
    return error;
}

errno_t memcpy_s(void *dest, size_t destMax, const void *src, size_t count)
{
    return copy_bytes(dest, destMax, src, count, false);
}

errno_t memmove_s(void *dest, size_t destMax, const void *src, size_t count)
{
    return copy_bytes(dest, destMax, src, count, true);
}

errno_t memset_s(void *dest, size_t destMax, int c, size_t count)
{
    errno_t error = check_destination(dest, destMax);
    if (error != EOK)
        return error;
    memset(dest, c, count < destMax ? count : destMax);
    return count > destMax ? ERANGE_AND_RESET : EOK;
}

static errno_t copy_string(char *dest, size_t destMax, const char *src, size_t count, bool append)
{
    errno_t error = check_destination(dest, destMax);
    if (error != EOK)
        return error;
    size_t start = append ? strnlen(dest, destMax) : 0, room = destMax - start;
    size_t length = src ? strnlen(src, count < room ? count : room) : 0;
    error = room ? check_source(dest + start, room, src, length + 1, false) : EINVAL_AND_RESET;
    if (error != EOK) {
        *dest = '\0';
        return error;
    }
    memmove(dest + start, src, length);
    dest[start + length] = '\0';
    return EOK;
}

errno_t strcpy_s(char *dest, size_t destMax, const char *src)
{
    return copy_string(dest, destMax, src, SIZE_MAX, false);
}

errno_t strncpy_s(char *dest, size_t destMax, const char *src, size_t count)
{
    return copy_string(dest, destMax, src, count, false);
}

errno_t strcat_s(char *dest, size_t destMax, const char *src)
{
    return copy_string(dest, destMax, src, SIZE_MAX, true);
}

errno_t strncat_s(char *dest, size_t destMax, const char *src, size_t count)
{
    return copy_string(dest, destMax, src, count, true);
}

char *strtok_s(char *token, const char *delimiters, char **context)
{
    return delimiters && context && (token || *context) ? strtok_r(token, delimiters, context) : NULL;
}

int vsnprintf_s(char *dest, size_t destMax, size_t count, const char *format, va_list arguments)
{
    if (check_destination(dest, destMax) != EOK)
        return -1;
    size_t room = count < destMax ? count + 1 : destMax;
    int length = format ? vsnprintf(dest, room, format, arguments) : -1;
    if (length < 0)
        *dest = '\0';
    return length >= 0 && (size_t)length < room ? length : -1;
}

int vsprintf_s(char *dest, size_t destMax, const char *format, va_list arguments)
{
    int length = vsnprintf_s(dest, destMax, destMax, format, arguments);
    if (length < 0 && check_destination(dest, destMax) == EOK)
        *dest = '\0';
    return length;
}

int snprintf_s(char *dest, size_t destMax, size_t count, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf_s(dest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

int sprintf_s(char *dest, size_t destMax, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf_s(dest, destMax, format, arguments);
    va_end(arguments);
    return length;
}
