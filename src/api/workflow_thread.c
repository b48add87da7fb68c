/* Running a workflow inside someone else's program. It gets a thread of its own, with a known
 * stack and locale and no signals, while the caller's thread asks whether to stop. */
#include "api/workflow_thread.h"

#include "base/own_folder.h"
#include "base/process.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { STACK_BYTES = 16 << 20, POLL_NS = 50000000, SECOND_NS = 1000000000 };

typedef struct hosted_work {
    const workflow *work;
    const command_request *typed;
    process_family family;
    sem_t has_ended;
    kept_status outcome;
    command_result result;
} hosted_work;

static locale_t plain_locale;

static void make_plain_locale(void)
{
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t use_plain_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return uselocale(plain_locale);
}

/* The worker's protocol is private, so only the library's own release will do. */
static ww_status check_version(const char *program)
{
    char wanted[64];
    FORMAT(wanted, "warpwatch %s\n", ww_version());
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){program, "--version", NULL});
    process_result answer;
    ww_status status = process_run(&arguments, string_span(""), &answer);
    if (status == WW_OK && !string_equal(text_string(&answer.output), wanted))
        status =
            FAIL(WW_ERROR_DEVICE,
                 "a job runs in the command of warpwatch %s, but %s --version says: %.200s%.200s",
                 ww_version(), program, text_string(&answer.output), text_string(&answer.errors));
    process_result_free(&answer);
    string_list_free(&arguments);
    return status;
}

static ww_status find_worker(char program[PATH_MAX])
{
    /* In the installed tree, and in the build folder. */
    static const char *const places[] = {COMMANDS_FROM_LIBRARY, "../bin"};
    char folder[PATH_MAX];
    if (!own_folder(folder))
        FORMAT(folder, "the library's folder");
    else
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            char beside[PATH_MAX];
            if (FORMAT(beside, "%s/%s/warpwatch", folder, places[i]) &&
                process_find_program(beside, program))
                return check_version(program);
        }
    if (process_find_program("warpwatch", program))
        return check_version(program);
    return FAIL(WW_ERROR_DEVICE,
                "a job runs its kernels in the `warpwatch` command, which is neither in %s/%s nor "
                "on PATH\n  install it with the library, or add its folder to PATH",
                folder, places[0]);
}

static void *do_work(void *argument)
{
    hosted_work *hosted = argument;
    use_plain_locale();
    process_family_join(&hosted->family);
    char program[PATH_MAX];
    ww_status status = find_worker(program);
    if (status == WW_OK)
        status = workflow_execute(hosted->work, &(workflow_host){.worker_program = program},
                                  hosted->typed, &hosted->result);
    status_keep(&hosted->outcome, status);
    sem_post(&hosted->has_ended);
    return NULL;
}

/* The thread inherits a full mask, so the program's handlers never run on it. */
static ww_status start_thread(hosted_work *hosted, pthread_t *thread)
{
    sigset_t all;
    sigset_t earlier;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    int error = pthread_create(thread, &attributes, do_work, hosted);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);
    return error ? FAIL(WW_ERROR_MEMORY, "cannot start a thread: %s", strerror(error)) : WW_OK;
}

static bool ends_soon(hosted_work *hosted)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + POLL_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + POLL_NS) % SECOND_NS;
    return sem_timedwait(&hosted->has_ended, &deadline) == 0;
}

static ww_status supervise(hosted_work *hosted, const ww_job_options *options)
{
    pthread_t thread;
    WW_TRY(start_thread(hosted, &thread));
    bool is_stopped = false;
    while (options->should_stop && !is_stopped && !ends_soon(hosted))
        is_stopped = options->should_stop(options->context) != 0;
    if (is_stopped)
        process_family_stop(&hosted->family);
    pthread_join(thread, NULL);
    if (is_stopped)
        return FAIL(WW_ERROR_STOPPED, "the job was stopped");
    return status_raise(&hosted->outcome);
}

/* How a child ended tells a fault from a time-out, and both from success. */
static ww_status check_children_can_be_awaited(void)
{
    struct sigaction handling;
    sigaction(SIGCHLD, NULL, &handling);
    if (handling.sa_handler == SIG_IGN || (handling.sa_flags & SA_NOCLDWAIT))
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "this program ignores SIGCHLD, so a job cannot learn how its worker ended\n"
                    "  restore the signal's default while the job runs");
    return WW_OK;
}

ww_status workflow_run_hosted(const workflow *work, const command_request *typed,
                              const ww_job_options *options, command_result *result)
{
    WW_TRY(check_children_can_be_awaited());
    hosted_work hosted = {.work = work, .typed = typed, .family.lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&hosted.has_ended, 0, 0);
    ww_status status = supervise(&hosted, options);
    if (status == WW_OK)
        *result = hosted.result;
    else
        json_decref(hosted.result.document);
    sem_destroy(&hosted.has_ended);
    status_free(&hosted.outcome);
    return status;
}
