/* The values of the names in expressions: scalars, macros, the launch shape and the count. */
#include "job/binding.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_COUNT = 1 << 20 };

ww_status setting_blame(const setting *cause, ww_status status)
{
    if (status == WW_OK || !cause)
        return status;
    const char *spelling =
        cause->which < OPTION_ARGUMENT ? option_table[cause->which].spelling : "";
    return FAIL(status, "%s%s%.200s%s: %s", spelling, *spelling ? " " : "", cause->value,
                cause->is_from_recipe ? " (in the recipe)" : "", ww_last_error());
}

ww_status binding_count_option(binding *bound, option which, uint64_t limit, uint64_t *value)
{
    const setting *given = settings_find(bound->words, which);
    if (!given)
        return WW_OK;
    return setting_blame(given, expression_count(string_span(given->value), DIVIDE_DOWN,
                                                 &bound->names, limit, value));
}

ww_status binding_real_option(binding *bound, option which, double *value)
{
    const setting *given = settings_find(bound->words, which);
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

ww_status binding_scalar(binding *bound, const parameter *scalar, number *value)
{
    const setting *given = settings_find_named(bound->words, OPTION_ARGUMENT, scalar->name);
    if (given)
        return setting_blame(given, expression_element(string_span(setting_assigned(given)),
                                                       scalar->type, &bound->names, value));
    size_t count;
    WW_TRY(binding_find_count(bound, &count));
    *value = count;
    if (element_check_fits(scalar->type, *value) != WW_OK)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` takes -n, but %s", scalar->name, ww_last_error());
    return WW_OK;
}

static ww_status read_extents(binding *bound, const setting *given, uint32_t extents[3])
{
    byte_span rest = string_span(given->value);
    for (int axis = 0; rest.data; axis++) {
        if (axis == 3)
            return FAIL(WW_ERROR_ARGUMENT, "a launch has at most three dimensions");
        uint64_t extent;
        WW_TRY(expression_count(span_take(&rest, ','),
                                given->which == OPTION_GRID ? DIVIDE_UP : DIVIDE_DOWN,
                                &bound->names, UINT32_MAX, &extent));
        if (extent == 0)
            return FAIL(WW_ERROR_ARGUMENT, "every dimension must be at least 1");
        extents[axis] = (uint32_t)extent;
    }
    return WW_OK;
}

static number product(const uint32_t extents[3])
{
    return (number)extents[0] * extents[1] * extents[2];
}

ww_status binding_extents(binding *bound, option block_or_grid, uint32_t extents[3])
{
    extents[0] = DEFAULT_BLOCK_THREADS;
    extents[1] = extents[2] = 1;
    const setting *given = settings_find(bound->words, block_or_grid);
    if (given)
        return setting_blame(given, read_extents(bound, given, extents));
    if (block_or_grid == OPTION_BLOCK)
        return WW_OK;

    size_t count;
    uint32_t block[3];
    WW_TRY(binding_find_count(bound, &count));
    WW_TRY(binding_extents(bound, OPTION_BLOCK, block));
    number blocks = fmaxl(ceill(count / product(block)), 1);
    if (blocks > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "%zu threads need more blocks than a grid holds", count);
    extents[0] = (uint32_t)blocks;
    return WW_OK;
}

static ww_status take_count(number value, size_t *count)
{
    if (!element_fits(WW_TYPE_UINT64, value))
        return FAIL(WW_ERROR_ARGUMENT, "%.20Lg cannot be a length; give one with -n", value);
    *count = (size_t)value;
    return WW_OK;
}

/* An array or a grid that is itself written in terms of the count cannot decide it. */
static ww_status unless_circular(binding *bound, ww_status status, bool *is_usable)
{
    *is_usable = status == WW_OK;
    bool was_circular = bound->needed_count;
    bound->needed_count = false;
    return was_circular ? WW_OK : status;
}

static ww_status count_from_arrays_or_grid(binding *bound, size_t *count)
{
    bool is_found = false;
    bool is_usable;
    for (size_t i = 0; i < bound->layout.buffer_count; i++) {
        const array_source *source = &bound->sources[i];
        if (bound->layout.buffers[i].is_variable ||
            (source->fill_words.data && !source->count_words.data))
            continue;
        size_t elements = 0;
        ww_status status = array_source_count(source, bound->lanes[i], 0, &bound->names, &elements);
        WW_TRY(setting_blame(bound->origins[i], unless_circular(bound, status, &is_usable)));
        if (is_usable)
            *count = larger(is_found ? *count : 0, elements / bound->lanes[i]);
        is_found |= is_usable;
    }
    if (is_found || !settings_find(bound->words, OPTION_GRID))
        return WW_OK;
    uint32_t grid[3];
    uint32_t block[3] = {0};
    ww_status status = binding_extents(bound, OPTION_GRID, grid);
    if (status == WW_OK)
        status = binding_extents(bound, OPTION_BLOCK, block);
    WW_TRY(unless_circular(bound, status, &is_usable));
    return is_usable ? take_count(product(grid) * product(block), count) : WW_OK;
}

ww_status binding_find_count(binding *bound, size_t *count)
{
    uint64_t given = DEFAULT_COUNT;
    WW_TRY(binding_count_option(bound, OPTION_COUNT, UINT64_MAX, &given));
    *count = given;
    if (settings_find(bound->words, OPTION_COUNT))
        return WW_OK;
    for (size_t i = 0; i < bound->signature->parameter_count; i++) {
        const parameter *size = &bound->signature->parameters[i];
        if (parameter_is_integer(size) && is_size_name(size->name) &&
            settings_find_named(bound->words, OPTION_ARGUMENT, size->name)) {
            number value;
            WW_TRY(binding_scalar(bound, size, &value));
            return take_count(value, count);
        }
    }
    if (bound->is_finding_count) {
        bound->needed_count = true;
        return FAIL(WW_ERROR_ARGUMENT, "the length is not known here; give it with -n");
    }
    bound->is_finding_count = true;
    ww_status status = count_from_arrays_or_grid(bound, count);
    bound->is_finding_count = false;
    return status;
}

/* `suffix` is "" for all three dimensions, or ".x", ".y" or ".z". */
static ww_status shape_value(binding *bound, option which, const char *suffix, number *value)
{
    uint32_t extents[3];
    WW_TRY(binding_extents(bound, which, extents));
    *value = *suffix ? extents[suffix[1] - 'x'] : product(extents);
    return WW_OK;
}

static bool names_shape(const char *name, const char *part)
{
    if (!string_starts(name, part))
        return false;
    const char *suffix = name + strlen(part);
    return !*suffix || (strlen(suffix) == 2 && suffix[0] == '.' && strchr("xyz", suffix[1]));
}

static ww_status value_of(binding *bound, const char *name, number *value)
{
    const parameter *scalar = signature_find(bound->signature, name);
    if (scalar && !scalar->is_pointer && scalar->lanes == 1)
        return binding_scalar(bound, scalar, value);
    const setting *macro = settings_find_named(bound->words, OPTION_SET, name);
    if (!macro)
        macro = settings_find_named(bound->words, OPTION_DEFINE, name);
    if (macro) {
        const char *body = strchr(macro->value, '=') ? setting_assigned(macro) : "1";
        return setting_blame(
            macro, expression_evaluate(string_span(body), DIVIDE_DOWN, &bound->names, value));
    }
    if (names_shape(name, "block"))
        return shape_value(bound, OPTION_BLOCK, name + strlen("block"), value);
    if (names_shape(name, "grid"))
        return shape_value(bound, OPTION_GRID, name + strlen("grid"), value);
    if (!string_equal(name, "n"))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a number, a scalar parameter or a -D name",
                    name);
    size_t count;
    WW_TRY(binding_find_count(bound, &count));
    *value = count;
    return WW_OK;
}

ww_status binding_look_up(void *context, const char *name, number *value)
{
    binding *bound = context;
    for (int i = 0; i < bound->depth; i++) {
        if (string_equal(bound->pending_names[i], name)) {
            bound->needed_count = bound->is_finding_count;
            return FAIL(WW_ERROR_ARGUMENT, "`%s` depends on itself", name);
        }
    }
    if (bound->depth == DEEPEST_NAME)
        return FAIL(WW_ERROR_ARGUMENT, "names refer to names more than %d deep", DEEPEST_NAME);
    bound->pending_names[bound->depth++] = name;
    ww_status status = value_of(bound, name, value);
    bound->depth--;
    return status;
}
