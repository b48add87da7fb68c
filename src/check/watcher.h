/* Watches the blocks that one host thread runs. */
#ifndef CHECK_WATCHER_H
#define CHECK_WATCHER_H

#include "check/memory_map.h"

enum { MOST_THREADS = 1024, WIDEST_ACCESS_BYTES = 16 };

/* What all watchers of one launch share. */
typedef struct watched_launch {
    check_board *board;
    size_t index;
    const global_memory *global;
    const module_memory *module;
    const unsigned char *parameters;
    size_t vector_bytes[MOST_BUFFERS]; /* where an array is of vectors, which a GPU loads whole */
    bool is_lock_step;
} watched_launch;

typedef struct shared_shadow shared_shadow;
typedef struct traffic_log traffic_log;

typedef struct thread_state {
    int site;      /* of the barrier that it waits at */
    uint32_t code; /* of that barrier or warp operation */
    unsigned mask;
    enum { THREAD_RUNNING, THREAD_AT_BARRIER, THREAD_EXCHANGING, THREAD_STOPPED } doing;
    bool has_just_returned;
} thread_state;

typedef struct watcher {
    const watched_launch *launch;
    fiber_set *fibers;
    uintptr_t shared_start;
    uint64_t block;
    unsigned thread_count;
    int64_t deadline_ns;
    unsigned steps_to_clock;
    bool is_out_of_time;
    unsigned barriers_opened;
    thread_state threads[MOST_THREADS];
    shared_shadow *shadow;
    traffic_log *traffic;
    bool logs_traffic;
} watcher;

/* Their `host` is a watcher. */
extern const cpu_services watcher_services;

/* Completes `found` with the launch and the block, and adds it to the board. */
void watcher_report(const watcher *seer, defect found);

/* shadow.c: who last wrote and read each byte of shared memory. */
shared_shadow *shadow_create(void);
void shadow_begin_block(shared_shadow *shadow);
void shadow_end_block(watcher *seer);
void shadow_pass_barrier(shared_shadow *shadow);
void shadow_join_lanes(shared_shadow *shadow, unsigned warp, unsigned lanes);
void shadow_touch(watcher *seer, const region *array, size_t offset, size_t size, party who);
/* Call before each other use: judges the last write, now that its value is known. */
void shadow_settle(watcher *seer);

/* traffic.c: how well a warp's accesses to global memory fill their sectors. */
traffic_log *traffic_create(void);
void traffic_touch(watcher *seer, const region *array, uintptr_t address, size_t size, party who);
void traffic_end_block(watcher *seer);

#endif
