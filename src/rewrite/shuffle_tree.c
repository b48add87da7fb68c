/* A reduction tree as shuffles. Its array becomes a variable of each thread. That needs each thread
 * to keep to its own slot before a tree, and all to read only the first after it. */
#include "rewrite/shuffle_tree.h"

#include "rewrite/effects.h"
#include "rewrite/tree_run.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

typedef struct found_tree {
    const node *loop;
    tree_fold_list folds;
} found_tree;

typedef LIST(found_tree) tree_list;

/* A loop with a barrier of its own, which folds one slot of an array into another. */
static bool looks_like_tree(rewriter *state, const node *loop)
{
    bool has_barrier = false;
    bool has_fold = false;
    FOR_EACH_NODE (each, loop) {
        update how;
        const node *guard;
        if (!node_is_statement(each) || node_enclosing(each, NODE_LOOP) != loop)
            continue;
        has_barrier |= tree_is_barrier(each);
        has_fold |= tree_read_step(state, each, &how, &guard) && how.terms.count > 0 &&
                    tree_array_of(how.terms.items[0]) == tree_array_of(how.target);
    }
    return has_barrier && has_fold;
}

static bool folds(const found_tree *tree, const node *array)
{
    FOR_EACH (const tree_fold, each, tree->folds)
        if (each->array == array)
            return true;
    return false;
}

static bool is_own_slot(rewriter *state, const node *index)
{
    polynomial slot = value_of(state, index);
    return slot.count == 1 && slot.terms[0].factor == 1 && slot.terms[0].atom_count == 1 &&
           value_position_axis(slot.terms[0].atoms[0], "threadIdx") == 0;
}

static bool is_first_slot(rewriter *state, const node *index)
{
    polynomial slot = value_of(state, index);
    return slot.count == 0;
}

static bool is_only_for_first_thread(rewriter *state, const node *name)
{
    for (const node *branch = node_enclosing(name, NODE_IF); branch;
         branch = node_enclosing(branch, NODE_IF)) {
        const node *test = node_bare(node_part(branch, 0));
        bool asks_for_zero =
            node_is(test, NODE_UNARY, "!") ||
            (node_is(test, NODE_BINARY, "==") && is_first_slot(state, node_part(test, 1)));
        if (node_contains(node_part(branch, 1), name) && asks_for_zero &&
            is_own_slot(state, node_part(test, 0)))
            return true;
    }
    return false;
}

/* The elements of the array in a range of the kernel that has no tree of it. */
typedef struct stretch {
    node_list elements;
    node_list fresh_values; /* the plain stores among them, to a thread's own slot */
    bool follows_tree;
} stretch;

static void add_element(rewriter *state, const node *name, stretch *current)
{
    const node *element = name->parent;
    while (element->kind == NODE_GROUP)
        element = element->parent;
    if (tree_array_of(element) != name->variable || node_is(element->parent, NODE_UNARY, "&"))
        DECLINE(state, name, "`%.*s` is also reached through a pointer", WORD_OF(name->mark));
    bool is_written = value_has_effects(state, element);
    bool is_store = node_is(element->parent, NODE_ASSIGN, "=") && is_written;
    bool is_own = is_own_slot(state, node_part(element, 1));
    bool reads_total = current->follows_tree && current->fresh_values.count == 0 && !is_written &&
                       (is_first_slot(state, node_part(element, 1)) ||
                        (is_own && is_only_for_first_thread(state, name)));
    bool starts_anew = is_store && !node_find_name(node_part(element->parent, 1), name->variable);
    if (!reads_total && !(is_own && (starts_anew || current->fresh_values.count > 0)))
        DECLINE(state, name, "threads use `%.*s` for more than one total", WORD_OF(name->mark));
    if (is_own && starts_anew)
        APPEND(&state->space, &current->fresh_values, element);
    APPEND(&state->space, &current->elements, element);
}

static void change_array(rewriter *state, const node *array, const tree_list *trees)
{
    stretch current = {0};
    const found_tree *tree = trees->items;
    const found_tree *end = trees->items + trees->count;
    FOR_EACH_NODE (each, state->body) {
        if (tree < end && each == tree->loop && folds(tree, array)) {
            if (!effects_always_reach(tree->loop->parent, &current.fresh_values, &(node_list){0}))
                DECLINE(state, each, "not every thread fills its slot of `%.*s` before the tree",
                        WORD_OF(array->mark));
            current = (stretch){current.elements, .follows_tree = true};
        }
        bool is_in_tree = tree < end && node_contains(tree->loop, each);
        if (each->variable == array && !is_in_tree)
            add_element(state, each, &current);
        if (is_in_tree && each->order == tree->loop->last_order)
            tree++;
    }
    if (current.fresh_values.count > 0)
        DECLINE(state, current.fresh_values.items[0], "`%.*s` is filled again after its last tree",
                WORD_OF(array->mark));
    const char *name = write_name_of(state, array);
    FOR_EACH (const node *, element, current.elements)
        write_replace(state, &state->changes, *element, name);
    const node *declaration = array->parent;
    write_remove_variable(state, &state->changes, array);
    write_replace(state, &state->changes, declaration,
                  write_lines(state, TEXT(state, "%s %s;", write_type_of(state, array), name),
                              write_node(state, declaration, &state->changes)));
}

static join_receivers receivers_of(rewriter *state, const found_tree *tree, const node *array)
{
    FOR_EACH_NODE (each, state->body)
        if (each->variable == array && node_is_before(tree->loop, each) &&
            !is_only_for_first_thread(state, each))
            return JOIN_FOR_ALL;
    return node_enclosing(tree->loop, NODE_LOOP) ? JOIN_FOR_ALL : JOIN_FOR_FIRST;
}

static void change_loop(rewriter *state, const found_tree *tree)
{
    const char *lines =
        write_lines(state, spelling_of_comments(&state->space, tree->loop->first, tree->loop->end),
                    "// Shuffles combine each warp's values, with no idle lanes and few barriers.");
    FOR_EACH (const tree_fold, each, tree->folds) {
        const char *name = write_name_of(state, each->array);
        /* A NaN in a slot hides all that is compared with it there. */
        update how = each->how;
        how.lets_nan_in = how.kind == UPDATE_EXTREME;
        update_allow_reordering(state, &how);
        lines = write_lines(
            state, lines,
            TEXT(state, "%s = %s;", name,
                 update_write_block_join(state, &each->how, receivers_of(state, tree, each->array),
                                         write_type_of(state, each->array), name)));
    }
    write_replace_statement(state, &state->changes, tree->loop, lines);
    /* The helper has barriers of its own, which keep the order of all other memory. */
    for (int side = -1; side <= 1; side += 2)
        if (tree_is_barrier(node_neighbour(tree->loop, side)))
            write_remove(state, &state->changes, node_neighbour(tree->loop, side));
    FOR_EACH_NODE (each, tree->loop)
        if (each->variable && each->is_written && !node_contains(tree->loop, each->variable))
            write_remove_variable(state, &state->changes, each->variable);
}

/* A tree takes every thread of the block. */
static void require_whole_blocks(rewriter *state, const node *loop)
{
    FOR_EACH_NODE (each, state->body) {
        const node *branch = each->kind == NODE_JUMP ? node_enclosing(each, NODE_IF) : NULL;
        if (!branch || !node_is_before(each, loop) || !node_contains(node_jump_target(each), loop))
            continue;
        FOR_EACH_NODE (other, state->body)
            if (value_position_axis(other, "threadIdx") >= 0 &&
                value_mentions(state, node_part(branch, 0), other))
                DECLINE(state, each, "some threads leave before the tree");
    }
}

void shuffle_tree_make(rewriter *state, unsigned form)
{
    (void)form;
    tree_list trees = {0};
    FOR_EACH_NODE (each, state->body)
        if (each->kind == NODE_LOOP && looks_like_tree(state, each))
            APPEND(&state->space, &trees, ((found_tree){each, tree_run(state, each)}));
    if (trees.count == 0 || trees.items[0].folds.count == 0)
        PASS(state, "it has no reduction tree in shared memory");
    node_list arrays = {0};
    FOR_EACH (const found_tree, tree, trees) {
        require_whole_blocks(state, tree->loop);
        FOR_EACH (const tree_fold, each, tree->folds)
            if (!node_list_has(&arrays, each->array))
                APPEND(&state->space, &arrays, each->array);
    }
    /* Arrays that the launch sizes all start at one address. */
    FOR_EACH_NODE (each, state->body)
        if (each->kind == NODE_VARIABLE && each->type.is_shared && each->type.dimension_count > 0 &&
            !node_part(each, 0) && !node_part(arrays.items[0], 0) && each != arrays.items[0])
            DECLINE(state, each, "`%.*s` shares its memory with the tree", WORD_OF(each->mark));
    FOR_EACH (const node *, array, arrays)
        change_array(state, *array, &trees);
    FOR_EACH (const found_tree, tree, trees)
        change_loop(state, tree);
    rewriter_describe(state, trees.items[0].loop, "combine by shuffles");
}
