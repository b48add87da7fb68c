/* The code of a loop that lanes share, and what joins their results. */
#include "rewrite/row_join.h"

#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

static const char *write_type_of_target(rewriter *state, const node *target)
{
    const node *variable = node_variable(target);
    return variable && !variable->type.is_deduced
               ? write_type_of(state, variable)
               : TEXT(state, "decltype(%s)", write_node(state, node_bare(target), NULL));
}

static bool is_literal(const node *value, const char *digit)
{
    value = node_bare(value);
    return value && value->kind == NODE_LITERAL && value->mark->word.kind == TOKEN_NUMBER &&
           strtod(value->mark->word.start, NULL) == strtod(digit, NULL);
}

/* Whether the result holds that value whenever the loop starts. */
static bool starts_as(const row_loop *shared, const update *result, const char *identity)
{
    const node *variable = node_variable(result->target);
    const node *loop = shared->counted.loop;
    const node *before = node_neighbour(loop, -1);
    const node *reset = before && before->kind == NODE_EXPRESSION ? node_part(before, 0) : NULL;
    if (node_is(reset, NODE_ASSIGN, "=") && nodes_equal(node_part(reset, 0), result->target))
        return is_literal(node_part(reset, 1), identity);
    if (!variable || !is_literal(variable->value, identity) ||
        node_enclosing(variable, NODE_LOOP) != node_enclosing(loop, NODE_LOOP))
        return false;
    FOR_EACH_NODE (each, variable->parent->parent)
        if (each->variable == variable && each->is_written && node_is_before(each, loop))
            return false;
    return true;
}

static const char *write_extreme_join(rewriter *state, const row_loop *shared,
                                      const update *extreme)
{
    const char *fetches = "";
    const char *copies = "";
    for (size_t i = 0; i <= extreme->companions.count; i++) {
        const node *target =
            i == 0 ? extreme->target : node_part(extreme->companions.items[i - 1], 0);
        write_bind(state, "own", write_node(state, target, NULL));
        write_bind(state, "type", write_type_of_target(state, target));
        write_bind(
            state, "other",
            write_new_name(state, TEXT(state, "other_%.*s", WORD_OF(node_bare(target)->mark))));
        fetches = write_lines(state, fetches, write_section(state, embedded_row_join, "fetch"));
        copies = write_lines(state, copies, write_section(state, embedded_row_join, "copy"));
        const char *role = i == 0 ? "best"
                           : target == node_part(row_loop_index_of(state, shared, extreme), 0)
                               ? "index"
                               : "rest";
        write_bind(state, role, write_word(state, "own"));
        write_bind(state, TEXT(state, "other_%s", role), write_word(state, "other"));
    }
    write_bind(state, "fetches", fetches);
    write_bind(state, "copies", copies);
    write_bind(state, "beats", TEXT(state, "%c", extreme->symbol));
    write_bind(state, "breaks_tie", extreme->prefers_later ? ">" : "<");
    return write_section(state, embedded_row_join,
                         extreme->companions.count > 0 ? "extreme with index" : "extreme");
}

static const char *write_place_join(rewriter *state, const update *result)
{
    const node *variable = node_variable(result->target);
    const char *other = write_new_name(state, TEXT(state, "other_%.*s", WORD_OF(variable->mark)));
    write_bind(state, "own", write_name_of(state, variable));
    write_bind(state, "type", write_type_of(state, variable));
    write_bind(state, "other", other);
    write_bind(state, "fetches", write_section(state, embedded_row_join, "fetch"));
    write_bind(state, "best", write_node(state, result->terms.items[0], NULL));
    write_bind(state, "other_best",
               write_with_value(state, result->terms.items[0], variable, other));
    write_bind(state, "beats", TEXT(state, "%c", result->symbol));
    return write_section(state, embedded_row_join, "place");
}

static const char *write_join(rewriter *state, const row_loop *shared, const update *result,
                              bool is_by_block)
{
    const char *own = write_node(state, result->target, NULL);
    if (is_by_block && (result->companions.count > 0 || result->kind == UPDATE_PLACE))
        PASS(state, "only a warp finds the index of an extreme");
    if (is_by_block)
        return TEXT(state, "%s = %s;", own,
                    update_write_block_join(state, result, JOIN_FOR_ALL,
                                            write_type_of_target(state, result->target), own));
    if (result->kind == UPDATE_PLACE)
        return write_place_join(state, result);
    if (result->kind == UPDATE_EXTREME)
        return write_extreme_join(state, shared, result);
    write_bind(state, "own", own);
    const char *other = write_section(state, embedded_row_join, "shuffle");
    write_bind(state, "join",
               result->kind == UPDATE_OPERATOR
                   ? TEXT(state, "%s %c= %s;", own, result->symbol, other)
                   : TEXT(state, "%s = %s;", own, update_write_join(state, result, own, other)));
    return write_section(state, embedded_row_join, "fold");
}

static bool has_inner_loop(const row_loop *shared)
{
    FOR_EACH_NODE (each, shared->counted.body)
        if (each->kind == NODE_LOOP)
            return true;
    return false;
}

const char *row_loop_write(rewriter *state, const row_loop *shared, bool is_by_block,
                           unsigned unrolling)
{
    const counted_loop *counted = &shared->counted;
    const node *loop = counted->loop;
    const char *lane = write_word(state, "lane");
    replacement_list changes = {0};
    int64_t start;
    write_replace(state, &changes, counted->start,
                  value_read_literal(counted->start, &start) && start == 0 &&
                          !counted->start->first->is_from_macro &&
                          !counted->counter->type.is_deduced
                      ? lane
                      : TEXT(state, "%s + %s", write_operand(state, counted->start, "<<"), lane));
    write_replace(state, &changes, node_part(loop, LOOP_STEP),
                  TEXT(state, "%s += %s", write_name_of(state, counted->counter),
                       write_word(state, "lanes")));
    const char *lines = write_node(state, loop, &changes);
    if (loop->first == loop->mark && !has_inner_loop(shared))
        lines = TEXT(state, "#pragma unroll %u\n%s", unrolling, lines);
    FOR_EACH (const update, result, shared->results) {
        const char *identity = update_identity(result);
        if (identity && !starts_as(shared, result, identity)) {
            write_bind(state, "own", write_node(state, result->target, NULL));
            write_bind(state, "identity", identity);
            lines = write_lines(state, write_section(state, embedded_row_join, "restart"), lines);
        }
        lines = write_lines(state, lines, write_join(state, shared, result, is_by_block));
    }
    return lines;
}
