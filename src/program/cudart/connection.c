/* Starting the device process, talking to it, and learning how it ended. */
#include "program/cudart/connection.h"

#include "base/own_folder.h"
#include "program/arena.h"
#include "program/channel.h"
#include "program/cudart/call.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMAND_FROM_LIBRARY "../../../../bin/warpwatch"

static pid_t device;
static int line = -1;
static int output = -1;
static bool may_have_output;

/* No error of a GPU's says what went wrong, so it is printed too. */
static cudaError_t cannot(const char *action, const char *subject, int error)
{
    fprintf(stderr, "warpwatch: cannot %s %s: %s\n", action, subject, strerror(error));
    call_set_sticky_error(cudaErrorInitializationError);
    return REFUSE(cudaErrorInitializationError, "cannot %s %s: %s", action, subject,
                  strerror(error));
}

/* A program may have closed its standard streams, and must not find ours in their place. */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

cudaError_t connection_open_arena(char **writable)
{
    static char *mapped;
    if (!mapped) {
        int arena = above_standard_streams(memfd_create("warpwatch-device-memory", MFD_CLOEXEC));
        void *second = MAP_FAILED;
        if (arena >= 0 && ftruncate(arena, (off_t)ARENA_BYTES) == 0 && arena_map(arena))
            second = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                          arena, 0);
        if (second == MAP_FAILED)
            return cannot("reserve", "addresses for device memory (is there a `ulimit -v`?)",
                          errno);
        madvise(second, ARENA_BYTES, MADV_DONTDUMP);
        mapped = second;
    }
    *writable = mapped;
    return cudaSuccess;
}

/* Returns an errno. It stays in the program's process group, to be stopped and ended with it. */
static int spawn(const char *command, int socket)
{
    /* A number that the program has no other use for. */
    int arena = fcntl(arena_descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (arena < 0)
        return errno;
    char number[16];
    FORMAT(number, "%d", arena);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, DEVICE_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, arena_descriptor(), arena);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    const char *arguments[] = {command, DEVICE_COMMAND, number, NULL};
    int error =
        posix_spawn(&device, command, &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(arena);
    return error;
}

void connection_find_command(char path[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    own_folder(folder);
    string_format(path, PATH_MAX, "%s/%s", folder, COMMAND_FROM_LIBRARY);
}

static cudaError_t start(void)
{
    char *writable;
    CUDA_TRY(connection_open_arena(&writable));
    char path[PATH_MAX];
    char command[PATH_MAX];
    connection_find_command(path);
    if (!realpath(path, command))
        return cannot("start", path, errno);

    if (output < 0)
        output = above_standard_streams(memfd_create("warpwatch-printed", MFD_CLOEXEC));
    int ends[2];
    if (output < 0 || fcntl(output, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot("start", command, errno);
    ends[0] = above_standard_streams(ends[0]);
    ends[1] = above_standard_streams(ends[1]);
    int error = spawn(command, ends[1]);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return cannot("start", command, error);
    }
    line = ends[0];
    return cudaSuccess;
}

/* Returns the status, as waitpid() gives it; 0 if the program has collected that itself. */
static int collect(void)
{
    int ending = 0;
    close(line);
    line = -1;
    TEMP_FAILURE_RETRY(waitpid(device, &ending, 0));
    return ending;
}

static cudaError_t error_of_ending(int ending)
{
    if (ending == 0)
        return cudaErrorLaunchFailure;
    if (!WIFSIGNALED(ending))
        return cudaErrorUnknown;
    switch (WTERMSIG(ending)) {
    case SIGSEGV:
    case SIGBUS:
        return cudaErrorIllegalAddress;
    case SIGABRT:
        return cudaErrorAssert;
    case SIGILL:
    case SIGTRAP:
        return cudaErrorLaunchFailure;
    default:
        fprintf(stderr, "warpwatch: the process that runs the kernels ended: %s\n",
                strsignal(WTERMSIG(ending)));
        return cudaErrorLaunchFailure;
    }
}

cudaError_t connection_ask(message_kind kind, const byte_span *parts, size_t part_count,
                           void *reply, size_t reply_bytes)
{
    CUDA_TRY(call_sticky_error());
    if (line < 0)
        CUDA_TRY(start());
    message_header header = {.kind = kind};
    byte_span message[MOST_MESSAGE_PARTS] = {{&header, sizeof header}};
    for (size_t i = 0; i < part_count; i++) {
        message[i + 1] = parts[i];
        header.size_bytes += parts[i].size;
    }
    may_have_output |= kind == MESSAGE_LAUNCH;
    if (device_channel_send(line, message, part_count + 1) &&
        (!reply || device_channel_receive(line, reply, reply_bytes)))
        return cudaSuccess;
    call_set_sticky_error(error_of_ending(collect()));
    return call_sticky_error();
}

void connection_show_output(void)
{
    if (!may_have_output)
        return;
    may_have_output = false;
    char bytes[4096];
    off_t shown = 0;
    for (ssize_t count; (count = pread(output, bytes, sizeof bytes, shown)) > 0; shown += count)
        fwrite(bytes, 1, (size_t)count, stdout);
    if (shown > 0 && ftruncate(output, 0) == 0)
        fflush(stdout);
}

void connection_end(void)
{
    if (line < 0)
        return;
    /* Also if a forked child still holds the socket. */
    shutdown(line, SHUT_RDWR);
    collect();
}

void connection_abandon(void)
{
    if (line >= 0)
        close(line);
    line = -1;
}
