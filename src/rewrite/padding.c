/* Padding shared arrays. The counted requests choose the gap: each candidate is tried on their
 * addresses. Every use must be a plain subscript, since a pointer would not know of the gaps. */
#include "rewrite/padding.h"

#include "check/counting/request_cost.h"
#include "rewrite/evaluation.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

enum { LARGEST_GAP = 16, SHORTEST_PERIOD = 8, LONGEST_PERIOD = 1024 };

/* Padding must take off at least a fifth of an array's passes. */
static const double worthwhile_share = 0.8;

typedef struct padding {
    int64_t period;
    int64_t gap;
    double wavefronts;
} padding;

static double wavefronts_with(const rewriter *state, const node *array, size_t length,
                              padding tried)
{
    const launch_counts *counts = state->subject->counts;
    double sum = 0;
    FOR_EACH (const counted_access, access, counts->accesses) {
        const region *bounds = &array_of(counts, access)->bounds;
        size_t element_bytes = bounds->size_bytes / length;
        if (!is_in_shared(counts, access) || !lexeme_is(array->mark, bounds->name) ||
            element_bytes == 0)
            continue;
        warp_request request = access->facts.worst;
        request.lane_bytes = (uint32_t)smaller(request.lane_bytes, access->facts.size_bytes);
        for (int lane = 0; lane < WARP_THREADS; lane++)
            request.offsets_bytes[lane] += request.offsets_bytes[lane] / element_bytes /
                                           tried.period * tried.gap * element_bytes;
        sum += access->figures.requests *
               request_cost_in_shared(&request, access->facts.kind).wavefronts;
    }
    return sum;
}

static void try_gaps(const rewriter *state, const node *array, size_t length, int64_t period,
                     padding *best)
{
    for (int64_t gap = 1; gap <= LARGEST_GAP && 2 * gap <= period; gap *= 2) {
        padding tried = {period, gap,
                         wavefronts_with(state, array, length, (padding){period, gap, 0})};
        if (tried.wavefronts < worthwhile_share * best->wavefronts)
            *best = tried;
    }
}

/* Its gap is 0 if none helps. With no counts it is the one that suits a square tile of floats. */
static padding choose_padding(rewriter *state, const node *array)
{
    int64_t length = 1;
    int64_t row_length = 0;
    for (size_t i = 0; i < array->type.dimension_count; i++) {
        if (!node_part(array, i))
            DECLINE(
                state, array,
                "the launch gives `%.*s` its size, and the old one would leave no room for padding",
                WORD_OF(array->mark));
        if (!evaluate(state, node_part(array, i), &(thread_state){0}, &row_length) ||
            row_length < 1 || row_length > INT32_MAX / length)
            DECLINE(state, array, "the size of `%.*s` is beyond its reader", WORD_OF(array->mark));
        length *= row_length;
    }
    bool has_rows = array->type.dimension_count > 1;
    if (!state->subject->counts || !launch_counts_exist(state->subject->counts))
        return (padding){row_length, has_rows, 0};
    padding best = {1, 0, wavefronts_with(state, array, (size_t)length, (padding){1, 0, 0})};
    if (has_rows)
        try_gaps(state, array, (size_t)length, row_length, &best);
    for (int64_t period = LONGEST_PERIOD; !has_rows && period >= SHORTEST_PERIOD; period /= 2)
        try_gaps(state, array, (size_t)length, period, &best);
    return best;
}

/* The last subscript of a use of the array. */
static const node *subscript_of(rewriter *state, const node *name)
{
    const node *place = name;
    for (size_t level = 0; level < name->variable->type.dimension_count; level++) {
        while (place->parent->kind == NODE_GROUP)
            place = place->parent;
        if (place->parent->kind != NODE_INDEX || node_part(place->parent, 0) != place)
            DECLINE(state, name, "`%.*s` is also reached through a pointer", WORD_OF(name->mark));
        place = place->parent;
    }
    const node *user = place->parent;
    while (user->kind == NODE_GROUP || user->kind == NODE_MEMBER)
        user = user->parent;
    if ((node_is(user, NODE_UNARY, "&") && !node_is(user->parent, NODE_CALL, "atomic*")) ||
        (user->kind == NODE_CAST && user->type.is_reference))
        DECLINE(state, name, "`%.*s` is also reached through a pointer", WORD_OF(name->mark));
    return node_part(place, 1);
}

static void pad_index(rewriter *state, const node *index, padding chosen)
{
    write_replace(state, &state->changes, index,
                  TEXT(state, "%s<%d, %d>(%s)", write_word(state, "padded"), (int)chosen.period,
                       (int)chosen.gap, write_node(state, index, &state->changes)));
}

static const char *pad(rewriter *state, const node *array, padding chosen)
{
    const node *length = node_part(array, array->type.dimension_count - 1);
    node_list indices = {0};
    FOR_EACH_NODE (each, state->body)
        if (each->variable == array)
            APPEND(&state->space, &indices, subscript_of(state, each));
    if (array->type.dimension_count == 1) {
        write_helper(state, embedded_padding, "helper");
        pad_index(state, length, chosen);
        for (size_t i = indices.count; i-- > 0;)
            pad_index(state, indices.items[i], chosen);
        return TEXT(state, "pad `%.*s` by %d in every %d", WORD_OF(array->mark), (int)chosen.gap,
                    (int)chosen.period);
    }
    write_replace(state, &state->changes, length,
                  TEXT(state, "%s + %d", write_operand(state, length, "<<"), (int)chosen.gap));
    write_replace(
        state, &state->changes, array->parent,
        write_lines(state,
                    "// The rows are padded, so that a column's elements lie in different banks.",
                    write_node(state, array->parent, &state->changes)));
    return TEXT(state, "pad the rows of `%.*s` by %d", WORD_OF(array->mark), (int)chosen.gap);
}

void padding_make(rewriter *state, unsigned form)
{
    (void)form;
    FOR_EACH_NODE (each, state->body) {
        if (each->kind != NODE_VARIABLE || !each->type.is_shared || each->type.dimension_count == 0)
            continue;
        padding chosen = choose_padding(state, each);
        const char *change = chosen.gap > 0 ? pad(state, each, chosen) : NULL;
        if (change && !state->change)
            rewriter_describe(state, each, change);
    }
    if (!state->change)
        PASS(state, "no padding of a shared array that it declares would help");
}
