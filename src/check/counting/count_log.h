/* What a sample of one launch's blocks has shown. It lies in memory that the command shares with
 * the checker's process. */
#pragma once

#include "check/defect_log.h"
#include "check/ordering.h"

enum { SECTOR_BYTES = 32, CACHE_LINE_BYTES = 128, BANK_BYTES = 4, WIDEST_REQUEST_BYTES = 16 };
enum { MOST_COUNTED_ARRAYS = 128, MOST_COUNTED_ACCESSES = 1024, MOST_BASIC_BLOCKS = 2048 };

/* The grid's first and last block are often unlike the others, and stand only for themselves. */
typedef enum block_group { GROUP_ENDS, GROUP_BETWEEN, GROUP_COUNT } block_group;

/* Sums over requests. A request is one warp's instruction. */
typedef struct access_figures {
    double requests;
    double lanes;
    double usable_lanes; /* that could have had work, active or not */
    double bytes;        /* that the lanes ask for */
    double steady_bytes; /* those at an address which their loop never changes */
    double sectors;      /* in global memory */
    double needed_sectors;
    double wavefronts; /* passes through shared memory's banks, or cache lines of global memory */
    double needed_wavefronts;
    double same_address; /* for atomics, the most lanes of each request that have one address */
} access_figures;

typedef struct warp_request {
    uint32_t lanes; /* a bit for each that is active */
    uint32_t lane_bytes;
    uint32_t offsets_bytes[WARP_THREADS]; /* in the array */
} warp_request;

/* One instruction's use of one array. */
typedef struct access_facts {
    uint32_t code;
    cpu_access kind;
    size_t array;
    size_t size_bytes; /* as the source has it, before any is joined or split */
    bool is_integer_atomic;
    bool walks_along; /* in a loop, each thread goes on to the next element */
    bool has_row_step;
    int32_t row_step_bytes; /* from thread (0, 0) to thread (0, 1) */
    warp_request worst;
    double worst_wavefronts;
} access_facts;

/* Whether all its active lanes have one address. */
static inline bool is_broadcast(const warp_request *request)
{
    uint32_t first_bytes = request->offsets_bytes[__builtin_ctz(request->lanes | 1U << 31)];
    for (uint32_t left = request->lanes; left; left &= left - 1)
        if (request->offsets_bytes[__builtin_ctz(left)] != first_bytes)
            return false;
    return true;
}

typedef struct logged_access {
    access_facts facts;
    access_figures figures[GROUP_COUNT];
} logged_access;

/* Of the figures, a basic block has only its requests and lanes. */
typedef struct logged_basic_block {
    uint32_t code;
    access_figures figures[GROUP_COUNT];
} logged_basic_block;

/* The distinct bytes of an array that are read, or written. */
typedef struct logged_footprint {
    double block_bytes[GROUP_COUNT]; /* the sum of each block's own */
    double new_bytes[GROUP_COUNT];   /* those that no earlier block of the sample had */
    double new_sectors[GROUP_COUNT];
    size_t first_byte;
    size_t end_byte; /* 0 if there is none */
    size_t blocks;   /* of the sample that have some */
} logged_footprint;

/* The turns that atomics take at the busiest address, or the busiest cache line. */
typedef struct logged_queue {
    double in_one_block; /* 0 if no block has two at one place */
    double in_sample;    /* at the busiest that several blocks use */
    size_t blocks;       /* that use that one */
} logged_queue;

typedef struct logged_array {
    region bounds;
    logged_footprint read; /* before its block has written them */
    logged_footprint written;
    logged_queue address_queue;
    logged_queue line_queue;
    double line_turns[GROUP_COUNT]; /* at all its cache lines */
} logged_array;

typedef struct count_log {
    launch_shape shape;
    uint64_t blocks[GROUP_COUNT];
    uint64_t busy_blocks; /* those of them that made an access */
    uint64_t events;      /* the accesses and basic blocks that were followed */
    bool is_partial; /* a thread was left early, or a table was full, so the sums are too small */
    bool has_textures;
    bool has_aligned_types; /* which global memory may be used as */
    size_t array_count;
    size_t access_count;
    size_t basic_block_count;
    logged_array arrays[MOST_COUNTED_ARRAYS];
    logged_access accesses[MOST_COUNTED_ACCESSES];
    logged_basic_block basic_blocks[MOST_BASIC_BLOCKS];
} count_log;

static inline uint64_t count_log_blocks(const count_log *log)
{
    return log->blocks[GROUP_ENDS] + log->blocks[GROUP_BETWEEN];
}

/* In events and not in time, so that the counts are the same on any machine. */
typedef struct count_budget {
    uint64_t blocks;        /* that make an access */
    uint64_t launch_events; /* after which no block is begun */
    uint64_t block_events;  /* after which only two of a block's warps go on */
    uint64_t warp_events;   /* after which a warp's threads are left */
} count_budget;

static inline void figures_add(access_figures *sum, const access_figures *added, double factor)
{
    sum->requests += factor * added->requests;
    sum->lanes += factor * added->lanes;
    sum->usable_lanes += factor * added->usable_lanes;
    sum->bytes += factor * added->bytes;
    sum->steady_bytes += factor * added->steady_bytes;
    sum->sectors += factor * added->sectors;
    sum->needed_sectors += factor * added->needed_sectors;
    sum->wavefronts += factor * added->wavefronts;
    sum->needed_wavefronts += factor * added->needed_wavefronts;
    sum->same_address += factor * added->same_address;
}

/* A table with a row for each site and a column for each thread has this many columns. The spare
 * ones keep a thread's column from falling into one set of the host's cache. */
enum { THREAD_COLUMNS = MOST_THREADS + WARP_THREADS };
