/* Tiles for reuse. A block works through the loop a tile at a time, for several items a thread.
 * What an item has in its variables is kept in registers meanwhile. Each then runs the kernel's own
 * text from the first turn that fills no tile, so every sum keeps its order. */
#include "rewrite/reuse.h"

#include "rewrite/effects.h"
#include "rewrite/reuse_loop.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

/* Any caller's block must still fit, which also leaves room for several of the new ones. */
enum { MOST_BLOCK_THREADS = 1024, MOST_KEPT_VALUES = 32, FLAT_UNROLLING = 16 };

typedef struct reuse_form {
    uint32_t block[3];
    uint32_t items[2]; /* of one thread, along the block's x and y */
    uint32_t depth;    /* turns in a tile */
} reuse_form;

static const reuse_form tiled_forms[REUSE_FORMS] = {
    {{16, 16, 1}, {4, 4}, 16}, {{16, 16, 1}, {4, 4}, 32}, {{16, 16, 1}, {4, 8}, 8},
    {{32, 16, 1}, {4, 8}, 16}, {{32, 16, 1}, {4, 8}, 8},  {{16, 16, 1}, {2, 2}, 16}};

static const reuse_form flat_forms[] = {{{256, 1, 1}, {1, 1}, 256}, {{128, 1, 1}, {1, 1}, 128}};

typedef struct reuse_plan {
    rewriter *state;
    domain threads;
    reuse_loop found;
    reuse_form form;
    size_t order[3]; /* the domain's axis for each of the block's */
    const char
        *offsets[2]; /* of an item in the tile, by the domain's axes, as are the next three */
    const char *firsts[2];
    const char *lefts[2];
    uint32_t breadths[2];
    node_list given; /* the variables that are declared for the whole path */
    node_list kept;
    replacement_list outside; /* that take those from the kernel's text */
    replacement_list inside;  /* of the loop's body */
} reuse_plan;

static bool is_flat(const reuse_plan *plan)
{
    return plan->threads.axis_count == 1;
}

/* The block's x goes along the axis that the stores do. */
static void choose_order(reuse_plan *plan)
{
    rewriter *state = plan->state;
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->is_written && !is_flat(plan) &&
            index_step_is_short(
                index_step_of(state, &each->index, plan->threads.axes[1].variable, NULL)))
            plan->order[0] = 1;
    plan->order[1] = !plan->order[0];
    for (size_t i = 0; i < tiled_axes(&plan->threads); i++) {
        size_t axis = plan->order[i];
        const thread_axis *along = &plan->threads.axes[axis];
        plan->offsets[axis] = write_word(state, is_flat(plan) ? "thread"
                                                : i == 0      ? "across"
                                                              : "down");
        plan->firsts[axis] = domain_name(state, along, "first");
        plan->lefts[axis] = domain_name(state, along, "count_of");
        plan->breadths[axis] = plan->form.block[i] * plan->form.items[i];
    }
}

static axis_values item_values(const reuse_plan *plan)
{
    axis_values values = tiles_plane_values(plan->state, &plan->threads);
    for (size_t axis = 0; axis < tiled_axes(&plan->threads); axis++)
        values.of[axis] = TEXT(plan->state, "%s + %s", plan->firsts[axis], plan->offsets[axis]);
    return values;
}

static const char *write_if_within_bounds(const reuse_plan *plan, const char *lines)
{
    rewriter *state = plan->state;
    const char *test = "";
    for (size_t axis = 0; axis < tiled_axes(&plan->threads); axis++)
        test = write_joined(state, test, " && ",
                            TEXT(state, "%s < %s", plan->offsets[axis], plan->lefts[axis]));
    return write_block(state, TEXT(state, "if (%s)", test), lines);
}

static const char *write_for_each_item(const reuse_plan *plan, const char *lines)
{
    rewriter *state = plan->state;
    if (is_flat(plan))
        return lines;
    write_bind(state, "offsets", write_section(state, embedded_reuse, "offsets"));
    write_bind(state, "lines", lines);
    return write_section(state, embedded_reuse, "each item");
}

static const char *kept_name(const reuse_plan *plan, const node *variable)
{
    return write_new_name(plan->state, TEXT(plan->state, "kept_%.*s", WORD_OF(variable->mark)));
}

static const char *kept_value(const reuse_plan *plan, const node *variable)
{
    rewriter *state = plan->state;
    return is_flat(plan)
               ? kept_name(plan, variable)
               : TEXT(state, "%s[%s]", kept_name(plan, variable), write_word(state, "item"));
}

static const char *kept_type(rewriter *state, const node *variable)
{
    if (variable->type.dimension_count > 0)
        DECLINE(state, variable, "the array `%.*s` cannot be kept in registers",
                WORD_OF(variable->mark));
    bool is_pointer = variable->type.pointer_depth > 0;
    return TEXT(state, "%s%s %s", is_pointer && variable->type.is_const ? "const " : "",
                write_type_of(state, variable), is_pointer ? "*" : "");
}

static void bind_counter(const reuse_plan *plan, bool is_used)
{
    rewriter *state = plan->state;
    write_bind(state, "counter_declaration",
               is_used ? TEXT(state, "const %s %s = %s + %s;", write_word(state, "counter_type"),
                              write_name_of(state, plan->found.counted.counter),
                              write_word(state, "first_turn"), write_word(state, "step"))
                       : "");
}

static const char *write_load(reuse_plan *plan, const staged_read *read, size_t axis)
{
    rewriter *state = plan->state;
    axis_values values = tiles_plane_values(plan->state, &plan->threads);
    bind_counter(plan, true);
    values.of[axis] = TEXT(state, "%s + %s", plan->firsts[axis], write_word(state, "place"));
    tiles_bind_read(state, &plan->threads, read, values, &plan->given);
    /* The variables that lead to a read are worked out beyond the bounds too. */
    FOR_EACH (const memory_access, each, state->accesses)
        if (!node_contains(read->first->place, each->place) &&
            value_needs_node(state, read->first->place, each->place) &&
            value_varies_by_thread(state, each->place))
            DECLINE(state, each->place, "where a thread reads `%.*s` depends on `%.*s`",
                    WORD_OF(read->first->array->mark), WORD_OF(each->array->mark));
    bool goes_by_turns = index_step_is_short(
        index_step_of(state, &read->first->index, plan->found.counted.counter, NULL));
    uint32_t run = goes_by_turns ? plan->form.depth : plan->breadths[axis];
    const char *slot = write_word(state, "slot");
    write_bind(state, "step_of_slot",
               TEXT(state, "%s %c %u", slot, goes_by_turns ? '%' : '/', run));
    write_bind(state, "place_of_slot",
               TEXT(state, "%s %c %u", slot, goes_by_turns ? '/' : '%', run));
    write_bind(state, "left", plan->lefts[axis]);
    write_bind(state, "zero", TEXT(state, strchr(read->type, ' ') ? "(%s)0" : "%s()", read->type));
    write_bind_number(state, "breadth", plan->breadths[axis]);
    return write_section(state, embedded_reuse, "load");
}

/* Those that depend on the counter alone. */
static const char *write_flat_loads(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const char *lines = "";
    node_list places = {0};
    axis_values values = tiles_plane_values(state, &plan->threads);
    FOR_EACH (const staged_read, each, plan->found.reads[NO_AXIS]) {
        tiles_bind_read(state, &plan->threads, each, values, &plan->given);
        lines = write_lines(state, lines, write_section(state, embedded_reuse, "flat load"));
        APPEND(&state->space, &places, each->first->place);
    }
    bind_counter(plan, true);
    write_bind(state, "needs",
               domain_write_needs(state, &plan->threads, values, &places, &plan->given));
    write_bind(state, "lines", lines);
    return *lines ? write_section(state, embedded_reuse, "flat loads") : "";
}

static void bind_tiles(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const char *tiles = "";
    const char *loads = write_flat_loads(plan);
    for (size_t axis = 0; axis <= NO_AXIS; axis++) {
        FOR_EACH (const staged_read, each, plan->found.reads[axis]) {
            if (axis != NO_AXIS)
                loads = write_lines(state, loads, write_load(plan, each, axis));
            write_bind(state, "tile", each->tile);
            write_bind(state, "type", each->type);
            tiles = write_lines(
                state, tiles,
                write_section(state, embedded_reuse, axis == NO_AXIS ? "flat tile" : "tile"));
            const char *element = TEXT(state, "%s[%s]", each->tile, write_word(state, "step"));
            if (axis != NO_AXIS)
                element = TEXT(state, "%s[%s]", element, plan->offsets[axis]);
            FOR_EACH (const node *, place, each->places)
                write_replace(state, &plan->inside, *place, element);
        }
    }
    write_bind(state, "tiles", tiles);
    write_bind(state, "loads", loads);
}

/* Of the variables from outside the loop, those that are the same for all threads, and those of the
 * axes, are declared again. The others are kept. */
static void bind_compute(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const counted_loop *counted = &plan->found.counted;
    domain_remove_idle_variables(state, &plan->threads, counted->body, &plan->inside);
    node_list declared = {0};
    const char *references = "";
    bool uses_counter = false;
    FOR_EACH_NODE (each, counted->body) {
        const node *variable = each->variable;
        if (!variable || variable->scope != SCOPE_LOCAL || node_contains(counted->body, variable) ||
            replacements_cover(&plan->inside, each) || node_list_has(&plan->kept, variable))
            continue;
        if (variable == counted->counter) {
            uses_counter = true;
        } else if (variable->is_opaque || value_is_uniform(state, variable)) {
            APPEND(&state->space, &declared, each);
        } else {
            APPEND(&state->space, &plan->kept, variable);
            references = write_lines(state, references,
                                     TEXT(state, "%s&%.*s = %s;", kept_type(state, variable),
                                          WORD_OF(variable->mark), kept_value(plan, variable)));
        }
    }
    const char *lines = write_lines(
        state,
        domain_write_needs(state, &plan->threads, item_values(plan), &declared, &plan->given),
        references);
    lines = write_lines(state, lines,
                        spelling_of_contents(&state->space, counted->body, &plan->inside));
    bool needs_guard = !reuse_loop_is_harmless(state, &plan->found, &plan->inside);
    write_bind(state, "lines",
               write_for_each_item(plan, needs_guard && !is_flat(plan)
                                             ? write_if_within_bounds(plan, lines)
                                             : lines));
    bind_counter(plan, uses_counter);
    write_bind(state, "unrolling", is_flat(plan) ? TEXT(state, " %d", FLAT_UNROLLING) : "");
    lines = write_section(state, embedded_reuse, "steps");
    write_bind(state, "compute", is_flat(plan) ? write_if_within_bounds(plan, lines) : lines);
}

static bool has_value_before(const node *variable, const node *loop)
{
    FOR_EACH_NODE (each, variable->parent->parent)
        if (each->variable == variable && each->is_written && node_is_before(each, loop))
            return true;
    return variable->value != NULL;
}

static void bind_start(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const node *loop = plan->found.counted.loop;
    uint32_t items = plan->form.items[0] * plan->form.items[1];
    if (plan->kept.count * items > MOST_KEPT_VALUES)
        PASS(state, "each thread has too many values to keep for several items");
    const char *kept = "";
    const char *saves = "";
    FOR_EACH (const node *, each, plan->kept) {
        kept =
            write_lines(state, kept,
                        TEXT(state, "%s%s%s = {};", kept_type(state, *each), kept_name(plan, *each),
                             is_flat(plan) ? "" : TEXT(state, "[%u]", items)));
        if (has_value_before(*each, loop))
            saves = write_lines(
                state, saves,
                TEXT(state, "%s = %.*s;", kept_value(plan, *each), WORD_OF((*each)->mark)));
    }
    replacement_list changes = write_copy_changes(state, &plan->outside);
    replacement rest = {loop->first,
                        loop == plan->threads.work ? loop->end : plan->threads.work->end - 1, saves,
                        false};
    APPEND(&state->space, &changes, rest);
    write_bind(state, "kept", kept);
    write_bind(
        state, "start_items",
        write_for_each_item(
            plan, write_if_within_bounds(plan, domain_write_turn(state, &plan->threads,
                                                                 item_values(plan), &changes))));
}

static void bind_finish(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const counted_loop *counted = &plan->found.counted;
    const char *lines = "";
    FOR_EACH (const node *, each, plan->kept)
        if (node_writes(counted->loop, *each))
            lines = write_lines(
                state, lines,
                TEXT(state, "%.*s = %s;", WORD_OF((*each)->mark), kept_value(plan, *each)));
    replacement_list changes = write_copy_changes(state, &plan->outside);
    write_replace(state, &changes, counted->start, write_word(state, "first_turn"));
    lines = write_lines(state, lines, "#pragma unroll 1");
    lines = write_lines(
        state, lines,
        spelling_of_range(&state->space, counted->loop->mark, counted->loop->end, &changes));
    APPEND(&state->space, &changes,
           ((replacement){counted->loop->first, counted->loop->end, lines, true}));
    write_bind(
        state, "finish_items",
        write_for_each_item(
            plan, write_if_within_bounds(plan, domain_write_turn(state, &plan->threads,
                                                                 item_values(plan), &changes))));
}

static void bind_form(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const reuse_form *form = &plan->form;
    const counted_loop *counted = &plan->found.counted;
    write_bind_number(state, "block_x", form->block[0]);
    write_bind_number(state, "block_y", form->block[1]);
    write_bind_number(state, "threads", form->block[0] * form->block[1]);
    write_bind_number(state, "columns", form->items[0]);
    write_bind_number(state, "rows", form->items[1]);
    write_bind_number(state, "depth", form->depth);
    write_bind(state, "thread_number",
               is_flat(plan) ? "threadIdx.x"
                             : TEXT(state, "threadIdx.y * %u + threadIdx.x", form->block[0]));
    write_bind(state, "thread_keeps",
               is_flat(plan) ? "reads them from there"
                             : TEXT(state, "keeps %u x %u results in registers", form->items[1],
                                    form->items[0]));
    write_bind(state, "counter_type", write_type_of(state, counted->counter));
    write_bind(state, "first_turn",
               write_new_name(state, TEXT(state, "first_%.*s", WORD_OF(counted->counter->mark))));
    write_bind(state, "loop_start", write_node(state, counted->start, NULL));
    write_bind(
        state, "loop_end",
        upper_limit_write_end(state, counted->limit.bound, counted->limit.is_inclusive, "-"));

    node_list limits = {0};
    APPEND(&state->space, &limits, counted->start);
    APPEND(&state->space, &limits, counted->limit.bound);
    plan->given = domain_variables_of_bounds(state, &plan->threads);
    const char *preamble = domain_write_preamble(state, &plan->threads, &plan->outside);
    write_bind(state, "preamble",
               write_lines(state, preamble,
                           domain_write_needs(state, &plan->threads, (axis_values){0}, &limits,
                                              &plan->given)));
    APPEND(&state->space, &plan->given, counted->counter);
}

static const char *write_tile_loops(reuse_plan *plan)
{
    rewriter *state = plan->state;
    const char *headers[2];
    const char *lefts = "";
    for (size_t i = 0; i < tiled_axes(&plan->threads); i++) {
        size_t axis = plan->order[i];
        write_bind(state, "axis", i == 0 ? "x" : "y");
        write_bind(state, "first_item", plan->firsts[axis]);
        write_bind(state, "end", domain_write_end(state, &plan->threads.axes[axis], "-"));
        write_bind(state, "left", plan->lefts[axis]);
        write_bind_number(state, "breadth", plan->breadths[axis]);
        write_bind(state, "breadth_literal", TEXT(state, "%uLL", plan->breadths[axis]));
        headers[i] = write_section(state, embedded_reuse, "tile loop");
        lefts = write_lines(state, lefts, write_section(state, embedded_reuse, "left"));
    }
    write_bind(state, "lefts", lefts);
    const char *lines = write_section(state, embedded_reuse, "work");
    for (size_t i = 0; i < tiled_axes(&plan->threads); i++)
        lines = write_block(state, headers[i], lines);
    return lines;
}

void reuse_make(rewriter *state, unsigned form)
{
    reuse_plan plan = {.state = state, .threads = domain_read_plane(state), .order[2] = 2};
    if (is_flat(&plan) && form >= COUNT_OF(flat_forms))
        PASS(state, "its threads have one dimension");
    plan.form = (is_flat(&plan) ? flat_forms : tiled_forms)[form];
    plan.found = reuse_loop_find(state, &plan.threads);
    choose_order(&plan);
    bind_form(&plan);
    bind_tiles(&plan);
    bind_compute(&plan);
    bind_start(&plan);
    bind_finish(&plan);
    tiles_bind_loops(state, &plan.threads, write_tile_loops(&plan));
    tiles_add_path(state, write_section(state, embedded_reuse, "path"));

    const lexeme *name = state->kernel->mark;
    while (lexeme_is(name - 1, "::"))
        name -= 2;
    replacement bounded = {
        name, name + 1,
        TEXT(state, "__launch_bounds__(%d) %.*s", MOST_BLOCK_THREADS, WORD_OF(name)), true};
    if (!is_flat(&plan) && state->signature->max_block_threads == 0)
        APPEND(&state->space, &state->changes, bounded);
    uint32_t per_block[] = {plan.breadths[plan.order[0]],
                            is_flat(&plan) ? 1 : plan.breadths[plan.order[1]], 1};
    state->launch = domain_launch(&plan.threads, plan.order, plan.form.block, per_block);
    rewriter_describe(state, plan.found.counted.loop,
                      is_flat(&plan) ? "share the loop's reads through a tile"
                                     : TEXT(state, "shared tiles, and %u x %u results a thread",
                                            plan.form.items[1], plan.form.items[0]));
}
