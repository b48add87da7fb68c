/* The counts of a sample, scaled to the whole launch. */
#pragma once

#include "check/counting/count_log.h"
#include "check/kernel_text.h"

typedef struct counted_access {
    access_facts facts;
    access_figures figures;
    size_t line; /* its place among the lines */
} counted_access;

typedef struct counted_array {
    region bounds;
    double distinct_bytes;    /* those that are read, and those that are written */
    double fetched_bytes;     /* the same in whole sectors */
    double asked_bytes;       /* by all its accesses */
    double reads_of_a_byte;   /* by one block, but for those at a steady address */
    size_t written_end_byte;  /* as far as the sample shows */
    double atomics;           /* of single lanes */
    double busiest_address;   /* the atomics on it */
    double queuing_blocks;    /* that those come from */
    double busiest_line;      /* the turns that they take at that cache line */
    bool is_common_table;     /* nothing writes it, and all blocks read the same bytes */
    bool has_repeated_atomic; /* some block has several on one address */
} counted_array;

typedef struct counted_basic_block {
    uint32_t code;
    access_figures figures;
} counted_basic_block;

/* What a GPU would issue besides accesses. */
typedef struct counted_work {
    access_figures instructions; /* with their requests and lanes alone */
    double float32_operations;   /* of single lanes; a multiply-add is two */
    double float64_operations;
    double integer_operations; /* beyond those for addresses */
    double special_operations; /* that need the unit for roots, reciprocals and exponentials */
} counted_work;

typedef struct counted_line {
    code_place place;
    counted_work work;
    access_figures idle_work;         /* those of its instructions that have many idle lanes */
    access_figures idle_library_work; /* the same in the library's functions that it calls */
    bool calls_with_full_warps;       /* some of those functions' instructions have no idle lanes */
} counted_line;

/* Zeroed is empty. */
typedef struct launch_counts {
    char absence[512]; /* why there are none; empty if there are some */
    launch_shape shape;
    uint64_t blocks_counted;
    bool is_partial; /* the figures for a request hold, but the sums are too small */
    LIST(counted_array) arrays;
    LIST(counted_access) accesses;
    LIST(counted_basic_block) basic_blocks;

    /* From launch_counts_place(). */
    LIST(counted_line) lines;
    counted_work work;
    char arithmetic_absence[256]; /* why that is unknown; empty if it is known */
} launch_counts;

static inline bool launch_counts_exist(const launch_counts *counts)
{
    return counts->blocks_counted > 0;
}

/* On any failure there are no counts, and `absence` says why. The caller frees *counts. */
void launch_counts_read(const count_log *log, launch_counts *counts);
void launch_counts_free(launch_counts *counts);

/* NaN if they do not tell. */
double launch_counts_distinct_bytes(const launch_counts *counts);

/* Whether over a third of these requests' lanes are idle, and in more than a few edges' worth. */
static inline bool has_many_idle_lanes(const access_figures *issued)
{
    enum { LEAST_IDLE_REQUESTS = 64 };
    double idle_share = 1 - issued->lanes / issued->usable_lanes;
    return 3 * idle_share > 1 && issued->requests * idle_share >= LEAST_IDLE_REQUESTS;
}

static inline const counted_array *array_of(const launch_counts *counts,
                                            const counted_access *access)
{
    return &counts->arrays.items[access->facts.array];
}

static inline bool is_in_shared(const launch_counts *counts, const counted_access *access)
{
    return space_is_shared(array_of(counts, access)->bounds.space);
}

/* Most of its bytes are at addresses that change in their loop, or are in no loop. */
static inline bool is_varying_global_read(const launch_counts *counts, const counted_access *access)
{
    return access->facts.kind == CPU_READ && !is_in_shared(counts, access) &&
           2 * access->figures.steady_bytes < access->figures.bytes;
}
