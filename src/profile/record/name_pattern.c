/* Names with % escapes. */
#include "profile/record/name_pattern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ww_status add_variable(const char *start, const char *end, text *name)
{
    char variable[256];
    FORMAT(variable, "%.*s", (int)(end - start), start);
    const char *value = getenv(variable);
    if (!value)
        return FAIL(WW_ERROR_FILE, "cannot find environment variable \"%s\"", variable);
    text_add(name, value);
    return WW_OK;
}

ww_status name_pattern_expand(const char *pattern, long long pid, char letter, long long value,
                              text *name)
{
    for (const char *next = pattern; *next; next++) {
        if (*next != '%' || *++next == '%') {
            text_append(name, next, 1);
        } else if (*next == 'p' || (letter && *next == letter)) {
            text_printf(name, "%lld", *next == 'p' ? pid : value);
        } else if (*next == 'h') {
            char host[HOST_NAME_MAX + 1] = "";
            gethostname(host, sizeof host - 1);
            text_add(name, host);
        } else if (string_starts(next, "q{") && strchr(next, '}')) {
            WW_TRY(add_variable(next + 2, strchr(next, '}'), name));
            next = strchr(next, '}');
        } else {
            return FAIL(WW_ERROR_ARGUMENT, "%s has an unknown %% escape; write %%%% for a %% sign",
                        pattern);
        }
    }
    return text_status(name);
}
