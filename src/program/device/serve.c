/* The device process: it answers one program's runtime library until that has gone. */
#include "program/device/serve.h"

#include "base/list.h"
#include "program/arena.h"
#include "program/channel.h"
#include "program/device/checked_launcher.h"
#include "program/device/recorder.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <warpwatch/warpwatch.h>

static const device_launcher *const launchers[] = {
    &checked_launcher,
    &recording_launcher,
    &plain_launcher,
};

#define TELL_LAUNCHERS(event, subject)                                                             \
    for (size_t row = 0; row < COUNT_OF(launchers); row++)                                         \
        if (launchers[row]->event)                                                                 \
    launchers[row]->event(subject)

static ww_status reply(const void *answer, size_t size_bytes)
{
    /* If the program has gone, the next receive says so. */
    device_channel_send(DEVICE_SOCKET, &(byte_span){answer, size_bytes}, 1);
    return WW_OK;
}

static ww_status allocate(byte_span body)
{
    const memory_message *made = body.data;
    if (made->kind != MEMORY_VARIABLE && !arena_open(made->address, made->size_bytes))
        return FAIL(WW_ERROR_MEMORY, "cannot map the program's memory: %s", strerror(errno));
    TELL_LAUNCHERS(allocated, made);
    return WW_OK;
}

static ww_status release(byte_span body)
{
    const memory_message *freed = body.data;
    TELL_LAUNCHERS(released, freed);
    if (freed->kind != MEMORY_VARIABLE)
        arena_close(freed->address, freed->size_bytes);
    return WW_OK;
}

static ww_status load(byte_span body)
{
    const load_message *asked = body.data;
    const device_module *module;
    WW_TRY(modules_load(asked, (byte_span){asked + 1, body.size - sizeof *asked}, &module));
    TELL_LAUNCHERS(loaded, module);
    return reply(&(load_reply){module->base}, sizeof(load_reply));
}

static ww_status find_kernel(byte_span body)
{
    const find_message *asked = body.data;
    const device_kernel *kernel = modules_find_kernel(asked->module, (const char *)(asked + 1));
    kernel_reply answer = {.is_found = kernel != NULL};
    if (kernel) {
        answer.number = kernel->number;
        answer.max_block_threads = kernel->record->max_block_threads;
        answer.static_shared_bytes = kernel->record->static_shared_bytes;
        answer.line = kernel->record->line;
        FORMAT(answer.symbol, "%s", kernel->symbol);
    }
    return reply(&answer, sizeof answer);
}

static ww_status find_variable(byte_span body)
{
    const find_message *asked = body.data;
    variable_reply answer = {modules_share_variable(asked, (const char *)(asked + 1))};
    return reply(&answer, sizeof answer);
}

static ww_status launch(byte_span body)
{
    static alignas(4096) unsigned char parameters[MOST_PARAMETER_BYTES];
    static void *arguments[MOST_PARAMETER_BYTES];
    const launch_message *asked = body.data;
    const parameter_place *places = (const void *)(asked + 1);
    const char *sent = (const char *)(places + asked->parameter_count);
    memcpy(parameters, sent, asked->parameter_bytes);
    for (size_t i = 0; i < asked->parameter_count; i++)
        arguments[i] = parameters + places[i].offset_bytes;
    device_launch next = {.asked = asked,
                          .kernel = modules_kernel(asked->kernel),
                          .arguments = arguments,
                          .parameters = parameters,
                          .places = places,
                          .file = sent + asked->parameter_bytes};

    const device_launcher *const *chosen = launchers;
    while (chosen < &launchers[COUNT_OF(launchers) - 1] && !(*chosen)->takes(&next))
        chosen++;
    int64_t start_ns = ww_host_time_ns();
    launch_reply answer = {.error = (*chosen)->launch(&next)};
    answer.duration_ns = ww_host_time_ns() - start_ns;
    return reply(&answer, sizeof answer);
}

static ww_status (*const handlers[])(byte_span body) = {
    [MESSAGE_ALLOCATE] = allocate,  [MESSAGE_FREE] = release,           [MESSAGE_LOAD] = load,
    [MESSAGE_KERNEL] = find_kernel, [MESSAGE_VARIABLE] = find_variable, [MESSAGE_LAUNCH] = launch};

/* Also while a kernel runs, which it may do for ever. */
static void *end_with_program(void *unused)
{
    (void)unused;
    struct pollfd line = {.fd = DEVICE_SOCKET, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(poll(&line, 1, -1));
    _exit(0);
}

static ww_status prepare(const char *arena)
{
    /* A kernel's fault is an error of the program's, and the program may handle Ctrl-C. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGINT, SIG_IGN);
    /* What a kernel printed before its fault is not lost. */
    setvbuf(stdout, NULL, _IONBF, 0);
    if (!arena_map((int)strtol(arena, NULL, 10)))
        return FAIL(WW_ERROR_MEMORY, "cannot map the program's memory: %s", strerror(errno));
    recorder_start();
    pthread_t watcher;
    int error = pthread_create(&watcher, NULL, end_with_program, NULL);
    return error ? FAIL(WW_ERROR_MEMORY, "cannot start a thread: %s", strerror(error)) : WW_OK;
}

int device_serve(const char *arena)
{
    LIST(char) body = {0};
    message_header header;
    ww_status status = prepare(arena);
    while (status == WW_OK && device_channel_receive(DEVICE_SOCKET, &header, sizeof header)) {
        status = list_reserve((void *)&body.items, &body.capacity, header.size_bytes, 1);
        if (status == WW_OK && header.kind < COUNT_OF(handlers) &&
            device_channel_receive(DEVICE_SOCKET, body.items, header.size_bytes))
            status = handlers[header.kind]((byte_span){body.items, header.size_bytes});
    }
    free(body.items);
    if (status != WW_OK)
        fprintf(stderr, "warpwatch: %s\n", ww_last_error());
    return status == WW_OK ? 0 : 1;
}
