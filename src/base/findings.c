/* What a command found and what it remarks on. */
#include "base/findings.h"

#include "base/list.h"

static const char *const severity_names[] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_ADVICE] = "advice"};

static const char *keep(finding_list *list, const char *string)
{
    const char *kept = string ? string_list_add(&list->strings, "%s", string) : NULL;
    return string && !kept ? "" : kept;
}

static const char *keep_formatted(finding_list *list, const char *format, va_list arguments)
{
    text formatted = {0};
    text_vprintf(&formatted, format, arguments);
    const char *kept = keep(list, text_string(&formatted));
    list->failed |= formatted.failed;
    text_free(&formatted);
    return kept;
}

void findings_add(finding_list *list, finding found, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    found.message = keep_formatted(list, format, arguments);
    va_end(arguments);
    found.rule = keep(list, found.rule);
    found.file = keep(list, found.file);
    found.array = keep(list, found.array);
    found.entry = keep(list, found.entry);
    found.details = found.details ? json_copy(found.details) : json_object();
    if (LIST_PUSH(list, found) != WW_OK) {
        json_decref(found.details);
        list->failed = true;
    }
}

void findings_reword(finding_list *list, finding *found, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    found->message = keep_formatted(list, format, arguments);
    va_end(arguments);
}

void findings_remove(finding_list *list, size_t place)
{
    finding *removed = &list->items[place];
    json_decref(removed->details);
    list->count--;
    memmove(removed, removed + 1, (list->count - place) * sizeof *removed);
}

void findings_note(finding_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = keep_formatted(list, format, arguments);
    va_end(arguments);
    if (!string_list_has(&list->notes, note))
        string_list_add(&list->notes, "%s", note);
}

void findings_note_lines(finding_list *list, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (length > 0)
            findings_note(list, "%.*s", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void findings_add_notes(finding_list *list, const finding_list *other)
{
    for (size_t i = 0; i < other->notes.count; i++)
        findings_note(list, "%s", other->notes.items[i]);
}

static bool has_lost_any(const finding_list *list)
{
    return list->failed || list->notes.failed || list->strings.failed;
}

void findings_extend(finding_list *list, const finding_list *other)
{
    for (size_t i = 0; i < other->count; i++)
        findings_add(list, other->items[i], "%s", other->items[i].message);
    findings_add_notes(list, other);
    list->failed |= has_lost_any(other);
}

void findings_free(finding_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        json_decref(list->items[i].details);
    free(list->items);
    string_list_free(&list->notes);
    string_list_free(&list->strings);
    *list = (finding_list){0};
}

static bool goes_before(const finding *first, const finding *second)
{
    return first->severity != second->severity ? first->severity < second->severity
                                               : first->stake_share > second->stake_share;
}

void findings_sort(finding_list *list)
{
    for (size_t i = 1; i < list->count; i++) {
        finding moved = list->items[i];
        size_t place = i;
        for (; place > 0 && goes_before(&moved, &list->items[place - 1]); place--)
            list->items[place] = list->items[place - 1];
        list->items[place] = moved;
    }
}

finding *findings_of_severity(const finding_list *list, finding_severity level)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].severity == level)
            return &list->items[i];
    return NULL;
}

static json_t *describe(const finding *found)
{
    json_t *described =
        json_pack("{s:o, s:s, s:o, s:o, s:o}", "rule", result_string(found->rule), "severity",
                  severity_names[found->severity], "file", result_string(found->file), "line",
                  found->line > 0 ? json_integer(found->line) : json_null(), "message",
                  result_string(found->message));
    json_object_update_missing(described, found->details);
    if (found->array)
        result_set(described, "array", result_string(found->array));
    if (found->has_index)
        result_set(described, "index", json_integer(found->index));
    if (found->other_line > 0)
        result_set(described, "other_line", json_integer(found->other_line));
    if (found->is_length_guessed)
        result_set(described, "length_guessed", json_true());
    if (found->stake_share > 0)
        result_set(described, "stake_share", json_real(found->stake_share));
    if (found->entry)
        result_set(described, "entry", result_string(found->entry));
    return described;
}

ww_status findings_describe(const finding_list *list, json_t *document)
{
    json_t *described = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(described, describe(&list->items[i]));
    result_set(document, "findings", described);
    result_set(document, "notes", result_strings(&list->notes));
    return has_lost_any(list) ? FAIL_MEMORY() : WW_OK;
}

static void read_finding(finding_list *list, json_t *stored)
{
    finding found = {.rule = result_string_at(stored, "rule"),
                     .severity = SEVERITY_WARNING,
                     .file = json_string_value(result_at(stored, "file")),
                     .line = (int)result_integer_at(stored, "line"),
                     .other_line = (int)result_integer_at(stored, "other_line"),
                     .array = json_string_value(result_at(stored, "array")),
                     .has_index = json_is_integer(result_at(stored, "index")),
                     .index = result_integer_at(stored, "index"),
                     .is_length_guessed = json_is_true(result_at(stored, "length_guessed")),
                     .entry = json_string_value(result_at(stored, "entry")),
                     .details = json_is_object(stored) ? stored : NULL};
    for (size_t level = 0; level < COUNT_OF(severity_names); level++)
        if (string_equal(result_string_at(stored, "severity"), severity_names[level]))
            found.severity = (finding_severity)level;
    findings_add(list, found, "%s", result_string_at(stored, "message"));
}

void findings_read(finding_list *list, const json_t *document)
{
    const json_t *findings = result_at(document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        read_finding(list, json_array_get(findings, i));
    const json_t *notes = result_at(document, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_is_string(json_array_get(notes, i)))
            findings_note(list, "%s", json_string_value(json_array_get(notes, i)));
}
