/* A profile in SQLite. Its statements are the named parts of the files in sql/. */
#pragma once

#include "base/result.h"

#include <sqlite3.h>

enum { STORE_APPLICATION_ID = 0x57575046, STORE_FORMAT = 1 };

typedef struct store store;

/* Calls `fill` on a new store, which spills to a private file that has no name; again on one in
 * memory, if the disk has no room for the first. The caller closes *filled, also on failure. */
ww_status store_fill(ww_status (*fill)(store *profile, void *context), void *context,
                     store **filled);
void store_close(store *profile);
sqlite3 *store_connection(store *profile);

ww_status store_save(store *profile, const char *path);

/* Attaches a file as `other`. `mode` is the query of an SQLite URI. */
ww_status store_attach(store *profile, const char *path, const char *mode);

typedef ww_status (*row_visitor)(sqlite3_stmt *row, void *context);

/* Runs the statements under `name`, calling `visit`, unless it is NULL, on each row. `parameters`
 * is NULL or an object, whose reference this takes; so do the four below. */
ww_status store_visit(store *profile, const char *name, json_t *parameters, row_visitor visit,
                      void *context);
ww_status store_run(store *profile, const char *name, json_t *parameters);

/* Appends each row to a list, as an object keyed by its columns' names. */
ww_status store_rows(store *profile, const char *name, json_t *parameters, json_t *rows);

/* Sets the columns of its last row in `object`, which stays as it is if there is none. */
ww_status store_columns(store *profile, const char *name, json_t *parameters, json_t *object);

/* The first column of the last row; 0 if there is none. */
ww_status store_number(store *profile, const char *name, json_t *parameters, int64_t *value);

/* "" for NULL. */
const char *row_text(sqlite3_stmt *row, int column);
bool row_is_null(sqlite3_stmt *row, int column);
json_t *row_object(sqlite3_stmt *row);

/* By the name of a column that the row has. NULL is "" or NaN. */
const char *row_string(sqlite3_stmt *row, const char *name);
double row_figure(sqlite3_stmt *row, const char *name);

#define STORE_NULL INT64_MIN

/* Inserts rows of integers many at a time, which is several times faster than one by one. Of
 * rows with the same key, the first stays. */
typedef struct row_batch row_batch;
ww_status batch_open(store *profile, const char *table, size_t column_count, row_batch **opened);
ww_status batch_add(row_batch *batch, const int64_t *values);
ww_status batch_flush(row_batch *batch);
void batch_close(row_batch *batch);
