/* Adding to a kernel's findings where its arrays were allocated, and where it was launched. */
#include "program/check/kernel_findings.h"

#include "advice/first_cause.h"

#include <math.h>

/* "" if it is unknown. */
static place_words name_parameter(const program_log *log, const defect *found)
{
    const char *names = log->kernels[found->launch].parameter_names;
    for (unsigned position = 1; names && position < found->array.parameter; position++)
        names = strchr(names, ',') ? strchr(names, ',') + 1 : NULL;
    place_words words = {""};
    if (names && found->array.parameter > 0) {
        names += strspn(names, " ");
        FORMAT(words.text, "%.*s", (int)strcspn(names, ","), names);
    }
    return words;
}

static void tell_host_pointer(host_places *known, const defect_group *group, finding *described,
                              text *message)
{
    const defect *found = &group->all;
    const code_place *launch = host_places_at(known, found->site);
    place_words argument = host_places_name_argument(known, found->site, found->array.parameter);
    place_words parameter_name = name_parameter(known->log, found);
    described->other_line = launch->line;
    if (found->array.parameter == 0 || launch->line == 0) {
        text_printf(message,
                    "\nthe launch %s gives it a host pointer, perhaps inside a struct or an array: "
                    "each pointer that a kernel follows must come from cudaMalloc() or its like",
                    place_words_of(launch, &group->lines[0]).text);
        return;
    }
    text access = *message;
    *message = (text){0};
    text_printf(message, "this launch passes the host pointer %s%sas %s's %s, and %s %s",
                argument.text, argument.text[0] ? " " : "", known->log->kernels[found->launch].name,
                parameter_name.text[0] ? parameter_name.text : "argument",
                place_words_of(&group->lines[0], launch).text, text_string(&access));
    text_add(message, "\npass the pointer that cudaMalloc() gave, after copying the data there");
    text_free(&access);
    described->file = code_place_file(launch, known->source);
    described->line = launch->line;
    described->other_line = group->lines[0].line;
    if (argument.text[0])
        result_set(described->details, "array", result_string(argument.text));
}

static void tell_unwritten(host_places *known, const defect_group *group, text *message)
{
    const tracked_allocation *array = &known->log->registry.items[group->all.array.allocation];
    if (array->short_copy_site == 0 || array->short_copy_bytes > (size_t)group->all.offset_bytes) {
        text_add(message, "\ndevice memory starts with whatever was there: set it first, with "
                          "cudaMemset(), a copy or a kernel");
        return;
    }
    text_printf(message,
                "\n%s() %s sets only %zu of its %zu bytes: a size is in bytes, as in `n * "
                "sizeof(float)`",
                known->log->sites[array->short_copy_site].call,
                host_places_tell(known, array->short_copy_site, group->lines).text,
                array->short_copy_bytes, array->size_bytes);
}

static void tell_origin(host_places *known, const defect_group *group, text *message)
{
    const defect *found = &group->all;
    text_add(message, "\n");
    if (found->array.site != 0 && !known->log->registry.items[found->array.allocation].name[0]) {
        place_words parameter_name = name_parameter(known->log, found);
        text_add(message, found->array.name);
        if (parameter_name.text[0] && !string_equal(parameter_name.text, found->array.name))
            text_printf(message, ", the kernel's %s,", parameter_name.text);
        text_printf(message, " is from %s() %s, and ", known->log->sites[found->array.site].call,
                    host_places_tell(known, found->array.site, group->lines).text);
    }
    text_printf(message, "the launch is %s",
                place_words_of(host_places_at(known, found->site), group->lines).text);
}

static void complete(void *context, const defect_group *group, finding *described, text *message)
{
    host_places *known = context;
    const defect *found = &group->all;
    result_set(described->details, "kernel",
               result_string(known->log->kernels[found->launch].name));
    result_set(described->details, "launch_line",
               json_integer(host_places_at(known, found->site)->line));
    if (found->kind == DEFECT_HOST_POINTER) {
        tell_host_pointer(known, group, described, message);
        return;
    }
    if (found->kind == DEFECT_UNWRITTEN_GLOBAL)
        tell_unwritten(known, group, message);
    if (found->kind == DEFECT_USE_AFTER_FREE) {
        uint32_t freed = known->log->registry.items[found->array.allocation].freed_site;
        text_printf(message, " %s\nfree it after the last launch that uses it",
                    host_places_tell(known, freed, group->lines).text);
        described->other_line = host_places_at(known, freed)->line;
    } else if (found->array.site != 0 && !defect_is_race(found)) {
        described->other_line = host_places_at(known, found->array.site)->line;
    }
    tell_origin(known, group, message);
}

/* A read that only came before another stream's write is that race again. */
static bool has_stream_race(const program_log *log, const region *array)
{
    for (size_t i = 0; i < log->streams.conflict_count; i++) {
        const stream_conflict *conflict = &log->streams.conflicts[i];
        if (!conflict->second.is_by_host &&
            log->registry.items[conflict->allocation].site == array->site)
            return true;
    }
    return false;
}

/* A helper that allocates for several callers has one name for all their arrays. */
static place_words name_array(host_places *known, const defect *found)
{
    place_words passed = {""};
    if (host_places_caller(known, found->array.site))
        passed = host_places_name_variable(known, found->site, found->array.parameter);
    if (passed.text[0])
        return passed;
    place_words parameter_name = name_parameter(known->log, found);
    return host_places_name_allocation(known, found->array.allocation,
                                       parameter_name.text[0] ? parameter_name.text : "memory");
}

static void name_arrays(host_places *known, uint64_t sound_launches, defect_log *named)
{
    size_t kept = 0;
    for (size_t i = 0; i < named->defect_count; i++) {
        defect found = named->defects[i];
        if (found.kind == DEFECT_UNWRITTEN_GLOBAL &&
            (found.step > sound_launches || has_stream_race(known->log, &found.array)))
            continue;
        if (found.array.site != 0)
            FORMAT(found.array.name, "%s", name_array(known, &found).text);
        named->defects[kept++] = found;
    }
    named->defect_count = kept;
}

void kernel_findings_add(host_places *known, uint64_t sound_launches, check_report *report)
{
    const program_log *log = known->log;
    defect_log *named = malloc(sizeof *named);
    checked_kernel *kernels = calloc(log->kernel_count + 1, sizeof *kernels);
    report->findings.failed |= !named || !kernels;
    if (named && kernels) {
        memcpy(named, &log->kernel_log, sizeof *named);
        defect_log_apply_verdicts(named);
        name_arrays(known, sound_launches, named);
        for (size_t i = 0; i < log->kernel_count; i++) {
            const logged_kernel *kernel = &log->kernels[i];
            kernels[i] = (checked_kernel){
                kernel->name, {log->modules + kernel->image_offset_bytes, kernel->image_bytes}};
        }
        check_subject subject = {named, known->source, kernels, log->kernel_count, complete, known};
        check_subject_report(&subject, report);
    }
    free(kernels);
    free(named);
}

/* Advice is about the kernel's own text, so its arrays have their parameters' names. */
static void name_counted_arrays(host_places *known, uint32_t kernel, launch_counts *counts)
{
    FOR_EACH (counted_array, array, counts->arrays) {
        if (array->bounds.site == 0)
            continue;
        place_words name =
            name_parameter(known->log, &(defect){.launch = kernel, .array = array->bounds});
        if (!name.text[0])
            name = host_places_name_allocation(known, array->bounds.allocation, "memory");
        FORMAT(array->bounds.name, "%s", name.text);
    }
}

void kernel_findings_advise(host_places *known, finding_list *findings)
{
    const program_log *log = known->log;
    for (const counted_launch *each = log->counted; each < log->counted + log->counted_count;
         each++) {
        const logged_kernel *kernel = &log->kernels[each->kernel];
        size_t count_before = findings->count;
        launch_counts counts;
        launch_counts_read(&each->counts, &counts);
        if (causes_are_possible(&counts))
            name_counted_arrays(known, each->kernel, &counts);
        first_cause_add((counted_kernel){&counts, known->source,
                                         log->kernel_count > 1 ? kernel->name : NULL, NAN},
                        (byte_span){log->modules + kernel->image_offset_bytes, kernel->image_bytes},
                        &nominal_card, findings);
        if (findings->count > count_before)
            result_set(findings->items[count_before].details, "kernel",
                       result_string(kernel->name));
        launch_counts_free(&counts);
    }
    if (log->counted_count == MOST_COUNTED_KERNELS && log->kernel_count > MOST_COUNTED_KERNELS)
        findings_note(findings, "only the first %d kernels were examined for what makes them slow",
                      MOST_COUNTED_KERNELS);
}
