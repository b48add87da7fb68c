/* A child that removes the command's temporary files when the command has gone,
 * however it went. Nothing inside a process can do that after SIGKILL. */
#include "cli/cleanup_process.h"

#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t cleanup_process;
static int cleanup_process_line;

static void forget(string_list *paths, const char *path)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (string_equal(paths->items[i], path)) {
            free(paths->items[i]);
            paths->items[i] = paths->items[--paths->count];
            return;
        }
    }
}

static void serve(int line)
{
    /* What ends the command's group must not end this, and no reader of a pipe may wait for it. */
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "janitor");
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (descriptor != line)
            close(descriptor);
    if (chdir("/") != 0)
        _exit(1);

    string_list paths = {0};
    temporary_notice notice;
    while (recv(line, &notice, sizeof notice, 0) == sizeof notice) {
        if (notice.is_gone)
            forget(&paths, notice.path);
        else
            string_list_add(&paths, "%s", notice.path);
    }
    for (size_t i = 0; i < paths.count; i++)
        file_remove_tree(paths.items[i]);
    _exit(0);
}

/* In a container, often nobody else would wait for it. */
static void dismiss(void)
{
    shutdown(cleanup_process_line, SHUT_WR);
    waitpid(cleanup_process, NULL, 0);
}

void cleanup_process_start(void)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, line) != 0)
        return;
    cleanup_process = fork();
    if (cleanup_process == 0) {
        close(line[0]);
        serve(line[1]);
    }
    /* It must not take the place of a standard stream that is closed. */
    cleanup_process_line =
        cleanup_process > 0 ? fcntl(line[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    close(line[0]);
    close(line[1]);
    if (cleanup_process_line >= 0) {
        file_announce_temporaries(cleanup_process_line);
        atexit(dismiss);
    }
}
