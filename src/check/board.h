/* What the command and the checker's process share. The checker writes each defect here as it finds
 * it, so none is lost if the kernel then brings that process down. */
#ifndef CHECK_BOARD_H
#define CHECK_BOARD_H

#include "backend/cpu/launch_abi.h"
#include "job/job.h"

enum { MOST_DEFECTS = 512 };

typedef enum defect_kind {
    DEFECT_OUT_OF_BOUNDS,
    DEFECT_MISALIGNED,
    DEFECT_RACE,
    DEFECT_LOCK_STEP_RACE, /* within a warp, in code that is written for lock step */
    DEFECT_UNWRITTEN,
    DEFECT_SPLIT_BARRIER,
    DEFECT_SKIPPED_BARRIER,
    DEFECT_EARLY_RETURN,
    DEFECT_DEADLOCK,
    DEFECT_BAD_MASK,
    DEFECT_EXITED_LANE,
    DEFECT_TRAFFIC /* not yet a defect: the sectors that one access to global memory touches */
} defect_kind;

typedef enum memory_space {
    SPACE_NONE,
    SPACE_GLOBAL,
    SPACE_VARIABLE,
    SPACE_STATIC_SHARED,
    SPACE_DYNAMIC_SHARED
} memory_space;

/* An array, as the kernel sees it. */
typedef struct region {
    char name[PARAMETER_NAME_BYTES];
    memory_space space;
    uintptr_t start; /* for shared memory, from the start of a host thread's own */
    size_t size_bytes;
    size_t item_bytes; /* 0 if unknown */
} region;

/* One thread's part in a defect. `code` is an offset in the kernel's image. */
typedef struct party {
    uint32_t code;
    uint16_t thread;
    uint8_t access;
} party;

/* All occurrences at the same code and array. The example is the one in the lowest block. */
typedef struct defect {
    defect_kind kind;
    size_t launch;
    region array;
    uint64_t count;
    uint64_t block;
    party first;
    party second;
    int64_t offset_bytes;
    size_t access_bytes;
    int64_t lowest_offset_bytes;
    int64_t highest_offset_bytes;
    uint64_t sectors; /* these two are sums, for traffic */
    uint64_t needed_sectors;
    unsigned mask;
} defect;

typedef struct check_limits {
    bool is_quick; /* only the first and last blocks */
    double budget_s;
    double timeout_s; /* until which the first blocks may run on; 0 to stop them with the budget */
} check_limits;

typedef struct check_board {
    job_layout layout;
    kernel_signature signatures[MOST_LAUNCHES];
    size_t image_bytes[MOST_LAUNCHES]; /* the images follow the board, one after another */
    check_limits limits;

    uint64_t steps_begun;
    _Atomic uint64_t blocks_checked;
    uint64_t blocks_begun; /* in all the launches that were begun */
    _Atomic bool has_timed_out;
    ww_status status;
    char message[1024];
    size_t defect_count;
    bool has_more_defects;
    defect defects[MOST_DEFECTS];
} check_board;

void defect_merge(defect *known, const defect *found);

/* Adds one occurrence. Any thread may call this. */
void board_add(check_board *board, defect *found);

#endif
