/* The values of the names in expressions: scalars, macros, the launch shape and the count. */
#include "job/bind/binding.h"
#include "source/sizes.h"

#include <math.h>
#include <string.h>

#define PREVIOUS_PREFIX "previous."

scoped_word scope_argument(const launch_scope *scope, const char *name)
{
    launch_scope *scopes = scope->bound->scopes;
    const setting *own = settings_find_named(scope->words, OPTION_ARGUMENT, name);
    if (own)
        return (scoped_word){own, &scopes[scope->index]};
    return (scoped_word){settings_find_named(scopes[0].words, OPTION_ARGUMENT, name), &scopes[0]};
}

/* A later launch takes the job's shape only where it is of a kind that its kernel asks for. */
const setting *scope_option(const launch_scope *scope, option which)
{
    const setting *own = settings_find(scope->words, which);
    const setting *inherited = settings_find(scope->bound->words, which);
    if (own || !inherited)
        return own;
    const kernel_traits *traits = &scope->signature->traits;
    bool is_flat = !strchr(inherited->value, ',');
    bool suits = (which == OPTION_BLOCK && (is_flat || traits->indexes_threads_in_2d)) ||
                 (which == OPTION_GRID && traits->indexes_blocks_in_2d) ||
                 (which == OPTION_SHARED && traits->uses_dynamic_shared);
    return suits ? inherited : NULL;
}

ww_status scope_count_option(launch_scope *scope, option which, uint64_t limit, uint64_t *value)
{
    const setting *given = scope_option(scope, which);
    if (!given)
        return WW_OK;
    return setting_blame(given, expression_count(string_span(given->value), DIVIDE_DOWN,
                                                 &scope->names, limit, value));
}

ww_status binding_count_option(binding *bound, option which, uint64_t limit, uint64_t *value)
{
    return scope_count_option(&bound->scopes[0], which, limit, value);
}

ww_status binding_real_option(binding *bound, option which, double *value)
{
    return binding_real(bound, settings_find(bound->words, which), value);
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

/* A launch's own -n is nearer than the job's size. */
bool scope_takes_own_count(const launch_scope *scope, const parameter *scalar)
{
    return scope_argument(scope, scalar->name).scope != scope &&
           signature_is_size(scope->signature, scalar) && settings_find(scope->words, OPTION_COUNT);
}

ww_status scope_scalar(launch_scope *scope, const parameter *scalar, number *value)
{
    scoped_word word = scope_argument(scope, scalar->name);
    if (word.given && !scope_takes_own_count(scope, scalar))
        return setting_blame(word.given,
                             expression_element(string_span(setting_assigned(word.given)),
                                                scalar->type, &word.scope->names, value));
    size_t count;
    WW_TRY(scope_find_count(scope, &count));
    *value = count;
    if (element_check_fits(scalar->type, *value) != WW_OK)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` takes -n, but %s", scalar->name, ww_last_error());
    return WW_OK;
}

static ww_status read_extents(launch_scope *scope, const setting *given, uint32_t extents[3])
{
    byte_span rest = string_span(given->value);
    for (int axis = 0; rest.data; axis++) {
        if (axis == 3)
            return FAIL(WW_ERROR_ARGUMENT, "a launch has at most three dimensions");
        uint64_t extent;
        WW_TRY(expression_count(span_take(&rest, ','),
                                given->which == OPTION_GRID ? DIVIDE_UP : DIVIDE_DOWN,
                                &scope->names, UINT32_MAX, &extent));
        if (extent == 0)
            return FAIL(WW_ERROR_ARGUMENT, "every dimension must be at least 1");
        extents[axis] = (uint32_t)extent;
    }
    return WW_OK;
}

number extents_product(const uint32_t extents[3])
{
    return (number)extents[0] * extents[1] * extents[2];
}

ww_status scope_extents(launch_scope *scope, option block_or_grid, uint32_t extents[3])
{
    extents[0] = default_block_threads(scope->signature);
    extents[1] = extents[2] = 1;
    const setting *given = scope_option(scope, block_or_grid);
    if (given)
        return setting_blame(given, read_extents(scope, given, extents));
    if (block_or_grid == OPTION_BLOCK)
        return WW_OK;

    size_t count;
    uint32_t block[3];
    WW_TRY(scope_find_count(scope, &count));
    WW_TRY(scope_extents(scope, OPTION_BLOCK, block));
    number blocks = fmaxl(ceill(count / extents_product(block)), 1);
    if (blocks > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "%zu threads need more blocks than a grid holds", count);
    extents[0] = (uint32_t)blocks;
    return WW_OK;
}

/* `suffix` is "" for all three dimensions, or ".x", ".y" or ".z". */
static ww_status shape_value(launch_scope *scope, option which, const char *suffix, number *value)
{
    uint32_t extents[3];
    WW_TRY(scope_extents(scope, which, extents));
    *value = *suffix ? extents[suffix[1] - 'x'] : extents_product(extents);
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
    const settings *words = scope->bound->words;
    if (scope->index > 0)
        return scope_look_up(scope - 1, name, value);
    const setting *given = settings_find_named(words, OPTION_ARGUMENT, name);
    for (size_t i = 1; given && i < scope->bound->layout.launch_count; i++) {
        const parameter *scalar = signature_find(scope[i].signature, name);
        if (scalar && !scalar->is_pointer)
            return setting_blame(given, expression_element(string_span(setting_assigned(given)),
                                                           scalar->type, &scope->names, value));
    }
    given = settings_find(words, OPTION_ITERATIONS);
    if (string_equal(name, "iterations"))
        return value_of_word(scope, given, given ? given->value : "1", value);
    return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a number, a scalar parameter or a -D name", name);
}

static ww_status value_of(launch_scope *scope, const char *name, number *value)
{
    const parameter *scalar = signature_find(scope->signature, name);
    if (scalar && !scalar->is_pointer && scalar->lanes == 1 && scalar->type != WW_TYPE_BYTES)
        return scope_scalar(scope, scalar, value);
    const setting *macro = settings_find_named(scope->bound->words, OPTION_SET, name);
    if (!macro)
        macro = settings_find_named(scope->bound->words, OPTION_DEFINE, name);
    /* What --set does to a launch's shape, it does to the first launch's. */
    bool is_shape = names_shape(name, "block") || names_shape(name, "grid");
    if (macro && !(scope->index > 0 && (is_shape || string_equal(name, "n"))))
        return value_of_word(scope, macro,
                             strchr(macro->value, '=') ? setting_assigned(macro) : "1", value);
    if (names_shape(name, "block"))
        return shape_value(scope, OPTION_BLOCK, name + strlen("block"), value);
    if (names_shape(name, "grid"))
        return shape_value(scope, OPTION_GRID, name + strlen("grid"), value);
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
