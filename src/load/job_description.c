/* A loaded job as part of a result, with the hashes that identify it. */
#include "load/job_description.h"

#include "base/cache.h"
#include "job/bind/describe.h"
#include "source/preprocess/diagnostics.h"
#include "source/spaces.h"

#include <inttypes.h>

uint64_t loaded_job_inputs_hash(const loaded_job *described)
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
    return key.words[0];
}

static json_t *identify(const loaded_job *described)
{
    cache_key code = {0};
    cache_key_add(&code, described->source.data, described->source.size);
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:b}", "source_hash", result_printf("%016" PRIx64, code.words[0]),
        "inputs_hash", result_printf("%016" PRIx64, loaded_job_inputs_hash(described)), "defines",
        result_strings(&described->defines), "compile_options",
        result_strings(&described->nvrtc_options), "fast_math", described->request.fast_math);
}

static void describe_remarks(byte_span remarks, finding_list *findings)
{
    for (byte_span line = {0}; span_next_line(remarks, &line);) {
        source_warning warning;
        if (diagnostics_read_warning(line, &warning))
            findings_add(findings,
                         finding_at("missing-header", SEVERITY_WARNING, warning.file, warning.line),
                         "%.*s", (int)warning.message.size, (const char *)warning.message.data);
        else
            findings_note(findings, "%.*s", (int)line.size, (const char *)line.data);
    }
}

static json_t *describe_origin(const launch_origin *origin)
{
    uint64_t total_work = 0;
    for (size_t i = 0; i < origin->kernel_count; i++)
        total_work += origin->kernels[i].work;
    json_t *kernels = json_array();
    for (const launched_kernel *each = origin->kernels;
         origin->kernel_count > 1 && total_work > 0 &&
         each < origin->kernels + origin->kernel_count;
         each++)
        json_array_append_new(kernels,
                              json_pack("{s:o, s:I, s:f, s:b}", "name", result_string(each->name),
                                        "launches", (json_int_t)each->launch_count, "work_share",
                                        (double)each->work / (double)total_work, "chosen",
                                        each == &origin->kernels[origin->chosen]));
    return json_pack("{s:o, s:o, s:b, s:o}", "file", result_string(origin->file), "line",
                     origin->line > 0 ? json_integer(origin->line) : json_null(), "cached",
                     origin->is_cached, "kernels", kernels);
}

static void describe_main(const loaded_job *described, json_t *result, finding_list *findings)
{
    result_set(result, "main", describe_origin(&described->captured->main->origin));
    const kernel_signature *signature = &described->images[0]->signature;
    const job_layout *layout = &described->work.layout;
    for (const parameter *slot = signature->slots; slot < signature->slots + signature->slot_count;
         slot++)
        if (slot->is_pointer && (slot->is_read || slot->is_const) &&
            layout->buffers[launch_buffer_of(&layout->launches[0], slot)].is_unwritten)
            findings_note(findings,
                          "main() never wrote `%s`, which %s may read, so its values here are made "
                          "up; `warpwatch check` with no -k finds such reads",
                          slot->name, signature->name);
}

void loaded_job_describe(const loaded_job *described, json_t *result, finding_list *findings)
{
    result_set(result, "kernel", result_string(described->images[0]->signature.name));
    result_set(result, "file", result_string(described->path));
    result_set(result, "job", identify(described));
    binding_describe(described->bound, result, findings);
    if (capture_is_from_main(described->captured))
        describe_main(described, result, findings);
    capture_recipe_describe(&described->recipe, described->path, findings);
    for (size_t i = 0; i < described->launch_count; i++)
        describe_remarks(text_span(&described->images[i]->notes), findings);
}
