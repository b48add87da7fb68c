/* What the command and the checker's process share. The checker writes each defect here as it finds
 * it, so none is lost if the kernel then brings that process down. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/launch_abi.h"
#include "source/signature/signature.h"

enum { MOST_DEFECTS = 512, MOST_REPLAYS = 32 };

typedef enum defect_kind {
    DEFECT_OUT_OF_BOUNDS,
    DEFECT_BAD_SUBSCRIPT, /* of a local array, or of one row of any declared array */
    DEFECT_LOCAL_OVERRUN, /* through a pointer */
    DEFECT_HOST_POINTER,
    DEFECT_USE_AFTER_FREE,
    DEFECT_MISALIGNED,

    DEFECT_SHARED_RACE,
    DEFECT_GLOBAL_RACE,
    DEFECT_SHARED_LANE_RACE, /* these two are within a warp, in code written for lock step */
    DEFECT_GLOBAL_LANE_RACE,
    DEFECT_UNWRITTEN,
    DEFECT_UNWRITTEN_GLOBAL,
    DEFECT_UNSET_LOCAL_READ, /* until a replay shows whether the value is used */
    DEFECT_UNSET_LOCAL_USED,
    DEFECT_SPLIT_BARRIER,
    DEFECT_SKIPPED_BARRIER,
    DEFECT_EARLY_RETURN,
    DEFECT_DEADLOCK,
    DEFECT_BAD_MASK,
    DEFECT_EXITED_LANE,

    /* These are only observations. */
    DEFECT_UNSET_LOCAL_UNUSED,
    DEFECT_FIRST_GUESS /* a read that atomicCAS then repeats */
} defect_kind;

static inline bool defect_is_stray_access(defect_kind kind)
{
    return kind <= DEFECT_MISALIGNED;
}

typedef enum memory_space {
    SPACE_NONE,
    SPACE_GLOBAL,
    SPACE_VARIABLE,
    SPACE_STATIC_SHARED,
    SPACE_DYNAMIC_SHARED,
    SPACE_LOCAL,
    SPACE_HOST,
    SPACE_COUNT
} memory_space;

static inline bool space_is_shared(memory_space asked)
{
    return asked == SPACE_STATIC_SHARED || asked == SPACE_DYNAMIC_SHARED;
}

/* An array, as the kernel sees it. */
typedef struct region {
    char name[PARAMETER_NAME_BYTES];
    memory_space space;
    uintptr_t start; /* for shared memory, from the start of a host thread's own */
    size_t size_bytes;
    size_t item_bytes; /* 0 if unknown */
    bool is_constant_memory;

    /* Of a program's allocation. */
    uint32_t site; /* of the call that made it; 0 for any other array */
    uint32_t allocation;
    unsigned parameter; /* the one of the launch that leads to it, from 1; 0 for none */
} region;

/* One thread's part in a defect. `code` is an offset in the kernel's image. */
typedef struct thread_access {
    uint32_t code;
    uint16_t thread;
    uint8_t kind; /* a cpu_access */
    bool is_volatile : 1;
    bool has_block_scope : 1; /* as atomicAdd_block has */
} thread_access;

/* All occurrences at the same code and array. The example is the first launch's lowest block. */
typedef struct defect {
    defect_kind kind;
    size_t launch; /* a job's, or in a program the kernel's number */
    uint64_t step; /* the launch's number among all that are made, from 1 */
    launch_shape shape;
    uint32_t site; /* of a program's launch; 0 in a job */
    region array;  /* of a bad subscript, the one dimension: an item is a byte */
    uint64_t count;
    uint64_t block;
    uint64_t other_block; /* of a race */
    thread_access first;
    thread_access second;
    int64_t offset_bytes;
    size_t access_bytes;
    int64_t lowest_offset_bytes;
    int64_t highest_offset_bytes;
    unsigned mask;
    bool is_of_row;
    bool is_reset; /* a race of a write with atomics, the last of which its own thread made */
    bool follows_unset_read; /* in its block, each time */
} defect;

static inline bool defect_is_race(const defect *found)
{
    return found->kind >= DEFECT_SHARED_RACE && found->kind <= DEFECT_GLOBAL_LANE_RACE;
}

/* What running a block again has shown about a variable that it read unset. */
typedef struct replay_verdict {
    size_t launch;
    uint32_t declaration;
    defect_kind kind; /* one of the DEFECT_UNSET_LOCAL kinds */
} replay_verdict;

typedef struct defect_log {
    uint64_t steps_begun;
    _Atomic uint64_t blocks_checked;
    uint64_t blocks_begun; /* in all the launches that were begun */
    _Atomic bool has_timed_out;
    _Atomic bool has_stopped_thread;
    _Atomic bool lacks_race_memory;
    bool uses_heap;
    /* The first operation whose result may differ on a GPU, and whether a defect followed it. */
    char undefined[UNDEFINED_BYTES];
    _Atomic bool has_doubtful_defect;
    ww_status status;
    char message[1024];
    size_t verdict_count;
    replay_verdict verdicts[MOST_REPLAYS];
    size_t defect_count;
    bool has_more_defects;
    defect defects[MOST_DEFECTS];
} defect_log;

/* When nothing more will be added: gives each read of an unset variable that variable's verdict. */
void defect_log_apply_verdicts(defect_log *log);

void defect_merge(defect *known, const defect *found);

/* Adds one occurrence. Any thread may call this. */
void defect_log_add(defect_log *log, defect *found);
