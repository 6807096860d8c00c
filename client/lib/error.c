#include "lib/call.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Not a thread-local array: all of libacsim's must fit the loader's small reserve, for dlopen to work. */
static pthread_key_t last_error;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void create_key(void)
{
    pthread_key_create(&last_error, free);
}

acsim_status fail(acsim_status status, const char *format, ...)
{
    char text[FINDING_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pthread_once(&once, create_key);
    free(pthread_getspecific(last_error));
    pthread_setspecific(last_error, strdup(text));
    return status;
}

const char *acsim_last_error(void)
{
    pthread_once(&once, create_key);
    const char *text = pthread_getspecific(last_error);
    return text ? text : "";
}

const char *acsim_version(void)
{
    return ACSIM_VERSION;
}
