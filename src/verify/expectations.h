/* What a verification is asked: expected values, tolerances, and outputs to fold or ignore. */
#pragma once

#include "load/loaded_job.h"
#include "verify/comparison.h"

typedef struct output_rule {
    bool is_ignored;
    fold how;
    void *expected_data; /* NULL unless --expect names it */
    array_view expected;
    size_t expected_rows; /* of a text file; else 0 */
} output_rule;

/* Zeroed is empty. */
typedef struct expectations {
    bool is_skipped;
    const char *reference; /* NULL if there is none */
    bool has_expectations;
    bool has_folds;
    tolerance allowed;
    output_rule outputs[MOST_BUFFERS];
} expectations;

/* The caller frees *rules, also on failure. */
ww_status expectations_read(const loaded_job *kernel, expectations *rules);
/* Notes the rows and columns of each text file that --expect names. */
void expectations_note_tables(const loaded_job *kernel, const expectations *rules,
                              finding_list *findings);
void expectations_free(expectations *rules);

/* What the program got holds only for the program's own arguments. */
bool loaded_job_repeats_capture(const loaded_job *kernel);

/* The buffer that a setting of the form NAME or NAME=... is about. */
ww_status setting_find_buffer(const setting *named, const job *searched, size_t *buffer);
