/* The code that shares out a domain's work anew. */
#include "rewrite/domain_code.h"

#include "rewrite/effects.h"
#include "rewrite/loops.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

/* `auto` must go on meaning what it did. */
static const char *as_initialiser(rewriter *state, const node *variable, const char *value)
{
    return variable->type.is_deduced ? TEXT(state, "static_cast<decltype(+(%s))>(%s)",
                                            write_node(state, variable->value, NULL), value)
                                     : value;
}

static bool is_still_used(const rewriter *state, const domain *threads, const node *variable,
                          const replacement_list *changes)
{

    FOR_EACH (const replacement, each, *changes)
        if (!each->keeps_parts && code_has_name(each->spelt, variable))
            return true;
    FOR_EACH_NODE (each, state->body)
        if (each->variable == variable && !replacements_cover(changes, each) &&
            !gates_contain(threads, each))
            return true;
    return false;
}

/* Later ones first, since they may be all that uses the earlier. */
void domain_remove_idle_variables(rewriter *state, const domain *threads, const node *from,
                                  replacement_list *changes)
{
    node_list variables = {0};
    FOR_EACH_NODE (each, from)
        if (each->kind == NODE_VARIABLE && each->parent->parent->kind == NODE_BLOCK)
            APPEND(&state->space, &variables, each);
    for (size_t i = variables.count; i-- > 0;) {
        const node *variable = variables.items[i];
        if (node_find_name(state->body, variable) && !replacements_cover(changes, variable) &&
            !value_has_effects(state, variable) &&
            !is_still_used(state, threads, variable, changes))
            write_remove_variable(state, changes, variable);
    }
}

static const char *write_loop_variable(rewriter *state, const domain *threads, const node *loop,
                                       axis_values values, const replacement_list *changes)
{
    for (size_t axis = 0; axis < threads->axis_count; axis++) {
        const node *variable = threads->axes[axis].variable;
        if (node_contains(node_part(loop, LOOP_START), variable) &&
            is_still_used(state, threads, variable, changes))
            return write_declaration(state, variable,
                                     as_initialiser(state, variable, values.of[axis]));
    }
    return "";
}

static bool redeclares(const node *inner, const node *outer)
{
    FOR_EACH_NODE (each, inner) {
        if (each->kind != NODE_VARIABLE || each->parent->parent != inner)
            continue;
        FOR_EACH_NODE (earlier, outer)
            if (earlier->kind == NODE_VARIABLE && node_is_before(earlier, inner) &&
                token_compare(&earlier->mark->word, &each->mark->word) == 0)
                return true;
    }
    return false;
}

static void open_gate(rewriter *state, const domain *threads, const node *gate, axis_values values,
                      replacement_list *changes)
{
    const node *inner = node_last_part(gate);
    if (gate->kind == NODE_IF && node_lone_statement(inner)->kind == NODE_JUMP) {
        write_remove(state, changes, gate);
        return;
    }
    const char *lines = spelling_of_contents(&state->space, inner, changes);
    if (redeclares(inner, state->body))
        lines = write_block(state, "", lines);
    if (gate->kind == NODE_LOOP)
        lines =
            write_lines(state, write_loop_variable(state, threads, gate, values, changes), lines);
    lines = write_lines(state, spelling_of_comments(&state->space, gate->mark, inner->first + 1),
                        lines);
    lines = write_lines(state, lines,
                        inner->kind == NODE_BLOCK
                            ? spelling_of_comments(&state->space, inner->end - 1, inner->end)
                            : "");
    APPEND(&state->space, changes, ((replacement){gate->first, gate->end, lines, true}));
}

static void change_to_turn(rewriter *state, const domain *threads, axis_values values,
                           replacement_list *changes)
{
    for (size_t axis = 0; axis < threads->axis_count; axis++) {
        const thread_axis *along = &threads->axes[axis];
        write_replace(state, changes, along->variable->value,
                      as_initialiser(state, along->variable, values.of[axis]));
        if (along->step)
            write_remove(state, changes, along->step);
    }
    FOR_EACH_NODE (each, state->body)
        if (node_is(each, NODE_JUMP, "return"))
            APPEND(&state->space, changes,
                   ((replacement){each->mark, each->mark + 1, "continue", false}));
    domain_remove_idle_variables(state, threads, state->body, changes);
    for (size_t i = threads->passed.count; i-- > 0;)
        open_gate(state, threads, threads->passed.items[i], values, changes);
}

static bool starts_with_grid_loop(const rewriter *state)
{
    const node *first = node_part(state->body, 0);
    return first && first->kind == NODE_LOOP;
}

const char *domain_write_turn(rewriter *state, const domain *threads, axis_values values,
                              const replacement_list *changes)
{
    replacement_list all = changes ? write_copy_changes(state, changes) : (replacement_list){0};
    change_to_turn(state, threads, values, &all);
    if (starts_with_grid_loop(state))
        return write_node(state, node_part(state->body, 0), &all);
    return spelling_of_contents(&state->space, state->body, &all);
}

static void gather_needs(rewriter *state, const node *expression, const node_list *given,
                         node_list *needed)
{
    FOR_EACH_NODE (each, expression) {
        const node *variable = each->variable;
        if (!variable || variable->scope != SCOPE_LOCAL || node_list_has(needed, variable) ||
            (given && node_list_has(given, variable)))
            continue;
        APPEND(&state->space, needed, variable);
        if (!variable->is_opaque)
            gather_needs(state, variable->value, given, needed);
    }
}

const char *domain_write_needs(rewriter *state, const domain *threads, axis_values values,
                               const node_list *expressions, const node_list *given)
{
    node_list needed = {0};
    FOR_EACH (const node *, each, *expressions)
        gather_needs(state, *each, given, &needed);
    const char *lines = "";
    FOR_EACH_NODE (each, state->body) {
        if (!node_list_has(&needed, each))
            continue;
        const char *value = write_node(state, each->value, NULL);
        for (size_t axis = 0; axis < threads->axis_count; axis++)
            if (threads->axes[axis].variable == each)
                value = as_initialiser(state, each, values.of[axis]);
        lines = write_lines(state, lines, write_declaration(state, each, value));
    }
    return lines;
}

node_list domain_variables_of_bounds(rewriter *state, const domain *threads)
{
    node_list variables = {0};
    for (size_t axis = 0; axis < threads->axis_count; axis++)
        gather_needs(state, threads->axes[axis].bound, NULL, &variables);
    return variables;
}

const char *domain_write_preamble(rewriter *state, const domain *threads, replacement_list *changes)
{
    node_list bounds = {0};
    node_list moved = domain_variables_of_bounds(state, threads);
    for (size_t axis = 0; axis < threads->axis_count; axis++)
        APPEND(&state->space, &bounds, threads->axes[axis].bound);
    FOR_EACH (const node *, each, moved)
        write_remove_variable(state, changes, *each);
    const lexeme *open = state->body->mark;
    return write_lines(
        state,
        starts_with_grid_loop(state) ? spelling_of_comments(&state->space, open, open + 2) : "",
        domain_write_needs(state, threads, (axis_values){0}, &bounds, NULL));
}

const char *domain_name(rewriter *state, const thread_axis *along, const char *prefix)
{
    const char *wanted = TEXT(state, "%s_%.*s", prefix, WORD_OF(along->variable->mark));
    return along->counter && lexeme_is(along->counter->mark, wanted)
               ? wanted
               : write_new_name(state, wanted);
}

const char *domain_write_end(rewriter *state, const thread_axis *along, const char *beside)
{
    return upper_limit_write_end(state, along->bound, along->is_inclusive, beside);
}

void domain_bind_axis(rewriter *state, const thread_axis *along, const char *counter)
{
    write_bind(state, "counter", counter);
    write_bind(state, "plus_start",
               along->start ? TEXT(state, " + %lld", (long long)along->start) : "");
    write_bind(state, "end", domain_write_end(state, along, "<"));
}

const char *domain_write_loop_header(rewriter *state, const thread_axis *along, size_t dimension,
                                     const char *per_thread, const char **counter)
{
    *counter = domain_name(state, along, per_thread ? "first" : "next");
    domain_bind_axis(state, along, *counter);
    write_bind(state, "axis", TEXT(state, "%c", (char)('x' + dimension)));
    write_bind(state, "per_thread", per_thread);
    return write_section(state, embedded_domain_code, per_thread ? "several" : "one");
}
