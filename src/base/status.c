/* The thread-local error message. */
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 16384 };

static _Thread_local char message[MESSAGE_BYTES];

void set_error(const char *format, ...)
{
    char formatted[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    memcpy(message, formatted, strlen(formatted) + 1);
}

const char *ww_last_error(void)
{
    return message;
}

const char *ww_version(void)
{
    return WARPWATCH_VERSION;
}
