/* The terminal: colour, progress, errors and interrupts. */
#include "cli/terminal.h"

#include "base/process.h"
#include "report/escape.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t progress_width;

static bool is_capable_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && string_equal(kind, "dumb"));
}

bool terminal_has_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return is_capable_terminal(descriptor) && !(refusal && *refusal);
}

/* With spaces, not an escape code, so that NO_COLOR gives output with none at all. */
static void clear_progress(void)
{
    static const char blank[] = "\r                                                  \r";
    if (progress_width > 0)
        file_write_descriptor(STDERR_FILENO, blank, sizeof blank - 1);
    progress_width = 0;
}

void terminal_progress(const char *activity)
{
    clear_progress();
    if (activity && is_capable_terminal(STDERR_FILENO))
        progress_width = fprintf(stderr, "  %.44s...", activity);
}

ww_status terminal_write(const text *output)
{
    WW_TRY(text_status(output));
    if (!file_write_descriptor(STDOUT_FILENO, output->data, output->size))
        return FAIL(WW_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
    return WW_OK;
}

int terminal_fail(ww_status status)
{
    static const int exit_statuses[] = {
        [WW_ERROR_ARGUMENT] = 2,    [WW_ERROR_FILE] = 2,   [WW_ERROR_COMPILE] = 3,
        [WW_ERROR_UNSUPPORTED] = 3, [WW_ERROR_MEMORY] = 3, [WW_ERROR_FAULT] = 4,
        [WW_ERROR_TIMEOUT] = 4,     [WW_ERROR_DEVICE] = 5,
    };
    text message = {0};
    report_add_escaped(&message, ww_last_error());
    fprintf(stderr, "%s %s\n",
            terminal_has_colour(STDERR_FILENO) ? "\033[1;31merror:\033[0m" : "error:",
            text_string(&message));
    text_free(&message);
    return exit_statuses[status];
}

static void stop(int signal_number)
{
    clear_progress();
    process_end_all();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void terminal_handle_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* nohup's choice stands. */
        if (signal(endings[i], stop) == SIG_IGN && endings[i] == SIGHUP)
            signal(endings[i], SIG_IGN);
    }
    /* Children must be waited for, and a file that outgrows its limit is an error to report. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
}
