/* A profile in SQLite. */
#include "profile/store/store.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/list.h"
#include "base/secrets.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

extern const char embedded_schema[], embedded_merging[], embedded_totals[], embedded_tables[],
    embedded_events[], embedded_evidence[], embedded_nvprof_import[], embedded_nvprof_export[],
    embedded_nvprof_views[], embedded_lanes[], embedded_sites[];

#define PART_MARK "\n-- name: "

enum { BATCH_VALUES = 960 }; /* under the 999 parameters of SQLite before 3.32 */

/* A part that is one statement stays prepared. */
typedef struct kept_statement {
    const char *name;
    sqlite3_stmt *statement;
} kept_statement;

struct store {
    sqlite3 *connection;
    LIST(kept_statement) kept;
    bool is_full;
};

static ww_status check(store *profile, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return WW_OK;
    profile->is_full = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
    return FAIL(code == SQLITE_NOMEM ? WW_ERROR_MEMORY : WW_ERROR_FILE, "%s",
                sqlite3_errmsg(profile->connection));
}

typedef struct text_function {
    const char *name;
    void (*write)(const char *given, text *made);
} text_function;

/* Statements may call these. Each makes NULL of NULL. */
static const text_function text_functions[] = {{"masked", secrets_mask_text},
                                               {"demangled", demangle_function_name},
                                               {"shortened", demangle_shorten}};

static void call_text_function(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *given = (const char *)sqlite3_value_text(arguments[0]);
    if (!given)
        return;
    text made = {0};
    ((const text_function *)sqlite3_user_data(call))->write(given, &made);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's constant */
    sqlite3_result_text(call, text_string(&made), -1, SQLITE_TRANSIENT);
    text_free(&made);
}

static ww_status open_store(bool is_in_memory, store **opened)
{
    /* Statistics take a lock at each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    store *profile = calloc(1, sizeof *profile);
    *opened = profile;
    if (!profile)
        return FAIL_MEMORY();
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    const char *name = is_in_memory ? ":memory:" : "";
    WW_TRY(check(profile, sqlite3_open_v2(name, &profile->connection, flags, NULL)));
    for (const text_function *each = text_functions;
         each < text_functions + COUNT_OF(text_functions); each++)
        sqlite3_create_function(profile->connection, each->name, 1, SQLITE_UTF8, (void *)each,
                                call_text_function, NULL, NULL);
    if (is_in_memory)
        WW_TRY(store_run(profile, "keep_in_memory", NULL));
    WW_TRY(store_run(profile, "prepare", NULL));
    return store_run(profile, "create", NULL);
}

void store_close(store *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->kept.count; i++)
        sqlite3_finalize(profile->kept.items[i].statement);
    free(profile->kept.items);
    sqlite3_close(profile->connection);
    free(profile);
}

sqlite3 *store_connection(store *profile)
{
    return profile->connection;
}

ww_status store_fill(ww_status (*fill)(store *profile, void *context), void *context,
                     store **filled)
{
    ww_status status = open_store(false, filled);
    if (status == WW_OK)
        status = fill(*filled, context);
    if (status == WW_OK || !*filled || !(*filled)->is_full)
        return status;
    store_close(*filled);
    WW_TRY(open_store(true, filled));
    return fill(*filled, context);
}

static ww_status copy_to(const char *path, void *connection)
{
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    if (code == SQLITE_OK) {
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", connection, "main");
        code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    return code == SQLITE_DONE ? WW_OK : FAIL(WW_ERROR_FILE, "%s", sqlite3_errstr(code));
}

ww_status store_save(store *profile, const char *path)
{
    ww_status status = file_write_with(path, copy_to, profile->connection);
    return status == WW_OK ? WW_OK : FAIL(status, "cannot save %s: %s", path, ww_last_error());
}

ww_status store_attach(store *profile, const char *path, const char *mode)
{
    text address = {0};
    text_add(&address, "file:");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        text_printf(&address, isalnum(*byte) ? "%c" : "%%%02x", *byte);
    json_t *file = result_printf("%s?%s", text_string(&address), mode);
    text_free(&address);
    return store_run(profile, "attach", json_pack("{s:o}", "file", file));
}

static byte_span find_part(const char *name)
{
    static const char *const files[] = {
        embedded_schema,       embedded_merging,  embedded_totals,        embedded_tables,
        embedded_events,       embedded_evidence, embedded_nvprof_import, embedded_nvprof_export,
        embedded_nvprof_views, embedded_lanes,    embedded_sites};
    char heading[96];
    FORMAT(heading, PART_MARK "%s\n", name);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *start = strstr(files[i], heading);
        const char *end = start ? strstr(start + 1, PART_MARK) : NULL;
        if (start)
            return (byte_span){start, end ? (size_t)(end - start) : strlen(start)};
    }
    return (byte_span){0};
}

static void bind_parameters(sqlite3_stmt *statement, const json_t *parameters)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const json_t *value = json_object_get(parameters, name + 1);
        if (json_is_string(value))
            sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_STATIC);
        else if (json_is_integer(value))
            sqlite3_bind_int64(statement, i, json_integer_value(value));
        else
            sqlite3_bind_null(statement, i);
    }
}

static ww_status step_through(store *profile, sqlite3_stmt *statement, const json_t *parameters,
                              row_visitor visit, void *context)
{
    bind_parameters(statement, parameters);
    ww_status status = WW_OK;
    int code = SQLITE_DONE;
    while (status == WW_OK && (code = sqlite3_step(statement)) == SQLITE_ROW)
        status = visit ? visit(statement, context) : WW_OK;
    if (status == WW_OK)
        status = check(profile, code);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return status;
}

static ww_status run_part(store *profile, const char *name, const json_t *parameters,
                          row_visitor visit, void *context)
{
    for (size_t i = 0; i < profile->kept.count; i++)
        if (string_equal(profile->kept.items[i].name, name))
            return step_through(profile, profile->kept.items[i].statement, parameters, visit,
                                context);
    byte_span part = find_part(name);
    if (!part.data)
        return FAIL(WW_ERROR_ARGUMENT, "there is no statement named %s", name);
    const char *end = (const char *)part.data + part.size;
    for (const char *next = part.data; next < end;) {
        bool is_first = next == part.data;
        sqlite3_stmt *statement = NULL;
        WW_TRY(check(profile, sqlite3_prepare_v2(profile->connection, next, (int)(end - next),
                                                 &statement, &next)));
        if (!statement)
            continue;
        ww_status status = step_through(profile, statement, parameters, visit, context);
        bool is_whole_part = is_first && next + strspn(next, "\n") >= end;
        if (!is_whole_part ||
            LIST_PUSH(&profile->kept, ((kept_statement){name, statement})) != WW_OK)
            sqlite3_finalize(statement);
        WW_TRY(status);
    }
    return WW_OK;
}

ww_status store_visit(store *profile, const char *name, json_t *parameters, row_visitor visit,
                      void *context)
{
    ww_status status = run_part(profile, name, parameters, visit, context);
    json_decref(parameters);
    return status;
}

ww_status store_run(store *profile, const char *name, json_t *parameters)
{
    return store_visit(profile, name, parameters, NULL, NULL);
}

const char *row_text(sqlite3_stmt *row, int column)
{
    const char *string = (const char *)sqlite3_column_text(row, column);
    return string ? string : "";
}

bool row_is_null(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

static int find_column(sqlite3_stmt *row, const char *name)
{
    int column = 0;
    while (!string_equal(sqlite3_column_name(row, column), name))
        column++;
    return column;
}

const char *row_string(sqlite3_stmt *row, const char *name)
{
    return row_text(row, find_column(row, name));
}

double row_figure(sqlite3_stmt *row, const char *name)
{
    int column = find_column(row, name);
    return row_is_null(row, column) ? NAN : sqlite3_column_double(row, column);
}

json_t *row_object(sqlite3_stmt *row)
{
    json_t *object = json_object();
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        int type = sqlite3_column_type(row, i);
        result_set(object, sqlite3_column_name(row, i),
                   type == SQLITE_INTEGER ? json_integer(sqlite3_column_int64(row, i))
                   : type == SQLITE_FLOAT ? result_figure(sqlite3_column_double(row, i))
                   : type == SQLITE_NULL  ? json_null()
                                          : result_string(row_text(row, i)));
    }
    return object;
}

static ww_status append_row(sqlite3_stmt *row, void *rows)
{
    return json_array_append_new(rows, row_object(row)) == 0 ? WW_OK : FAIL_MEMORY();
}

ww_status store_rows(store *profile, const char *name, json_t *parameters, json_t *rows)
{
    return store_visit(profile, name, parameters, append_row, rows);
}

static ww_status set_columns(sqlite3_stmt *row, void *object)
{
    return json_object_update_new(object, row_object(row)) == 0 ? WW_OK : FAIL_MEMORY();
}

ww_status store_columns(store *profile, const char *name, json_t *parameters, json_t *object)
{
    return store_visit(profile, name, parameters, set_columns, object);
}

static ww_status keep_number(sqlite3_stmt *row, void *value)
{
    *(int64_t *)value = sqlite3_column_int64(row, 0);
    return WW_OK;
}

ww_status store_number(store *profile, const char *name, json_t *parameters, int64_t *value)
{
    *value = 0;
    return store_visit(profile, name, parameters, keep_number, value);
}

struct row_batch {
    store *profile;
    size_t column_count;
    sqlite3_stmt *one_row;
    sqlite3_stmt *many_rows;
    size_t value_count;
    int64_t values[BATCH_VALUES];
};

static ww_status prepare_insert(const row_batch *batch, const char *table, size_t row_count,
                                sqlite3_stmt **statement)
{
    text sql = {0};
    text_printf(&sql, "INSERT OR IGNORE INTO %s VALUES ", table);
    for (size_t i = 0; i < row_count * batch->column_count; i++)
        text_add(&sql, i == 0 ? "(?" : i % batch->column_count == 0 ? "),(?" : ",?");
    text_add(&sql, ")");
    int code =
        sqlite3_prepare_v2(batch->profile->connection, text_string(&sql), -1, statement, NULL);
    text_free(&sql);
    return check(batch->profile, code);
}

ww_status batch_open(store *profile, const char *table, size_t column_count, row_batch **opened)
{
    row_batch *batch = calloc(1, sizeof *batch);
    *opened = batch;
    if (!batch)
        return FAIL_MEMORY();
    batch->profile = profile;
    batch->column_count = column_count;
    WW_TRY(prepare_insert(batch, table, 1, &batch->one_row));
    return prepare_insert(batch, table, BATCH_VALUES / column_count, &batch->many_rows);
}

static ww_status insert_all(row_batch *batch, sqlite3_stmt *statement)
{
    int count = sqlite3_bind_parameter_count(statement);
    for (const int64_t *value = batch->values; value < batch->values + batch->value_count;) {
        for (int i = 1; i <= count; i++, value++) {
            if (*value == STORE_NULL)
                sqlite3_bind_null(statement, i);
            else
                sqlite3_bind_int64(statement, i, *value);
        }
        sqlite3_step(statement);
        WW_TRY(check(batch->profile, sqlite3_reset(statement)));
    }
    batch->value_count = 0;
    return WW_OK;
}

ww_status batch_add(row_batch *batch, const int64_t *values)
{
    memcpy(batch->values + batch->value_count, values, batch->column_count * sizeof *values);
    batch->value_count += batch->column_count;
    bool is_full = batch->value_count + batch->column_count > BATCH_VALUES;
    return is_full ? insert_all(batch, batch->many_rows) : WW_OK;
}

ww_status batch_flush(row_batch *batch)
{
    return insert_all(batch, batch->one_row);
}

void batch_close(row_batch *batch)
{
    if (!batch)
        return;
    sqlite3_finalize(batch->one_row);
    sqlite3_finalize(batch->many_rows);
    free(batch);
}
