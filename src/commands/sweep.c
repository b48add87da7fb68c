/* --sweep: a command's work once for each value of one name, on the same workers. */
#include "commands/sweep.h"

#include "commands/parts.h"
#include "job/bind/space.h"

typedef struct sweep_state {
    const char *kind;
    sweep_work work;
    space values;
    json_t *points;
    finding_list *findings; /* of each point */
    json_t *mismatch;       /* the `check` of the first point that has one */
} sweep_state;

static bool are_equal_or_absent(const char *first, const char *second)
{
    return first && second ? string_equal(first, second) : first == second;
}

/* A bug's message names threads and elements, which change with the swept value. */
static bool has_like_finding(const finding_list *list, size_t count, const finding *found)
{
    for (const finding *other = list->items; other < list->items + count; other++)
        if (string_equal(found->rule, other->rule) && found->severity == other->severity &&
            found->line == other->line && found->other_line == other->other_line &&
            are_equal_or_absent(found->file, other->file) &&
            are_equal_or_absent(found->array, other->array) &&
            are_equal_or_absent(found->entry, other->entry))
            return true;
    return false;
}

static void add_placed_finding(const sweep_state *state, size_t point, const finding *found,
                               finding_list *whole)
{
    size_t later_count = 0;
    for (size_t i = point + 1; i < state->values.size; i++)
        later_count += has_like_finding(&state->findings[i], state->findings[i].count, found);
    char more[32] = "";
    if (later_count > 0)
        FORMAT(more, " and %zu more", later_count);
    findings_add(whole, *found, "at %s=%s%s, %s", state->values.axes[0].name,
                 space_value(&state->values, point, 0), more, found->message);
}

/* Each error and warning comes from the first point that has it. */
static void gather_findings(const sweep_state *state, finding_list *whole)
{
    for (size_t point = 0; point < state->values.size; point++) {
        const finding_list *own = &state->findings[point];
        size_t earlier_count = whole->count;
        for (size_t i = 0; i < own->count; i++)
            if (own->items[i].severity != SEVERITY_ADVICE &&
                !has_like_finding(whole, earlier_count, &own->items[i]))
                add_placed_finding(state, point, &own->items[i], whole);
        findings_add_notes(whole, own);
    }
}

/* The point has the context to itself meanwhile. */
static ww_status take_point(sweep_state *state, command_context *context,
                            const command_request *typed, size_t index)
{
    const char *value = space_value(&state->values, index, 0);
    json_t *whole = context->result;
    json_t *point = result_create(state->kind);
    result_set(point, "value", describe_value(value));
    json_array_append_new(state->points, point);

    context->result = point;
    context->has_mismatch = false;
    command_request asked = {0};
    ww_status status = request_overlay(&asked, typed);
    if (status == WW_OK)
        status = space_add_settings(&state->values, index, &asked);
    if (status == WW_OK)
        status = state->work(context, &asked);
    request_free(&asked);
    state->findings[index] = context->findings;
    context->findings = (finding_list){0};
    context->result = whole;
    if (status != WW_OK)
        return FAIL(status, "at %s=%s: %s", state->values.axes[0].name, value, ww_last_error());

    static const char *const shared_keys[] = {"kernel", "file", "device"};
    for (size_t i = 0; i < COUNT_OF(shared_keys); i++)
        json_object_set(whole, shared_keys[i], json_object_get(point, shared_keys[i]));
    if (context->has_mismatch && !state->mismatch)
        state->mismatch = result_at(point, "check");
    json_object_set(whole, "check", state->mismatch);
    return findings_describe(&state->findings[index], point);
}

static ww_status take_points(sweep_state *state, command_context *context,
                             const command_request *typed)
{
    space *values = &state->values;
    WW_TRY(space_read(typed, typed->swept, values));
    if (values->axis_count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "--sweep varies one name; `tune --try` varies several");
    if (typed->saved)
        return FAIL(WW_ERROR_ARGUMENT, "--save needs one run, and --sweep makes many");
    for (const setting *each = typed->operands; each; each = each->next)
        if (string_equal(each->value, "-"))
            return FAIL(WW_ERROR_ARGUMENT, "--sweep needs a file, not standard input");
    state->findings = calloc(values->size, sizeof *state->findings);
    if (!state->findings)
        return FAIL_MEMORY();
    state->points = json_array();
    result_set(context->result, "sweep",
               json_pack("{s:o, s:o}", "name", result_string(values->axes[0].name), "points",
                         state->points));
    for (size_t i = 0; i < values->size; i++)
        WW_TRY(take_point(state, context, typed, i));
    gather_findings(state, &context->findings);
    context->has_mismatch = state->mismatch != NULL;
    return WW_OK;
}

ww_status sweep(command_context *context, const char *kind, sweep_work work,
                const command_request *typed)
{
    sweep_state state = {.kind = kind, .work = work};
    ww_status status = take_points(&state, context, typed);
    for (size_t i = 0; state.findings && i < state.values.size; i++)
        findings_free(&state.findings[i]);
    free(state.findings);
    space_free(&state.values);
    return status;
}
