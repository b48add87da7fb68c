/* A thread that starts a program under the call filter, and follows all its processes. */
#pragma once

#include "base/list.h"
#include "program/run/file_calls.h"

#include <pthread.h>

typedef struct traced_thread {
    pid_t id;
    bool is_process;                    /* the first thread of one */
    uint64_t arguments[CALL_ARGUMENTS]; /* of the call that it is in, as it gave them */
    long call;
} traced_thread;

typedef struct tracer {
    /* The caller sets these, and zeroes the rest. All is borrowed. */
    const char *executable;
    const char *const *arguments, *const *environment;
    const char *device_program, *device_command;
    int streams[3];
    int inherited; /* 0 for none */
    overlay *files;
    program_ending *ended;

    /* The lock guards these, *files and *ended. */
    pthread_mutex_t lock;
    LIST(traced_thread) threads;
    bool has_exited;  /* the program's first process */
    bool is_finished; /* every process */
    bool is_ending;
    size_t input_reads;

    /* Private. */
    pthread_t thread;
    pid_t program;
    bool has_started;
    int start_error;
} tracer;

ww_status tracer_start(tracer *following);

/* Kills every process, and any that is being born. The caller holds the lock. */
void tracer_end_all(tracer *following);

/* Waits until every process has gone. It fails if the program never started. */
ww_status tracer_finish(tracer *following);
