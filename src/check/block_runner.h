/* What the engine and its observers know of the blocks that one host thread runs. */
#pragma once

#include "backend/cpu/fibers.h"
#include "check/counting/count_log.h"
#include "check/global_memory.h"
#include "check/module_memory.h"
#include "check/stream_history.h"

enum { WIDEST_ACCESS_BYTES = 16, MOST_OBSERVERS = 12, REMEMBERED_ARRAYS = 64 };

/* Whose an address is that lies in no array of the launch. */
typedef enum address_owner { OWNER_NONE, OWNER_HOST, OWNER_OTHER_MODULE } address_owner;

/* Which observers hear of a block. */
typedef enum watch_mode {
    WATCH_ALL = 1,
    WATCH_BOUNDS = 2, /* and what is written, so that later blocks can be judged */
    WATCH_REPLAY = 4,
    WATCH_COUNTS = 8 /* alone, or added to WATCH_ALL */
} watch_mode;

/* What all runners of one launch share. */
typedef struct checked_launch {
    defect_log *log;
    size_t index;
    uint64_t step;
    launch_shape shape;
    cpu_entry entry;
    void *const *arguments;
    const unsigned char *parameters; /* which those point into */
    global_memory *global;
    const module_memory *module;
    bool is_lock_step;
    bool is_cooperative;
    bool has_structs;  /* its parameters may lead to some */
    count_log *counts; /* NULL if no block of it is counted */
    count_budget budget;

    /* Only in a program. */
    const char *kernel_name; /* among others in the module's text */
    uint32_t site;
    stream_history *streams;
    const running_work *work; /* NULL if nothing else can conflict with it */
    address_owner (*find_owner)(uintptr_t address);

    /* Only in a replay: the variable that it is about, and its value. */
    uint32_t replayed_declaration;
    unsigned char unset_fill;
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
    bool is_integer_atomic;
    bool is_replacing; /* an atomic whose new value does not depend on the old */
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
    unsigned modes; /* the watch_modes in which it listens */
    bool (*is_needed)(const checked_launch *launch);
    unsigned spaces; /* a bit for each memory_space whose accesses it hears of */
    void (*begin_launch)(const checked_launch *launch);
    void (*begin_block)(block_runner *runner, void *state);
    void (*end_block)(block_runner *runner, void *state, bool is_stuck);
    void (*basic_block)(block_runner *runner, void *state, thread_access who); /* if counted */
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
    uint64_t write_digest; /* in a replay */
    text overwritten;      /* what the block's writes replaced, for a replay; failed if too much */
    unsigned barriers_opened;
    const unsigned char *polled; /* by the latest volatile reads */
    unsigned poll_count;

    memory_event unfinished; /* its array is NULL if there is none */
    bool may_be_copy;
    uint32_t value_before;
    const region *recent_arrays[REMEMBERED_ARRAYS]; /* by the code of an access */
    watch_mode mode;                                /* 0 before a launch's first block */
    void *states[MOST_OBSERVERS];
    listener listeners[MOST_OBSERVERS + 1];
    listener access_listeners[SPACE_COUNT][MOST_OBSERVERS + 1];
    thread_state threads[MOST_THREADS];
};

#define SHARED_SPACES (1U << SPACE_STATIC_SHARED | 1U << SPACE_DYNAMIC_SHARED)
#define DEVICE_SPACES (1U << SPACE_GLOBAL | 1U << SPACE_VARIABLE)

/* For an access to SPACE_GLOBAL. */
static inline global_array *runner_array(const block_runner *runner, const memory_event *event)
{
    return &runner->launch->global->arrays.items[event->array_number];
}

/* Completes `found` with the launch and the block, and logs it. */
void runner_report(const block_runner *runner, defect found);

/* Ends the running thread, which cannot go on. The block's others end when they next meet. */
_Noreturn void runner_stop_thread(block_runner *runner);
