/* A file and its words, on their way to a job. */
#include "workflow/subject.h"

#include "base/cache.h"
#include "base/units.h"
#include "job/compiled.h"
#include "job/overrides.h"
#include "job/recipe.h"
#include "job/sequence.h"
#include "source/diagnostics.h"
#include "workflow/page_data.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { COMPILED_LIMIT_BYTES = 64 << 20 };

ww_status subject_path(const settings *typed, const char **path)
{
    const setting *file = settings_next(typed, OPTION_OPERAND, NULL);
    if (!file)
        return FAIL(WW_ERROR_ARGUMENT, "name a .cu file; --help shows how");
    const setting *extra = settings_next(typed, OPTION_OPERAND, file);
    if (extra)
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is neither an option nor NAME=VALUE, and the file is %s", extra->value,
                    file->value);
    *path = file->value;
    return WW_OK;
}

/* The front end, and so the CPU too, must see the options that change what the source means. */
static ww_status sort_compile_options(settings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        setting *each = &words->items[i];
        if (each->which != OPTION_COMPILE_OPTION)
            continue;
        if (string_starts(each->value, "-D") || string_starts(each->value, "-I")) {
            each->which = each->value[1] == 'D' ? OPTION_DEFINE : OPTION_INCLUDE;
            memmove(each->value, each->value + 2, strlen(each->value + 2) + 1);
        } else if (string_ends(each->value, "-use_fast_math")) {
            each->which = OPTION_FAST_MATH;
        }
        if (each->which != OPTION_FAST_MATH && !*each->value)
            return FAIL(WW_ERROR_ARGUMENT, "--compile-option takes an option with its value in one "
                                           "word, as in -DNAME");
    }
    return WW_OK;
}

static ww_status make_request(subject *read)
{
    WW_TRY(sort_compile_options(&read->words));
    /* The command line's folders are searched before the recipe's. */
    for (int is_from_recipe = 0; is_from_recipe < 2; is_from_recipe++) {
        for (const setting *each = NULL;
             (each = settings_next(&read->words, OPTION_INCLUDE, each));) {
            char folder[PATH_MAX];
            setting_path(each, read->path, each->value, folder);
            if (each->is_from_recipe == is_from_recipe)
                string_list_add(&read->include_folders, "%s", folder);
        }
    }
    for (size_t i = 0; i < read->words.count; i++) {
        const setting *each = &read->words.items[i];
        if (each->which == OPTION_COMPILE_OPTION)
            string_list_add(&read->nvrtc_options, "%s", each->value);
        else if (each->which == OPTION_DEFINE && settings_is_in_force(&read->words, each))
            string_list_add(&read->defines, "%s", each->value);
    }
    read->request = (compile_request){
        .source = {.path = read->path,
                   .contents = text_span(&read->source),
                   .name = settings_value(&read->words, OPTION_KERNEL),
                   .defines = string_list_view(&read->defines),
                   .include_folders = string_list_view(&read->include_folders)},
        .nvrtc_options = string_list_view(&read->nvrtc_options),
        .fast_math = settings_find(&read->words, OPTION_FAST_MATH) != NULL,
    };
    bool has_failed =
        read->defines.failed || read->include_folders.failed || read->nvrtc_options.failed;
    return has_failed ? FAIL_MEMORY() : WW_OK;
}

static void free_words(subject *freed)
{
    string_list_free(&freed->defines);
    string_list_free(&freed->include_folders);
    string_list_free(&freed->nvrtc_options);
    settings_free(&freed->words);
}

static ww_status merge_words(subject *read, const settings *typed)
{
    free_words(read);
    if (read->captured) {
        WW_TRY(capture_add_launch_words(read->captured, !read->is_compiled, &read->words));
        WW_TRY(settings_extend(&read->words, typed));
        return make_request(read);
    }
    bool has_recipe = !read->is_compiled && !settings_find(typed, OPTION_WHOLE_LAUNCH);
    WW_TRY(recipe_merge(read->path, has_recipe ? text_span(&read->original) : string_span(""),
                        typed, &read->words));
    return make_request(read);
}

/* What a --set means depends on the kernel, which the other words choose. */
static ww_status interpret(subject *read)
{
    read->is_compiled = path_is_compiled(read->path);
    text_append(&read->source, read->original.data, read->original.size);
    WW_TRY(text_status(&read->original));
    WW_TRY(merge_words(read, &read->typed));
    if (!settings_find(&read->words, OPTION_SET))
        return text_status(&read->source);
    settings all = {0};
    settings extra = {0};
    text edited = {0};
    source_input input = read->request.source;
    if (read->is_compiled)
        input.contents = string_span("");
    ww_status status = overrides_translate(&input, &read->words, &extra, &edited);
    text_free(read->is_compiled ? &edited : &read->source);
    if (!read->is_compiled)
        read->source = edited;
    if (status == WW_OK)
        status = settings_extend(&all, &read->typed);
    if (status == WW_OK)
        status = settings_extend(&all, &extra);
    if (status == WW_OK)
        status = merge_words(read, &all);
    settings_free(&extra);
    settings_free(&all);
    return status;
}

ww_status subject_derive(const subject *base, byte_span source, const settings *extra,
                         subject *derived)
{
    *derived = (subject){.captured = capture_retain(base->captured)};
    FORMAT(derived->path, "%s", base->path);
    text_append(&derived->original, source.data, source.size);
    WW_TRY(settings_extend(&derived->typed, &base->typed));
    WW_TRY(settings_extend(&derived->typed, extra));
    return interpret(derived);
}

static ww_status read_capture(const char *folder, const settings *typed, subject *read)
{
    WW_TRY(capture_load(folder, &read->captured));
    const char *source = settings_value(typed, OPTION_SOURCE);
    if (source) {
        FORMAT(read->path, "%s", source);
        WW_TRY(file_read(source, SOURCE_LIMIT_BYTES, &read->original));
    } else {
        FORMAT(read->path, "%s%s" CAPTURE_CUBIN, folder, string_ends(folder, "/") ? "" : "/");
        text_append(&read->original, read->captured->cubin.data, read->captured->cubin.size);
    }
    WW_TRY(settings_extend(&read->typed, typed));
    return interpret(read);
}

ww_status subject_read(const char *path, const settings *typed, subject *read)
{
    *read = (subject){0};
    const setting *file = settings_find(typed, OPTION_OPERAND);
    if (!setting_is_held(file) && path_is_capture(path))
        return read_capture(path, typed, read);
    if (settings_find(typed, OPTION_SOURCE))
        return FAIL(WW_ERROR_ARGUMENT, "--source is for a capture, and %s is not a folder", path);
    if (string_ends(path, ".py"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a Python script, and this command takes a kernel's source\n"
                    "  copy the kernel into a .cu file, or run: warpwatch profile python3 %s",
                    path, path);
    if (setting_is_held(file))
        text_append(&read->original, file->held.data, file->held.count);
    else
        WW_TRY(file_read(path, path_is_compiled(path) ? COMPILED_LIMIT_BYTES : SOURCE_LIMIT_BYTES,
                         &read->original));
    FORMAT(read->path, "%s", string_equal(path, "-") ? "<stdin>" : path);
    WW_TRY(settings_extend(&read->typed, typed));
    return interpret(read);
}

void subject_free(subject *freed)
{
    shared_memory_free(&freed->inputs);
    binding_free(freed->bound);
    capture_release(freed->captured);
    for (size_t i = 0; i < MOST_LAUNCHES; i++) {
        image_free(freed->images[i]);
        settings_free(&freed->launch_words[i]);
        settings_free(&freed->argument_types[i]);
    }
    free_words(freed);
    settings_free(&freed->typed);
    text_free(&freed->original);
    text_free(&freed->source);
    *freed = (subject){0};
}

/* The host holds the inputs and the outputs, and when it is the device, the arrays too. */
static ww_status check_memory(const job_layout *layout, const device_info *device)
{
    double needed = (double)layout->snapshot_bytes;
    if (!device->is_host && needed > (double)device->memory_bytes)
        return FAIL(WW_ERROR_MEMORY, "too little memory: the arrays take %s, and %s has %s",
                    units_bytes(needed).text, device->name,
                    units_bytes((double)device->memory_bytes).text);
    double on_host = needed * (device->is_host ? 3 : 2);
    double available = (double)host_memory_available_bytes();
    if (on_host > available)
        return FAIL(WW_ERROR_MEMORY,
                    "too little memory: the arrays take %s, and %s with their copies, but the host "
                    "has %s free\n  use a smaller -n",
                    units_bytes(needed).text, units_bytes(on_host).text,
                    units_bytes(available).text);
    return WW_OK;
}

/* The file's own definition is replaced, but a header's cannot be. */
static ww_status check_sets_took_effect(const subject *built)
{
    for (const setting *each = NULL; (each = settings_next(&built->words, OPTION_SET, each));) {
        char warning[NAME_BYTES];
        int length = (int)strcspn(each->value, "=");
        FORMAT(warning, OVERRIDDEN_FORMAT, length, each->value);
        if (strstr(text_string(&built->images[0]->notes), warning))
            return FAIL(WW_ERROR_ARGUMENT,
                        "a header defines %.*s, so it cannot be set\n  put #ifndef %.*s around "
                        "that definition",
                        length, each->value, length, each->value);
    }
    return WW_OK;
}

static ww_status read_launches(subject *read)
{
    read->wishes[0] = (launch_wish){.words = &read->words};
    read->launch_count = 1;
    for (const setting *each = NULL; (each = settings_next(&read->words, OPTION_THEN, each));) {
        if (read->launch_count == MOST_LAUNCHES)
            return FAIL(WW_ERROR_ARGUMENT,
                        "a job has at most %d launches, which --iterations can repeat",
                        MOST_LAUNCHES);
        settings *words = &read->launch_words[read->launch_count];
        settings_free(words);
        WW_TRY(sequence_read_launch(each, &read->words, words));
        read->wishes[read->launch_count++] = (launch_wish){.words = words, .origin = each};
    }
    return WW_OK;
}

static ww_status check_compiled_can_run(const subject *asked, const device_info *device)
{
    static const option source_options[] = {OPTION_DEFINE, OPTION_INCLUDE, OPTION_FAST_MATH,
                                            OPTION_COMPILE_OPTION, OPTION_REFERENCE};
    if (!backend_for(device)->import)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "%s is compiled code, which needs a GPU: the CPU runs source only\n"
                    "  give the .cu file%s; `warpwatch devices` shows whether there is a GPU",
                    asked->path, asked->captured ? " with --source" : "");
    for (size_t i = 0; i < COUNT_OF(source_options); i++)
        if (settings_find(&asked->words, source_options[i]))
            return FAIL(WW_ERROR_ARGUMENT, "%s needs source, and %s is compiled code",
                        option_table[source_options[i]].spelling, asked->path);
    return WW_OK;
}

static ww_status type_compiled_parameters(subject *built)
{
    for (size_t i = 0; i < built->launch_count; i++) {
        const settings *words[] = {built->wishes[i].words, &built->words};
        const settings *types[] = {&built->argument_types[i], &built->argument_types[0]};
        ww_status status = compiled_take_types(i == 0 ? &built->words : &built->launch_words[i],
                                               &built->argument_types[i]);
        if (status == WW_OK)
            status = compiled_apply_types(words, types, &built->images[i]->signature);
        WW_TRY(setting_blame(built->wishes[i].origin, status));
    }
    return WW_OK;
}

ww_status subject_compile(subject *compiled, const device_info *device)
{
    WW_TRY(read_launches(compiled));
    if (compiled->is_compiled)
        WW_TRY(check_compiled_can_run(compiled, device));
    int64_t start_ns = ww_host_time_ns();
    for (size_t i = 0; i < compiled->launch_count; i++) {
        launch_wish *wish = &compiled->wishes[i];
        compile_request request = compiled->request;
        request.source.name = settings_value(wish->words, OPTION_KERNEL);
        image_free(compiled->images[i]);
        compiled->images[i] = NULL;
        WW_TRY(setting_blame(wish->origin,
                             compiled->is_compiled
                                 ? compiled_read(&request.source, &compiled->images[i])
                                 : image_compile(device, &request, &compiled->images[i])));
        wish->signature = &compiled->images[i]->signature;
        compiled->work.images[i] = compiled->images[i];
        compiled->work.kernel_names[i] = request.source.name;
    }
    compiled->compile_ns = (double)(ww_host_time_ns() - start_ns);
    return WW_OK;
}

bool subject_takes_name(const subject *asked, const char *name)
{
    char untyped[NAME_BYTES];
    FORMAT(untyped, "%.*s", (int)strcspn(name, asked->is_compiled ? ":" : ""), name);
    for (size_t i = 0; i < asked->launch_count; i++)
        if (wish_takes_name(&asked->wishes[i], untyped))
            return true;
    return false;
}

static ww_status bind_capture(subject *built)
{
    kernel_signature *signature = &built->images[0]->signature;
    if (built->launch_count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "a capture is one launch, so it takes no --then");
    if (built->is_compiled) {
        WW_TRY(capture_type_parameters(built->captured, signature));
        if (string_ends(built->path, ".cubin"))
            WW_TRY(machine_code_read_variables(text_span(&built->original), signature));
    }
    WW_TRY(capture_add_arguments(built->captured, signature, &built->words));
    WW_TRY(binding_create(built->wishes, 1, built->path, &built->bound));
    return capture_arrange(built->captured, built->bound);
}

static ww_status bind_words(subject *built)
{
    if (built->is_compiled)
        WW_TRY(type_compiled_parameters(built));
    return binding_create(built->wishes, built->launch_count, built->path, &built->bound);
}

ww_status subject_build(subject *built, const device_info *device)
{
    WW_TRY(subject_compile(built, device));
    WW_TRY(check_sets_took_effect(built));
    WW_TRY(built->captured ? bind_capture(built) : bind_words(built));
    built->work.layout = built->bound->layout;
    built->work.inputs = &built->inputs;
    WW_TRY(check_memory(&built->work.layout, device));
    for (size_t i = 0; i < built->launch_count; i++)
        WW_TRY(setting_blame(built->wishes[i].origin,
                             shape_check(&built->work.layout.launches[i].shape, device, NULL)));
    return WW_OK;
}

ww_status subject_make_side(subject *built, const device_info *device, side **made)
{
    WW_TRY(side_create(&built->request, &built->work, made));
    if (!side_should_specialise(*made, device))
        return WW_OK;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(side_compile(*made, device));
    built->compile_ns += (double)(ww_host_time_ns() - start_ns);
    return WW_OK;
}

ww_status subject_fill(subject *filled)
{
    return binding_make_inputs(filled->bound, &filled->inputs);
}

static json_t *identify(const subject *described)
{
    const job_layout *layout = &described->work.layout;
    cache_key key = {0};
    for (size_t i = 0; i < layout->launch_count; i++)
        cache_key_add(&key, layout->launches[i].parameters.bytes,
                      described->images[i]->signature.parameter_bytes);
    if (layout->iterations > 1) {
        cache_key_add(&key, &layout->iterations, sizeof layout->iterations);
        cache_key_add(&key, layout->swaps, layout->swap_count * sizeof layout->swaps[0]);
    }
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        const array_source *source = &described->bound->sources[i];
        cache_key_add_string(&key, buffer->name);
        cache_key_add_string(&key, element_info(buffer->type)->name);
        cache_key_add(&key, &buffer->count, sizeof buffer->count);
        cache_key_add(&key, source->fill_words.data, source->fill_words.size);
        cache_key_add(&key, source->given.bytes.data, source->given.bytes.size);
    }
    cache_key_add(&key, &described->bound->seed, sizeof described->bound->seed);
    cache_key code = {0};
    cache_key_add(&code, described->source.data, described->source.size);
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:b}", "source_hash", result_printf("%016" PRIx64, code.words[0]),
        "inputs_hash", result_printf("%016" PRIx64, key.words[0]), "defines",
        result_strings(&described->defines), "compile_options",
        result_strings(&described->nvrtc_options), "fast_math", described->request.fast_math);
}

void subject_describe(const subject *described, json_t *result)
{
    result_set(result, "kernel", result_string(described->images[0]->signature.name));
    result_set(result, "file", result_string(described->path));
    result_set(result, "job", identify(described));
    binding_describe(described->bound, result);
    page_data_begin(described, result);
    for (size_t i = 0; i < described->launch_count; i++)
        result_note_lines(result, text_string(&described->images[i]->notes));
}

static ww_status read_seconds(const subject *asked, option which, double *seconds)
{
    WW_TRY(binding_real_option(asked->bound, which, seconds));
    const setting *given = settings_find(&asked->words, which);
    if (given && *seconds == 0)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be above zero"));
    return WW_OK;
}

ww_status subject_read_timing(const subject *asked, worker *runner, sampling_plan *plan)
{
    *plan = (sampling_plan){.clock = WW_CLOCK_CUPTI};
    WW_TRY(read_seconds(asked, OPTION_TIMEOUT, &runner->timeout_s));
    WW_TRY(read_seconds(asked, OPTION_MAX_TIME, &plan->max_time_s));

    uint64_t samples = 0;
    WW_TRY(binding_count_option(asked->bound, OPTION_SAMPLES, MOST_SAMPLES, &samples));
    const setting *given = settings_find(&asked->words, OPTION_SAMPLES);
    if (given && samples == 0)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be at least 1"));
    plan->samples = samples;

    given = settings_find(&asked->words, OPTION_CACHE);
    if (given && string_equal(given->value, "warm"))
        plan->cache = WW_CACHE_WARM;
    else if (given && !string_equal(given->value, "cold"))
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be cold or warm"));
    return WW_OK;
}
