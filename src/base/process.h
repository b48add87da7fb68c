/* Child processes, always spawned from an argument list. */
#pragma once

#include "base/file.h"

#include <pthread.h>
#include <sys/types.h>

/* The name under which a child opens the fourth descriptor that it was given. */
#define PROCESS_EXTRA_PATH "/proc/self/fd/3"
enum { PROCESS_EXTRA_DESCRIPTOR = 3 };

/* Starts `arguments` with descriptors[i] as its descriptor i. It leads a new process group, so
 * that it and its children can be ended together. */
ww_status process_spawn(const char *const *arguments, const int descriptors[4], pid_t *child);

/* Returns the child's status, as waitpid() gives it, once it has ended. */
int process_wait(pid_t child);

/* SIGALRM ends this process after that time, which is the only way to stop a kernel. 0 cancels it.
 */
void set_process_alarm(double seconds);

/* Ends the child, unless it has ended already, and returns its status as waitpid() gives it. */
int process_end(pid_t child);

/* Ends every child that is running, for a signal handler that then ends the process. */
void process_end_all(void);

enum { MOST_CHILDREN = 512 };

/* The children of one piece of work in someone else's program, which can be stopped alone. */
typedef struct process_family {
    pthread_mutex_t lock;
    bool is_stopped;
    pid_t members[MOST_CHILDREN];
} process_family;

/* This thread's children belong to `family` from now on. NULL is none. */
void process_family_join(process_family *family);
process_family *process_family_of_thread(void);

/* Ends its children, which their own threads still wait for, and any that it starts later. */
void process_family_stop(process_family *family);

/* Fails with WW_ERROR_STOPPED once this thread's family is stopped. */
ww_status process_check_not_stopped(void);

typedef struct process_result {
    bool succeeded;
    text output;
    text errors;
    text extra; /* what it wrote to PROCESS_EXTRA_PATH */
} process_result;

/* Runs `arguments` to the end with `input` on its standard input. The caller frees *result. */
ww_status process_run(const string_list *arguments, byte_span input, process_result *result);
void process_result_free(process_result *result);

/* Looks `name` up on PATH, unless it holds a slash. */
bool process_find_program(const char *name, char path[PATH_MAX]);
