/* What a kernel reads and writes. Each use of a name is followed outwards, through the arithmetic
 * on pointers, to what is done with it. */
#include "rewrite/effects.h"

#include "rewrite/calls.h"
#include "rewrite/values.h"

/* A pointer, or with no levels left an element. */
typedef struct address {
    memory_access access;
    size_t levels;
    const node *variable; /* that holds it */
} address;

typedef struct reader {
    rewriter *state;
    LIST(address) pointers;
} reader;

bool effects_is_discarded(const node *expression)
{
    while (expression->parent->kind == NODE_GROUP)
        expression = expression->parent;
    return expression->parent->kind == NODE_EXPRESSION;
}

static void note_unknown(rewriter *state, const node *where, const char *format, const node *named)
{
    obstacle_note(&state->unknown_work, where,
                  TEXT(state, "`%.*s` %s", WORD_OF(named->mark), format));
}

static bool is_operand(const node *inner)
{
    return node_part(inner->parent, 0) == inner;
}

static bool is_dot(const node *member)
{
    return member->kind == NODE_MEMBER && lexeme_is(member->mark - 1, ".");
}

/* Fills in is_read and is_written for what is done with a variable or an element. */
static void read_use(rewriter *state, const node *place, memory_access *use)
{
    const node *user = place->parent;
    bool is_target = user->kind == NODE_ASSIGN && is_operand(place);
    use->is_read = !is_target || !lexeme_is(user->mark, "=");
    use->is_written = is_target || node_is(user, NODE_UNARY, "++ --") ||
                      (user->kind == NODE_CALL && !user->inlined &&
                       call_may_write_argument(state, user, place, false));
    if (user->kind == NODE_VARIABLE && user->type.is_reference && !user->type.is_const) {
        use->is_written = true;
        note_unknown(state, user, "is a reference", user);
    }
    if (user->kind == NODE_CHOICE && user->parent->kind == NODE_GROUP &&
        user->parent->parent->kind == NODE_ASSIGN && is_operand(user->parent) && !is_operand(place))
        obstacle_note(&state->unknown_work, user, "it assigns to a choice of places");
}

static bool is_in_memory(const node *variable)
{
    return variable->type.is_shared || (variable->scope == SCOPE_FILE && !variable->value);
}

static void mark_write(rewriter *state, node *name)
{
    node *variable = name->variable;
    const node *place = name;
    size_t levels = variable->type.dimension_count;
    for (const node *user = place->parent;; place = user, user = user->parent) {
        bool is_element =
            user->kind == NODE_INDEX && is_operand(place) && (levels > 0 || is_dot(place));
        if (user->kind != NODE_GROUP && !is_dot(user) && !is_element)
            break;
        if (is_element && levels == 0 && rewriter_slot_of(state, place))
            return;
        levels -= is_element && levels > 0;
    }
    memory_access use = {0};
    read_use(state, place, &use);
    bool is_address = node_is(place->parent, NODE_UNARY, "&");
    if (is_address || levels > 0) {
        const node *pointer = is_address ? place->parent : place;
        const node *user = pointer->parent;
        if (user->kind != NODE_CALL && user->kind != NODE_LITERAL)
            note_unknown(state, name, "is also reached through a pointer", variable);
        use.is_written = user->kind == NODE_CALL
                             ? !user->inlined && call_may_write_argument(state, user, pointer, true)
                             : user->kind != NODE_LITERAL;
    }
    name->is_written = use.is_written;
    variable->is_written |= use.is_written;
}

static void move(rewriter *state, address *moved, int64_t direction, const node *distance)
{
    polynomial elements = value_of(state, distance);
    moved->access.index = polynomial_add(&moved->access.index, direction, &elements);
    moved->access.index.is_unknown |= moved->levels > 1;
}

static void pass_to_call(rewriter *state, const node *argument, memory_access access)
{
    const node *call = argument->parent;
    if (call->inlined)
        return;
    bool is_load = lexeme_is(call->mark, "__ld*");
    access.element = access.place = call;
    access.is_atomic = lexeme_is(call->mark, "atomic*");
    access.is_read = true;
    access.is_written = call_may_write_argument(state, call, argument, true);
    access.index.is_unknown |= !access.is_atomic && !is_load;
    APPEND(&state->space, &state->accesses, access);
}

/* Where a pointer's way outwards ends. */
static void use_pointer(reader *reading, const node *pointer, address found)
{
    rewriter *state = reading->state;
    const node *user = pointer->parent;
    bool is_moved = node_is(user, NODE_ASSIGN, "+= -=") && is_operand(pointer);
    bool is_tested = (node_is_statement(user) && user->kind != NODE_JUMP) ||
                     user->kind == NODE_LITERAL || user->kind == NODE_CAST ||
                     node_is(user, NODE_UNARY, "!") ||
                     node_is(user, NODE_BINARY, "== != < > <= >= && || ,") ||
                     (user->kind == NODE_CHOICE && is_operand(pointer));
    if (user->kind == NODE_VARIABLE) {
        found.variable = user;
        found.access.index.is_unknown |= !value_follows_initialiser(user);
        APPEND(&state->space, &reading->pointers, found);
    } else if (user->kind == NODE_CALL) {
        pass_to_call(state, pointer, found.access);
    } else if (!is_moved && !is_tested) {
        note_unknown(state, pointer, "is also reached through another pointer", found.access.array);
    }
}

/* Steps from a pointer to its user, if that is a pointer or an element too. */
static bool step_from_pointer(rewriter *state, const node *pointer, address *found)
{
    const node *user = pointer->parent;
    if (user->kind == NODE_CAST && user->type.pointer_depth > 0) {
        found->access.index.is_unknown = true;
        found->levels = 1;
    } else if (node_is(user, NODE_BINARY, "+ -")) {
        move(state, found, lexeme_is(user->mark, "+") ? 1 : -1,
             node_part(user, is_operand(pointer)));
    } else if ((user->kind == NODE_INDEX && is_operand(pointer)) || user->kind == NODE_MEMBER ||
               node_is(user, NODE_UNARY, "*")) {
        if (user->kind == NODE_INDEX)
            move(state, found, 1, node_part(user, 1));
        found->levels--;
        found->access.element = user;
        found->access.has_members = user->kind == NODE_MEMBER;
    } else {
        return node_is(user, NODE_UNARY, "++ --");
    }
    return true;
}

/* Whether the structs that have a member of that name all have it as an array of values. */
static bool is_array_field(const rewriter *state, const node *member)
{
    const item_list *lists[] = {&state->subject->expanded.items, &state->written.items};
    bool is_array = false;
    for (size_t i = 0; member->kind == NODE_MEMBER && i < COUNT_OF(lists); i++) {
        FOR_EACH (const item, each, lists[i]->items) {
            for (const token *word = each->body;
                 each->kind == ITEM_TYPE && word && word < each->end; word++) {
                if (token_compare(word, &member->mark->word) != 0)
                    continue;
                if (token_is_any(word - 1, "* __restrict*"))
                    return false;
                is_array |= token_is(word + 1, "[");
            }
        }
    }
    return is_array;
}

static bool step_from_element(const rewriter *state, const node *element, address *found)
{
    const node *user = element->parent;
    if (node_is(user, NODE_UNARY, "&")) {
        found->access.index.is_unknown |= found->access.has_members;
        found->levels = 1;
        return true;
    }
    bool is_member = is_dot(user) || (user->kind == NODE_INDEX && is_operand(element) &&
                                      is_array_field(state, element));
    found->access.has_members |= is_member;
    return is_member;
}

static void follow(reader *reading, const node *start, address found)
{
    rewriter *state = reading->state;
    const node *place = start;
    found.access.element = start;
    while (place->parent->kind == NODE_GROUP || place->parent->inlined == place ||
           (found.levels > 0 ? step_from_pointer(state, place, &found)
                             : step_from_element(state, place, &found)))
        place = place->parent;
    if (found.levels > 0) {
        use_pointer(reading, place, found);
        return;
    }
    found.access.place = place;
    read_use(state, place, &found.access);
    if (place->parent->kind != NODE_LITERAL)
        APPEND(&state->space, &state->accesses, found.access);
}

static void follow_name(reader *reading, const node *name)
{
    rewriter *state = reading->state;
    const node *variable = name->variable;
    FOR_EACH (const address, known, reading->pointers) {
        if (known->variable == variable) {
            follow(reading, name, *known);
            return;
        }
    }
    const type_facts *type = &variable->type;
    address found = {.access.array = variable,
                     .levels = type->pointer_depth + type->dimension_count};
    found.access.index.is_unknown = variable->is_written;
    if (type->pointer_depth > (variable->scope == SCOPE_PARAMETER))
        note_unknown(state, name, "is a pointer that cannot be followed", variable);
    else if (type->pointer_depth > 0 || is_in_memory(variable))
        follow(reading, name, found);
}

static void follow_member(reader *reading, const node *member)
{
    rewriter *state = reading->state;
    const parameter *slot = rewriter_slot_of(state, member);
    const node *user = member->parent;
    while (user->kind == NODE_GROUP)
        user = user->parent;
    bool is_dereferenced = node_is(user, NODE_UNARY, "*") ||
                           (user->kind == NODE_MEMBER && !is_dot(user)) ||
                           (user->kind == NODE_INDEX && node_contains(node_part(user, 0), member));
    if (slot && slot->is_pointer)
        follow(reading, member, (address){.access.array = value_atom(state, member), .levels = 1});
    else if (is_dereferenced && !slot && !is_array_field(state, member))
        note_unknown(state, member, "may be a pointer that cannot be followed", member);
}

static bool holds_pointers(const rewriter *state, const node *variable)
{
    const kernel_signature *signature = state->signature;
    for (size_t i = 0; variable->scope == SCOPE_PARAMETER && i < signature->slot_count; i++) {
        const char *name = signature->slots[i].name;
        token object = {.start = name, .length = strcspn(name, ".")};
        if (signature->slots[i].is_pointer && name[object.length] &&
            token_compare(&object, &variable->mark->word) == 0)
            return true;
    }
    return false;
}

static void note_obstacles(rewriter *state, const node *each)
{
    if (each->kind == NODE_CALL)
        calls_examine(state, each);
    const node *variable = each->kind == NODE_VARIABLE ? each : each->variable;
    if (!variable)
        return;
    if (variable->type.is_shared)
        obstacle_note(&state->block_work, each, "it uses shared memory");
    for (const lexeme *word = variable->type.first; word < variable->type.end; word++) {
        if (lexeme_is(word, "volatile"))
            obstacle_note(&state->warp_work, each,
                          TEXT(state, "`%.*s` is volatile", WORD_OF(variable->mark)));
        if (lexeme_is(word, "static") && variable->scope == SCOPE_LOCAL &&
            !variable->type.is_const && !variable->type.is_shared)
            note_unknown(state, each, "is static", variable);
    }
    if (each->variable && holds_pointers(state, variable) && !is_dot(each->parent) &&
        !each->parent->inlined)
        note_unknown(state, each, "is passed on with its pointers", variable);
}

void effects_read(rewriter *state)
{
    reader reading = {.state = state};
    state->accesses.count = 0;
    calls_examine_types(state);
    for (node *each = state->kernel; each; each = each->following) {
        note_obstacles(state, each);
        if (each->variable && !is_in_memory(each->variable))
            mark_write(state, each);
    }
    FOR_EACH_NODE (each, state->body) {
        if (each->variable)
            follow_name(&reading, each);
        else if (each->kind == NODE_MEMBER)
            follow_member(&reading, each);
    }
    FOR_EACH (const memory_access, each, state->accesses) {
        const node *user = each->place->parent;
        if (user->kind == NODE_VARIABLE && user->type.is_reference &&
            !value_is_steady(state, each->element, node_statement_of(user)->parent, NULL))
            note_unknown(state, user, "is a reference to memory that changes", user);
    }
}

void effects_require_lone_threads(rewriter *state)
{
    rewriter_require_none(state, &state->block_work);
    rewriter_require_none(state, &state->warp_work);
    rewriter_require_none(state, &state->unknown_work);
}

static bool block_always_reaches(const node *block, const node_list *elements,
                                 const node_list *taken)
{
    FOR_EACH (node *, part, block->parts) {
        if (effects_always_reach(*part, elements, taken))
            return true;
        if (*part && !node_list_has(taken, *part) && node_find_exit(*part))
            return false;
    }
    return false;
}

bool effects_always_reach(const node *statement, const node_list *elements, const node_list *taken)
{
    if (!statement || statement->kind == NODE_LITERAL)
        return false;
    if (node_list_has(elements, statement))
        return true;
    if (node_list_has(taken, statement))
        return effects_always_reach(node_last_part(statement), elements, taken);
    if (statement->kind == NODE_IF || statement->kind == NODE_CHOICE)
        return effects_always_reach(node_part(statement, 0), elements, taken) ||
               (effects_always_reach(node_part(statement, 1), elements, taken) &&
                effects_always_reach(node_part(statement, 2), elements, taken));
    if (statement->kind == NODE_LOOP || statement->kind == NODE_SWITCH ||
        node_is(statement, NODE_BINARY, "&& ||"))
        return effects_always_reach(node_part(statement, 0), elements, taken);
    return block_always_reaches(statement, elements, taken);
}
