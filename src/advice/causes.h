/* The rules that rest on counts. Pure: data in, data out. */
#pragma once

#include "advice/time_model.h"

/* Blocks that stride over the data need be no more than a large card holds at once. */
enum { STRIDING_BLOCKS = 1024 };

/* Each has a row in cause_rules. */
typedef enum cause_kind {
    CAUSE_UNCOALESCED,
    CAUSE_BANK_CONFLICT,
    CAUSE_NARROW_ACCESS,
    CAUSE_ATOMIC_CONTENTION,
    CAUSE_DIVERGENCE,
    CAUSE_LOW_REUSE,
    CAUSE_COUNT
} cause_kind;

typedef struct cause_rule {
    const char *name;
    const char *unit; /* of its figure */
    bool (*applies)(const launch_counts *counts, const counted_access *access);
    /* What would be left of an access's time without this cause. */
    part_times (*mend)(const launch_counts *counts, const counted_access *access,
                       const card_figures *card, part_times time);
    double (*figure)(const launch_counts *counts, const counted_access *access);
} cause_rule;

extern const cause_rule cause_rules[CAUSE_COUNT];

typedef struct cause {
    cause_kind kind;
    size_t line;                  /* where most is at stake, among the counts' lines */
    const counted_access *access; /* the worst one there; NULL if the line has none */
    double figure;
    double stake_ns; /* with every multiprocessor busy */
    double stake_share;
} cause;

typedef struct cause_list {
    size_t count;
    cause items[CAUSE_COUNT];
} cause_list;

/* For atomics: whether most lanes of a request, and more than a few, have the same. */
bool has_lanes_at_one_address(const counted_access *access);

/* Whether there may be a cause. The counts need not be placed on their lines yet. */
bool causes_are_possible(const launch_counts *counts);

/* Those that matter, with the greatest stake first. Each later one's stake is what it costs once
 * the earlier ones are mended. They point into the counts. */
cause_list causes_find(const launch_counts *counts, const card_figures *card);

/* The share of the time that goes on addresses which their loops never change; 0 with no counts. */
double steady_access_share(const launch_counts *counts, const card_figures *card);

/* The figure of a cause for the same array in other counts, and for the same line unless the lines
 * have moved; NaN if they have none. */
double cause_figure_in(const launch_counts *own, const cause *found, const launch_counts *other,
                       bool have_lines_moved);
