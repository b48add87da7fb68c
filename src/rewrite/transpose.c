/* A transposing access. The reads that go across the kernel's stores are staged. */
#include "rewrite/transpose.h"

#include "rewrite/effects.h"
#include "rewrite/split.h"
#include "rewrite/tiles.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

enum { TILE_SIDE = 32 };

static const uint32_t block_rows[TRANSPOSE_FORMS] = {4, 8};

static bool goes_only_along(rewriter *state, const domain *threads, const memory_access *access,
                            size_t axis)
{
    index_step across = index_step_of(state, &access->index, threads->axes[!axis].variable, NULL);
    return index_step_is_short(
               index_step_of(state, &access->index, threads->axes[axis].variable, NULL)) &&
           across.is_linear && !across.is_none && !index_step_is_short(across);
}

static size_t axis_of_stores(rewriter *state, const domain *threads)
{
    FOR_EACH (const memory_access, each, state->accesses)
        for (size_t axis = 0; axis < 2; axis++)
            if (each->is_written && goes_only_along(state, threads, each, axis))
                return axis;
    PASS(state, "none of its stores goes along an axis of its threads");
}

static staged_list find_reads(rewriter *state, const domain *threads, size_t along)
{
    staged_list reads = {0};
    FOR_EACH (const memory_access, each, state->accesses) {
        if (!goes_only_along(state, threads, each, along))
            continue;
        if (!tiles_can_stage(state, each, NULL))
            DECLINE(state, each->element,
                    "`%.*s` goes across its stores, but cannot be read ahead of them",
                    WORD_OF(each->array->mark));
        tiles_add_read(state, each, &reads);
    }
    if (reads.count == 0)
        PASS(state, "no read goes across its stores");
    FOR_EACH (const staged_read, each, reads)
        if (!effects_always_reach(threads->work, &each->places, &threads->passed) &&
            node_contains(threads->work, each->first->place))
            DECLINE(state, each->first->place, "only some threads read `%.*s`",
                    WORD_OF(each->first->array->mark));
    return reads;
}

static axis_values values_in_tile(rewriter *state, const domain *threads, size_t along,
                                  const char *along_offset, const char *across_offset)
{
    axis_values values = tiles_plane_values(state, threads);
    values.of[along] = TEXT(state, "%s + %s", write_word(state, "first_along"), along_offset);
    values.of[!along] = TEXT(state, "%s + %s", write_word(state, "first_across"), across_offset);
    return values;
}

void transpose_make(rewriter *state, unsigned form)
{
    if (state->given->grid[1] * state->given->block[1] == 1 && !split_exists(state))
        PASS(state, "its threads have one dimension");
    domain threads = domain_read_plane(state);
    if (threads.axis_count == 1)
        PASS(state, "its threads have one dimension");
    size_t along = !axis_of_stores(state, &threads);
    staged_list reads = find_reads(state, &threads, along);
    tiles_require_whole_domain(state, &threads);

    tiles_bind_axis(state, &threads.axes[along], "along");
    tiles_bind_axis(state, &threads.axes[!along], "across");
    const char *row = write_word(state, "k");
    replacement_list changes = {0};
    write_bind(state, "preamble", domain_write_preamble(state, &threads, &changes));
    node_list bounds = domain_variables_of_bounds(state, &threads);
    const char *tiles = "";
    const char *loads = "";
    FOR_EACH (const staged_read, each, reads) {
        tiles_bind_read(state, &threads, each,
                        values_in_tile(state, &threads, along, "threadIdx.x", row), &bounds);
        const char *load = write_section(state, embedded_transpose, "load");
        tiles = write_lines(state, tiles, write_section(state, embedded_transpose, "tile"));
        loads = write_lines(state, loads, reads.count > 1 ? write_block(state, "", load) : load);
        FOR_EACH (const node *, place, each->places)
            write_replace(state, &changes, *place,
                          TEXT(state, "%s[threadIdx.x][%s]", each->tile, row));
    }
    write_bind(state, "tiles", tiles);
    write_bind(state, "loads", loads);
    write_bind(state, "turn",
               domain_write_turn(state, &threads,
                                 values_in_tile(state, &threads, along, row, "threadIdx.x"),
                                 &changes));
    write_bind(state, "along_name", write_name_of(state, threads.axes[along].variable));
    write_bind(state, "across_name", write_name_of(state, threads.axes[!along].variable));
    write_bind_number(state, "rows", block_rows[form]);
    tiles_bind_loops(state, &threads, write_section(state, embedded_transpose, "loops"));
    tiles_add_path(state, write_section(state, embedded_transpose, "path"));

    state->launch = domain_launch(&threads, (size_t[]){along, !along, 2},
                                  (uint32_t[]){TILE_SIDE, block_rows[form], 1},
                                  (uint32_t[]){TILE_SIDE, TILE_SIDE, 1});
    const memory_access *first = reads.items[0].first;
    rewriter_describe(
        state, first->place,
        TEXT(state, "turn `%.*s` round in a shared tile", WORD_OF(first->array->mark)));
}
