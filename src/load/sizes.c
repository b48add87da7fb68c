/* Settling what a job's options leave open. The job is bound on the plainest guesses, and again
 * whenever watching a kernel has shown a better one. */
#include "load/sizes.h"

#include "job/bind/buffers.h"
#include "runtime/sizes/grid.h"

static size_t study_buffer_of(const launch_scope *scope, const size_study *study, size_t array)
{
    return launch_buffer_of(&scope->bound->layout.launches[scope->index],
                            study->launch.arrays[array].pointer);
}

static bool is_fill(const array_source *source, const char *name)
{
    return source->fill_words.data && string_starts(source->fill_words.data, name);
}

/* Random integers may be indices, so they are all taken to be the greatest. */
static reach_values describe_values(const array_source *source, size_t count)
{
    const fill *pattern = &source->pattern;
    if (!source->fill_words.data)
        return (reach_values){.contents = text_span(&source->given.bytes)};
    if (is_fill(source, "uniform") && !element_info(pattern->type)->is_float)
        return (reach_values){.is_progression = true, .first = pattern->second - 1};
    if (!pattern->kind || fill_is_random(pattern))
        return (reach_values){0};
    reach_values values = {.is_progression = true, .first = pattern->first};
    if (is_fill(source, "iota"))
        values.step = pattern->second;
    else if (is_fill(source, "linspace") && count > 1)
        values.step = (pattern->second - pattern->first) / (number)(count - 1);
    return values;
}

static bool holds_guessed_integers(const array_source *source)
{
    return is_fill(source, "uniform") && !element_info(source->given.type)->is_float &&
           source->given.type != WW_TYPE_BYTES &&
           !memchr(source->fill_words.data, ':', source->fill_words.size);
}

static void describe_arrays(const launch_scope *scope, size_study *study)
{
    const binding *bound = scope->bound;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        reach_array *array = &study->launch.arrays[i];
        size_t index = study_buffer_of(scope, study, i);
        const job_buffer *buffer = &bound->layout.buffers[index];
        array->length = buffer_bytes(buffer) / array->item_bytes;
        array->values = describe_values(&bound->sources[index], buffer->count);
        study->has_length[i] = binding_has_length(bound, index);
        study->holds_indices[i] = holds_guessed_integers(&bound->sources[index]);
    }
}

/* An index may be computed from uniform floats. Returns whether there are any. */
static bool study_take_greatest_floats(const launch_scope *scope, size_study *study)
{
    bool has_floats = false;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        const array_source *source = &scope->bound->sources[study_buffer_of(scope, study, i)];
        const fill *pattern = &source->pattern;
        if (!is_fill(source, "uniform") || !element_info(pattern->type)->is_float)
            continue;
        study->launch.arrays[i].values = (reach_values){
            .is_progression = true, .first = element_largest_below(pattern->type, pattern->second)};
        has_floats = true;
    }
    return has_floats;
}

/* As it is bound now. The study borrows from the binding. */
static void study_describe_launch(const launch_scope *scope, size_study *study)
{
    const binding *bound = scope->bound;
    const kernel_signature *signature = scope->signature;
    const job_launch *launch = &bound->layout.launches[scope->index];
    study->launch.shape = launch->shape;
    memcpy(study->launch.parameters, launch->parameters.bytes, signature->parameter_bytes);
    study->count = scope->count;
    study->has_grid = scope_grid(scope) != NULL;
    study->has_threads = scope->options->launch.count ||
                         (bound->options->launch.count && scope->count == bound->count);
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        study->takes_count[i] =
            signature_is_size(signature, slot) && !scope_argument(scope, slot->name).given;
        study->has_threads &= !study->takes_count[i];
    }
    describe_arrays(scope, study);
    for (size_t i = 0; i < signature->variable_count; i++) {
        size_t index = layout_find_buffer(&bound->layout, signature->variables[i].value.name);
        bool is_set = index != SIZE_MAX && bound->layout.buffers[index].is_variable;
        study->launch.variables[i] =
            is_set ? text_span(&bound->sources[index].given.bytes) : (byte_span){0};
    }
}

typedef struct settling {
    loaded_job *kernel;
    const device_info *device;
    const kernel_image *checked; /* of the first kernel; may be NULL */
    shared_sizes *sizes;
    compile_request requests[MOST_LAUNCHES];
    size_study *studies[MOST_LAUNCHES];
} settling;

static ww_status bind(loaded_job *kernel)
{
    binding *bound;
    kernel->specs[0].learned = &kernel->sizes->learned;
    WW_TRY(binding_create(kernel->specs, kernel->launch_count, kernel->path, &bound));
    binding_free(kernel->bound);
    kernel->bound = bound;
    return WW_OK;
}

static launch_scope *scope_of(const settling *state, size_t launch)
{
    return &state->kernel->bound->scopes[launch];
}

static size_study *study_of(const settling *state, size_t launch)
{
    study_describe_launch(scope_of(state, launch), state->studies[launch]);
    return state->studies[launch];
}

static ww_status check_shape(settling *state, size_t launch)
{
    const launch_scope *scope = scope_of(state, launch);
    WW_TRY(scope_check_shape(scope));
    return shape_check(&scope->bound->layout.launches[launch].shape, state->device,
                       scope->signature, NULL);
}

static ww_status settle_dimensions(settling *state, size_t launch)
{
    const launch_scope *scope = scope_of(state, launch);
    kernel_traits *traits = &state->kernel->images[launch]->signature.traits;
    if ((traits->indexes_threads_in_2d || traits->indexes_blocks_in_2d) &&
        !(scope->options->launch.block && scope->options->launch.grid)) {
        size_study_dimensions(study_of(state, launch), traits);
        /* A later launch takes the job's shape by these. */
        if (launch > 0)
            WW_TRY(bind(state->kernel));
    }
    state->sizes->traits[launch] = *traits;
    return check_shape(state, launch);
}

static ww_status ask_for_count(void)
{
    return FAIL(WW_ERROR_ARGUMENT, "%s\n  give it with -n", ww_last_error());
}

/* An array whose length is written in terms of the count is as good as a guess. */
static ww_status settle_count(settling *state)
{
    const binding *bound = state->kernel->bound;
    if (bound->count_origin != COUNT_FROM_ARRAY)
        return WW_OK;
    size_study *study = study_of(state, 0);
    for (size_t i = 0; i < study->launch.array_count; i++)
        study->has_length[i] = bound->may_set_count[study_buffer_of(scope_of(state, 0), study, i)];
    learned_sizes *learned = &state->sizes->learned;
    size_t array;
    if (size_choose_array(study, &array, &learned->growth) != WW_OK)
        return ask_for_count();
    if (array != SIZE_MAX) {
        size_t buffer = study_buffer_of(scope_of(state, 0), study, array);
        if (size_growth_invert(learned->growth, study->launch.arrays[array].length) == bound->count)
            return WW_OK;
        FORMAT(learned->counted_array, "%s", bound->layout.buffers[buffer].name);
    }
    learned->has_chosen_array = true;
    return bind(state->kernel);
}

static void set_length(learned_sizes *learned, const char *array, size_t launch,
                       const char *product)
{
    size_t place = 0;
    while (place < learned->length_count && !string_equal(learned->lengths[place].array, array))
        place++;
    if (place == COUNT_OF(learned->lengths))
        return;
    learned->length_count = larger(learned->length_count, place + 1);
    learned->lengths[place].launch = launch;
    FORMAT(learned->lengths[place].array, "%s", array);
    FORMAT(learned->lengths[place].product, "%s", product);
}

/* Arrays that change places are in one group, and so keep one length. */
static void group_swapped(const job_layout *layout, size_t *groups)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        groups[i] = i;
    for (size_t pass = 0; pass < layout->swap_count; pass++)
        for (const buffer_swap *pair = layout->swaps; pair < layout->swaps + layout->swap_count;
             pair++)
            groups[pair->first] = groups[pair->second] =
                smaller(groups[pair->first], groups[pair->second]);
}

static void learn_lengths(settling *state, size_t launch, const reach_answer *reach)
{
    size_study *study = state->studies[launch];
    const job_layout *layout = &state->kernel->bound->layout;
    size_product products[MOST_PARAMETERS];
    size_t groups[MOST_BUFFERS];
    size_t longest[MOST_BUFFERS] = {0};
    size_find_products(study, reach, products);
    group_swapped(layout, groups);
    for (size_t i = 0; i < study->launch.array_count; i++) {
        size_t group = groups[study_buffer_of(scope_of(state, launch), study, i)];
        if (products[i].length <= larger(study->launch.arrays[i].length, longest[group]))
            continue;
        longest[group] = products[i].length;
        for (size_t buffer = 0; buffer < layout->buffer_count; buffer++)
            if (groups[buffer] == group)
                set_length(&state->sizes->learned, layout->buffers[buffer].name, launch,
                           products[i].words);
    }
}

/* Returns whether a guessed array is too short. */
static bool note_sufficient_lengths(settling *state, size_t launch, const reach_answer *reach)
{
    const size_study *study = study_of(state, launch);
    const job_layout *layout = &state->kernel->bound->layout;
    size_t *sufficient = state->sizes->sufficient_lengths;
    size_t groups[MOST_BUFFERS];
    group_swapped(layout, groups);
    bool is_short = false;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        size_t group = groups[study_buffer_of(scope_of(state, launch), study, i)];
        is_short |=
            !study->has_length[i] && reach->arrays[i].in_grid > study->launch.arrays[i].length;
        for (size_t buffer = 0; buffer < layout->buffer_count; buffer++)
            if (groups[buffer] == group)
                sufficient[buffer] = larger(sufficient[buffer], reach->arrays[i].in_grid);
    }
    return is_short;
}

/* A count that nothing gave is no side of a matrix, and no number of its rows. */
static ww_status check_guessed_count(const settling *state, size_study *study, size_glance seen)
{
    if ((seen.has_overrun || seen.has_untouched_array) && size_check_guessed_count(study) != WW_OK)
        return ask_for_count();
    if (!seen.row_length || size_study_has_size(study))
        return WW_OK;
    set_error("%s() takes a block for each `%s` items, so it needs a grid", study->signature->name,
              seen.row_length->name);
    return fail_for_want_of_grid(scope_of(state, 0));
}

static ww_status settle_lengths(settling *state, size_t launch)
{
    size_study *study = study_of(state, launch);
    size_glance seen = size_take_glance(study);
    if (launch == 0 && state->kernel->bound->count_origin == COUNT_GUESSED)
        WW_TRY(check_guessed_count(state, study, seen));
    reach_answer reach;
    if (!seen.has_overrun || !size_study_watch(study, &study->launch, REACH_EXTENTS, &reach))
        return WW_OK;
    size_t limit = size_find_index_limit(study, &reach);
    if (limit > 0) {
        state->sizes->learned.index_limit = limit;
        WW_TRY(bind(state->kernel));
        study = study_of(state, launch);
        if (!size_study_watch(study, &study->launch, REACH_EXTENTS, &reach))
            return WW_OK;
    }
    learn_lengths(state, launch, &reach);
    WW_TRY(bind(state->kernel));
    if (note_sufficient_lengths(state, launch, &reach) &&
        study_take_greatest_floats(scope_of(state, launch), study) &&
        size_study_watch(study, &study->launch, REACH_EXTENTS, &reach))
        note_sufficient_lengths(state, launch, &reach);
    return WW_OK;
}

static ww_status check_grid(settling *state, size_t launch)
{
    size_study *study = study_of(state, launch);
    if (study->has_grid || size_check_grid(study) == WW_OK)
        return WW_OK;
    return fail_for_want_of_grid(scope_of(state, launch));
}

static ww_status for_each_launch(settling *state, ww_status (*step)(settling *, size_t))
{
    WW_TRY(step(state, 0));
    for (size_t i = 1; i < state->kernel->launch_count; i++)
        WW_TRY(setting_blame(state->kernel->specs[i].origin, step(state, i)));
    return WW_OK;
}

static ww_status begin_study(settling *state, size_t launch)
{
    const loaded_job *kernel = state->kernel;
    compile_request *request = &state->requests[launch];
    *request = kernel->request;
    request->source.name = kernel->work.kernel_names[launch];
    request->architecture = state->device->architecture;
    size_study *study;
    WW_TRY(size_study_create(&kernel->images[launch]->signature,
                             kernel->is_compiled ? NULL : request,
                             kernel->bound->layout.launches[launch].parameters.bytes, &study));
    if (kernel->request.is_checked)
        study->checked = kernel->images[launch];
    else if (launch == 0)
        study->checked = state->checked;
    state->studies[launch] = study;
    return WW_OK;
}

static ww_status learn(settling *state)
{
    shared_sizes *sizes = state->sizes;
    memset(&sizes->learned, 0, sizeof sizes->learned);
    memset(sizes->sufficient_lengths, 0, sizeof sizes->sufficient_lengths);
    WW_TRY(bind(state->kernel));
    WW_TRY(for_each_launch(state, begin_study));
    WW_TRY(for_each_launch(state, settle_dimensions));
    WW_TRY(settle_count(state));
    WW_TRY(for_each_launch(state, settle_lengths));
    return for_each_launch(state, check_grid);
}

static ww_status follow(settling *state)
{
    for (size_t i = 0; i < state->kernel->launch_count; i++) {
        kernel_traits *traits = &state->kernel->images[i]->signature.traits;
        traits->indexes_threads_in_2d &= state->sizes->traits[i].indexes_threads_in_2d;
        traits->indexes_blocks_in_2d &= state->sizes->traits[i].indexes_blocks_in_2d;
    }
    WW_TRY(bind(state->kernel));
    return for_each_launch(state, check_shape);
}

ww_status loaded_job_settle_sizes(loaded_job *settled, const device_info *device,
                                  const kernel_image *checked)
{
    shared_sizes *sizes = settled->sizes;
    settling state = {.kernel = settled, .device = device, .checked = checked, .sizes = sizes};
    pthread_mutex_lock(&sizes->lock);
    bool was_settled = sizes->is_settled;
    ww_status status = was_settled ? WW_OK : learn(&state);
    sizes->is_settled = status == WW_OK;
    pthread_mutex_unlock(&sizes->lock);
    for (size_t i = 0; i < MOST_LAUNCHES; i++)
        size_study_free(state.studies[i]);
    return was_settled ? follow(&state) : status;
}
