/* A profile in SQLite. Its statements are the named parts of the files in sql/. */
#ifndef PROFILE_STORE_STORE_H
#define PROFILE_STORE_STORE_H

#include "base/result.h"

#include <sqlite3.h>

enum { STORE_APPLICATION_ID = 0x57575046, STORE_FORMAT = 1 };

typedef struct store store;

/* An empty profile. Unless it is kept in memory, it spills to a private file that has no name. */
ww_status store_open(bool is_in_memory, store **opened);
void store_close(store *profile);
sqlite3 *store_connection(store *profile);

/* Whether the last failure was for lack of room on the disk. */
bool store_is_full(const store *profile);

ww_status store_save(store *profile, const char *path);

/* Attaches a file as `other`. `mode` is the query of an SQLite URI. */
ww_status store_attach(store *profile, const char *path, const char *mode);

typedef ww_status (*row_visitor)(sqlite3_stmt *row, void *context);

/* Runs the statements under `name`, calling `visit`, unless it is NULL, on each row. `parameters`
 * is NULL or an object, whose reference this takes; so do the three below. */
ww_status store_visit(store *profile, const char *name, json_t *parameters, row_visitor visit,
                      void *context);
ww_status store_run(store *profile, const char *name, json_t *parameters);

/* Appends each row to a list, as an object keyed by its columns' names. */
ww_status store_rows(store *profile, const char *name, json_t *parameters, json_t *rows);

/* The first column of the last row; 0 if there is none. */
ww_status store_number(store *profile, const char *name, json_t *parameters, int64_t *value);

/* "" for NULL. */
const char *row_text(sqlite3_stmt *row, int column);
bool row_is_null(sqlite3_stmt *row, int column);
json_t *row_object(sqlite3_stmt *row);

#define STORE_NULL INT64_MIN

/* Inserts rows of integers many at a time, which is several times faster than one by one. */
typedef struct row_batch row_batch;
ww_status batch_open(store *profile, const char *table, size_t column_count, row_batch **opened);
ww_status batch_add(row_batch *batch, const int64_t *values);
ww_status batch_flush(row_batch *batch);
void batch_close(row_batch *batch);

#endif
