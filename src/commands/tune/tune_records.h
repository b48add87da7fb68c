/* What became of each configuration that was tried, and which of them is the best. */
#pragma once

#include "trial/context.h"

typedef enum trial_status {
    TRIAL_OK,
    TRIAL_MISMATCH,
    TRIAL_UNCHECKED, /* its outputs prove nothing */
    TRIAL_COMPILE,
    TRIAL_LAUNCH,
    TRIAL_FAULT,
    TRIAL_TIMEOUT
} trial_status;

/* An empty text stands for none. */
typedef struct tune_record {
    trial_status status;
    text message; /* why it is not TRIAL_OK */
    text bug;     /* the checker's first error, if the baseline has one too */
    text warning; /* the checker's first warning */
    bool is_finalist;
    double started_s;
    double median_ns;
    json_t *shown; /* its `config`, and the other keys that decide nothing */

    /* These are not stored. */
    size_t configuration;
    bool was_checked;
    finding_list checked; /* what the checker found then */
} tune_record;

/* Zeroed is empty. `file` is borrowed. */
typedef struct tune_records {
    tune_record *items;
    size_t count;
    size_t capacity;
    const char *file;
    text command;  /* that runs the job; empty if none can */
    bool is_share; /* of a search that others take part in */
    /* The job as given cannot run, so outputs are compared with the first configuration's. */
    bool has_arbitrary_baseline;
} tune_records;

void tune_record_set_time(tune_record *record, const ww_timing *timing);

/* As results and stored files have it. The record keeps the reference. */
json_t *tune_record_describe(const tune_record *record);

/* Whether the document is a trial. If so, the caller frees *record. */
bool tune_record_read(json_t *document, tune_record *record);
void tune_record_free(tune_record *record);

/* Whether it lost its place for a bug that the baseline has too. */
static inline bool tune_record_was_struck_out(const tune_record *record)
{
    return record->bug.size > 0 && record->status == TRIAL_FAULT;
}

/* Takes the record, also on failure. */
ww_status tune_records_add(tune_records *records, tune_record *added);

/* Those that worked by time, and then the rest in the order tried. */
void tune_records_sort(tune_records *records);

/* For sorted records. Adds `trials`, and `best` with its warning, or an error that says why there
 * is none. One share of a search gets neither. */
void tune_records_report(const tune_records *records, command_context *context);
void tune_records_free(tune_records *records);
