/* Evaluating a launch's settings. Names, the shape and the count may each depend on the others. */
#include "job/bind/scope.h"

#include <math.h>

#define PREVIOUS_PREFIX "previous."

enum { DEFAULT_COUNT = 1 << 20 };

scoped_setting scope_argument(const launch_scope *scope, const char *name)
{
    launch_scope *scopes = scope->bound->scopes;
    const setting *own = setting_named(scope->options->launch.arguments, name);
    if (own)
        return (scoped_setting){own, &scopes[scope->index]};
    return (scoped_setting){setting_named(scopes[0].options->launch.arguments, name), &scopes[0]};
}

const setting *scope_block(const launch_scope *scope)
{
    const setting *own = scope->options->launch.block;
    const setting *inherited = scope->bound->options->launch.block;
    if (own || !inherited)
        return own;
    bool is_flat = !strchr(inherited->value, ',');
    return is_flat || scope->signature->traits.indexes_threads_in_2d ? inherited : NULL;
}

const setting *scope_grid(const launch_scope *scope)
{
    const setting *own = scope->options->launch.grid;
    bool suits = scope->signature->traits.indexes_blocks_in_2d;
    return own || !suits ? own : scope->bound->options->launch.grid;
}

const setting *scope_shared(const launch_scope *scope)
{
    const setting *own = scope->options->launch.shared;
    bool suits = scope->signature->traits.uses_dynamic_shared;
    return own || !suits ? own : scope->bound->options->launch.shared;
}

ww_status scope_count(const launch_scope *scope, const setting *given, uint64_t limit,
                      uint64_t *value)
{
    if (!given)
        return WW_OK;
    if (given->number_count > 0)
        return setting_blame(given, number_to_count(given->numbers[0], limit, value));
    return setting_blame(given, expression_count(string_span(given->value), DIVIDE_DOWN,
                                                 &scope->names, limit, value));
}

ww_status binding_real(const binding *bound, const setting *given, double *value)
{
    if (!given)
        return WW_OK;
    number exact;
    WW_TRY(setting_blame(given, expression_evaluate(string_span(given->value), DIVIDE_EXACTLY,
                                                    &bound->names, &exact)));
    *value = (double)exact;
    if (!(*value >= 0) || isinf(*value))
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be finite and not negative"));
    return WW_OK;
}

bool scope_takes_own_count(const launch_scope *scope, const parameter *scalar)
{
    return scope_argument(scope, scalar->name).scope != scope &&
           signature_is_size(scope->signature, scalar) && scope->options->launch.count;
}

/* In an expression a program's float stands for what is shown of it, as a typed one does. */
static ww_status read_scalar(const setting *given, const parameter *scalar,
                             const launch_scope *scope, number *value)
{
    if (setting_is_held(given) && given->held.type == scalar->type && given->held.count == 1 &&
        parameter_is_integer(scalar)) {
        any_element element;
        memcpy(&element, given->held.data, scalar->size_bytes);
        *value = element_get(scalar->type, &element, 0);
        return WW_OK;
    }
    return setting_blame(given, expression_element(string_span(given->assigned), scalar->type,
                                                   &scope->names, value));
}

ww_status scope_scalar(launch_scope *scope, const parameter *scalar, number *value)
{
    scoped_setting word = scope_argument(scope, scalar->name);
    if (word.given && !scope_takes_own_count(scope, scalar))
        return read_scalar(word.given, scalar, word.scope, value);
    size_t count;
    WW_TRY(scope_find_count(scope, &count));
    *value = count;
    if (element_check_fits(scalar->type, *value) != WW_OK)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` takes -n, but %s", scalar->name, ww_last_error());
    return WW_OK;
}

static ww_status read_extents(launch_scope *scope, const setting *given, uint32_t extents[3])
{
    for (size_t axis = 0; axis < given->number_count; axis++)
        extents[axis] = (uint32_t)given->numbers[axis];
    byte_span rest = given->number_count > 0 ? (byte_span){0} : string_span(given->value);
    for (int axis = 0; rest.data; axis++) {
        if (axis == 3)
            return FAIL(WW_ERROR_ARGUMENT, "a launch has at most three dimensions");
        uint64_t extent;
        WW_TRY(expression_count(span_take_expression(&rest),
                                given->which == OPTION_GRID ? DIVIDE_UP : DIVIDE_DOWN,
                                &scope->names, UINT32_MAX, &extent));
        if (extent == 0)
            return FAIL(WW_ERROR_ARGUMENT, "every dimension must be at least 1");
        extents[axis] = (uint32_t)extent;
    }
    return WW_OK;
}

static number extents_product(const uint32_t extents[3])
{
    return (number)extents[0] * extents[1] * extents[2];
}

ww_status scope_block_extents(launch_scope *scope, uint32_t extents[3])
{
    extents[0] = default_block_threads(scope->signature);
    extents[1] = extents[2] = 1;
    const setting *given = scope_block(scope);
    return given ? setting_blame(given, read_extents(scope, given, extents)) : WW_OK;
}

ww_status scope_grid_extents(launch_scope *scope, uint32_t extents[3])
{
    extents[0] = extents[1] = extents[2] = 1;
    const setting *given = scope_grid(scope);
    if (given)
        return setting_blame(given, read_extents(scope, given, extents));

    size_t count;
    uint32_t block[3];
    WW_TRY(scope_find_count(scope, &count));
    WW_TRY(scope_block_extents(scope, block));
    number blocks = fmaxl(ceill(count / extents_product(block)), 1);
    if (blocks > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "%zu threads need more blocks than a grid holds", count);
    extents[0] = (uint32_t)blocks;
    return WW_OK;
}

/* `name` is block or grid, for all three dimensions, or either with .x, .y or .z. */
static ww_status shape_value(launch_scope *scope, const char *name, number *value)
{
    uint32_t extents[3];
    WW_TRY(string_starts(name, "block") ? scope_block_extents(scope, extents)
                                        : scope_grid_extents(scope, extents));
    const char *dot = strchr(name, '.');
    *value = dot ? extents[dot[1] - 'x'] : extents_product(extents);
    return WW_OK;
}

static bool names_shape(const char *name, const char *part)
{
    if (!string_starts(name, part))
        return false;
    const char *suffix = name + strlen(part);
    return !*suffix || (strlen(suffix) == 2 && suffix[0] == '.' && strchr("xyz", suffix[1]));
}

static ww_status value_of_word(launch_scope *scope, const setting *given, const char *body,
                               number *value)
{
    return setting_blame(given,
                         expression_evaluate(string_span(body), DIVIDE_DOWN, &scope->names, value));
}

/* A name that is not the launch's own: the job's, or that of a scalar of another launch. */
static ww_status value_in_job(launch_scope *scope, const char *name, number *value)
{
    const command_request *options = scope->bound->options;
    if (scope->index > 0)
        return scope_look_up(scope - 1, name, value);
    const setting *given = setting_named(options->launch.arguments, name);
    for (size_t i = 1; given && i < scope->bound->layout.launch_count; i++) {
        const parameter *scalar = signature_find(scope[i].signature, name);
        if (scalar && !scalar->is_pointer)
            return read_scalar(given, scalar, scope, value);
    }
    given = options->iterations;
    if (string_equal(name, "iterations"))
        return value_of_word(scope, given, given ? given->value : "1", value);
    return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a number, a scalar parameter or a -D name", name);
}

static ww_status value_of(launch_scope *scope, const char *name, number *value)
{
    const parameter *scalar = signature_find(scope->signature, name);
    if (scalar && !scalar->is_pointer && scalar->lanes == 1 && scalar->type != WW_TYPE_BYTES)
        return scope_scalar(scope, scalar, value);
    const setting *macro = setting_named(scope->bound->options->sets, name);
    if (!macro)
        macro = setting_named(scope->bound->options->defines, name);
    /* What --set does to a launch's shape, it does to the first launch's. */
    bool is_shape = names_shape(name, "block") || names_shape(name, "grid");
    if (macro && !(scope->index > 0 && (is_shape || string_equal(name, "n"))))
        return value_of_word(scope, macro, strchr(macro->value, '=') ? macro->assigned : "1",
                             value);
    if (is_shape)
        return shape_value(scope, name, value);
    if (scope->index > 0 && string_starts(name, PREVIOUS_PREFIX))
        return scope_look_up(scope - 1, name + strlen(PREVIOUS_PREFIX), value);
    if (!string_equal(name, "n"))
        return value_in_job(scope, name, value);
    size_t count;
    WW_TRY(scope_find_count(scope, &count));
    *value = count;
    return WW_OK;
}

ww_status scope_look_up(void *context, const char *name, number *value)
{
    launch_scope *scope = context;
    for (int i = 0; i < scope->depth; i++) {
        if (string_equal(scope->pending_names[i], name)) {
            scope->needed_count = scope->is_finding_count;
            if (scope->index > 0)
                return FAIL(WW_ERROR_ARGUMENT,
                            "`%s` depends on itself; that of the launch before is " PREVIOUS_PREFIX
                            "%s",
                            name, name);
            return FAIL(WW_ERROR_ARGUMENT, "`%s` depends on itself", name);
        }
    }
    if (scope->depth == DEEPEST_NAME)
        return FAIL(WW_ERROR_ARGUMENT, "names refer to names more than %d deep", DEEPEST_NAME);
    scope->pending_names[scope->depth++] = name;
    ww_status status = value_of(scope, name, value);
    scope->depth--;
    return status;
}

static ww_status take_count(number value, size_t *count)
{
    if (!element_fits(WW_TYPE_UINT64, value))
        return FAIL(WW_ERROR_ARGUMENT, "%.20Lg cannot be a length; give one with -n", value);
    *count = (size_t)value;
    return WW_OK;
}

/* An array or a grid that is itself written in terms of the count cannot decide it. */
static ww_status unless_circular(launch_scope *scope, ww_status status, bool *is_usable)
{
    *is_usable = status == WW_OK;
    bool was_circular = scope->needed_count;
    scope->needed_count = false;
    return was_circular ? WW_OK : status;
}

static ww_status count_from_arrays_or_grid(launch_scope *scope, size_t *count)
{
    const learned_sizes *learned = &scope->bound->learned;
    bool is_found = false;
    bool is_usable;
    for (size_t i = 0; i < scope->bound->layout.buffer_count; i++) {
        const array_source *source = &scope->bound->sources[i];
        if (scope->bound->layout.buffers[i].is_variable || !array_source_has_count(source))
            continue;
        const job_layout *layout = &scope->bound->layout;
        if (learned->has_chosen_array &&
            !string_equal(layout->buffers[layout_whole_of(layout, i)].name, learned->counted_array))
            continue;
        size_t elements = 0;
        ww_status status =
            array_source_count(source, scope->bound->lanes[i], 0, &scope->names, &elements);
        WW_TRY(setting_blame(scope->bound->origins[i].given,
                             unless_circular(scope, status, &is_usable)));
        if (is_usable)
            *count = larger(is_found ? *count : 0, elements / scope->bound->lanes[i]);
        is_found |= is_usable;
        scope->bound->may_set_count[layout_whole_of(layout, i)] |= is_usable;
    }
    scope->bound->count_origin = is_found ? COUNT_FROM_ARRAY : COUNT_GUESSED;
    if (is_found && learned->has_chosen_array)
        *count = size_growth_invert(learned->growth, *count);
    if (is_found || !scope->options->launch.grid)
        return WW_OK;
    uint32_t grid[3];
    uint32_t block[3] = {0};
    ww_status status = scope_grid_extents(scope, grid);
    if (status == WW_OK)
        status = scope_block_extents(scope, block);
    WW_TRY(unless_circular(scope, status, &is_usable));
    return is_usable ? take_count(extents_product(grid) * extents_product(block), count) : WW_OK;
}

/* A size that is written in terms of the count, as in `count=grid`, cannot decide it. */
static ww_status read_given_sizes(launch_scope *scope, size_choice *sizes)
{
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *size = &scope->signature->slots[i];
        if (!signature_is_size(scope->signature, size) ||
            !setting_named(scope->options->launch.arguments, size->name))
            continue;
        number value;
        bool is_usable = true;
        bool was_finding_count = scope->is_finding_count;
        scope->is_finding_count |= sizes->largest != NULL;
        ww_status status = scope_scalar(scope, size, &value);
        scope->is_finding_count = was_finding_count;
        WW_TRY(sizes->largest ? unless_circular(scope, status, &is_usable) : status);
        if (is_usable)
            size_choice_add(sizes, size, value);
    }
    return WW_OK;
}

ww_status fail_for_want_of_grid(const launch_scope *scope)
{
    bool is_count_taken = false;
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *size = &scope->signature->slots[i];
        is_count_taken |=
            signature_is_size(scope->signature, size) && !scope_argument(scope, size->name).given;
    }
    return FAIL(WW_ERROR_ARGUMENT, "%s\n  give --grid, as in --grid THREADS/block%s%s",
                ww_last_error(), is_count_taken ? "" : ", or the number of threads with -n",
                scope->index > 0 ? ", inside the --then" : "");
}

/* With a grid, the count only gives arrays their lengths, and the largest is safe. */
static ww_status count_from_sizes(launch_scope *scope, const size_choice *sizes, size_t *count)
{
    if (!scope_grid(scope) && size_choice_check(sizes, scope->signature) != WW_OK)
        return fail_for_want_of_grid(scope);
    return take_count(sizes->largest_value, count);
}

/* NULL if the kernel has no size parameter, or several. */
static const parameter *only_size(const launch_scope *scope)
{
    const parameter *size = NULL;
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        if (!signature_is_size(scope->signature, &scope->signature->slots[i]))
            continue;
        if (size)
            return NULL;
        size = &scope->signature->slots[i];
    }
    return size;
}

/* A later launch's threads cover an `n` that is given outside its --then, unless the job's count
 * has answered for it already. Any other size given there may be a mere width or value. */
static ww_status cover_outer_size(launch_scope *scope, size_t *count)
{
    const parameter *size = only_size(scope);
    if (!size || !is_main_size_name(size->name) || !scope_argument(scope, size->name).given ||
        signature_find(scope->bound->scopes[0].signature, size->name))
        return WW_OK;
    number value;
    WW_TRY(scope_scalar(scope, size, &value));
    return value <= *count ? WW_OK : take_count(value, count);
}

ww_status scope_find_count(launch_scope *scope, size_t *count)
{
    if (scope->has_count) {
        *count = scope->count;
        return WW_OK;
    }
    uint64_t given = scope->index == 0 ? DEFAULT_COUNT : scope->bound->scopes[0].count;
    WW_TRY(scope_count(scope, scope->options->launch.count, UINT64_MAX, &given));
    *count = given;
    if (scope->options->launch.count)
        return WW_OK;
    size_choice sizes = {0};
    WW_TRY(read_given_sizes(scope, &sizes));
    if (sizes.largest)
        return count_from_sizes(scope, &sizes, count);
    if (scope->index > 0)
        return cover_outer_size(scope, count);
    if (scope->is_finding_count) {
        scope->needed_count = true;
        return FAIL(WW_ERROR_ARGUMENT, "the length is not known here; give it with -n");
    }
    scope->is_finding_count = true;
    ww_status status = count_from_arrays_or_grid(scope, count);
    scope->is_finding_count = false;
    return status;
}
