/* Proving that a capture can stand for the launch that it was made from. */
#include "profile/replay/replay.h"

#include "load/compile_and_bind.h"
#include "verify/expectations.h"

#include <string.h>

enum { WORD_BYTES = 4 };

static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

typedef struct replay {
    command_context context;
    loaded_job kernel;
    expectations rules;
    trial run;
    bool passes_texture;
} replay;

static ww_status run_once(replay *state)
{
    trial_end(&state->run);
    return trial_begin(&state->context.device, &state->kernel.work, NULL, &state->run);
}

/* The first buffer that differs from what the program got, or SIZE_MAX. */
static size_t find_difference(const replay *state)
{
    const job_layout *layout = &state->kernel.work.layout;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const void *expected = state->rules.outputs[i].expected_data;
        if (expected && memcmp(trial_output(&state->run, i).data, expected,
                               buffer_bytes(&layout->buffers[i])) != 0)
            return i;
    }
    return SIZE_MAX;
}

/* A process's allocations lie near each other, in a range that data seldom falls into. */
static bool holds_addresses(const capture *given)
{
    const uint64_t near_bytes = (uint64_t)1 << 34;
    for (size_t i = 0; i < given->launch.allocation_count; i++) {
        uint64_t address = given->launch.allocations[i].address;
        uint64_t word;
        for (size_t at = 0; at + sizeof word <= given->before[i].size; at += sizeof word) {
            memcpy(&word, given->before[i].data + at, sizeof word);
            if (address > near_bytes && word - (address - near_bytes) < 2 * near_bytes &&
                word % WORD_BYTES == 0)
                return true;
        }
    }
    return false;
}

static bool is_unsteady(replay *state)
{
    trial again;
    bool differs = false;
    if (trial_begin(&state->context.device, &state->kernel.work, NULL, &again) == WW_OK)
        for (size_t i = 0; i < state->kernel.work.layout.buffer_count; i++)
            differs |= !trial_outputs_equal(&state->run, &again, i);
    trial_end(&again);
    return differs;
}

/* `symptom` says what went wrong, and this adds the likeliest cause. */
static ww_status fail_with_cause(replay *state, const char *symptom, bool has_run)
{
    const kernel_signature *signature = &state->kernel.images[0]->signature;
    char variables[2 * NAME_BYTES];
    FORMAT(variables,
           "its module has state in global variables, such as `%s`, which a capture does not hold",
           signature->variables[0].value.name);
    const char *cause = "it may use memory that its parameters do not point into";
    const text *from_recipe = &state->kernel.recipe.compile_options;
    if (from_recipe->size > 0)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "%s: the program may not have been built from it, or not with its recipe's%s",
                    symptom, text_string(from_recipe));
    if (!state->kernel.is_compiled)
        cause = "it may not be what the program was built from, or may need -D or --fast-math";
    else if (state->passes_texture)
        cause = "it uses a texture or a surface, which a capture does not hold";
    else if (holds_addresses(state->kernel.captured))
        cause = "its arrays hold pointers stored in device memory, which a replay cannot follow";
    else if (has_run && is_unsteady(state))
        cause = "its output differs from run to run, as with float atomics, clocks or a race";
    else if (signature->variable_count > 0)
        cause = variables;
    return FAIL(WW_ERROR_UNSUPPORTED, "%s: %s", symptom, cause);
}

static ww_status reproduce(replay *state)
{
    ww_status status = run_once(state);
    if (status == WW_ERROR_FAULT || status == WW_ERROR_TIMEOUT)
        return fail_with_cause(
            state, status == WW_ERROR_FAULT ? "the replay faulted" : "the replay timed out", false);
    WW_TRY(status);
    if (trial_has_strays(&state->run))
        return FAIL(WW_ERROR_UNSUPPORTED, "the replay wrote outside the kernel's allocations");
    if (find_difference(state) != SIZE_MAX)
        return fail_with_cause(state, "the replay did not give the program's bytes", true);
    return WW_OK;
}

static uint32_t word_at(const void *data, size_t offset_bytes)
{
    uint32_t word;
    memcpy(&word, (const char *)data + offset_bytes, sizeof word);
    return word;
}

/* An output often holds its result already, from the program's previous turn, and then skipping
 * work would go unseen. Such words are found by changing them slightly, and seeing them come back.
 * They are then made NaN, or -1. */
static bool poison_stale_words(replay *state, size_t buffer, const char *original)
{
    const job_buffer *described = &state->kernel.work.layout.buffers[buffer];
    char *input = state->kernel.inputs.data + described->offset_bytes;
    const void *expected = state->rules.outputs[buffer].expected_data;
    size_t size_bytes = buffer_bytes(described) / WORD_BYTES * WORD_BYTES;
    for (size_t at = 0; at < size_bytes; at += WORD_BYTES)
        input[at] = (char)(input[at] ^ (word_at(input, at) == word_at(expected, at)));
    bool has_run = run_once(state) == WW_OK;
    const void *output = has_run ? trial_output(&state->run, buffer).data : NULL;
    bool is_any_stale = false;
    for (size_t at = 0; at < size_bytes; at += WORD_BYTES) {
        uint32_t word = word_at(original, at);
        bool is_stale = has_run && word == word_at(expected, at) && word == word_at(output, at);
        word = !is_stale ? word : word == UINT32_MAX ? 0 : UINT32_MAX;
        memcpy(input + at, &word, sizeof word);
        is_any_stale |= is_stale;
    }
    return is_any_stale;
}

/* A word may be written only in part, or read first. Those get their contents back. */
static bool poison_holds(replay *state, size_t buffer, const char *original)
{
    const job_buffer *described = &state->kernel.work.layout.buffers[buffer];
    char *input = state->kernel.inputs.data + described->offset_bytes;
    const char *expected = state->rules.outputs[buffer].expected_data;
    for (int round = 0; round < 2 && run_once(state) == WW_OK; round++) {
        if (find_difference(state) == SIZE_MAX)
            return true;
        const char *output = trial_output(&state->run, buffer).data;
        for (size_t at = 0; at < buffer_bytes(described); at++)
            if (output[at] != expected[at])
                input[at] = original[at];
    }
    return false;
}

static ww_status poison_buffer(replay *state, size_t buffer)
{
    capture *given = state->kernel.captured;
    const job_buffer *described = &state->kernel.work.layout.buffers[buffer];
    char *input = state->kernel.inputs.data + described->offset_bytes;
    size_t allocation = described->region - 1;
    char *original = given->before[allocation].data + described->region_offset_bytes;
    if (!poison_stale_words(state, buffer, original))
        return WW_OK;
    if (!poison_holds(state, buffer, original)) {
        memcpy(input, original, buffer_bytes(described));
        return WW_OK;
    }
    text *after = &given->after[allocation];
    if (after->size == 0)
        text_append(after, given->before[allocation].data, given->before[allocation].size);
    WW_TRY(text_status(after));
    memcpy(original, input, buffer_bytes(described));
    return WW_OK;
}

static ww_status poison_and_save(replay *state, const char *folder)
{
    trial_shorten_timeout(&state->run, hopeless_slowdown, shortest_timeout_s);
    const job_layout *layout = &state->kernel.work.layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].region)
            WW_TRY(poison_buffer(state, i));
    const capture *given = state->kernel.captured;
    for (size_t i = 0; i < given->launch.allocation_count; i++)
        if (given->after[i].size > 0)
            return capture_save(given, folder);
    return fail_with_cause(
        state, "the launch changed none of its arrays, so nothing can be verified", false);
}

static ww_status prove(replay *state, const command_request *replayed, const char *proven_folder)
{
    const char *path;
    WW_TRY(loaded_job_path(replayed, &path));
    WW_TRY(loaded_job_read(path, replayed, &state->kernel));
    WW_TRY(context_choose_device(&state->context, &state->kernel.options));
    context_progress(&state->context, "replaying the launch");
    WW_TRY(loaded_job_build(&state->kernel, &state->context.device.device));
    WW_TRY(expectations_read(&state->kernel, &state->rules));
    WW_TRY(loaded_job_fill(&state->kernel));
    WW_TRY(reproduce(state));
    return proven_folder ? poison_and_save(state, proven_folder) : WW_OK;
}

ww_status replay_prove(const workflow_host *host, const command_request *replayed,
                       bool passes_texture, const char *proven_folder)
{
    replay *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->passes_texture = passes_texture;
    ww_status status = context_create(host, "replay", &state->context);
    if (status == WW_OK)
        status = prove(state, replayed, proven_folder);
    json_t *unused = NULL;
    status = context_finish(&state->context, status, &unused);
    json_decref(unused);
    trial_end(&state->run);
    expectations_free(&state->rules);
    loaded_job_free(&state->kernel);
    free(state);
    return status;
}
