/* `profile --explain` and `--capture`: which kernels they take, and what they report. */
#include "profile/replay/explaining.h"

#include "base/demangle.h"
#include "base/list.h"
#include "base/units.h"
#include "commands/explain/explain.h"
#include "commands/explain/offers.h"
#include "options/expression.h"
#include "profile/replay/captures.h"
#include "source/source.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_EXPLAINED = 3, DEFAULT_LIMIT_BYTES = 1 << 30 };

static const double notable_share = 0.05;

/* The costliest first. */
typedef struct kernel_list {
    LIST(profiled_kernel) kernels;
    string_list strings;
} kernel_list;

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

static ww_status check_options(const command_request *asked, const recording *run)
{
    const char *source = asked->source_path;
    bool captures = asked->explains || asked->captured_kernel;
    const struct {
        option given;
        bool is_alone;
        const char *companion;
    } needs[] = {
        {OPTION_EXPLAIN, asked->explains && !run,
         "a program to run: a saved profile holds no data"},
        {OPTION_CAPTURE, asked->captured_kernel && !(run && asked->capture_folder),
         "a program to run, and --to DIR"},
        {OPTION_TO, asked->capture_folder && !asked->captured_kernel, "--capture KERNEL"},
        {OPTION_CAPTURE_LIMIT, asked->capture_limit && !captures, "--explain or --capture"},
        {OPTION_SOURCE, source && !captures, "--explain or --capture"},
        {OPTION_DEFINE, asked->defines && !source, "--source FILE.cu"},
        {OPTION_INCLUDE, asked->include_folders && !source, "--source FILE.cu"},
        {OPTION_FAST_MATH, asked->fast_math && !source, "--source FILE.cu"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].is_alone)
            return FAIL(WW_ERROR_ARGUMENT, "%s needs %s", option_table[needs[i].given].spelling,
                        needs[i].companion);
    if (asked->capture_folder)
        WW_TRY(check_destination(asked->capture_folder));
    if (source && file_is_stream(source))
        return FAIL(WW_ERROR_ARGUMENT, "--source needs a file");
    text contents = {0};
    ww_status status = source ? file_read(source, SOURCE_LIMIT_BYTES, &contents) : WW_OK;
    text_free(&contents);
    return status;
}

ww_status explaining_prepare(const command_request *asked, recording *run)
{
    WW_TRY(check_options(asked, run));
    if (!run)
        return WW_OK;
    uint64_t limit_bytes = DEFAULT_LIMIT_BYTES;
    const char *limit = asked->capture_limit ? asked->capture_limit->value : NULL;
    if (limit &&
        expression_count(string_span(limit), DIVIDE_DOWN, NULL, INT64_MAX, &limit_bytes) != WW_OK)
        return FAIL(WW_ERROR_ARGUMENT, "--capture-limit %s: %s", limit, ww_last_error());
    run->settings.capture_limit_bytes = (int64_t)limit_bytes;
    if (asked->captured_kernel) {
        demangle_bare_name(asked->captured_kernel, run->wanted_kernel, sizeof run->wanted_kernel);
        run->settings.flags |= AGENT_CAPTURES_WANTED;
    }
    if (asked->explains)
        run->settings.flags |= AGENT_CAPTURES_COSTLIEST;
    return WW_OK;
}

static ww_status add_kernel(sqlite3_stmt *row, void *context)
{
    kernel_list *list = context;
    string_list_extend(&list->strings,
                       (const char *[]){row_string(row, "symbol"), row_string(row, "name"),
                                        row_string(row, "short_name"), NULL});
    WW_TRY(string_list_status(&list->strings));
    char **names = list->strings.items + list->strings.count - 3;
    profiled_kernel kernel = {names[0],
                              names[1],
                              names[2],
                              row_figure(row, "total_ns"),
                              row_figure(row, "mean_ns"),
                              row_figure(row, "graph_calls") == row_figure(row, "calls")};
    return LIST_PUSH(&list->kernels, kernel);
}

static ww_status with_kernels(const recorded_program *program,
                              ww_status (*use)(const recorded_program *program,
                                               const kernel_list *list))
{
    kernel_list list = {0};
    ww_status status = store_visit(program->profile, "kernels", NULL, add_kernel, &list);
    if (status == WW_OK)
        status = use(program, &list);
    free(list.kernels.items);
    string_list_free(&list.strings);
    return status;
}

/* The source stands for the kernel only if it gives the program's bytes too. */
static ww_status prove_source(const recorded_program *program, const command_request *captured,
                              command_request *replayed)
{
    const command_request *asked = program->asked;
    WW_TRY(request_overlay(replayed, captured));
    WW_TRY(request_add(replayed, OPTION_SOURCE, asked->source_path));
    for (const setting *each = asked->defines; each; each = each->next)
        WW_TRY(request_add_setting(replayed, each));
    for (const setting *each = asked->include_folders; each; each = each->next)
        WW_TRY(request_add_setting(replayed, each));
    if (asked->fast_math)
        WW_TRY(request_add(replayed, OPTION_FAST_MATH, ""));
    return replay_prove(program->host, replayed, false, NULL);
}

static ww_status explain_capture(const recorded_program *program, const profiled_kernel *kernel,
                                 command_request *captured, command_context *context)
{
    const command_request *asked = program->asked;
    command_request with_source = {0};
    kept_status objection = {0};
    bool has_source =
        asked->source_path &&
        status_keep(&objection, prove_source(program, captured, &with_source)) == WW_OK;
    command_request *replayed = has_source ? &with_source : captured;
    ww_status status =
        asked->html_path ? request_add(replayed, OPTION_HTML, asked->html_path) : WW_OK;
    int64_t is_of_library = false;
    if (status == WW_OK && !has_source)
        status = store_number(program->profile, "is_library_kernel",
                              json_pack("{s:o}", "symbol", result_string(kernel->symbol)),
                              &is_of_library);
    double median_ns = NAN;
    if (status == WW_OK)
        status = explain_job(context, replayed, is_of_library, &median_ns);

    finding_list *findings = &context->findings;
    if (objection.status != WW_OK)
        findings_note(findings, "%s was not used: %s", asked->source_path,
                      status_message(&objection));
    double ratio = median_ns / kernel->mean_ns;
    if (ratio > UNLIKE_RATIO || ratio < 1 / UNLIKE_RATIO)
        findings_note(
            findings,
            "in the program a launch took %s on average: the captured one differs, or ran "
            "with a warmer cache or beside other work, so the program may gain less",
            units_time(kernel->mean_ns).text);
    /* The machine code was in a scratch folder. */
    if (!has_source) {
        result_set(context->result, "file", json_null());
        for (size_t i = 0; i < findings->count; i++)
            findings->items[i].file = NULL;
    }
    status_free(&objection);
    request_free(&with_source);
    return status;
}

static json_t *describe_kernel(const recorded_program *program, const profiled_kernel *kernel)
{
    command_request captured = {0};
    command_context context;
    ww_status status = context_create(program->host, "explain", &context);
    if (status == WW_OK)
        status = captures_prove(program->host, program->run, kernel, NULL, &captured, NULL);
    if (status == WW_OK)
        status = explain_capture(program, kernel, &captured, &context);
    json_t *explained = NULL;
    if (context_finish(&context, status, &explained) == WW_OK) {
        result_set(explained, "refused", json_null());
    } else {
        json_decref(explained);
        explained =
            json_pack("{s:o, s:[], s:[], s:b, s:o, s:o}", "refused", result_string(ww_last_error()),
                      "findings", "notes", "measured", false, "identical", describe_no_gain(NAN),
                      "fastest", describe_no_gain(NAN));
    }
    request_free(&captured);
    result_set(explained, "kernel", result_string(kernel->name));
    result_set(explained, "short_name", result_string(kernel->short_name));
    return explained;
}

/* It takes the part's reference. */
static void show(const recorded_program *program, json_t *part)
{
    result_set(part, "mode", json_string("replays"));
    program->show(program->asked, part);
    json_decref(part);
}

static void explain_and_show(const recorded_program *program, const profiled_kernel *kernel,
                             json_t *explained)
{
    show(program, json_pack("{s:o}", "replaying", result_string(kernel->short_name)));
    json_t *described = describe_kernel(program, kernel);
    show(program, json_pack("{s:[O]}", "explained", described));
    json_array_append_new(explained, described);
}

static void note_cost_of_capturing(finding_list *findings)
{
    findings_note(findings,
                  "capturing waits for launches and copies their memory, which lengthens the "
                  "wall time and the launch calls");
}

static ww_status explain_costliest(const recorded_program *program, const kernel_list *list)
{
    const profiled_kernel *kernels = list->kernels.items;
    double all_ns = 0;
    for (size_t i = 0; i < list->kernels.count; i++)
        all_ns += fmax(kernels[i].total_ns, 0);
    json_t *explained = json_array();
    for (size_t i = 0; i < smaller(list->kernels.count, MOST_EXPLAINED); i++)
        if (i == 0 || kernels[i].total_ns >= notable_share * all_ns)
            explain_and_show(program, &kernels[i], explained);
    result_set(program->result, "explained", explained);
    if (list->kernels.count == 0)
        findings_note(program->findings, "no kernel was recorded, so there is none to explain");
    else
        note_cost_of_capturing(program->findings);
    return WW_OK;
}

ww_status explaining_add(const recorded_program *program)
{
    return with_kernels(program, explain_costliest);
}

typedef enum name_fit { FIT_NONE, FIT_IN_PART, FIT_IN_FULL } name_fit;

static name_fit fit_of(const char *wanted, const profiled_kernel *kernel)
{
    const char *name = kernel->name;
    if (string_equal(wanted, name) || string_equal(wanted, kernel->symbol))
        return FIT_IN_FULL;
    if (string_equal(wanted, kernel->short_name))
        return FIT_IN_PART;
    size_t length = strlen(wanted);
    for (const char *start = name; start <= name + strcspn(name, "<"); start++)
        if ((start == name || start[-1] == ':') && string_starts(start, wanted) &&
            (start[length] == '<' || start[length] == '\0'))
            return FIT_IN_PART;
    return FIT_NONE;
}

/* The costliest kernel that the name fits, in full if any does; or NULL, with a message. */
static const profiled_kernel *find_wanted(const char *wanted, const kernel_list *list,
                                          finding_list *findings)
{
    const profiled_kernel *found = NULL;
    string_list names = {0};
    name_fit best = FIT_NONE;
    size_t fitting_count = 0;
    for (size_t i = 0; i < list->kernels.count; i++) {
        const profiled_kernel *kernel = &list->kernels.items[i];
        char bare[WANTED_KERNEL_BYTES];
        demangle_bare_name(kernel->name, bare, sizeof bare);
        string_list_add(&names, "%s", bare);
        name_fit fit = fit_of(wanted, kernel);
        if (fit > best) {
            best = fit;
            found = kernel;
            fitting_count = 0;
        }
        fitting_count += fit == best && fit != FIT_NONE;
    }
    const char *nearest = string_nearest(wanted, &names);
    if (!found)
        set_error("the program launched no kernel of that name%s%s%s",
                  nearest ? "; did you mean `" : "", nearest ? nearest : "", nearest ? "`?" : "");
    if (fitting_count > 1)
        findings_note(findings, "`%s` fits %zu kernels, and the costliest was taken", wanted,
                      fitting_count);
    string_list_free(&names);
    return found;
}

static ww_status save_wanted(const recorded_program *program, const kernel_list *list)
{
    const command_request *asked = program->asked;
    const profiled_kernel *kernel = find_wanted(asked->captured_kernel, list, program->findings);
    command_request captured = {0};
    command_request with_source = {0};
    bool is_short = false;
    ww_status status = WW_ERROR_ARGUMENT;
    if (kernel)
        status = captures_prove(program->host, program->run, kernel, asked->capture_folder,
                                &captured, &is_short);
    if (status == WW_OK && asked->source_path && !asked->explains &&
        prove_source(program, &captured, &with_source) != WW_OK)
        findings_note(program->findings, "%s does not stand for the kernel: %s", asked->source_path,
                      ww_last_error());
    request_free(&with_source);
    request_free(&captured);
    if (status != WW_OK)
        return FAIL(status, "`%s` was not captured: %s",
                    kernel ? kernel->name : asked->captured_kernel, ww_last_error());
    result_set(program->result, "capture",
               json_pack("{s:o, s:o}", "kernel", result_string(kernel->name), "folder",
                         result_string(asked->capture_folder)));
    if (is_short)
        findings_note(program->findings,
                      "the captured launch seemed far shorter than the kernel's mean of %s, "
                      "so it may be a warm-up",
                      units_time(kernel->mean_ns).text);
    note_cost_of_capturing(program->findings);
    return WW_OK;
}

ww_status explaining_save(const recorded_program *program)
{
    result_set(program->result, "capture", json_null());
    return with_kernels(program, save_wanted);
}
