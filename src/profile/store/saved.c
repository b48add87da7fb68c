/* Reading saved profiles into a store. */
#include "profile/store/saved.h"

#include "profile/store/nvprof_files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID, FORMAT_VERSION, PAGE_BYTES, PAGE_COUNT, FACT_COUNT };

typedef struct identity {
    int64_t facts[FACT_COUNT];
    size_t count;
} identity;

static ww_status add_fact(sqlite3_stmt *row, void *context)
{
    identity *file = context;
    if (file->count < FACT_COUNT)
        file->facts[file->count++] = sqlite3_column_int64(row, 0);
    return WW_OK;
}

static ww_status merge(store *profile)
{
    json_t *offsets = json_object();
    ww_status status = store_columns(profile, "offsets", NULL, offsets);
    if (status == WW_OK)
        status = store_run(profile, "merge", json_incref(offsets));
    int64_t has_sites = 0;
    if (status == WW_OK)
        status =
            store_number(profile, "has_table", json_pack("{s:s}", "table", "sites"), &has_sites);
    if (status == WW_OK && has_sites)
        status = store_run(profile, "merge_sites", json_incref(offsets));
    json_decref(offsets);
    return status;
}

static ww_status load_attached(store *profile, const char *path, off_t size_bytes)
{
    identity file = {0};
    WW_TRY(store_visit(profile, "identify", NULL, add_fact, &file));
    if (size_bytes < file.facts[PAGE_BYTES] * file.facts[PAGE_COUNT])
        return FAIL(WW_ERROR_FILE, "it is cut short");
    bool is_ours = file.facts[APPLICATION_ID] == STORE_APPLICATION_ID;
    if (is_ours && file.facts[FORMAT_VERSION] != STORE_FORMAT)
        return FAIL(WW_ERROR_FILE, "it has format %lld, and this warpwatch reads format %d",
                    (long long)file.facts[FORMAT_VERSION], STORE_FORMAT);
    WW_TRY(store_run(profile, "begin", NULL));
    WW_TRY(is_ours ? merge(profile) : nvprof_import(profile, path));
    return store_run(profile, "commit", NULL);
}

static ww_status load_file(store *profile, const char *path)
{
    char absolute[PATH_MAX];
    struct stat facts;
    if (!realpath(path, absolute) || stat(absolute, &facts) != 0 || access(absolute, R_OK) != 0)
        return FAIL(WW_ERROR_FILE, "%s", strerror(errno));
    if (!S_ISREG(facts.st_mode) || facts.st_size == 0)
        return FAIL(WW_ERROR_FILE, S_ISREG(facts.st_mode) ? "it is empty" : "it is not a file");
    /* Immutable, so that reading needs no lock and makes no file beside it. */
    ww_status status = store_attach(profile, absolute, "mode=ro&immutable=1");
    if (status == WW_OK)
        status = load_attached(profile, path, facts.st_size);
    if (status == WW_OK)
        return store_run(profile, "detach", NULL);
    switch (sqlite3_errcode(store_connection(profile))) {
    case SQLITE_NOTADB:
        return FAIL(status, "it is not a profile that warpwatch or nvprof saved");
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
        return FAIL(status, "it is cut short or damaged (%s)", ww_last_error());
    default:
        return status;
    }
}

ww_status saved_load(store *profile, const char *path)
{
    ww_status status = load_file(profile, path);
    return status == WW_OK ? WW_OK : FAIL(status, "cannot read %s: %s", path, ww_last_error());
}
