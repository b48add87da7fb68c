/* A warp or a block for each row. The lanes share out the loops that walk along it. They all run
 * the rest alike, and the first does its stores. */
#include "rewrite/rows.h"

#include "rewrite/aliasing.h"
#include "rewrite/domain_code.h"
#include "rewrite/effects.h"
#include "rewrite/evaluation.h"
#include "rewrite/row_join.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

typedef struct row_form {
    bool is_by_block;
    uint32_t threads;
    unsigned unrolling;
    int64_t shortest_row; /* that suits it */
} row_form;

static const row_form forms[ROWS_FORMS] = {{true, 64, 8, 512},   {false, 128, 4, 0},
                                           {false, 256, 8, 0},   {true, 128, 8, 512},
                                           {true, 256, 4, 1024}, {true, 1024, 4, 8192}};

typedef struct row_plan {
    rewriter *state;
    row_form form;
    LIST(row_loop) loops;
    node_list stores;  /* the statements that only the first lane runs */
    node_list waiting; /* those before which the lanes wait for each other */
    node_list apart;
} row_plan;

static const row_loop *loop_around(const row_plan *plan, const node *inner)
{
    FOR_EACH (const row_loop, each, plan->loops)
        if (node_contains(each->counted.loop, inner))
            return each;
    return NULL;
}

/* Of two that are nested, the inner one has the neighbouring elements. */
static bool is_shared_out(rewriter *state, const domain *threads, const node *loop)
{
    if (loop->kind != NODE_LOOP || node_list_has(&threads->passed, loop) ||
        !row_loop_walks(state, loop))
        return false;
    FOR_EACH_NODE (inner, node_part(loop, LOOP_BODY)) {
        int64_t turns;
        upper_limit limit;
        bool is_short = inner->kind == NODE_LOOP &&
                        upper_limit_read(node_part(inner, LOOP_CONDITION), false, &limit) &&
                        evaluate(state, limit.bound, &(thread_state){0}, &turns) && turns <= 4;
        if (inner->kind == NODE_LOOP && !is_short && row_loop_walks(state, inner))
            return false;
    }
    return true;
}

static void find_loops(row_plan *plan, const domain *threads)
{
    rewriter *state = plan->state;
    int64_t longest = 0;
    FOR_EACH_NODE (each, threads->work) {
        if (loop_around(plan, each) || !is_shared_out(state, threads, each))
            continue;
        row_loop found = row_loop_read(state, each, &plan->apart);
        int64_t turns = INT32_MAX;
        evaluate(state, found.counted.limit.bound, &(thread_state){.has_parameters = true}, &turns);
        longest = turns > longest ? turns : longest;
        APPEND(&state->space, &plan->loops, found);
    }
    if (longest < plan->form.shortest_row)
        PASS(state, "its rows are too short for a block");
}

static void find_stores(row_plan *plan)
{
    rewriter *state = plan->state;
    FOR_EACH (const memory_access, each, state->accesses) {
        const node *statement = node_statement_of(each->element);
        if (!each->is_written || loop_around(plan, statement) ||
            node_list_has(&plan->stores, statement))
            continue;
        bool changes_variable =
            statement->kind != NODE_EXPRESSION || node_is_in_loop_header(statement);
        FOR_EACH_NODE (name, statement)
            changes_variable |= name->kind == NODE_NAME && name->is_written;
        if (changes_variable)
            DECLINE(state, statement,
                    each->is_atomic ? "the result of an atomic is used"
                                    : "a store also gives a variable its value");
        APPEND(&state->space, &plan->stores, statement);
    }
}

static bool have_same_lanes(const row_plan *plan, const memory_access *first,
                            const memory_access *second)
{
    rewriter *state = plan->state;
    const row_loop *first_loop = loop_around(plan, first->element);
    const row_loop *second_loop = loop_around(plan, second->element);
    if (!first_loop || !second_loop)
        return node_list_has(&plan->stores, node_statement_of(first->element)) &&
               node_list_has(&plan->stores, node_statement_of(second->element));
    polynomial steps[2];
    polynomial indices[] = {
        loop_first_value(state, &first_loop->counted, &first->index, &steps[0]),
        loop_first_value(state, &second_loop->counted, &second->index, &steps[1])};
    return polynomials_equal(&indices[0], &indices[1]) && polynomials_equal(&steps[0], &steps[1]) &&
           steps[0].count > 0 &&
           index_step_of(state, &indices[0], first_loop->counted.counter, state->kernel).is_linear;
}

static void wait_before(row_plan *plan, const memory_access *access)
{
    const row_loop *shared = loop_around(plan, access->element);
    const node *statement = shared ? shared->counted.loop : node_statement_of(access->element);
    if (!shared && node_is_in_loop_header(statement))
        DECLINE(plan->state, statement, "a loop's bound depends on memory that it writes");
    if (!node_list_has(&plan->waiting, statement))
        APPEND(&plan->state->space, &plan->waiting, statement);
}

static bool share_a_loop(const row_plan *plan, const domain *threads, const node *first,
                         const node *second)
{
    for (const node *loop = node_enclosing(first, NODE_LOOP); loop;
         loop = node_enclosing(loop, NODE_LOOP))
        if (node_contains(loop, second) && !node_list_has(&threads->passed, loop) &&
            !loop_around(plan, loop))
            return true;
    return false;
}

/* What one thread did in order, several lanes now do. */
static void find_waits(row_plan *plan, const domain *threads)
{
    rewriter *state = plan->state;
    FOR_EACH (const memory_access, first, state->accesses) {
        FOR_EACH (const memory_access, second, state->accesses) {
            workspace_step(&state->space);
            const row_loop *shared = loop_around(plan, first->element);
            bool repeats = share_a_loop(plan, threads, first->element, second->element);
            bool is_later = node_is_before(first->element, second->element) &&
                            (!shared || shared != loop_around(plan, second->element));
            if ((!first->is_written && !second->is_written) || (!is_later && !repeats) ||
                (first->array != second->array && !accesses_may_alias(state, first, second)) ||
                have_same_lanes(plan, first, second))
                continue;
            if (first->is_atomic != second->is_atomic && first->array == second->array)
                DECLINE(state, second->element, "`%.*s` has both atomic and plain accesses",
                        WORD_OF(first->array->mark));
            wait_before(plan, second);
        }
    }
}

/* Lanes that read it at different moments would part ways. */
static void require_no_common_flag(rewriter *state)
{
    FOR_EACH (const memory_access, store, state->accesses)
        FOR_EACH (const memory_access, read, state->accesses)
            if (store->is_written && !store->is_atomic && read->is_read &&
                read->array == store->array && !value_varies_by_thread(state, store->element))
                DECLINE(state, read->element, "threads tell each other something through `%.*s`",
                        WORD_OF(read->array->mark));
}

static void require_apart(rewriter *state, const node *array)
{
    if (array->kind != NODE_VARIABLE || lexeme_is(array->mark + 1, "[") ||
        !launch_has_distinct_arrays(&state->subject->work->layout.launches[0]))
        DECLINE(state, array, "`%.*s` may be the same array as one that its loop reads",
                WORD_OF(array->mark));
    replacement qualified = {array->mark, array->mark + 1,
                             TEXT(state, "__restrict__ %.*s", WORD_OF(array->mark)), true};
    APPEND(&state->space, &state->changes, qualified);
}

/* From the inside out, since an outer statement's text has the inner ones'. */
static void change_statements(const row_plan *plan, const node *statement,
                              replacement_list *changes)
{
    rewriter *state = plan->state;
    const row_loop *shared = loop_around(plan, statement);
    bool is_store = node_list_has(&plan->stores, statement);
    bool waits = node_list_has(&plan->waiting, statement);
    FOR_EACH (node *, part, statement->parts)
        if (!shared && *part && node_is_statement(*part))
            change_statements(plan, *part, changes);
    if (!shared && !is_store && !waits)
        return;
    FOR_EACH_NODE (each, statement)
        if (node_is(each, NODE_JUMP, "return"))
            APPEND(&state->space, changes,
                   ((replacement){each->mark, each->mark + 1, "continue", false}));
    const char *lines =
        shared ? row_loop_write(state, shared, plan->form.is_by_block, plan->form.unrolling)
               : write_node(state, statement, changes);
    if (is_store) {
        write_bind(state, "store", lines);
        lines = write_section(state, embedded_rows, "first lane");
    }
    if (waits)
        lines =
            write_lines(state,
                        write_section(state, embedded_rows,
                                      plan->form.is_by_block ? "wait by block" : "wait by warp"),
                        lines);
    write_replace_statement(state, changes, statement, lines);
}

static bool has_walking_loop(rewriter *state)
{
    FOR_EACH_NODE (each, state->body)
        if (each->kind == NODE_LOOP && row_loop_walks(state, each))
            return true;
    return false;
}

void rows_make(rewriter *state, unsigned form)
{
    row_plan plan = {.state = state, .form = forms[form]};
    if (!has_walking_loop(state))
        PASS(state, "no thread walks along a row of its own by an index");
    domain threads = domain_read_line(state);
    if (threads.axis_count > 1)
        PASS(state, "its threads have several dimensions");
    find_loops(&plan, &threads);
    if (plan.loops.count == 0)
        PASS(state, "no thread walks along a row of its own by an index");
    require_no_common_flag(state);
    find_stores(&plan);
    find_waits(&plan, &threads);
    FOR_EACH (const node *, array, plan.apart)
        require_apart(state, *array);

    const thread_axis *along = &threads.axes[0];
    const char *counter = domain_name(state, along, "next");
    replacement_list changes = {0};
    const char *preamble = domain_write_preamble(state, &threads, &changes);
    change_statements(&plan, threads.work, &changes);
    write_bind(state, "turn",
               domain_write_turn(state, &threads, (axis_values){{counter}}, &changes));
    write_bind(state, "preamble", preamble);
    domain_bind_axis(state, along, counter);
    write_replace_body(
        state, write_section(state, embedded_rows, plan.form.is_by_block ? "by block" : "by warp"));

    uint32_t per_block = plan.form.is_by_block ? 1 : plan.form.threads / WARP_THREADS;
    state->launch = domain_launch(&threads, (size_t[3]){0}, (uint32_t[]){plan.form.threads, 1, 1},
                                  (uint32_t[]){per_block, 1, 1});
    const char *owner =
        plan.form.is_by_block ? TEXT(state, "a block of %u", plan.form.threads) : "a warp";
    const char *condition = plan.apart.count > 0 ? " (arrays must not overlap)" : "";
    rewriter_describe(
        state, plan.loops.items[0].counted.loop,
        TEXT(state, "give each `%.*s` to %s%s", WORD_OF(along->variable->mark), owner, condition));
}
