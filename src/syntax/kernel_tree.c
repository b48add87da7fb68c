/* Parsing a kernel, and what it names of the file. */
#include "syntax/kernel_tree.h"

#include "syntax/expressions.h"
#include "syntax/statements.h"

#include <string.h>

enum { DEEPEST_CALLS = 8 };

typedef struct linker {
    workspace *space;
    const source_slice *expanded;
    LIST(node *) outer_variables;
    node *last; /* that was numbered */
    size_t order;
    int depth;
} linker;

/* NULL if it cannot be read, which need not stop the kernel from being rewritten. */
static node *try_parsing(const linker *state, const item *declaration, node *(*parse)(parser *))
{
    workspace *space = state->space;
    jmp_buf outer;
    memcpy(outer, space->escape, sizeof outer);
    node *volatile parsed = NULL;
    if (setjmp(space->escape) == 0)
        parsed = parse(&(parser){.space = space,
                                 .expanded = state->expanded,
                                 .cursor = lexemes_of_item(space, declaration)});
    memcpy(space->escape, outer, sizeof outer);
    return parsed;
}

static void number_nodes(linker *state, node *whole)
{
    whole->order = ++state->order;
    if (state->last)
        state->last->following = whole;
    state->last = whole;
    FOR_EACH (node *, part, whole->parts)
        if (*part)
            number_nodes(state, *part);
    whole->last_order = state->order;
}

static void set_after(node *whole, node *after)
{
    whole->after = after;
    for (size_t i = whole->parts.count; i-- > 0;) {
        if (whole->parts.items[i]) {
            set_after(whole->parts.items[i], after);
            after = whole->parts.items[i];
        }
    }
}

/* Each tree gets numbers of its own, so none seems to contain another's nodes. */
static void put_in_order(linker *state, node *root)
{
    state->last = NULL;
    number_nodes(state, root);
    set_after(root, NULL);
}

static void link_names(linker *state, node *whole);

/* As `SIDE` in `enum { SIDE = 32 };`. NULL for any other name. */
static node *enumerator_value(const linker *state, const lexeme *name)
{
    size_t count;
    const item *declared = parser_find_item(state->expanded, &name->word, ITEM_TYPE, &count);
    if (count != 1 || !item_is_marked(declared, "enum"))
        return NULL;
    const lexeme *word = lexemes_of_item(state->space, declared);
    while (word->word.kind != TOKEN_END && token_compare(&word->word, &name->word) != 0)
        word++;
    if (word->word.kind == TOKEN_END || !lexeme_is(word + 1, "="))
        return NULL;
    return expression_parse_value(
        &(parser){.space = state->space, .expanded = state->expanded, .cursor = word + 2});
}

/* `Outer::N` and `Inner::N` are two, but the file's variable is one however it is named. */
static node *outer_variable(linker *state, const node *use)
{
    const lexeme *name = use->mark;
    bool is_member =
        name > use->first + 1 && !items_have_namespace(&state->expanded->items, &name[-2].word);
    FOR_EACH (node *, known, state->outer_variables)
        if (!is_member && (*known)->scope == SCOPE_FILE && !(*known)->value
                ? token_compare(&(*known)->mark->word, &name->word) == 0
                : lexemes_equal((*known)->first, (*known)->end, use->first, use->end))
            return *known;
    size_t count = 0;
    const item *declared =
        is_member ? NULL : parser_find_item(state->expanded, &name->word, ITEM_VARIABLE, &count);
    node *declaration =
        count == 1 ? try_parsing(state, declared, statement_parse_declaration) : NULL;
    node *variable = NULL;
    for (size_t i = 0; declaration && i < declaration->parts.count; i++)
        if (token_compare(&node_part(declaration, i)->mark->word, &name->word) == 0)
            variable = node_part(declaration, i);
    if (declared && !variable)
        workspace_refuse(state->space, name->word.line,
                         "the declaration of `%.*s` is beyond its reader", WORD_OF(name));
    if (!variable) {
        variable = workspace_allocate(state->space, sizeof *variable);
        *variable = (node){.kind = NODE_VARIABLE, .mark = name};
    }
    variable->scope = declared ? SCOPE_FILE : SCOPE_UNDECLARED;
    /* The host may have changed any other. */
    if (!declared || item_is_marked(declared, "__constant__") || !variable->type.is_const ||
        variable->type.dimension_count > 0) {
        variable->value = NULL;
        variable->parts.count = variable->type.dimension_count;
    }
    node *enumerated = declared || is_member ? NULL : enumerator_value(state, name);
    if (enumerated) {
        variable->scope = SCOPE_FILE;
        variable->type.numbers = CLASS_INTEGER;
        variable->value = enumerated;
        APPEND(state->space, &variable->parts, enumerated);
        enumerated->parent = variable;
    }
    variable->first = use->first;
    variable->end = use->end;
    APPEND(state->space, &state->outer_variables, variable);
    link_names(state, variable);
    put_in_order(state, variable);
    return variable;
}

static bool changes_anything(const node *whole)
{
    if (whole->kind == NODE_ASSIGN || node_is(whole, NODE_UNARY, "++ --") ||
        node_is(whole, NODE_CALL, "atomic*"))
        return true;
    FOR_EACH (node *, part, whole->parts)
        if (*part && changes_anything(*part))
            return true;
    return false;
}

/* With the call's arguments in place of the callee's parameters. */
static node *copy_for_call(linker *state, const node *original, const node *call, node *parent)
{
    for (size_t i = 0; call && original->variable && i < call->parts.count; i++)
        if (original->variable == node_part(call->callee, i))
            return copy_for_call(state, node_part(call, i), NULL, parent);
    node *copy = workspace_allocate(state->space, sizeof *copy);
    *copy = *original;
    copy->parent = parent;
    copy->parts.count = copy->parts.capacity = 0;
    FOR_EACH (node *, part, original->parts) {
        node *part_copy = copy_for_call(state, *part, call, copy);
        APPEND(state->space, &copy->parts, part_copy);
    }
    copy->inlined = original->inlined ? node_last_part(copy) : NULL;
    return copy;
}

/* A value that is converted on its way in or out is not the one that the inlined code would see. */
static bool narrows(const node *callee)
{
    bool has_floats = false;
    bool has_integers = callee->type.numbers == CLASS_INTEGER;
    for (size_t i = 0; i + 1 < callee->parts.count; i++) {
        const type_facts *type = &node_part(callee, i)->type;
        if (type->pointer_depth == 0 && type->numbers == CLASS_NARROW)
            return true;
        has_floats |= type->numbers == CLASS_FLOAT;
    }
    return callee->type.numbers == CLASS_NARROW || (has_floats && has_integers);
}

/* As in `shifted<2>(i)`, where the callee's text lacks the number. */
static bool has_template_values(const node *callee)
{
    if (!lexeme_is(callee->first, "template"))
        return false;
    const lexeme *end = lexeme_after_group(callee->first + 1);
    for (const lexeme *each = callee->first + 1; each < end; each++)
        if (lexeme_is(each, "< ,") && !lexeme_is(each + 1, "typename class"))
            return true;
    return false;
}

static void link_call(linker *state, node *call)
{
    size_t count;
    const item *defined =
        parser_find_item(state->expanded, &call->mark->word, ITEM_FUNCTION, &count);
    node *callee = count == 1 ? try_parsing(state, defined, statement_parse_function) : NULL;
    if (!callee || callee->parts.count != call->parts.count + 1)
        return;
    call->callee = callee;
    call->type = callee->type;
    node *only =
        node_last_part(callee)->parts.count == 1 ? node_part(node_last_part(callee), 0) : NULL;
    node *returned = node_is(only, NODE_JUMP, "return") ? node_part(only, 0) : NULL;
    if (!returned || changes_anything(returned) || changes_anything(call) || narrows(callee) ||
        has_template_values(callee) || state->depth == DEEPEST_CALLS)
        return;
    state->depth++;
    link_names(state, returned);
    state->depth--;
    node *inlined = copy_for_call(state, returned, call, call);
    APPEND(state->space, &call->parts, inlined);
    call->inlined = inlined;
}

static void link_names(linker *state, node *whole)
{
    workspace_step(state->space);
    FOR_EACH (node *, part, whole->parts)
        if (*part)
            link_names(state, *part);
    if (whole->kind == NODE_NAME && !whole->variable)
        whole->variable = outer_variable(state, whole);
    if (whole->kind == NODE_CALL && !whole->is_method)
        link_call(state, whole);
}

node *kernel_tree_read(workspace *space, const source_slice *written, const source_slice *expanded)
{
    node *kernel =
        statement_parse_function(&(parser){.space = space,
                                           .expanded = expanded,
                                           .cursor = lexemes_of_kernel(space, written, expanded)});
    linker state = {.space = space, .expanded = expanded};
    link_names(&state, kernel);
    put_in_order(&state, kernel);
    return kernel;
}
