/* A result of `run --json`, as `compare` reads it. */
#include "commands/compare/saved_run.h"

#include "base/file.h"

static const struct {
    const char *path;
    const char *name;
} conditions[CONDITION_COUNT] = {{"device.name", "device"},
                                 {"job.inputs_hash", "inputs"},
                                 {"time.clock", "clock"},
                                 {"time.cache", "cache state"}};

static ww_status parse(const char *path, const text *contents, json_t **document)
{
    json_error_t error;
    size_t mark = utf8_mark_size(text_string(contents), contents->size);
    *document = json_loadb(text_string(contents) + mark, contents->size - mark, 0, &error);
    if (!*document)
        return FAIL(WW_ERROR_FILE, "%s:%d: not JSON: %s", path, error.line, error.text);
    if (result_figure_at(*document, "format") > RESULT_FORMAT)
        return FAIL(WW_ERROR_FILE, "%s is from a later warpwatch", path);
    return WW_OK;
}

ww_status saved_run_read(const char *path, saved_run *read)
{
    text contents = {0};
    ww_status status = file_read(path, 1 << 30, &contents);
    if (status == WW_OK)
        status = parse(path, &contents, &read->document);
    text_free(&contents);
    WW_TRY(status);

    const json_t *document = read->document;
    read->time = result_at(document, "time");
    read->check = result_at(document, "check");
    read->time_ns = (summary){
        result_figure_at(read->time, "median_ns"), result_figure_at(read->time, "low_ns"),
        result_figure_at(read->time, "high_ns"), result_figure_at(read->time, "confidence")};
    read->has_mismatch = string_equal(result_string_at(read->check, "verdict"), "mismatch");
    findings_read(&read->findings, document);
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        read->conditions[i] = result_string_at(document, conditions[i].path);
    if (!string_equal(result_string_at(document, "kind"), "run") || !(read->time_ns.median > 0))
        return FAIL(WW_ERROR_FILE,
                    "%s holds no time: it must come from `warpwatch run --json`, with no --sweep",
                    path);
    return WW_OK;
}

void saved_run_free(saved_run *freed)
{
    findings_free(&freed->findings);
    json_decref(freed->document);
}

void saved_runs_note_differences(const saved_run *first, const saved_run *second,
                                 finding_list *findings)
{
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        if (!string_equal(first->conditions[i], second->conditions[i]))
            findings_note(findings,
                          "the runs differ in their %s, so the ratio is not the kernels' alone",
                          conditions[i].name);
}
