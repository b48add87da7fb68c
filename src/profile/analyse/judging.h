/* What a rule of `profile` is, and how it makes a finding. Each has evidence, a line, a remedy, and
 * the time at stake: about the most that the remedy could save. */
#pragma once

#include "base/findings.h"
#include "base/list.h"
#include "profile/analyse/phases.h"

/* Below these, a cost is not worth a change to the program. */
#define NOTABLE_SHARE 0.1
enum { NOTABLE_NS = 500000 };

typedef struct judging judging;

/* A rule judges each row of its query; with none, it starts from empty evidence. */
typedef struct profile_rule {
    const char *name;
    const char *query;
    ww_status (*judge)(judging *state);
    const char *site_query; /* of sites.sql */
} profile_rule;

struct judging {
    store *profile;
    const profile_phases *times;
    finding_list *findings;
    LIST(double) stakes_ns; /* of the findings */
    const profile_rule *rule;
    sqlite3_stmt *row;
    json_t *evidence; /* to show: the row's columns, and what the rule adds */
};

#define FIGURE(column) row_figure(state->row, column)

/* The time for which kernels or copies ran. */
double judging_busy_ns(const judging *state);

/* Against the GPU's own time, so that one slow allocation hides nothing. */
bool judging_is_notable(const judging *state, double stake_ns);

/* An infinite stake is a failure. */
ww_status judging_report(judging *state, double stake_ns, const char *format, ...) PRINTF_LIKE(3);

/* Sets `symbol`, `name` and `short_name`: of the kernel whose symbol is there, or else by its id.
 */
ww_status judging_name_kernel(const judging *state, json_int_t id, json_t *named);
