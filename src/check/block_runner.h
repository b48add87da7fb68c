/* What the engine and its observers know of the blocks that one host thread runs. */
#pragma once

#include "check/memory_map.h"
#include "check/ordering.h"

enum { WIDEST_ACCESS_BYTES = 16, MOST_OBSERVERS = 8 };

/* What all runners of one launch share. */
typedef struct checked_launch {
    defect_log *log;
    size_t index;
    uint64_t step;
    const global_memory *global;
    const module_memory *module;
    const token_list *text;
    const unsigned char *parameters;
    size_t vector_bytes[MOST_BUFFERS]; /* where an array is of vectors, which a GPU loads whole */
    bool is_constant[MOST_BUFFERS];    /* every parameter that leads to the array is const */
    bool is_lock_step;
    unsigned char unset_fill; /* for the variable that a replay is about */
} checked_launch;

typedef struct thread_state {
    int site;      /* of the barrier that it waits at */
    uint32_t code; /* of that barrier or warp operation */
    unsigned mask;
    enum { THREAD_RUNNING, THREAD_AT_BARRIER, THREAD_EXCHANGING } doing;
    bool has_just_returned;
} thread_state;

typedef struct memory_event {
    const region *array; /* the one that holds the address, or else the nearest */
    size_t array_number; /* among those of its kind: global, variable or shared */
    const unsigned char *address;
    size_t offset_bytes;
    size_t size_bytes;
    thread_access access;
    bool may_be_unaligned;
    bool is_comparing; /* an atomic that changes memory only after a comparison */
    bool is_release;
} memory_event;

/* One that was declared with no initialiser. */
typedef struct local_variable {
    const char *name;
    unsigned char *address;
    size_t size_bytes;
    size_t lane_bytes;    /* 0 unless it holds vectors */
    uint32_t declaration; /* its code */
} local_variable;

typedef struct block_runner block_runner;

/* A listener for the engine's events. Any function may be NULL. Each host thread has a `state` of
 * `state_bytes`, which starts zeroed. */
typedef struct observer {
    size_t state_bytes;
    unsigned spaces; /* a bit for each memory_space whose accesses it hears of */
    void (*begin_launch)(const checked_launch *launch);
    void (*begin_block)(block_runner *runner, void *state);
    void (*end_block)(block_runner *runner, void *state, bool is_stuck);
    /* Before the access. Returns whether later observers hear of it. */
    bool (*access)(block_runner *runner, void *state, const memory_event *event);
    /* After a write, an atomic or a volatile read, and before any other thread of the block runs.
     */
    void (*access_done)(block_runner *runner, void *state, const memory_event *event);
    /* As the first thread leaves a barrier. */
    void (*barrier)(block_runner *runner, void *state, thread_access first);
    void (*exchange)(block_runner *runner, void *state, thread_access who, unsigned mask);
    void (*exited_lane)(block_runner *runner, void *state, thread_access who, unsigned lane);
    void (*overrun)(block_runner *runner, void *state, thread_access who, const cpu_overrun *found);
    void (*declare)(block_runner *runner, void *state, unsigned thread, local_variable declared);
} observer;

typedef struct listener {
    const observer *calls; /* NULL ends a list */
    void *state;
} listener;

struct block_runner {
    const checked_launch *launch;
    fiber_set *fibers;
    ordering *order;
    uintptr_t shared_start;
    uint64_t block;
    unsigned thread_count;
    int64_t deadline_ns;
    unsigned steps_to_clock;
    bool is_out_of_time;
    bool has_stopped_thread;
    bool has_unset_read;
    bool logs_traffic;
    uint64_t write_digest; /* in a replay */
    unsigned barriers_opened;
    const unsigned char *polled; /* by the latest volatile reads */
    unsigned poll_count;

    memory_event unfinished; /* its array is NULL if there is none */
    bool may_be_copy;
    uint32_t value_before;
    listener listeners[MOST_OBSERVERS + 1];
    listener access_listeners[SPACE_COUNT][MOST_OBSERVERS + 1];
    thread_state threads[MOST_THREADS];
};

#define SHARED_SPACES (1U << SPACE_STATIC_SHARED | 1U << SPACE_DYNAMIC_SHARED)
#define DEVICE_SPACES (1U << SPACE_GLOBAL | 1U << SPACE_VARIABLE)

/* Completes `found` with the launch and the block, and logs it. */
void runner_report(const block_runner *runner, defect found);

/* Ends the running thread, which cannot go on. The block's others end when they next meet. */
_Noreturn void runner_stop_thread(block_runner *runner);
