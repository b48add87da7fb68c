/* Which queued work, and which host code, last used each word of an allocation, and where two uses
 * conflict. Work runs as late as the program's waits allow, so what nothing orders with it has left
 * its stamps by then, or will find this work's. */
#pragma once

#include "backend/cpu/launch_abi.h"
#include "check/allocations.h"

/* Streams that share a lane only count as more ordered than they are. */
enum { STREAM_LANES = 64, MOST_WORK = 1 << 26, MOST_CONFLICTS = 256 };

/* Work is numbered from 1 as it is queued. For each lane, the latest that comes before this. */
typedef struct work_clock {
    uint32_t known[STREAM_LANES];
} work_clock;

/* A launch, a copy or a memset. */
typedef struct work_record {
    uint32_t site;
    uint32_t kernel; /* its number from 1; 0 if it is no launch */
    uint32_t lane;
} work_record;

typedef struct running_work {
    uint32_t number;
    bool has_rivals; /* other work is unordered with it, or the host has used memory since */
    work_clock clock;
} running_work;

typedef struct memory_use {
    uint32_t site; /* of the work's call, or of the host's access */
    uint32_t kernel;
    uint32_t code; /* in that kernel's image */
    cpu_access kind;
    bool is_by_host;
} memory_use;

typedef struct stream_conflict {
    memory_use first; /* the work that found it */
    memory_use second;
    uint32_t allocation;
    size_t offset_bytes;
    size_t access_bytes;
} stream_conflict;

/* Zeroed is empty. */
typedef struct stream_history {
    atomic_flag is_adding;
    _Atomic size_t conflict_count;
    stream_conflict conflicts[MOST_CONFLICTS];
    work_record work[MOST_WORK];
} stream_history;

typedef struct used_range {
    allocation_registry *registry;
    tracked_allocation *owner;
    size_t offset_bytes;
    size_t size_bytes;
    cpu_access kind;
    uint32_t code;  /* in the kernel's image; for the host, its site */
    bool is_strong; /* atomic or volatile, as a flag is */
} used_range;

/* Records the use, and adds its conflicts, but for one with another write. That is returned in
 * *overwriting, and counts only if the value changes. */
bool stream_history_use(stream_history *history, const running_work *work, const used_range *use,
                        stream_conflict *overwriting);

/* `latest` is the number of the work that was queued last. An atomic use is a compare-and-swap,
 * which shows the read before it to have been only a guess. */
void stream_history_use_on_host(uint32_t latest, const used_range *use);

void stream_history_add(stream_history *history, const allocation_registry *registry,
                        const stream_conflict *found);
