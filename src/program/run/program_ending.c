/* How a supervised program ended, and what it did on the way. */
#include "program/run/program_ending.h"

#include "base/units.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

enum { MOST_REFUSALS = 8, NULL_PAGE_BYTES = 4096 };

void program_ending_free(program_ending *ended)
{
    if (*ended->scratch)
        file_remove_tree(ended->scratch);
    text_free(&ended->output);
    string_list_free(&ended->refusals);
    string_list_free(&ended->missing);
    string_list_free(&ended->read);
    string_list_free(&ended->written);
    string_list_free(&ended->removed);
    *ended = (program_ending){0};
}

void program_ending_take_status(program_ending *ended, int status)
{
    ended->signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ended->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (WIFSIGNALED(status) && ended->kind == ENDED_BY_EXIT)
        ended->kind = ENDED_BY_SIGNAL;
    ended->has_fault_address &= ended->signal_number == SIGSEGV || ended->signal_number == SIGBUS ||
                                ended->signal_number == SIGFPE;
}

void program_ending_refuse(program_ending *ended, const char *format, ...)
{
    text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    if (ended->refusals.count < MOST_REFUSALS &&
        !string_list_has(&ended->refusals, text_string(&sentence)))
        string_list_add(&ended->refusals, "%s", text_string(&sentence));
    text_free(&sentence);
}

static void describe_signal(const program_ending *ended, text *words)
{
    if (ended->signal_number == SIGABRT)
        text_add(words, "aborted, as after a failed assert or an uncaught exception");
    else if (ended->signal_number == SIGFPE)
        text_add(words, "crashed with an arithmetic fault, as after an integer division by zero");
    else if (ended->signal_number != SIGSEGV)
        text_printf(words, "was ended by signal %d (%s)", ended->signal_number,
                    strsignal(ended->signal_number));
    else if (ended->has_overflowed_stack)
        text_add(words, "crashed with a stack overflow, from large local arrays or deep recursion");
    else if (ended->has_fault_address)
        text_printf(words, "crashed with a segmentation fault at address 0x%" PRIx64 "%s",
                    ended->fault_address,
                    ended->fault_address < NULL_PAGE_BYTES ? ", through a null pointer" : "");
    else
        text_add(words, "crashed with a segmentation fault");
}

void program_ending_describe(const program_ending *ended, text *words)
{
    switch (ended->kind) {
    case ENDED_BY_EXIT:
        text_printf(words, "exited with status %d", ended->exit_status);
        break;
    case ENDED_BY_SIGNAL:
        describe_signal(ended, words);
        if (*ended->fault_place)
            text_printf(words, " (%s)", ended->fault_place);
        break;
    case ENDED_AT_TIME_LIMIT:
        text_printf(words, "was stopped at the time limit of %g s, which --timeout sets",
                    ended->limit);
        break;
    case ENDED_AT_MEMORY_LIMIT:
        text_printf(words, "was stopped because it took over %s of memory, most of what was free",
                    units_bytes(ended->limit).text);
        break;
    case ENDED_AT_DISK_LIMIT:
        text_printf(words, "was stopped because it wrote over %s of files",
                    units_bytes(ended->limit).text);
        break;
    case ENDED_AT_PROCESS_LIMIT:
        text_printf(words, "was stopped because it had over %.0f processes", ended->limit);
        break;
    case ENDED_AT_INPUT:
        text_add(words, "was stopped because it kept asking for input");
        break;
    case ENDED_BY_WATCH:
        text_add(words, "was stopped");
        break;
    }
}

static bool asks_for_arguments(const program_ending *ended)
{
    const char *output = text_string(&ended->output);
    bool has_read_null = ended->has_fault_address && ended->fault_address == 0;
    return strcasestr(output, "usage") || strcasestr(output, "argument") ||
           strstr(output, "argc") || strstr(output, "basic_string") || has_read_null;
}

void program_ending_note(const program_ending *ended, bool has_arguments, finding_list *findings)
{
    for (size_t i = 0; i < ended->refusals.count; i++)
        findings_note(findings, "%s", ended->refusals.items[i]);
    if (ended->has_read_input)
        findings_note(findings, "the program read its standard input, which is empty here; to give "
                                "it input, build it with `warpwatch nvcc --check` and run it");
    if (ended->refused_bytes > 0)
        findings_note(findings, "an allocation of %s of host memory failed",
                      units_bytes((double)ended->refused_bytes).text);
    bool has_failed = ended->exit_status != 0 && ended->kind != ENDED_BY_WATCH;
    if (has_failed && ended->missing.count > 0)
        findings_note(findings, "the program tried to read %s, which does not exist",
                      ended->missing.items[ended->missing.count - 1]);
    if (!has_arguments && !ended->refused_bytes && asks_for_arguments(ended))
        findings_note(findings,
                      "the program was given no arguments; any that it needs go after --");
}
