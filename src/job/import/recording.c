/* Making a capture of a launch that a program's main() made, and comparing the data of two. */
#include "job/import/recording.h"

static ww_status take(byte_span *rest, size_t size_bytes, void *taken)
{
    if (size_bytes > rest->size)
        return FAIL(WW_ERROR_FILE, "the record of the launch is cut short");
    memcpy(taken, rest->data, size_bytes);
    *rest = (byte_span){(const char *)rest->data + size_bytes, rest->size - size_bytes};
    return WW_OK;
}

/* Untouched pages cost nothing, so an unwritten piece is cheap at any size. */
static ww_status take_contents(byte_span *rest, const recorded_piece *piece, text *contents)
{
    contents->data = calloc(piece->size_bytes + 1, 1);
    if (!contents->data)
        return FAIL_MEMORY();
    contents->size = piece->size_bytes;
    contents->capacity = piece->size_bytes + 1;
    return piece->is_unwritten ? WW_OK : take(rest, piece->size_bytes, contents->data);
}

/* The user's code shared a process with whatever wrote this. */
static bool is_sound(const recorded_launch *header)
{
    const captured_launch *launch = &header->launch;
    bool holds = launch->parameter_count <= MOST_PARAMETERS &&
                 launch->pointer_count <= MOST_PARAMETERS &&
                 launch->allocation_count <= MOST_PARAMETERS &&
                 header->variable_count <= MOST_RECORDED_VARIABLES &&
                 memchr(launch->symbol, '\0', sizeof launch->symbol);
    for (size_t i = 0; holds && i < launch->pointer_count; i++)
        holds = launch->pointers[i].allocation < launch->allocation_count;
    return holds;
}

static ww_status read_recording(byte_span rest, capture *made)
{
    main_launch *main = made->main;
    WW_TRY(take(&rest, sizeof main->recorded, &main->recorded));
    if (!is_sound(&main->recorded))
        return FAIL(WW_ERROR_FILE, "the record of the launch is damaged");
    made->launch = main->recorded.launch;
    size_t allocation_count = made->launch.allocation_count;
    size_t variable_count = main->recorded.variable_count;
    WW_TRY(take(&rest, allocation_count * sizeof(recorded_piece), main->allocations));
    WW_TRY(take(&rest, variable_count * sizeof(recorded_piece), main->variables));
    for (size_t i = 0; i < allocation_count; i++)
        WW_TRY(take_contents(&rest, &main->allocations[i], &made->before[i]));
    for (size_t i = 0; i < variable_count; i++)
        WW_TRY(take_contents(&rest, &main->variables[i], &main->variable_contents[i]));
    return WW_OK;
}

ww_status capture_from_recording(byte_span recorded, capture **made)
{
    capture *read = calloc(1, sizeof *read);
    if (!read)
        return FAIL_MEMORY();
    capture_retain(read);
    read->main = calloc(1, sizeof *read->main);
    ww_status status = read->main ? read_recording(recorded, read) : FAIL_MEMORY();
    if (status == WW_OK)
        *made = read;
    else
        capture_release(read);
    return status;
}

static bool are_equal(const text *first, const text *second)
{
    return first->size == second->size && memcmp(first->data, second->data, first->size) == 0;
}

static bool is_all_zeros(const text *contents)
{
    return contents->size == 0 || (!contents->data[0] && memcmp(contents->data, contents->data + 1,
                                                                contents->size - 1) == 0);
}

static bool hold_the_same(const text *first, const text *second)
{
    return are_equal(first, second) || (is_all_zeros(first) && is_all_zeros(second));
}

static bool have_same_pieces(const capture *first, const capture *second)
{
    return first->launch.allocation_count == second->launch.allocation_count &&
           first->main->recorded.variable_count == second->main->recorded.variable_count;
}

bool captures_have_same_inputs(const capture *first, const capture *second)
{
    if (first == second)
        return true;
    bool is_same = have_same_pieces(first, second);
    for (size_t i = 0; is_same && i < first->launch.allocation_count; i++)
        is_same = hold_the_same(&first->before[i], &second->before[i]);
    for (size_t i = 0; is_same && i < first->main->recorded.variable_count; i++)
        is_same =
            hold_the_same(&first->main->variable_contents[i], &second->main->variable_contents[i]);
    return is_same;
}

static void adopt(text *other, const text *first, const text *second)
{
    if (other->size == first->size && !are_equal(first, second))
        memcpy(other->data, first->data, first->size);
}

void capture_adopt_random_inputs(capture *other, const capture *first, const capture *second)
{
    if (!have_same_pieces(first, second) || !have_same_pieces(first, other))
        return;
    for (size_t i = 0; i < first->launch.allocation_count; i++)
        adopt(&other->before[i], &first->before[i], &second->before[i]);
    for (size_t i = 0; i < first->main->recorded.variable_count; i++)
        adopt(&other->main->variable_contents[i], &first->main->variable_contents[i],
              &second->main->variable_contents[i]);
}
