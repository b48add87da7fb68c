/* Running a reduction tree. Each slot starts with a random weight, and a step adds one slot's to
 * another's. The first slot ends with the sum of them all only if each was folded in once. */
#include "rewrite/tree_run.h"

#include "base/random.h"
#include "rewrite/calls.h"
#include "rewrite/evaluation.h"
#include "rewrite/values.h"

enum { MOST_SLOTS_OF_TREE = 1024, MOST_ROUNDS = 32 };

typedef struct tree_step {
    size_t fold;
    int round;
    int64_t target;
    int64_t source;
} tree_step;

typedef struct tree_runner {
    rewriter *state;
    const node *loop;
    thread_state thread;
    int round; /* the barriers that this thread has passed */
    tree_fold_list folds;
    LIST(tree_step) steps;
} tree_runner;

const node *tree_array_of(const node *element)
{
    element = node_bare(element);
    const node *array = element->kind == NODE_INDEX ? node_variable(node_part(element, 0)) : NULL;
    return array && array->type.is_shared && array->scope == SCOPE_LOCAL &&
                   array->type.dimension_count == 1
               ? array
               : NULL;
}

bool tree_is_barrier(const node *statement)
{
    return statement && statement->kind == NODE_EXPRESSION &&
           node_is(node_part(statement, 0), NODE_CALL, BARRIER_FUNCTIONS);
}

bool tree_read_step(rewriter *state, const node *statement, update *how, const node **guard)
{
    const node *test = statement->kind == NODE_IF ? node_bare(node_part(statement, 0)) : NULL;
    *guard = node_is(test, NODE_BINARY, "&&") ? node_part(test, 0) : NULL;
    bool is_read = *guard ? update_read_branch(state, statement, node_part(test, 1), how)
                          : update_read(state, statement, how);
    return is_read && tree_array_of(how->target);
}

static _Noreturn void decline_step(tree_runner *runner, const node *where)
{
    DECLINE(runner->state, where,
            "its loop over shared memory does more than fold a value from each thread");
}

static int64_t value_in_thread(tree_runner *runner, const node *expression)
{
    int64_t value;
    if (!evaluate(runner->state, expression, &runner->thread, &value))
        DECLINE(runner->state, expression,
                "the shape of its tree depends on more than the block's size");
    return value;
}

static size_t place_of_fold(tree_runner *runner, const update *how)
{
    const node *array = tree_array_of(how->target);
    for (size_t i = 0; i < runner->folds.count; i++) {
        if (runner->folds.items[i].array != array)
            continue;
        if (!updates_are_alike(&runner->folds.items[i].how, how))
            decline_step(runner, how->statement);
        return i;
    }
    APPEND(&runner->state->space, &runner->folds, ((tree_fold){array, *how}));
    return runner->folds.count - 1;
}

static void run_update(tree_runner *runner, const update *how)
{
    const node *source = how->terms.count == 1 ? node_bare(how->terms.items[0]) : NULL;
    if (how->companions.count > 0)
        DECLINE(runner->state, how->statement,
                "which of equal values its tree keeps depends on the tree's shape");
    if (!source || how->subtracts || tree_array_of(source) != tree_array_of(how->target))
        decline_step(runner, how->statement);
    tree_step step = {place_of_fold(runner, how), runner->round,
                      value_in_thread(runner, node_part(node_bare(how->target), 1)),
                      value_in_thread(runner, node_part(source, 1))};
    int64_t threads = runner->state->given->block[0];
    if (step.target < 0 || step.source < 0 || step.target >= threads || step.source >= threads)
        DECLINE(runner->state, how->statement,
                "its tree has more slots than the block has threads");
    APPEND(&runner->state->space, &runner->steps, step);
}

static void run_assignment(tree_runner *runner, const node *assignment)
{
    if (evaluate_assignment(runner->state, assignment, &runner->thread))
        return;
    /* An index that cannot be worked out has a reason of its own. */
    if (assignment->value && assignment->type.numbers == CLASS_INTEGER)
        value_in_thread(runner, assignment->value);
    decline_step(runner, assignment);
}

static void run_statement(tree_runner *runner, const node *statement)
{
    rewriter *state = runner->state;
    update how;
    const node *guard;
    if (!statement)
        return;
    if (tree_is_barrier(statement)) {
        runner->round++;
    } else if (tree_read_step(state, statement, &how, &guard)) {
        if (!guard || value_in_thread(runner, guard))
            run_update(runner, &how);
    } else if (statement->kind == NODE_IF) {
        run_statement(
            runner, node_part(statement, value_in_thread(runner, node_part(statement, 0)) ? 1 : 2));
    } else if (statement->kind == NODE_BLOCK) {
        FOR_EACH (node *, each, statement->parts)
            run_statement(runner, *each);
    } else if (statement->kind == NODE_DECLARATION || statement->kind == NODE_EXPRESSION) {
        FOR_EACH (node *, each, statement->parts)
            run_assignment(runner, *each);
    } else {
        decline_step(runner, statement);
    }
}

/* A variable that the loop changes must be of no use outside it, and be declared beside it. */
static void start_variables(tree_runner *runner)
{
    rewriter *state = runner->state;
    FOR_EACH_NODE (each, runner->loop) {
        const node *variable = each->variable;
        if (!each->is_written || !variable || node_contains(runner->loop, variable))
            continue;
        FOR_EACH_NODE (use, state->body)
            if (use->variable == variable && !node_contains(runner->loop, use))
                DECLINE(state, use, "`%.*s` is used outside its loop", WORD_OF(use->mark));
        if (variable->value && (variable->parent->parent != runner->loop->parent ||
                                !evaluate_assignment(state, variable, &runner->thread)))
            decline_step(runner, variable);
    }
}

static void run_thread(tree_runner *runner, uint32_t thread)
{
    const node *loop = runner->loop;
    const node *step = node_part(loop, LOOP_STEP);
    runner->thread = (thread_state){.has_thread = true, .thread = thread};
    runner->round = 0;
    start_variables(runner);
    run_statement(runner, node_part(loop, LOOP_START));
    for (int turn = 0; value_in_thread(runner, node_part(loop, LOOP_CONDITION)); turn++) {
        run_statement(runner, node_part(loop, LOOP_BODY));
        if (turn == MOST_ROUNDS ||
            (step && !evaluate_assignment(runner->state, step, &runner->thread)))
            decline_step(runner, loop);
    }
}

static bool folds_every_slot(const tree_runner *runner, size_t fold)
{
    uint64_t weights[MOST_SLOTS_OF_TREE] = {0};
    uint64_t sum = 0;
    for (uint32_t slot = 0; slot < runner->state->given->block[0]; slot++)
        sum += weights[slot] = random_bits(1, slot);
    for (int round = 0; round <= runner->round; round++)
        FOR_EACH (const tree_step, step, runner->steps)
            if (step->fold == fold && step->round == round)
                weights[step->target] += weights[step->source];
    return weights[0] == sum;
}

tree_fold_list tree_run(rewriter *state, const node *loop)
{
    const uint32_t *block = state->given->block;
    tree_runner runner = {.state = state, .loop = loop};
    if (block[1] * block[2] > 1 || block[0] > MOST_SLOTS_OF_TREE)
        DECLINE(state, loop, "its block has several dimensions");
    if (lexeme_is(loop->mark, "do") || !node_part(loop, LOOP_CONDITION))
        decline_step(&runner, loop);
    for (uint32_t thread = 0; thread < block[0]; thread++)
        run_thread(&runner, thread);
    for (size_t fold = 0; fold < runner.folds.count; fold++)
        if (!folds_every_slot(&runner, fold))
            DECLINE(state, loop,
                    "its loop does not fold each thread's slot of `%.*s` into the first",
                    WORD_OF(runner.folds.items[fold].array->mark));
    return runner.folds;
}
