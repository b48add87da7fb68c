/* Small changes that show the rewrites what a kernel's variables hold. */
#include "rewrite/normal_form.h"

#include "rewrite/aliasing.h"
#include "rewrite/effects.h"
#include "rewrite/inlining.h"
#include "rewrite/loops.h"
#include "rewrite/split.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

/* The assignment, if a single statement of a block is all that ever writes the variable. */
static const node *only_assignment(const rewriter *state, const node *variable)
{
    const node *found = NULL;
    FOR_EACH_NODE (each, state->body) {
        if (each->variable != variable || !each->is_written)
            continue;
        if (found)
            return NULL;
        found = each->parent;
    }
    const node *statement = found ? found->parent : NULL;
    if (!statement || found->kind != NODE_ASSIGN || statement->kind != NODE_EXPRESSION ||
        statement->parent->kind != NODE_BLOCK)
        return NULL;
    FOR_EACH_NODE (each, state->body)
        if (each->variable == variable && node_is_before(found, each) &&
            !node_contains(statement->parent, each))
            return NULL;
    return found;
}

static void join_declaration(rewriter *state, const node *variable, const node *assignment)
{
    if (!lexeme_is(assignment->mark, "=") ||
        node_find_name(state->body, variable) != node_part(assignment, 0) ||
        node_find_name(node_part(assignment, 1), variable))
        return;
    write_remove_variable(state, &state->changes, variable);
    write_replace(
        state, &state->changes, node_part(assignment, 0),
        TEXT(state, "%s %s",
             spelling_of_range(&state->space, variable->type.first, variable->type.end, NULL),
             write_node(state, variable, NULL)));
}

static void rename_moved_pointer(rewriter *state, const node *pointer, const node *assignment)
{
    if (node_enclosing(assignment, NODE_LOOP) || !lexeme_is(assignment->mark, "= +="))
        return;
    const char *name = write_new_name(state, TEXT(state, "own_%.*s", WORD_OF(pointer->mark)));
    const char *declarator = TEXT(state, "%s%s *%s =", pointer->type.is_const ? "const " : "",
                                  write_type_of(state, pointer), name);
    const node *value = node_part(assignment, 1);
    write_replace(state, &state->changes, assignment,
                  lexeme_is(assignment->mark, "=")
                      ? TEXT(state, "%s %s", declarator, write_node(state, value, NULL))
                      : TEXT(state, "%s %.*s + %s", declarator, WORD_OF(pointer->mark),
                             write_operand(state, value, "+")));
    FOR_EACH_NODE (each, state->body)
        if (each->variable == pointer && node_is_before(assignment, each))
            write_replace(state, &state->changes, each, name);
}

/* A reference to an element becomes a pointer, which can be followed. */
static void point_to_element(rewriter *state)
{
    FOR_EACH (const memory_access, each, state->accesses) {
        const node *reference = each->place->parent;
        if (reference->kind != NODE_VARIABLE || !lexeme_is(reference->first, "&") ||
            reference->type.is_const || reference->type.is_deduced ||
            each->place->kind != NODE_INDEX)
            continue;
        APPEND(&state->space, &state->changes,
               ((replacement){reference->first, reference->first + 1, "*", false}));
        write_replace(state, &state->changes, each->place,
                      TEXT(state, "&%s", write_node(state, each->place, NULL)));
        FOR_EACH_NODE (name, state->body)
            if (name->variable == reference)
                write_replace(state, &state->changes, name,
                              TEXT(state, "%.*s[0]", WORD_OF(name->mark)));
        return;
    }
}

/* `int i; i = ...;` becomes one declaration, and after `row += ...;` the pointer has a new name. */
static void assign_once(rewriter *state)
{
    FOR_EACH_NODE (each, state->kernel) {
        bool is_pointer = each->type.pointer_depth == 1;
        const node *assignment = each->kind == NODE_VARIABLE && each->type.dimension_count == 0 &&
                                         !each->type.is_shared &&
                                         (is_pointer || each->type.numbers == CLASS_INTEGER)
                                     ? only_assignment(state, each)
                                     : NULL;
        if (assignment && each->scope == SCOPE_LOCAL && !each->value &&
            each->parent->parent->kind == NODE_BLOCK)
            join_declaration(state, each, assignment);
        else if (assignment && is_pointer && each->scope == SCOPE_PARAMETER)
            rename_moved_pointer(state, each, assignment);
    }
}

/* `int c = 0; while (c < n) { ...; c++; }`, where nothing else uses `c`. */
static void change_while(rewriter *state, const node *loop)
{
    const node *body = node_part(loop, LOOP_BODY);
    const node *last = body->kind == NODE_BLOCK ? node_last_part(body) : NULL;
    const node *step = last && last->kind == NODE_EXPRESSION ? node_part(last, 0) : NULL;
    const node *counter = loop_step_counter(state, step);
    if (!counter || !counter->value || counter->scope != SCOPE_LOCAL ||
        counter->parent->parent != loop->parent || !node_is_before(counter, loop) ||
        !value_is_steady(state, counter->value, loop->parent, NULL) ||
        value_has_effects(state, counter) || node_find_exit(body))
        return;
    FOR_EACH_NODE (each, state->body)
        if (each->variable == counter && !node_contains(loop, each))
            return;
    write_remove_variable(state, &state->changes, counter);
    write_remove(state, &state->changes, last);
    const char *header = TEXT(
        state, "for (%s %s; %s)",
        write_declaration(state, counter, write_node(state, counter->value, NULL)),
        write_node(state, node_part(loop, LOOP_CONDITION), NULL), write_node(state, step, NULL));
    APPEND(&state->space, &state->changes, ((replacement){loop->mark, body->first, header, true}));
}

/* A `while` that counts, and a loop that counts up to a `!=`, become a plain `for`. */
static void count_plainly(rewriter *state)
{
    FOR_EACH_NODE (each, state->body) {
        if (node_is(each, NODE_LOOP, "while") && state->changes.count == 0)
            change_while(state, each);
        if (!node_is(each, NODE_LOOP, "for"))
            continue;
        const node *counter = loop_counter_of(state, each);
        const node *test = node_part(each, LOOP_CONDITION);
        if (counter && counter->type.numbers == CLASS_INTEGER && node_is(test, NODE_BINARY, "!=") &&
            node_variable(node_part(test, 0)) == counter &&
            !node_find_exit(node_part(each, LOOP_BODY)) &&
            !node_writes(node_part(each, LOOP_BODY), counter))
            APPEND(&state->space, &state->changes,
                   ((replacement){test->mark, test->mark + 1, "<", false}));
    }
}

/* The accesses of the loop to that element, if nothing else in the loop can see it. */
static node_list find_updates(rewriter *state, const node *loop, const memory_access *store)
{
    node_list places = {0};
    FOR_EACH (const memory_access, each, state->accesses) {
        if (!node_contains(loop, each->place) ||
            (each->array != store->array && !accesses_may_alias(state, store, each)))
            continue;
        if (!nodes_equal(each->place, store->place) || each->place->kind == NODE_CALL ||
            !node_contains(node_part(loop, LOOP_BODY), each->place))
            return (node_list){0};
        APPEND(&state->space, &places, each->place);
    }
    FOR_EACH_NODE (each, store->place)
        if (each->variable &&
            (node_contains(loop, each->variable) || node_writes(loop, each->variable)))
            return (node_list){0};
    FOR_EACH (const memory_access, each, state->accesses)
        if (each != store && node_contains(store->place, each->place))
            return (node_list){0};
    return effects_always_reach(node_part(loop, LOOP_BODY), &places, &(node_list){0})
               ? places
               : (node_list){0};
}

/* A thread that takes no turn must not touch the element. Returns the test for a first turn, "" if
 * all threads take the same turns, or NULL if it cannot be written. */
static const char *write_entry_test(rewriter *state, const node *loop)
{
    const node *condition = node_part(loop, LOOP_CONDITION);
    if (!condition || !value_varies_by_thread(state, condition))
        return "";
    const node *counter = loop_counter_of(state, loop);
    if (!counter || !counter->value || counter->parent != node_part(loop, LOOP_START) ||
        counter->parent->parts.count > 1 || value_has_effects(state, counter) ||
        value_has_effects(state, condition))
        return NULL;
    const char *start = TEXT(state, "(%s)%s", write_type_of(state, counter),
                             write_operand(state, counter->value, "cast"));
    return TEXT(state, "if (%s)", write_with_value(state, condition, counter, start));
}

static void keep_element(rewriter *state, const node *loop, const memory_access *store,
                         const node_list *places, const char *type)
{
    const char *name =
        write_new_name(state, TEXT(state, "running_%.*s", WORD_OF(store->array->mark)));
    const char *element = write_node(state, store->place, NULL);
    const node *before = node_neighbour(loop, -1);
    const node *start = before && before->kind == NODE_EXPRESSION ? node_part(before, 0) : NULL;
    bool is_set_before =
        node_is(start, NODE_ASSIGN, "=") && nodes_equal(node_part(start, 0), store->place);
    FOR_EACH (const node *, each, *places)
        write_replace(state, &state->changes, *each, name);
    if (is_set_before)
        write_replace(state, &state->changes, node_part(start, 0),
                      TEXT(state, "%s %s", type, name));
    const char *lines =
        write_lines(state, is_set_before ? "" : TEXT(state, "%s %s = %s;", type, name, element),
                    write_node(state, loop, &state->changes));
    lines = TEXT(state, "%s\n%s = %s;", lines, element, name);
    const char *test = is_set_before ? "" : write_entry_test(state, loop);
    if (!test)
        PASS(state, "only some threads may enter the loop");
    write_replace_statement(state, &state->changes, loop,
                            *test ? write_block(state, test, lines) : lines);
}

/* An element that a loop keeps updating is kept in a variable meanwhile. */
static void keep_in_register(rewriter *state)
{
    effects_require_lone_threads(state);
    FOR_EACH (const memory_access, each, state->accesses) {
        const node *loop = node_enclosing(each->place, NODE_LOOP);
        const char *type = write_type_of_access(state, each);
        if (!loop || !each->is_written || each->is_atomic || !type || node_find_exit(loop) ||
            !value_varies_by_thread(state, each->place))
            continue;
        node_list places = find_updates(state, loop, each);
        if (places.count > 0) {
            keep_element(state, loop, each, &places, type);
            return;
        }
    }
}

void normal_form_take_step(rewriter *state, unsigned form)
{
    static void (*const steps[])(rewriter *) = {
        assign_once,   point_to_element,       count_plainly,
        inlining_make, split_spell_out_number, keep_in_register};
    (void)form;
    for (size_t i = 0; i < COUNT_OF(steps) && state->changes.count == 0; i++)
        steps[i](state);
    if (state->changes.count == 0)
        PASS(state, "it is in its plainest form");
}
