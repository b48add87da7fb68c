/* `run --list` and `run --compile-only`: looking at a file's kernels without running them. */
#include "commands/inspect.h"

#include "advice/rules.h"
#include "base/thread_pool.h"
#include "commands/steps.h"
#include "source/slice/kernels.h"
#include "source/slice/slice.h"
#include "source/slice/templates.h"

typedef struct build {
    kept_status outcome;
    kernel_image *image;
} build;

typedef struct inspection {
    command_context *context;
    loaded_job file;
    device_info target;
    string_list choices; /* as -k would name them */
    build *builds;       /* one for each choice */
    size_t kernel_count;
    char first_name[NAME_BYTES];
} inspection;

static ww_status read_architecture(const setting *given, int *architecture)
{
    const char *digits = given->value + (string_starts(given->value, "sm_") ? strlen("sm_") : 0);
    size_t length = strspn(digits, "0123456789");
    if (length < 2 || length > 3 || digits[length] || digits[0] == '0')
        return FAIL(WW_ERROR_ARGUMENT,
                    "--arch %s: write it as in sm_90\n  for a variant, add "
                    "--compile-option -arch=sm_90a",
                    given->value);
    *architecture = (int)strtol(digits, NULL, 10);
    return WW_OK;
}

/* Unless the CPU is asked for, the target is a GPU, whether or not one is there. */
static ww_status choose_target(const command_request *asked, device_info *target)
{
    const char *name = asked->device ? asked->device : getenv("WARPWATCH_DEVICE");
    const setting *given = asked->architecture;
    if (name && string_equal(name, "cpu"))
        return given ? FAIL(WW_ERROR_ARGUMENT, "--arch names a GPU, but the device is the CPU")
                     : device_find(name, target, NULL);
    *target = (device_info){.kind = "cuda", .architecture = NOMINAL_ARCHITECTURE};
    if (given)
        return read_architecture(given, &target->architecture);
    if (asked->lists_kernels)
        return WW_OK;
    device_info present;
    WW_TRY(device_find(name && string_equal(name, "cuda") ? "auto" : name, &present, NULL));
    if (!present.is_host)
        *target = present;
    return WW_OK;
}

/* The words for -k that need nothing more from the user. */
static void find_choices(const item_list *list, const item *kernel, string_list *choices)
{
    string_list instances = {0};
    text arguments = {0};
    if (!kernel->primary)
        item_find_instances(list, kernel, &instances);
    else if (specialisation_write_arguments(kernel, &arguments))
        string_list_add(&instances, "%s", text_string(&arguments));
    text_free(&arguments);
    kernel = kernel->primary ? kernel->primary : kernel;
    if (instances.count == 0 && item_required_arguments(kernel) == 0)
        string_list_add(&instances, "%s", item_template_opening(kernel) ? "<>" : "");
    for (size_t i = 0; i < instances.count; i++) {
        text choice = {0};
        item_write_choice(list, kernel, instances.items[i], &choice);
        string_list_add(choices, "%s", text_string(&choice));
        text_free(&choice);
    }
    string_list_free(&instances);
}

static void spell_group(const token *open, text *spelt)
{
    if (open)
        tokens_spell((token_range){open, token_after_group(open)}, spelt);
}

/* Also adds its choices to those that can be built. */
static json_t *take_kernel(inspection *state, const item_list *list, const item *kernel)
{
    char name[NAME_BYTES];
    text header = {0}; /* of a template */
    text parameters = {0};
    string_list choices = {0};
    item_qualified_name(list, kernel, name);
    spell_group(item_template_opening(kernel), &header);
    spell_group(kernel->parameters, &parameters);
    find_choices(list, kernel, &choices);

    if (state->kernel_count++ == 0)
        FORMAT(state->first_name, "%s", name);
    string_list_extend(&state->choices, string_list_view(&choices));
    if (choices.count == 0 && state->file.options.compiles_only)
        findings_note(&state->context->findings,
                      "%s was not built: it is a template %s, so give -k '%s<...>'", name,
                      text_string(&header), name);
    json_t *described =
        json_pack("{s:o, s:o, s:o, s:o, s:i, s:o}", "name", result_string(name), "template",
                  result_string(header.data), "parameters", result_string(text_string(&parameters)),
                  "file", result_string(kernel->name->file), "line", kernel->name->line, "choices",
                  result_strings(&choices));
    string_list_free(&choices);
    text_free(&parameters);
    text_free(&header);
    return described;
}

/* The specialisations of a template with no body are listed in its place. */
static bool is_listed(const item *function)
{
    if (function->primary)
        return !function->primary->body && item_defines_entry(function->primary, false);
    return function->body && item_defines_entry(function, false);
}

static ww_status describe_kernels(inspection *state, const source_slice *slice)
{
    json_t *kernels = json_array();
    result_set(state->context->result, "kernels", kernels);
    FOR_EACH (const item, kernel, slice->items.items) {
        if (!is_listed(kernel))
            continue;
        if (state->kernel_count == MOST_KERNELS)
            return FAIL(WW_ERROR_ARGUMENT, "%s has more kernels than the limit of %d for a list",
                        state->file.path, MOST_KERNELS);
        json_array_append_new(kernels, take_kernel(state, &slice->items, kernel));
    }
    if (state->kernel_count == 0)
        return slice_fail_without_kernel(&state->file.request.source);
    return string_list_status(&state->choices);
}

static ww_status list_kernels(inspection *state)
{
    int architecture = state->target.is_host ? CPU_ARCHITECTURE : state->target.architecture;
    source_slice slice;
    ww_status status = slice_read(&state->file.request.source, architecture, &slice);
    findings_note_lines(&state->context->findings, text_string(&slice.source.warnings));
    if (status == WW_OK)
        status = describe_kernels(state, &slice);
    slice_free(&slice);
    return status;
}

static bool build_one(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const inspection *state = shared;
    build *made = &state->builds[task];
    compile_request request = state->file.request;
    request.source.name = *state->choices.items[task] ? state->choices.items[task] : NULL;
    status_keep(&made->outcome, image_compile(&state->target, &request, &made->image));
    return true;
}

/* The report also covers the functions that the kernel calls, and leaves out a figure of zero. */
static json_t *describe_figure(const kernel_image *image, const char *label)
{
    if (!image || image->report.size == 0)
        return json_null();
    char heading[SYMBOL_BYTES + 32];
    FORMAT(heading, "Function properties for %s\n", image->signature.symbol);
    const char *part = strstr(text_string(&image->report), heading);
    if (!part)
        return json_null();
    int figure = compiler_report_figure(part + strlen(heading), label);
    return json_integer(figure < 0 ? 0 : figure);
}

static json_t *describe_build(const char *choice, const build *made)
{
    static const char *const figures[][2] = {{"registers", "registers"},
                                             {"static_shared_bytes", "bytes smem"},
                                             {"local_bytes", "bytes stack frame"},
                                             {"spill_store_bytes", "bytes spill stores"},
                                             {"spill_load_bytes", "bytes spill loads"}};
    const char *failure = made->outcome.status == WW_ERROR_UNSUPPORTED ? "unsupported" : "compile";
    json_t *described = json_object();
    result_set(described, "kernel", result_string(choice));
    result_set(described, "status", result_string(made->image ? "ok" : failure));
    result_set(described, "message",
               result_string(made->image ? NULL : status_message(&made->outcome)));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        result_set(described, figures[i][0], describe_figure(made->image, figures[i][1]));
    return described;
}

/* A failure is the command's own if it is not about one kernel among several. */
static ww_status build_choices(inspection *state)
{
    state->builds = calloc(state->choices.count + 1, sizeof *state->builds);
    if (!state->builds)
        return FAIL_MEMORY();
    parallel_for(state->choices.count, build_one, state);
    json_t *builds = json_array();
    result_set(state->context->result, "builds", builds);
    for (size_t i = 0; i < state->choices.count; i++) {
        const build *made = &state->builds[i];
        ww_status status = made->outcome.status;
        bool is_own = status == WW_ERROR_COMPILE || status == WW_ERROR_UNSUPPORTED;
        if (status != WW_OK && (!is_own || state->file.request.source.name))
            return status_raise(&made->outcome);
        json_array_append_new(builds, describe_build(state->choices.items[i], made));
        state->context->has_failed_build |= !made->image;
        if (made->image)
            findings_note_lines(&state->context->findings, text_string(&made->image->notes));
    }
    return WW_OK;
}

static ww_status compile_kernels(inspection *state)
{
    const device_info *target = &state->target;
    result_set(
        state->context->result, "device",
        json_pack("{s:s, s:o, s:o}", "kind", target->kind, "name",
                  result_string(*target->name ? target->name : NULL), "architecture",
                  target->is_host ? json_null() : result_printf("sm_%d", target->architecture)));
    const char *name = state->file.request.source.name;
    if (name)
        string_list_add(&state->choices, "%s", name);
    else
        WW_TRY(list_kernels(state));
    /* With only templates, the first one's name draws the request for its arguments. */
    if (state->choices.count == 0)
        string_list_add(&state->choices, "%s", state->first_name);
    WW_TRY(string_list_status(&state->choices));
    return build_choices(state);
}

static ww_status list_or_compile(inspection *state, const command_request *typed)
{
    bool is_list = typed->lists_kernels;
    bool is_build = typed->compiles_only;
    if (is_list && is_build)
        return FAIL(WW_ERROR_ARGUMENT, "give either --list or --compile-only");
    if (!is_list && !is_build)
        return FAIL(WW_ERROR_ARGUMENT, "--arch goes with --compile-only: a kernel that runs is "
                                       "built for its own device");
    WW_TRY(step_load(typed, &state->file));
    if (state->file.is_compiled)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is compiled already, and --list and --compile-only take source",
                    typed->operands->value);
    WW_TRY(choose_target(&state->file.options, &state->target));
    result_set(state->context->result, "mode", result_string(is_list ? "list" : "compile-only"));
    result_set(state->context->result, "file", result_string(state->file.path));
    return is_list ? list_kernels(state) : compile_kernels(state);
}

ww_status inspect(command_context *context, const command_request *typed)
{
    inspection *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    context_progress(context, "reading the kernels");
    ww_status status = list_or_compile(state, typed);
    for (size_t i = 0; state->builds && i < state->choices.count; i++) {
        image_free(state->builds[i].image);
        status_free(&state->builds[i].outcome);
    }
    free(state->builds);
    string_list_free(&state->choices);
    loaded_job_free(&state->file);
    free(state);
    return status;
}
