/* Writing out a function of the kernel's file where it is called, so that its loop can be seen. */
#include "rewrite/inlining.h"

#include "rewrite/effects.h"

#include "rewrite/writing.h"
#include "syntax/kernel_tree.h"
#include "syntax/parser.h"

/* Whether it is all of a statement, an initialiser or an assignment's value, so it can go first. */
static bool goes_first(const node *call)
{
    const node *user = call->parent;
    const node *statement = node_statement_of(call);
    bool is_value =
        user->kind == NODE_VARIABLE
            ? statement->parts.count == 1 && !user->type.is_reference
            : user->kind == NODE_ASSIGN && node_part(user, 1) == call && user->parent == statement;

    FOR_EACH_NODE (each, call)
        if (each->kind == NODE_NAME && each->is_written)
            return false;
    return !node_is_in_loop_header(statement) &&
           (statement->kind == NODE_EXPRESSION || statement->kind == NODE_DECLARATION) &&
           (user == statement || is_value);
}

/* The callee as the file has it, with its macros and comments. NULL if it is elsewhere. */
static const node *read_callee(rewriter *state, const node *call)
{
    size_t count;
    source_slice around = state->written;
    around.entry =
        (item *)parser_find_item(&state->written, &call->mark->word, ITEM_FUNCTION, &count);
    if (count != 1 || around.entry->scope != state->written.entry->scope)
        return NULL;
    return kernel_tree_read(&state->space, &around, &state->subject->expanded);
}

static bool has_variable_named(const node *root, const lexeme *name)
{
    FOR_EACH_NODE (each, root)
        if (each->kind == NODE_VARIABLE && token_compare(&each->mark->word, &name->word) == 0)
            return true;
    return false;
}

static bool is_plain_parameter(const node *variable)
{
    return variable->mark->word.kind == TOKEN_WORD && !variable->type.is_reference &&
           !lexeme_is(variable->mark + 1, "[");
}

/* It must have a loop, end only at its end, and name nothing that the kernel hides. */
static bool can_write_out(const rewriter *state, const node *callee)
{
    const node *body = node_last_part(callee);
    bool has_loop = false;
    FOR_EACH_NODE (each, callee) {
        bool is_outer = each->variable && !node_contains(callee, each->variable);
        if (((is_outer || each->kind == NODE_CALL) &&
             has_variable_named(state->kernel, each->mark)) ||
            (node_is(each, NODE_JUMP, "return") && each != node_last_part(body)) ||
            (each->scope == SCOPE_PARAMETER && !is_plain_parameter(each)))
            return false;
        has_loop |= each->kind == NODE_LOOP;
    }
    return has_loop && !lexeme_is(callee->first, "template") && !callee->type.is_reference &&
           callee->type.pointer_depth == 0;
}

/* Whether the argument is a variable that can stand for the parameter throughout. */
static bool stands_for(rewriter *state, const node *argument, const node *callee,
                       const node *variable)
{
    const node *given = argument->variable;
    if (!given || given->scope > SCOPE_PARAMETER || given->type.is_deduced ||
        given->type.is_reference || given->type.dimension_count > 0 ||
        given->type.pointer_depth != variable->type.pointer_depth ||
        !string_equal(write_type_of(state, given), write_type_of(state, variable)))
        return false;
    FOR_EACH_NODE (each, callee) {
        const node *user = each->parent;
        bool is_only_read = user && (user->kind == NODE_BINARY || user->kind == NODE_INDEX);
        if (each->variable == variable && !is_only_read)
            return false;
    }
    return given->type.numbers != CLASS_OTHER;
}

static void rename_variable(rewriter *state, const node *callee, const node *variable,
                            const char *name, replacement_list *changes)
{
    FOR_EACH_NODE (each, callee)
        if ((each == variable || each->variable == variable) && !each->mark->is_foreign &&
            !lexeme_is(each->mark, name))
            APPEND(&state->space, changes,
                   ((replacement){each->mark, each->mark + 1, name, false}));
}

static const char *write_parameter(rewriter *state, const node *variable, const node *argument,
                                   const replacement_list *changes)
{
    return TEXT(state, "%s %s = %s;",
                spelling_of_range(&state->space, variable->type.first, variable->type.end, NULL),
                spelling_of_range(&state->space, variable->first, variable->mark + 1, changes),
                write_node(state, argument, NULL));
}

/* Gives the callee's variables names that suit the kernel. Returns its parameters' declarations. */
static const char *name_variables(rewriter *state, const node *call, const node *callee,
                                  replacement_list *changes)
{
    const char *lines = "";
    size_t place = 0;
    FOR_EACH_NODE (each, callee) {
        if (each->kind != NODE_VARIABLE)
            continue;
        const node *argument = each->scope == SCOPE_PARAMETER ? node_part(call, place++) : NULL;
        if (argument && stands_for(state, argument, callee, each)) {
            rename_variable(state, callee, each, write_name_of(state, argument), changes);
            continue;
        }
        rename_variable(state, callee, each, write_new_name(state, write_name_of(state, each)),
                        changes);
        if (argument)
            lines = write_lines(state, lines, write_parameter(state, each, argument, changes));
    }
    return lines;
}

static void write_out(rewriter *state, const node *call, const node *callee)
{
    const node *body = node_last_part(callee);
    const node *statement = node_statement_of(call);
    replacement_list changes = {0};
    const char *lines =
        write_lines(state, TEXT(state, "// %.*s(), written out.", WORD_OF(call->mark)),
                    name_variables(state, call, callee, &changes));
    const node *last = node_last_part(body);
    const node *returned = last->kind == NODE_JUMP ? node_part(last, 0) : NULL;
    const char *use = "";
    if (returned) {
        const char *type = write_type_of(state, callee);
        const node *variable = node_variable(returned);
        bool has_type = variable && !variable->type.is_deduced &&
                        string_equal(type, write_type_of(state, variable));
        const char *value = write_node(state, returned, &changes);
        replacement_list result = {0};
        write_replace(state, &result, call,
                      has_type ? value : TEXT(state, "(%s)(%s)", type, value));
        use = write_node(state, statement, &result);
    }
    if (last->kind == NODE_JUMP)
        write_remove(state, &changes, last);
    lines = write_lines(state, lines, spelling_of_contents(&state->space, body, &changes));
    write_replace_statement(state, &state->changes, statement, write_lines(state, lines, use));
}

void inlining_make(rewriter *state)
{
    effects_require_lone_threads(state);
    FOR_EACH_NODE (each, state->body) {
        if (!each->callee || each->inlined || each->first->is_foreign || !goes_first(each))
            continue;
        const node *callee = read_callee(state, each);
        if (callee && can_write_out(state, callee)) {
            write_out(state, each, callee);
            return;
        }
    }
}
