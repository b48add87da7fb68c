/* Running the preprocessor, which a few lines of macros can keep busy for ever. */
#include "source/preprocess/bounded_run.h"

#include "source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warpwatch/warpwatch.h>

enum { LONGEST_RUN_S = 20, CHUNK_BYTES = 1 << 16 };

static ww_status read_to_end(int descriptor, const char *path, text *output)
{
    int64_t deadline_ns = ww_host_time_ns() + LONGEST_RUN_S * INT64_C(1000000000);
    char chunk[CHUNK_BYTES];
    while (output->size <= EXPANSION_LIMIT_BYTES) {
        int64_t left_ms = (deadline_ns - ww_host_time_ns()) / 1000000;
        if (left_ms <= 0)
            return FAIL(WW_ERROR_ARGUMENT,
                        "preprocessing %s takes longer than the limit of %d s\n  look for macros "
                        "or includes that multiply",
                        path, LONGEST_RUN_S);
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, (int)left_ms) <= 0)
            continue;
        ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
        if (size < 0)
            return FAIL(WW_ERROR_FILE, "cannot read the preprocessor's output: %s",
                        strerror(errno));
        if (size == 0)
            return WW_OK;
        text_append(output, chunk, (size_t)size);
        WW_TRY(text_status(output));
    }
    return FAIL(WW_ERROR_ARGUMENT,
                "%s, with its headers and macros, is larger than the limit of %d MiB", path,
                EXPANSION_LIMIT_BYTES >> 20);
}

static ww_status collect(pid_t child, int output, int errors, const char *path,
                         process_result *result)
{
    ww_status status = read_to_end(output, path, &result->output);
    siginfo_t ignored;
    if (status == WW_OK)
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &ignored, WEXITED | WNOWAIT));
    int ending = process_end(child);
    WW_TRY(status);
    result->succeeded = WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
    lseek(errors, 0, SEEK_SET);
    return file_read_descriptor(errors, "the preprocessor's messages", EXPANSION_LIMIT_BYTES,
                                &result->errors);
}

ww_status bounded_run(const string_list *arguments, const char *path, process_result *result)
{
    *result = (process_result){0};
    WW_TRY(string_list_status(arguments));
    int errors;
    WW_TRY(memory_file_create((byte_span){0}, &errors));
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close(errors);
        return FAIL(WW_ERROR_FILE, "cannot make a pipe: %s", strerror(errno));
    }
    pid_t child;
    const int channels[] = {errors, ends[1], errors, errors};
    ww_status status = process_spawn(string_list_view(arguments), channels, &child);
    close(ends[1]);
    if (status == WW_OK)
        status = collect(child, ends[0], errors, path, result);
    close(ends[0]);
    close(errors);
    return status;
}
