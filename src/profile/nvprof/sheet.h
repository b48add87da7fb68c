/* nvprof's tables, as text or CSV, and its ways of writing a number. */
#pragma once

#include "profile/nvprof/options.h"
#include "profile/store/store.h"

#include <stdio.h>

/* One process's part of the output. */
typedef struct nvprof_report {
    store *profile;
    const nvprof_options *options;
    FILE *file;
    char prefix[32]; /* of banners */
    json_int_t process;
    long long pid;
    bool has_ranges;
    json_t *kernel_names; /* by symbol; a cache */
} nvprof_report;

void nvprof_banner(const nvprof_report *report, const char *format, ...) PRINTF_LIKE(2);

typedef enum cell_kind {
    CELL_TEXT,
    CELL_NAME, /* the last in a line of text, and so not aligned */
    CELL_COUNT,
    CELL_PERCENT,
    CELL_TIME,
    CELL_BYTES,
    CELL_RATE
} cell_kind;

typedef struct sheet_column {
    const char *heading;     /* NULL if text has no such column */
    const char *csv_heading; /* NULL if CSV has none */
    cell_kind kind;
    int width;
} sheet_column;

/* Zeroed is unused. */
typedef struct cell {
    bool is_used;
    double number;
    const char *text;
} cell;

#define NUMBER_CELL(value) ((cell){true, (double)(value), NULL})
#define TEXT_CELL(string) ((cell){true, 0, string})

enum { MOST_SHEET_COLUMNS = 32 };

/* A column's unit depends on its largest value, so rows are given twice: before sheet_begin() they
 * are measured, and after it printed. Set the first three, and zero the rest. */
typedef struct sheet {
    const nvprof_report *report;
    const sheet_column *columns;
    size_t column_count;
    bool is_hidden[MOST_SHEET_COLUMNS];
    double largest[MOST_SHEET_COLUMNS];
    bool has_begun;
    text line;
} sheet;

bool sheet_is_csv(const sheet *table);
bool sheet_has_units_row(const sheet *table);
void sheet_add(sheet *table, const cell *cells);
void sheet_begin(sheet *table);
void sheet_end(sheet *table);
