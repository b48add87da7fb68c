/* Each thread's error message, and kept copies of it. */
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

ww_status status_keep(kept_status *kept, ww_status status)
{
    free(kept->message);
    *kept = (kept_status){status, status == WW_OK ? NULL : strdup(message)};
    return status;
}

ww_status status_raise(const kept_status *kept)
{
    return kept->status == WW_OK ? WW_OK : FAIL(kept->status, "%s", status_message(kept));
}

const char *status_message(const kept_status *kept)
{
    return kept->message ? kept->message : "";
}

void status_free(kept_status *kept)
{
    status_keep(kept, WW_OK);
}

const char *ww_version(void)
{
    return WARPWATCH_VERSION;
}
