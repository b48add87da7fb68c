/* Saving a launch with the memory that it can reach, in the device process. No types are known
 * here, so any aligned word that points into an allocation is followed. */
#include "program/device/snapshot.h"

#include "base/file.h"
#include "base/units.h"
#include "check/address_index.h"
#include "job/import/recorded_launch.h"
#include "program/arena.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { LIVE, RELEASED }; /* a range's number */

static address_index allocations;

/* The live one that holds the address or ends at it, or NULL. */
static const address_range *find_range(const address_index *ranges, uintptr_t address)
{
    const address_range *nearest = address_index_nearest(ranges, address);
    return nearest && nearest->number == LIVE && address - nearest->start <= nearest->size_bytes
               ? nearest
               : NULL;
}

void snapshot_note_allocation(const memory_message *made)
{
    if (made->kind != MEMORY_VARIABLE && made->size_bytes > 0)
        address_index_add(&allocations, (address_range){made->address, made->size_bytes, LIVE});
}

void snapshot_note_release(const memory_message *freed)
{
    const address_range *known = find_range(&allocations, freed->address);
    if (known)
        address_index_add(&allocations, (address_range){known->start, known->size_bytes, RELEASED});
}

enum { MOST_PIECES = MOST_PARAMETERS + MOST_RECORDED_VARIABLES };

typedef struct snapshot {
    const snapshot_request *asked;
    address_index own_memory; /* of this process, outside the arena */
    recorded_launch header;
    recorded_piece allocations[MOST_PARAMETERS];
    recorded_piece variables[MOST_RECORDED_VARIABLES];
    const void *variable_contents[MOST_RECORDED_VARIABLES];
} snapshot;

static ww_status list_own_memory(address_index *ranges)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return FAIL(WW_ERROR_FILE, "cannot read /proc/self/maps: %s", strerror(errno));
    ww_status status = WW_OK;
    char *line = NULL;
    for (size_t capacity = 0; status == WW_OK && getline(&line, &capacity, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r' && start - ARENA_ADDRESS >= ARENA_BYTES)
            status = LIST_PUSH(ranges, ((address_range){start, end - start, LIVE}));
    }
    free(line);
    fclose(maps);
    return status;
}

/* The arena is a sparse file, and a page of it exists only once something has touched it. */
static bool is_unwritten(const address_range *range)
{
    off_t start = (off_t)(range->start - ARENA_ADDRESS);
    off_t data = lseek(arena_descriptor(), start, SEEK_DATA);
    return data < 0 ? errno == ENXIO : data >= start + (off_t)range->size_bytes;
}

static ww_status reach(snapshot *state, const address_range *range, size_t *index)
{
    captured_launch *launch = &state->header.launch;
    for (*index = 0; *index < launch->allocation_count; ++*index)
        if (launch->allocations[*index].address == range->start)
            return WW_OK;
    if (launch->allocation_count == MOST_PARAMETERS)
        return FAIL(WW_ERROR_UNSUPPORTED, "it can reach more than %d allocations", MOST_PARAMETERS);
    launch->allocation_count++;
    launch->allocations[*index].address = range->start;
    launch->allocations[*index].size_bytes = range->size_bytes;
    state->allocations[*index] =
        (recorded_piece){.size_bytes = range->size_bytes, .is_unwritten = is_unwritten(range)};
    return WW_OK;
}

static uintptr_t word_at(const void *bytes, size_t offset_bytes)
{
    uintptr_t word;
    memcpy(&word, (const char *)bytes + offset_bytes, sizeof word);
    return word;
}

static ww_status follow_words(snapshot *state, byte_span contents, bool *has_foreign_address)
{
    enum { ADDRESS_BITS = 48 };
    for (size_t at = 0; at + sizeof(uintptr_t) <= contents.size; at += sizeof(uintptr_t)) {
        uintptr_t word = word_at(contents.data, at);
        if (word < ARENA_ADDRESS || word >> ADDRESS_BITS)
            continue;
        const address_range *target = find_range(&allocations, word);
        if (target)
            WW_TRY(reach(state, target, &(size_t){0}));
        else
            *has_foreign_address |= find_range(&state->own_memory, word) != NULL;
    }
    return WW_OK;
}

static ww_status add_pointers(snapshot *state, size_t index, byte_span value)
{
    captured_launch *launch = &state->header.launch;
    for (size_t at = 0; at + sizeof(uintptr_t) <= value.size; at += sizeof(uintptr_t)) {
        uintptr_t word = word_at(value.data, at);
        const address_range *target = find_range(&allocations, word);
        if (!target)
            continue;
        if (launch->pointer_count == MOST_PARAMETERS)
            return FAIL(WW_ERROR_UNSUPPORTED, "it has more than %d pointers", MOST_PARAMETERS);
        captured_pointer *added = &launch->pointers[launch->pointer_count++];
        *added = (captured_pointer){index, at, 0, word - target->start};
        WW_TRY(reach(state, target, &added->allocation));
    }
    return follow_words(state, value, &state->header.has_foreign_address[index]);
}

static ww_status add_parameters(snapshot *state)
{
    const device_launch *given = state->asked->launch;
    captured_launch *launch = &state->header.launch;
    if (given->asked->parameter_count > MOST_PARAMETERS)
        return FAIL(WW_ERROR_UNSUPPORTED, "it has more than %d parameters", MOST_PARAMETERS);
    launch->parameter_count = given->asked->parameter_count;
    memcpy(launch->bytes, given->parameters, given->asked->parameter_bytes);
    for (size_t i = 0; i < launch->parameter_count; i++) {
        size_t offset_bytes = given->places[i].offset_bytes;
        launch->parameters[i].offset_bytes = offset_bytes;
        launch->parameters[i].size_bytes = given->places[i].size_bytes;
        if (offset_bytes % sizeof(uintptr_t) == 0)
            WW_TRY(add_pointers(state, i,
                                (byte_span){given->arguments[i], given->places[i].size_bytes}));
    }
    return WW_OK;
}

/* All of them, so that an edit to the kernel may begin to use another. */
static ww_status add_variables(snapshot *state)
{
    const module_contents *contents = state->asked->launch->kernel->module->contents;
    size_t *count = &state->header.variable_count;
    for (const module_variable *each = contents->variables;
         each < contents->variables_end && *count < MOST_RECORDED_VARIABLES; each++) {
        const void *value = each->space == MODULE_MANAGED ? *(void **)each->address : each->address;
        if (!value)
            continue;
        recorded_piece *added = &state->variables[*count];
        state->variable_contents[(*count)++] = value;
        FORMAT(added->name, "%s", each->name);
        added->size_bytes = each->size_bytes;
        WW_TRY(
            follow_words(state, (byte_span){value, each->size_bytes}, &added->has_foreign_address));
    }
    return WW_OK;
}

static byte_span allocation_contents(const snapshot *state, size_t index)
{
    const recorded_piece *piece = &state->allocations[index];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (byte_span){(const void *)(uintptr_t)state->header.launch.allocations[index].address,
                       piece->is_unwritten ? 0 : piece->size_bytes};
}

static ww_status check_room(const snapshot *state, size_t size_bytes)
{
    if (size_bytes <= state->asked->room_bytes)
        return WW_OK;
    return FAIL(WW_ERROR_MEMORY, "its memory takes more than the %s that there is room for",
                units_bytes((double)state->asked->room_bytes).text);
}

static ww_status save(snapshot *state, size_t *saved_bytes)
{
    const device_launch *given = state->asked->launch;
    captured_launch *launch = &state->header.launch;
    state->header.earlier_launch_count = state->asked->earlier_launch_count;
    FORMAT(launch->symbol, "%s", given->kernel->symbol);
    memcpy(launch->shape.grid, given->asked->grid, sizeof launch->shape.grid);
    memcpy(launch->shape.block, given->asked->block, sizeof launch->shape.block);
    launch->shape.shared_bytes = given->asked->shared_bytes;
    WW_TRY(list_own_memory(&state->own_memory));
    WW_TRY(add_parameters(state));
    WW_TRY(add_variables(state));

    enum { LEADING_PARTS = 3 };
    byte_span parts[LEADING_PARTS + MOST_PIECES];
    size_t count = LEADING_PARTS;
    *saved_bytes = 0;
    /* The list grows meanwhile. */
    for (size_t i = 0; i < launch->allocation_count; i++) {
        byte_span contents = parts[count++] = allocation_contents(state, i);
        *saved_bytes += contents.size;
        WW_TRY(check_room(state, *saved_bytes));
        WW_TRY(follow_words(state, contents, &state->allocations[i].has_foreign_address));
    }
    size_t variable_count = state->header.variable_count;
    for (size_t i = 0; i < variable_count; i++) {
        parts[count++] = (byte_span){state->variable_contents[i], state->variables[i].size_bytes};
        *saved_bytes += state->variables[i].size_bytes;
    }
    WW_TRY(check_room(state, *saved_bytes));
    parts[0] = (byte_span){&state->header, sizeof state->header};
    parts[1] = (byte_span){state->allocations, launch->allocation_count * sizeof(recorded_piece)};
    parts[2] = (byte_span){state->variables, variable_count * sizeof(recorded_piece)};
    return file_write(state->asked->path, parts, count);
}

ww_status snapshot_save(const snapshot_request *asked, size_t *saved_bytes)
{
    snapshot *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->asked = asked;
    ww_status status = save(state, saved_bytes);
    free(state->own_memory.items);
    free(state);
    return status;
}
