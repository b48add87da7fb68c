/* Building a job for the checker, and running the checker's process on it. */
#include "check/checker.h"

#include "base/process.h"
#include "base/units.h"
#include "check/serve.h"
#include "runtime/kernel.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUOTED_BYTES = 1024 };

static ww_status compile(const compile_request *request, int architecture, const char *name,
                         kernel_image **image)
{
    if (*image)
        return WW_OK;
    device_info host;
    WW_TRY(cpu_backend.describe(0, &host));
    compile_request checked = *request;
    checked.is_checked = true;
    checked.architecture = architecture;
    checked.source.name = name;
    return image_compile(&host, &checked, image);
}

ww_status checker_compile_first(const compile_request *request, int architecture, checker *built)
{
    return compile(request, architecture, request->source.name, &built->images[0]);
}

ww_status checker_compile(const compile_request *request, int architecture, const job *work,
                          checker *built)
{
    for (size_t i = 0; i < work->layout.launch_count; i++) {
        WW_TRY(compile(request, architecture, work->kernel_names[i], &built->images[i]));
        /* A struct may be laid out otherwise for the host. */
        if (built->images[i]->signature.parameter_bytes !=
            work->images[i]->signature.parameter_bytes)
            return FAIL(WW_ERROR_UNSUPPORTED, "the parameters of %s have other sizes on the CPU",
                        work->images[i]->signature.name);
    }
    return WW_OK;
}

void checker_take_images(checker *built, kernel_image *images[MOST_LAUNCHES])
{
    for (size_t i = 0; i < MOST_LAUNCHES; i++) {
        built->images[i] = images[i];
        images[i] = NULL;
    }
}

static ww_status create_log(checker *ran, const job *work, const check_limits *limits)
{
    size_t size_bytes = sizeof(job_log);
    for (size_t i = 0; i < work->layout.launch_count; i++)
        size_bytes += ran->images[i]->binary.size;
    ran->shared = NULL;
    ran->log = NULL;
    shared_memory_free(&ran->memory);
    WW_TRY(shared_memory_create(size_bytes, &ran->memory));
    ran->shared = (job_log *)ran->memory.data;
    ran->log = &ran->shared->found;
    ran->shared->layout = work->layout;
    ran->shared->limits = *limits;
    char *images = (char *)(ran->shared + 1);
    for (size_t i = 0; i < work->layout.launch_count; i++) {
        const kernel_image *image = ran->images[i];
        ran->shared->signatures[i] = image->signature;
        ran->shared->image_bytes[i] = image->binary.size;
        images = mempcpy(images, image->binary.data, image->binary.size);
    }
    return WW_OK;
}

static ww_status judge_ending(const job_log *shared, int ending, const char *complaint)
{
    const defect_log *log = &shared->found;
    if (log->has_timed_out || (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM))
        return FAIL(
            WW_ERROR_TIMEOUT,
            "a block had not finished after %s: it may loop for ever, or wait for another block\n"
            "  checked code is slow, and --timeout allows more time",
            units_time(1e9 * shared->limits.timeout_s).text);
    if (WIFSIGNALED(ending))
        return FAIL(WW_ERROR_FAULT, "the kernel faulted (%s)%s%.*s", strsignal(WTERMSIG(ending)),
                    *complaint ? "\n" : "", FIRST_LINE(complaint));
    if (ending != 0)
        return FAIL(WW_ERROR_DEVICE, "the checker's process could not start");
    return log->status == WW_OK ? WW_OK : FAIL(log->status, "%s", log->message);
}

static ww_status run_process(const checker *ran, const char *program, const job *work)
{
    shared_memory complaints;
    WW_TRY(shared_memory_create(QUOTED_BYTES, &complaints));
    fcntl(complaints.descriptor, F_ADD_SEALS, F_SEAL_GROW);
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    int descriptors[] = {work->inputs->descriptor, nothing, complaints.descriptor,
                         ran->memory.descriptor};
    pid_t child;
    ww_status status =
        process_spawn((const char *[]){program, CHECKER_COMMAND, NULL}, descriptors, &child);
    close(nothing);
    if (status == WW_OK) {
        int ending = process_wait(child);
        complaints.data[QUOTED_BYTES - 1] = '\0';
        status = judge_ending(ran->shared, ending, complaints.data);
    }
    shared_memory_free(&complaints);
    return status;
}

ww_status checker_run(checker *ran, const char *program, const job *work,
                      const check_limits *limits)
{
    WW_TRY(create_log(ran, work, limits));
    ww_status status = run_process(ran, program, work);
    defect_log_apply_verdicts(ran->log);
    return status;
}

void checker_free(checker *freed)
{
    for (size_t i = 0; i < MOST_LAUNCHES; i++)
        image_free(freed->images[i]);
    shared_memory_free(&freed->memory);
    *freed = (checker){0};
}
