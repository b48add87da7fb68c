/* A space of configurations. */
#include "job/bind/space.h"

#include "job/bind/binding_types.h"

#include <math.h>

enum { MOST_VALUES = 10000 };

static void add_value(string_list *values, const char *value)
{
    if (!string_list_has(values, value))
        string_list_add(values, "%s", value);
}

static void add_number(string_list *values, number value)
{
    char shown[ELEMENT_TEXT_BYTES];
    element_format(element_fits(WW_TYPE_INT64, value) ? WW_TYPE_INT64 : WW_TYPE_FLOAT64, value,
                   shown);
    add_value(values, shown);
}

/* A..B doubles, and A..B:STEP adds. */
static ww_status add_range(string_list *values, const char *range, const char *dots)
{
    byte_span rest = string_span(dots + 2);
    uint64_t first;
    uint64_t last;
    uint64_t step = 0;
    WW_TRY(expression_count((byte_span){range, (size_t)(dots - range)}, DIVIDE_DOWN, NULL,
                            1ULL << 62, &first));
    WW_TRY(expression_count(span_take(&rest, ':'), DIVIDE_DOWN, NULL, 1ULL << 62, &last));
    if (rest.data)
        WW_TRY(expression_count(rest, DIVIDE_DOWN, NULL, 1ULL << 62, &step));
    if (first > last || (rest.data ? step : first) == 0)
        return FAIL(WW_ERROR_ARGUMENT,
                    "A..B doubles from A above 0 up to B, and A..B:STEP adds STEP");
    if (step > 0 && (last - first) / step >= MOST_VALUES)
        return FAIL(WW_ERROR_ARGUMENT, "a name can have at most %d values", MOST_VALUES);
    for (uint64_t value = first; value <= last; value += step ? step : value)
        add_number(values, value);
    return WW_OK;
}

/* Whole numbers lose their suffixes, so that a compiler can read them. Anything else, such as the
 * name of a type or 0.5f, stays as it is. */
static ww_status read_values(const char *written, string_list *values)
{
    for (byte_span rest = string_span(written); rest.data;) {
        byte_span piece = span_take(&rest, ',');
        char value[256];
        number exact;
        if (piece.size == 0 || !FORMAT(value, "%.*s", (int)piece.size, (const char *)piece.data))
            return FAIL(WW_ERROR_ARGUMENT, "a value is empty or too long");
        if (strstr(value, ".."))
            WW_TRY(add_range(values, value, strstr(value, "..")));
        else if (!strchr(value, '.') && value[0] >= '0' && value[0] <= '9' &&
                 expression_evaluate(piece, DIVIDE_EXACTLY, NULL, &exact) == WW_OK)
            add_number(values, exact);
        else
            add_value(values, value);
    }
    return string_list_status(values);
}

static ww_status add_axis(space *read, const setting *given)
{
    if (read->axis_count == MOST_AXES)
        return FAIL(WW_ERROR_ARGUMENT, "at most %d names can vary", MOST_AXES);
    axis *added = &read->axes[read->axis_count++];
    FORMAT(added->name, "%s", given->name);
    if (!added->name[0])
        return FAIL(WW_ERROR_ARGUMENT, "the name is missing");
    for (const axis *other = read->axes; other < added; other++) {
        size_t length = strcspn(added->name, ".");
        bool is_one_whole = !added->name[length] || !strchr(other->name, '.');
        if (is_one_whole && strcspn(other->name, ".") == length &&
            strncmp(other->name, added->name, length) == 0)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` varies already", other->name);
    }
    WW_TRY(read_values(given->assigned, &added->values));
    added->stride = read->size;
    read->size *= added->values.count;
    if (read->size > MOST_CONFIGURATIONS)
        return FAIL(WW_ERROR_ARGUMENT, "that makes more than %d configurations",
                    MOST_CONFIGURATIONS);
    return WW_OK;
}

const char *space_value(const space *asked, size_t configuration, size_t axis_index)
{
    return asked->axes[axis_index].values.items[space_position(asked, configuration, axis_index)];
}

/* A condition is decided before anything is compiled, so it sees the settings and not a binding. */
typedef struct condition_scope {
    name_scope names;
    const space *within;
    const command_request *options;
    size_t configuration;
    int depth;
} condition_scope;

static const char *written_value(const condition_scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->within->axis_count; i++)
        if (string_equal(scope->within->axes[i].name, name))
            return space_value(scope->within, scope->configuration, i);
    const setting *named[] = {scope->options->sets, scope->options->launch.arguments,
                              scope->options->defines};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        const setting *given = setting_named(named[i], name);
        if (given)
            return given->assigned;
    }
    if (string_equal(name, "block"))
        return "block.x*block.y*block.z";
    const setting *count = scope->options->launch.count;
    return count && string_equal(name, "n") ? count->value : NULL;
}

static byte_span written_extent(const condition_scope *scope, char axis_name)
{
    const char *whole = written_value(scope, "block");
    const setting *block = scope->options->launch.block;
    if (string_starts(whole, "block.x"))
        whole = block ? block->value : "256";
    byte_span rest = string_span(whole);
    for (char each = 'x'; each < axis_name && rest.data; each++)
        span_take(&rest, ',');
    return rest.data ? span_take(&rest, ',') : string_span("1");
}

static ww_status look_up(void *context, const char *name, number *value)
{
    condition_scope *scope = context;
    const char *written = written_value(scope, name);
    bool is_extent = strlen(name) == 7 && string_starts(name, "block.") && strchr("xyz", name[6]);
    if (!written && !is_extent)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a name that is tried or given", name);
    if (scope->depth == DEEPEST_NAME)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` depends on itself", name);
    scope->depth++;
    ww_status status =
        expression_evaluate(written ? string_span(written) : written_extent(scope, name[6]),
                            DIVIDE_DOWN, &scope->names, value);
    scope->depth--;
    return status;
}

ww_status space_read(const command_request *options, const setting *varied, space *read)
{
    *read = (space){.size = 1};
    for (const setting *each = varied; each; each = each->next)
        WW_TRY(setting_blame(each, add_axis(read, each)));
    read->is_allowed = calloc(read->size, sizeof(bool));
    if (!read->is_allowed)
        return FAIL_MEMORY();
    condition_scope scope = {.names = {look_up, &scope}, .within = read, .options = options};
    for (; scope.configuration < read->size; scope.configuration++) {
        number holds = 1;
        for (const setting *each = options->conditions; holds != 0 && each; each = each->next)
            WW_TRY(setting_blame(each, expression_evaluate(string_span(each->value), DIVIDE_DOWN,
                                                           &scope.names, &holds)));
        read->is_allowed[scope.configuration] = holds != 0;
        read->allowed_count += holds != 0;
    }
    if (read->allowed_count == 0)
        return FAIL(WW_ERROR_ARGUMENT, "--where rules out all %zu configurations", read->size);
    return WW_OK;
}

void space_free(space *freed)
{
    for (size_t i = 0; i < freed->axis_count; i++)
        string_list_free(&freed->axes[i].values);
    free(freed->is_allowed);
    *freed = (space){0};
}

ww_status space_add_settings(const space *asked, size_t configuration, command_request *options)
{
    for (size_t i = 0; i < asked->axis_count; i++)
        WW_TRY(request_add_format(options, OPTION_SET, "%s=%s", asked->axes[i].name,
                                  space_value(asked, configuration, i)));
    return WW_OK;
}
