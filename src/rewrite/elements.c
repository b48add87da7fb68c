/* Several elements a thread: neighbours in one wide access, neighbouring rows, or a grid apart. */
#include "rewrite/elements.h"

#include "rewrite/domain_code.h"
#include "rewrite/effects.h"
#include "rewrite/packs.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

typedef enum spread { SPREAD_PACKS, SPREAD_ROWS, SPREAD_STRIDES } spread;

enum { RESIDENT_THREADS = 2048, ELEMENTS_BY_STRIDES = 4 };

typedef struct element_form {
    spread how;
    uint32_t block[3];
    uint32_t rows;
    bool is_resident; /* the grid is no larger than the GPU holds at once, which suits atomics */
} element_form;

static const element_form flat_forms[ELEMENTS_FORMS] = {
    {SPREAD_PACKS, {256, 1, 1}, 1, false},  {SPREAD_PACKS, {256, 1, 1}, 1, true},
    {SPREAD_PACKS, {1024, 1, 1}, 1, true},  {SPREAD_STRIDES, {256, 1, 1}, 1, false},
    {SPREAD_STRIDES, {256, 1, 1}, 1, true}, {SPREAD_STRIDES, {1024, 1, 1}, 1, true}};

static const element_form tiled_forms[ELEMENTS_FORMS] = {
    {SPREAD_PACKS, {32, 8, 1}, 1, false}, {SPREAD_PACKS, {128, 2, 1}, 1, false},
    {SPREAD_ROWS, {128, 2, 1}, 4, false}, {SPREAD_ROWS, {32, 8, 1}, 4, false},
    {SPREAD_ROWS, {128, 2, 1}, 8, false}, {SPREAD_ROWS, {32, 8, 1}, 16, false}};

static bool has_atomics(const rewriter *state)
{
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->is_atomic)
            return true;
    return false;
}

/* A thread with a loop has work enough, and more elements would leave fewer threads. */
static void require_short_turns(rewriter *state, const domain *threads)
{
    FOR_EACH_NODE (each, threads->work)
        if (each->kind == NODE_LOOP && !node_list_has(&threads->passed, each) &&
            each->first == each->mark && !has_atomics(state))
            FOR_EACH (const memory_access, access, state->accesses)
                if (node_contains(each, access->element))
                    PASS(state, "each thread has a loop already");
}

static void require_suited_form(rewriter *state, const domain *threads, element_form form,
                                const pack_plan *packs)
{
    if ((form.how == SPREAD_PACKS) != (packs->arrays.count > 0))
        PASS(state, "no array has neighbouring elements that every thread reaches");
    if (threads->axis_count == 1 && has_atomics(state) && !form.is_resident)
        PASS(state, "its atomics suit fewer blocks");
    if (form.how == SPREAD_STRIDES && threads->axes[0].loop)
        PASS(state, "it strides over the grid already");
}

static const char *write_rows(rewriter *state, const domain *threads, axis_values values,
                              const replacement_list *changes)
{
    write_bind(state, "first_item", values.of[1]);
    values.of[1] = TEXT(state, "%s + %s", values.of[1], write_word(state, "k"));
    write_bind(state, "turn", domain_write_turn(state, threads, values, changes));
    write_bind(state, "end", domain_write_end(state, &threads->axes[1], "<"));
    return write_section(state, embedded_elements, "each row");
}

static void set_launch(rewriter *state, const domain *threads, element_form form, uint32_t along_x)
{
    uint32_t per_block[] = {form.block[0] * along_x, form.block[1] * form.rows, 1};
    state->launch = domain_launch(threads, (size_t[]){0, 1, 2}, form.block, per_block);
    if (form.is_resident)
        state->launch.grid[0].most_blocks =
            (uint32_t)state->subject->multiprocessors * RESIDENT_THREADS / form.block[0];
}

void elements_make(rewriter *state, unsigned form_number)
{
    domain threads = domain_read(state);
    element_form form = (threads.axis_count == 1 ? flat_forms : tiled_forms)[form_number];
    pack_plan packs = packs_find(state, &threads);
    require_short_turns(state, &threads);
    require_suited_form(state, &threads, form, &packs);

    replacement_list changes = {0};
    const char *preamble = domain_write_preamble(state, &threads, &changes);
    const char *per_thread[3] = {form.how == SPREAD_PACKS ? write_word(state, "width") : NULL,
                                 form.how == SPREAD_ROWS ? TEXT(state, "%u", form.rows) : NULL};
    const char *headers[3];
    axis_values values = {0};
    for (size_t axis = 0; axis < threads.axis_count; axis++)
        headers[axis] = domain_write_loop_header(state, &threads.axes[axis], axis, per_thread[axis],
                                                 &values.of[axis]);
    write_bind_number(state, "count", form.rows);
    const char *lines =
        form.how == SPREAD_PACKS  ? packs_write_turn(state, &threads, &packs, values.of, &changes)
        : form.how == SPREAD_ROWS ? write_rows(state, &threads, values, &changes)
                                  : domain_write_turn(state, &threads, values, &changes);
    for (size_t axis = 0; axis < threads.axis_count; axis++)
        lines = write_block(state, headers[axis], lines);
    write_bind(state, "type", packs.widest_type);
    write_bind(state, "slow", write_name_of(state, threads.axes[threads.axis_count > 1].variable));
    const char *const comments[] = {
        [SPREAD_PACKS] = "packs", [SPREAD_ROWS] = "rows", [SPREAD_STRIDES] = "strides"};
    write_replace_body(
        state,
        write_lines(state, preamble,
                    write_lines(state, write_section(state, embedded_elements, comments[form.how]),
                                lines)));

    uint32_t along_x = form.how == SPREAD_PACKS     ? packs.width
                       : form.how == SPREAD_STRIDES ? ELEMENTS_BY_STRIDES
                                                    : 1;
    set_launch(state, &threads, form, along_x);
    const char *change =
        form.how == SPREAD_PACKS ? TEXT(state, "%u elements a thread, as 16 bytes", packs.width)
        : form.how == SPREAD_ROWS
            ? TEXT(state, "%u values of `%s` a thread", form.rows, write_word(state, "slow"))
            : "several elements a thread, a grid apart";
    rewriter_describe(state, threads.axes[0].variable, change);
}
