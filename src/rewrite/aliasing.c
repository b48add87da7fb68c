/* Telling which accesses of different parameters may meet within one thread. */
#include "rewrite/aliasing.h"

#include "rewrite/values.h"

static bool term_varies_by_thread(rewriter *state, const term *asked, const node *counter)
{
    bool varies = false;
    for (size_t i = 0; i < asked->atom_count; i++) {
        if (counter && value_mentions(state, asked->atoms[i], counter))
            return false;
        varies |= value_varies_by_thread(state, asked->atoms[i]);
    }
    return varies;
}

polynomial index_within_own_part(rewriter *state, const polynomial *index, const node *counter)
{
    polynomial rest = {.is_unknown = index->is_unknown};
    for (const term *each = index->terms; each < index->terms + index->count; each++)
        if (!term_varies_by_thread(state, each, counter))
            rest.terms[rest.count++] = *each;
    return rest;
}

static polynomial start_of_own_part(rewriter *state, const polynomial *index)
{
    polynomial rest = index_within_own_part(state, index, NULL);
    return polynomial_add(index, -1, &rest);
}

static bool is_restricted(const node *array)
{
    return array->kind == NODE_VARIABLE &&
           (array->type.is_restricted || array->scope == SCOPE_FILE);
}

/* Whether the thread goes through several elements with it, for one item of the grid. */
static bool walks(rewriter *state, const memory_access *access)
{
    FOR_EACH_NODE (each, state->body)
        if (each->kind == NODE_VARIABLE && each->is_written && !each->is_opaque &&
            !value_depends_on_grid(state, each) && value_mentions(state, access->element, each))
            return true;
    return false;
}

bool accesses_may_alias(rewriter *state, const memory_access *first, const memory_access *second)
{
    const parameter *first_slot = rewriter_slot_of(state, first->array);
    const parameter *second_slot = rewriter_slot_of(state, second->array);
    if (first->array == second->array || is_restricted(first->array) ||
        is_restricted(second->array) || !first_slot || !second_slot ||
        first_slot->type != second_slot->type)
        return false;
    polynomial first_start = start_of_own_part(state, &first->index);
    polynomial second_start = start_of_own_part(state, &second->index);
    polynomial difference = polynomial_add(&first_start, -1, &second_start);
    if (difference.is_unknown || difference.count == 0)
        return true;
    /* `r * in_pitch` and `r * out_pitch` may be equal, but `2 * i` and `i` are not. A row and a
     * single element start alike only where the row is that element. */
    return first_start.count > 0 && second_start.count > 0 && difference.count > 1 &&
           walks(state, first) == walks(state, second);
}
