/* Reading and writing nvprof's SQLite files. */
#include "profile/store/nvprof_files.h"

#include "base/file.h"
#include "profile/store/cuda_names.h"

#include <string.h>

/* CUPTI's CUpti_ActivityObjectKindId, for a thread. */
typedef struct thread_id {
    uint32_t process;
    uint32_t thread;
    uint32_t unused;
} thread_id;

static void make_object_id(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    thread_id id = {(uint32_t)sqlite3_value_int64(arguments[0]),
                    (uint32_t)sqlite3_value_int64(arguments[1]), 0};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's constant */
    sqlite3_result_blob(call, &id, sizeof id, SQLITE_TRANSIENT);
}

static void find_thread(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    thread_id id = {0};
    if ((size_t)sqlite3_value_bytes(arguments[0]) >= sizeof id)
        memcpy(&id, sqlite3_value_blob(arguments[0]), sizeof id);
    sqlite3_result_int64(call, id.thread);
}

static ww_status add_call_numbers(store *profile, const numbered_name *calls, bool is_runtime)
{
    for (; calls->name; calls++)
        WW_TRY(store_run(profile, "nvprof_add_call_number",
                         json_pack("{s:i, s:i, s:s}", "is_runtime", is_runtime, "number",
                                   calls->number, "text", cuda_call_plain_name(calls->name).text)));
    return WW_OK;
}

static ww_status prepare(store *profile)
{
    sqlite3 *connection = store_connection(profile);
    sqlite3_create_function(connection, "object_id", 2, SQLITE_UTF8, NULL, make_object_id, NULL,
                            NULL);
    sqlite3_create_function(connection, "thread_of", 1, SQLITE_UTF8, NULL, find_thread, NULL, NULL);
    WW_TRY(store_run(profile, "nvprof_call_numbers", NULL));
    WW_TRY(add_call_numbers(profile, cuda_driver_calls, false));
    return add_call_numbers(profile, cuda_runtime_calls, true);
}

static ww_status has_table(store *profile, const char *name, int64_t *is_there)
{
    return store_number(profile, "has_table", json_pack("{s:s}", "table", name), is_there);
}

static const struct {
    const char *table;
    const char *statements[2];
} imports[] = {
    {"CUPTI_ACTIVITY_KIND_DEVICE", {"nvprof_import_DEVICE"}},
    {"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL",
     {"nvprof_import_CONCURRENT_KERNEL", "nvprof_import_kernels"}},
    {"CUPTI_ACTIVITY_KIND_KERNEL", {"nvprof_import_KERNEL", "nvprof_import_kernels"}},
    {"CUPTI_ACTIVITY_KIND_DRIVER", {"nvprof_import_DRIVER", "nvprof_import_calls"}},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", {"nvprof_import_RUNTIME", "nvprof_import_calls"}},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", {"nvprof_import_MEMCPY"}},
    {"CUPTI_ACTIVITY_KIND_MEMCPY2", {"nvprof_import_MEMCPY2"}},
    {"CUPTI_ACTIVITY_KIND_MEMSET", {"nvprof_import_MEMSET"}},
    {"CUPTI_ACTIVITY_KIND_MARKER", {"nvprof_import_MARKER"}},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", {"nvprof_import_OVERHEAD"}},
    {"CUPTI_ACTIVITY_KIND_NAME", {"nvprof_import_NAME"}},
};

static bool has_records(store *profile)
{
    bool has_row = false;
    for (size_t i = 0; !has_row && i < COUNT_OF(imports); i++) {
        char query[96];
        FORMAT(query, "SELECT 1 FROM other.%s", imports[i].table);
        sqlite3_stmt *rows = NULL;
        sqlite3_prepare_v2(store_connection(profile), query, -1, &rows, NULL);
        has_row = rows && sqlite3_step(rows) == SQLITE_ROW;
        sqlite3_finalize(rows);
    }
    return has_row;
}

static ww_status check_is_nvprofs(store *profile)
{
    int64_t has_version;
    int64_t has_strings;
    int64_t is_nsight;
    int64_t foreign_count;
    WW_TRY(has_table(profile, "Version", &has_version));
    WW_TRY(has_table(profile, "StringTable", &has_strings));
    WW_TRY(has_table(profile, "StringIds", &is_nsight));
    WW_TRY(store_number(profile, "nvprof_foreign_tables", NULL, &foreign_count));
    if (has_version && has_strings)
        return WW_OK;
    if (foreign_count > 0)
        return FAIL(WW_ERROR_FILE, "it is %s, not a profile that warpwatch or nvprof saved",
                    is_nsight ? "an export of Nsight Systems" : "some other SQLite database");
    if (has_records(profile))
        return FAIL(WW_ERROR_FILE, "it is cut short: nvprof did not finish writing it");
    return FAIL(WW_ERROR_FILE, "it is empty: the program made no CUDA call, or nvprof could not "
                               "record it, as on a GPU from sm_80 on");
}

ww_status nvprof_import(store *profile, const char *name)
{
    WW_TRY(check_is_nvprofs(profile));
    WW_TRY(prepare(profile));
    int64_t process;
    WW_TRY(store_number(profile, "nvprof_import_start", NULL, &process));
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        int64_t is_there;
        WW_TRY(has_table(profile, imports[i].table, &is_there));
        for (size_t j = 0; is_there && j < 2 && imports[i].statements[j]; j++)
            WW_TRY(store_run(profile, imports[i].statements[j],
                             json_pack("{s:I}", "process", (json_int_t)process)));
    }
    return store_run(
        profile, "nvprof_import_end",
        json_pack("{s:I, s:o}", "process", (json_int_t)process, "name", result_string(name)));
}

typedef struct export_task {
    store *profile;
    json_int_t process;
    const char *name;
} export_task;

static ww_status write_process(const char *path, void *context)
{
    const export_task *task = context;
    WW_TRY(store_attach(task->profile, path, "mode=rw"));
    ww_status status = store_run(
        task->profile, "nvprof_export",
        json_pack("{s:I, s:o}", "process", task->process, "name", result_string(task->name)));
    return status == WW_OK ? store_run(task->profile, "detach", NULL) : status;
}

ww_status nvprof_export(store *profile, json_int_t process, const char *name, const char *path)
{
    WW_TRY(prepare(profile));
    return file_write_with(path, write_process, &(export_task){profile, process, name});
}
