/* The handles that a program holds. Each is a place in a table, dressed as an address. */
#include "program/cudart/handles.h"

/* Just past the arena, where nothing is mapped. */
#define FIRST_HANDLE (ARENA_ADDRESS + ARENA_BYTES)
enum { HANDLE_STEP = 16 };

typedef struct handle_row {
    handle_kind kind;
    void *object;
} handle_row;

static LIST(handle_row) rows;

void *handle_create(handle_kind kind, void *object)
{
    handle_row row = {kind, object};
    if (!object || LIST_PUSH(&rows, row) != WW_OK)
        return NULL;
    return pointer_of_address(FIRST_HANDLE + (rows.count - 1) * HANDLE_STEP);
}

static handle_row *row_of(const void *handle)
{
    uintptr_t offset = (uintptr_t)handle - FIRST_HANDLE;
    bool is_ours = offset % HANDLE_STEP == 0 && offset / HANDLE_STEP < rows.count;
    return is_ours ? &rows.items[offset / HANDLE_STEP] : NULL;
}

void *handle_object(handle_kind kind, const void *handle)
{
    const handle_row *row = row_of(handle);
    return row && row->kind == kind ? row->object : NULL;
}

void handle_close(const void *handle)
{
    handle_row *row = row_of(handle);
    if (row)
        *row = (handle_row){0};
}

void handles_close_all(void)
{
    FOR_EACH (handle_row, row, rows)
        row->kind = 0;
}
