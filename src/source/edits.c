/* Changes to a user's original bytes. */
#include "source/edits.h"

#include <string.h>

void edits_add(edit_list *list, const char *place, size_t removed_bytes, const char *format, ...)
{
    text inserted = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&inserted, format, arguments);
    va_end(arguments);
    edit added = {(size_t)(place - (const char *)list->source.data), removed_bytes,
                  list->edits.count, inserted.data};
    if (inserted.failed || LIST_PUSH(&list->edits, added) != WW_OK) {
        list->failed = true;
        text_free(&inserted);
    }
}

void edits_free(edit_list *list)
{
    for (size_t i = 0; i < list->edits.count; i++)
        free(list->edits.items[i].inserted);
    free(list->edits.items);
    *list = (edit_list){.source = list->source};
}

const char *edits_line_end(const edit_list *list)
{
    return memmem(list->source.data, list->source.size, "\r\n", 2) ? "\r\n" : "\n";
}

static int compare_edits(const void *first, const void *second)
{
    const edit *left = first;
    const edit *right = second;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

ww_status edits_apply(edit_list *list, text *edited)
{
    if (list->failed)
        return FAIL_MEMORY();
    if (list->edits.count > 0)
        qsort(list->edits.items, list->edits.count, sizeof(edit), compare_edits);
    const char *source = list->source.data;
    size_t done = 0;
    FOR_EACH (const edit, next, list->edits) {
        text_append(edited, source + done, larger(next->offset, done) - done);
        text_add(edited, next->inserted);
        done = larger(done, next->offset + next->removed_bytes);
    }
    text_append(edited, source + done, list->source.size - done);
    return text_status(edited);
}
