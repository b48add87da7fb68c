/* Staging reads in shared memory. */
#include "rewrite/tiles.h"

#include "rewrite/values.h"
#include "rewrite/writing.h"

void tiles_require_whole_domain(rewriter *state, const domain *threads)
{
    bool is_whole = !threads->has_conditions;
    for (size_t axis = 0; axis < threads->axis_count; axis++)
        is_whole &= threads->axes[axis].start == 0;
    if (!is_whole)
        DECLINE(state, threads->work,
                "its guard leaves out threads within the bounds, whose reads a tile would make");
}

bool tiles_can_stage(rewriter *state, const memory_access *access, const node *counter)
{
    const node *place = access->place;
    return !place->first->is_foreign && !access->is_written && access->array->scope != SCOPE_FILE &&
           write_type_of_access(state, access) &&
           value_is_steady(state, place, state->kernel, counter);
}

void tiles_add_read(rewriter *state, const memory_access *access, staged_list *reads)
{
    FOR_EACH (staged_read, each, *reads) {
        if (nodes_equal(each->first->place, access->place)) {
            APPEND(&state->space, &each->places, access->place);
            return;
        }
    }
    staged_read read = {.first = access, .type = write_type_of_access(state, access)};
    read.tile = write_name_for_array(
        state, "", access->array,
        access->has_members ? TEXT(state, "_%.*s_tile", WORD_OF(access->place->mark)) : "_tile");
    APPEND(&state->space, &read.places, access->place);
    APPEND(&state->space, reads, read);
}

void tiles_bind_read(rewriter *state, const domain *threads, const staged_read *read,
                     axis_values values, const node_list *given)
{
    node_list places = {0};
    APPEND(&state->space, &places, read->first->place);
    write_bind(state, "tile", read->tile);
    write_bind(state, "type", read->type);
    write_bind(state, "read", write_node(state, read->first->place, NULL));
    write_bind(state, "needs", domain_write_needs(state, threads, values, &places, given));
}

void tiles_bind_axis(rewriter *state, const thread_axis *along, const char *which)
{
    write_bind(state, TEXT(state, "first_%s", which), domain_name(state, along, "first"));
    write_bind(state, TEXT(state, "end_%s", which), domain_write_end(state, along, "-"));
}

axis_values tiles_plane_values(rewriter *state, const domain *threads)
{
    return (axis_values){
        .of[2] = threads->axis_count == 3 ? domain_name(state, &threads->axes[2], "next") : NULL};
}

void tiles_bind_loops(rewriter *state, const domain *threads, const char *loops)
{
    const char *counter;
    bool has_planes = threads->axis_count == 3;
    if (has_planes)
        loops = write_block(
            state, domain_write_loop_header(state, &threads->axes[2], 2, NULL, &counter), loops);
    write_bind(state, "loops", loops);
    write_bind(state, "has_one_plane", has_planes ? " && blockDim.z == 1" : "");
}

void tiles_add_path(rewriter *state, const char *lines)
{
    const lexeme *open = state->body->mark;
    const char *own = spelling_of_contents(&state->space, state->body, NULL);
    bool starts_line = open[1].word.line > open->word.line;
    if (!starts_line) {
        write_replace_body(state, TEXT(state, "%s\n\n%s", lines, own));
        return;
    }
    /* The kernel's own lines stay byte for byte. */
    const char *block = write_block(state, "", lines);
    replacement opened = {open, open + 1, TEXT(state, "%.*s", (int)strlen(block) - 1, block), true};
    APPEND(&state->space, &state->changes, opened);
}
