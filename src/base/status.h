/* Failing with a message. */
#pragma once

#include <string.h>
#include <warpwatch/status.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define WW_TRY(call)                                                                               \
    do {                                                                                           \
        ww_status try_status = (call);                                                             \
        if (try_status != WW_OK)                                                                   \
            return try_status;                                                                     \
    } while (0)

/* Sets this thread's message. ww_last_error() may be one of the arguments. */
void set_error(const char *format, ...) PRINTF_LIKE(1);

/* Sets the message and yields `status`. A macro, so that static analysis sees the value. */
#define FAIL(status, ...) (set_error(__VA_ARGS__), (status))
#define FAIL_MEMORY() FAIL(WW_ERROR_MEMORY, "out of host memory")

/* For public functions: refuses a NULL argument by name. */
#define REQUIRE(argument)                                                                          \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return FAIL(WW_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #argument);               \
    } while (0)

/* The arguments of "%.*s" that print a message's first line. */
#define FIRST_LINE(message) (int)strcspn(message, "\n"), (message)

/* A status with its message, which would otherwise last only until its own thread's next failure.
 * Zeroed is WW_OK. */
typedef struct kept_status {
    ww_status status;
    char *message;
} kept_status;

/* Replaces what was kept by `status` and, for a failure, this thread's message. Returns `status`.
 */
ww_status status_keep(kept_status *kept, ww_status status);

/* Returns the kept status. A failure's message becomes this thread's. */
ww_status status_raise(const kept_status *kept);

/* Empty for WW_OK. */
const char *status_message(const kept_status *kept);
void status_free(kept_status *kept);
