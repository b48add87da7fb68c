/* `profile --explain` and `--capture`: which kernels they take, and what they report. */
#include "profile/replay/explaining.h"

#include "base/list.h"
#include "base/units.h"
#include "options/expression.h"
#include "profile/replay/replay.h"
#include "source/source.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_EXPLAINED = 3, DEFAULT_LIMIT_BYTES = 1 << 30 };

static const double notable_share = 0.05;

/* These say how to build the source. */
static const option source_options[] = {OPTION_SOURCE, OPTION_DEFINE, OPTION_INCLUDE,
                                        OPTION_FAST_MATH};

static ww_status check_needs(const settings *typed, option given, bool has_companion,
                             const char *companion)
{
    if (settings_find(typed, given) && !has_companion)
        return FAIL(WW_ERROR_ARGUMENT, "%s needs %s", option_table[given].spelling, companion);
    return WW_OK;
}

static ww_status check_destination(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing && errno != ENOENT)
        return FAIL(WW_ERROR_FILE, "cannot use %s as a folder: %s", folder, strerror(errno));
    char path[PATH_MAX];
    FORMAT(path, "%s", folder);
    while (!listing && string_ends(path, "/"))
        path[strlen(path) - 1] = '\0';
    if (!listing)
        return file_check_writable(path);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    if (count > 2)
        return FAIL(WW_ERROR_ARGUMENT, "%s is not empty: give --to a new folder", folder);
    FORMAT(path, "%s/capture", folder);
    return file_check_writable(path);
}

static ww_status check_options(const settings *typed, const recording *run)
{
    bool explains = settings_find(typed, OPTION_EXPLAIN);
    bool captures = settings_find(typed, OPTION_CAPTURE);
    const char *source = settings_value(typed, OPTION_SOURCE);
    const char *folder = settings_value(typed, OPTION_TO);
    WW_TRY(
        check_needs(typed, OPTION_EXPLAIN, run, "a program to run: a saved profile holds no data"));
    WW_TRY(check_needs(typed, OPTION_CAPTURE, run && folder, "a program to run, and --to DIR"));
    WW_TRY(check_needs(typed, OPTION_TO, captures, "--capture KERNEL"));
    WW_TRY(
        check_needs(typed, OPTION_CAPTURE_LIMIT, explains || captures, "--explain or --capture"));
    WW_TRY(check_needs(typed, OPTION_SOURCE, explains || captures, "--explain or --capture"));
    for (size_t i = 0; i < COUNT_OF(source_options); i++)
        WW_TRY(check_needs(typed, source_options[i], source, "--source FILE.cu"));
    if (folder)
        WW_TRY(check_destination(folder));
    if (source && file_is_stream(source))
        return FAIL(WW_ERROR_ARGUMENT, "--source needs a file");
    text contents = {0};
    ww_status status = source ? file_read(source, SOURCE_LIMIT_BYTES, &contents) : WW_OK;
    text_free(&contents);
    return status;
}

/* Without its namespaces and its template arguments, which is how a symbol has it too. */
static void write_bare_name(const char *name, char *bare, size_t size)
{
    const char *end = name + strcspn(name, "<");
    const char *start = end;
    while (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    string_format(bare, size, "%.*s", (int)(end - start), start);
}

ww_status explaining_prepare(const settings *typed, recording *run)
{
    WW_TRY(check_options(typed, run));
    if (!run)
        return WW_OK;
    uint64_t limit_bytes = DEFAULT_LIMIT_BYTES;
    const char *limit = settings_value(typed, OPTION_CAPTURE_LIMIT);
    if (limit &&
        expression_count(string_span(limit), DIVIDE_DOWN, NULL, INT64_MAX, &limit_bytes) != WW_OK)
        return FAIL(WW_ERROR_ARGUMENT, "--capture-limit %s: %s", limit, ww_last_error());
    run->settings.capture_limit_bytes = (int64_t)limit_bytes;
    const char *wanted = settings_value(typed, OPTION_CAPTURE);
    if (wanted) {
        write_bare_name(wanted, run->wanted_kernel, sizeof run->wanted_kernel);
        run->settings.flags |= AGENT_CAPTURES_WANTED;
    }
    if (settings_find(typed, OPTION_EXPLAIN))
        run->settings.flags |= AGENT_CAPTURES_COSTLIEST;
    return WW_OK;
}

static ww_status copy_options(const settings *typed, option which, settings *words)
{
    for (const setting *each = NULL; (each = settings_next(typed, which, each));)
        WW_TRY(settings_add(words, which, each->value, false));
    return WW_OK;
}

/* The source stands for the kernel only if it gives the program's bytes too. */
static ww_status add_proven_source(const workflow_host *host, const settings *typed,
                                   settings *words)
{
    size_t count = words->count;
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < COUNT_OF(source_options); i++)
        status = copy_options(typed, source_options[i], words);
    if (status == WW_OK)
        status = replay_prove(host, words, false, NULL);
    while (status != WW_OK && words->count > count)
        free(words->items[--words->count].value);
    return status;
}

static void note_if_unlike(const json_t *kernel, json_t *explained)
{
    double mean_ns = result_figure_at(kernel, "mean_ns");
    double ratio = result_figure_at(explained, "time.median_ns") / mean_ns;
    if (ratio > UNLIKE_RATIO || ratio < 1 / UNLIKE_RATIO)
        result_note(explained,
                    "in the program a launch took %s on average: the captured one differs, or ran "
                    "with a warmer cache or beside other work, so the program may gain less",
                    units_time(mean_ns).text);
}

static ww_status explain_kernel(const workflow_host *host, const settings *typed,
                                const recording *run, const json_t *kernel, settings *words,
                                json_t **explained)
{
    WW_TRY(captures_prove(host, run, kernel, NULL, words, NULL));
    const char *source = settings_value(typed, OPTION_SOURCE);
    json_t *objection = NULL;
    if (source && add_proven_source(host, typed, words) != WW_OK)
        objection = result_printf("%s was not used: %s", source, ww_last_error());
    ww_status status = copy_options(typed, OPTION_HTML, words);
    command_result result = {0};
    if (status == WW_OK)
        status = workflow_execute(&explain_workflow, host, words, &result);
    *explained = result.document;
    if (status == WW_OK && objection)
        result_note(*explained, "%s", json_string_value(objection));
    /* The machine code was in a scratch folder. */
    if (status == WW_OK && (objection || !source)) {
        result_set(*explained, "file", json_null());
        const json_t *findings = result_at(*explained, "findings");
        for (size_t i = 0; i < json_array_size(findings); i++)
            result_set(json_array_get(findings, i), "file", json_null());
    }
    json_decref(objection);
    return status;
}

static json_t *describe_kernel(const workflow_host *host, const settings *typed,
                               const recording *run, const json_t *kernel)
{
    settings words = {0};
    json_t *explained = NULL;
    if (explain_kernel(host, typed, run, kernel, &words, &explained) == WW_OK) {
        result_set(explained, "refused", json_null());
        note_if_unlike(kernel, explained);
    } else {
        explained =
            json_pack("{s:o, s:[], s:[], s:b, s:o, s:o}", "refused", result_string(ww_last_error()),
                      "findings", "notes", "measured", false, "identical", describe_no_gain(NAN),
                      "fastest", describe_no_gain(NAN));
    }
    settings_free(&words);
    json_object_set(explained, "kernel", result_at(kernel, "name"));
    json_object_set(explained, "short_name", result_at(kernel, "short_name"));
    return explained;
}

static void note_cost_of_capturing(json_t *result)
{
    result_note(result, "capturing waits for launches and copies their memory, which lengthens the "
                        "wall time and the launch calls");
}

void explaining_add(const workflow_host *host, const settings *typed, const recording *run,
                    json_t *result)
{
    const json_t *kernels = result_at(result, "kernels");
    double all_ns = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++)
        all_ns += fmax(result_figure_at(json_array_get(kernels, i), "total_ns"), 0);
    json_t *explained = json_array();
    for (size_t i = 0; i < smaller(json_array_size(kernels), MOST_EXPLAINED); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (i == 0 || result_figure_at(kernel, "total_ns") >= notable_share * all_ns)
            json_array_append_new(explained, describe_kernel(host, typed, run, kernel));
    }
    result_set(result, "explained", explained);
    if (json_array_size(kernels) == 0)
        result_note(result, "no kernel was recorded, so there is none to explain");
    else
        note_cost_of_capturing(result);
}

typedef enum name_fit { FIT_NONE, FIT_IN_PART, FIT_IN_FULL } name_fit;

static name_fit fit_of(const char *wanted, const json_t *kernel)
{
    const char *name = result_string_at(kernel, "name");
    if (string_equal(wanted, name) || string_equal(wanted, result_string_at(kernel, "symbol")))
        return FIT_IN_FULL;
    if (string_equal(wanted, result_string_at(kernel, "short_name")))
        return FIT_IN_PART;
    size_t length = strlen(wanted);
    for (const char *start = name; start <= name + strcspn(name, "<"); start++)
        if ((start == name || start[-1] == ':') && string_starts(start, wanted) &&
            (start[length] == '<' || start[length] == '\0'))
            return FIT_IN_PART;
    return FIT_NONE;
}

/* The costliest kernel that the name fits, in full if any does. */
static ww_status find_wanted(const char *wanted, json_t *result, const json_t **found)
{
    const json_t *kernels = result_at(result, "kernels");
    string_list names = {0};
    name_fit best = FIT_NONE;
    size_t fitting_count = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        char bare[WANTED_KERNEL_BYTES];
        write_bare_name(result_string_at(kernel, "name"), bare, sizeof bare);
        string_list_add(&names, "%s", bare);
        name_fit fit = fit_of(wanted, kernel);
        if (fit > best) {
            best = fit;
            *found = kernel;
            fitting_count = 0;
        }
        fitting_count += fit == best && fit != FIT_NONE;
    }
    const char *nearest = string_nearest(wanted, &names);
    if (fitting_count == 0)
        set_error("the program launched no kernel of that name%s%s%s",
                  nearest ? "; did you mean `" : "", nearest ? nearest : "", nearest ? "`?" : "");
    if (fitting_count > 1)
        result_note(result, "`%s` fits %zu kernels, and the costliest was taken", wanted,
                    fitting_count);
    string_list_free(&names);
    return fitting_count > 0 ? WW_OK : WW_ERROR_ARGUMENT;
}

ww_status explaining_save(const workflow_host *host, const settings *typed, const recording *run,
                          json_t *result)
{
    const char *wanted = settings_value(typed, OPTION_CAPTURE);
    const char *folder = settings_value(typed, OPTION_TO);
    const char *source = settings_value(typed, OPTION_SOURCE);
    const json_t *kernel = NULL;
    settings words = {0};
    bool is_short = false;
    result_set(result, "capture", json_null());
    ww_status status = find_wanted(wanted, result, &kernel);
    if (status == WW_OK)
        status = captures_prove(host, run, kernel, folder, &words, &is_short);
    if (status == WW_OK && source && !settings_find(typed, OPTION_EXPLAIN) &&
        add_proven_source(host, typed, &words) != WW_OK)
        result_note(result, "%s does not stand for the kernel: %s", source, ww_last_error());
    settings_free(&words);
    if (status != WW_OK)
        return FAIL(status, "`%s` was not captured: %s",
                    kernel ? result_string_at(kernel, "name") : wanted, ww_last_error());
    result_set(result, "capture",
               json_pack("{s:O, s:o}", "kernel", result_at(kernel, "name"), "folder",
                         result_string(folder)));
    if (is_short)
        result_note(result,
                    "the captured launch seemed far shorter than the kernel's mean of %s, "
                    "so it may be a warm-up",
                    units_time(result_figure_at(kernel, "mean_ns")).text);
    note_cost_of_capturing(result);
    return WW_OK;
}
