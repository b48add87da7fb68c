/* Joining defects into bugs, however many lines and launches each one touches. */
#include "check/defect_groups.h"

#include "check/value_flow.h"
#include "source/comments.h"
#include "source/spaces.h"

#include <string.h>

/* What judging one launch's defects needs. */
typedef struct launch_text {
    const source_input *source;
    const defect_log *log;
    token_list tokens;
} launch_text;

static bool has_defect(const defect_log *log, defect_kind kind)
{
    for (const defect *each = log->defects; each < log->defects + log->defect_count; each++)
        if (each->kind == kind)
            return true;
    return false;
}

static bool is_guess(const defect_log *log, size_t launch, thread_access read, thread_access other)
{
    if (read.kind != CPU_READ || other.kind != CPU_ATOMIC || read.code == 0)
        return false;
    for (const defect *each = log->defects; each < log->defects + log->defect_count; each++)
        if (each->kind == DEFECT_FIRST_GUESS && each->launch == launch &&
            each->first.code == read.code)
            return true;
    return false;
}

/* Two writes race only if their values differ, as those from unwritten shared memory do. */
static bool may_follow_unwritten(const defect_log *log, const defect *found)
{
    return found->kind == DEFECT_GLOBAL_RACE && found->first.kind == CPU_WRITE &&
           found->second.kind == CPU_WRITE && has_defect(log, DEFECT_UNWRITTEN);
}

/* What follows from a value that was never set is that bug again. */
static bool is_worth_telling(const defect_log *log, const defect *found)
{
    if (found->kind == DEFECT_FIRST_GUESS || found->kind == DEFECT_UNSET_LOCAL_UNUSED)
        return false;
    if (found->kind == DEFECT_UNSET_LOCAL_USED || found->kind == DEFECT_UNSET_LOCAL_READ)
        return true;
    if (found->follows_unset_read && has_defect(log, DEFECT_UNSET_LOCAL_USED))
        return false;
    return !may_follow_unwritten(log, found);
}

/* A flag that is polled in a loop may be set at any time, with or without a fence. */
static bool is_polling(const launch_text *launch, const code_place *place, thread_access read,
                       thread_access other)
{
    bool is_strong = read.kind == CPU_READ
                         ? read.is_volatile
                         : read.kind == CPU_ATOMIC && other.kind == CPU_WRITE && other.is_volatile;
    return is_strong && value_flow_polls_at(&launch->tokens, place);
}

static bool is_harmless(const launch_text *launch, const code_place *place, thread_access read,
                        const code_place *other_place, thread_access other)
{
    return is_polling(launch, place, read, other) ||
           (read.kind == CPU_READ && other.kind == CPU_WRITE &&
            struct_copy_ignores_write(&launch->tokens, place, other_place));
}

static bool is_allowed_at(const launch_text *launch, const code_place *place, const char *rule)
{
    enum { LARGEST_HEADER_BYTES = 64 << 20 };
    const char *path = kernel_text_find_file(&launch->tokens, place->file);
    text header = {0};
    byte_span contents = launch->source->contents;
    if (!string_equal(place->file, basename(launch->source->path))) {
        if (path)
            file_read(path, LARGEST_HEADER_BYTES, &header);
        contents = text_span(&header);
    }
    byte_span line = span_line(contents, place->line);
    bool is_allowed = place->line > 0 && line.data && source_line_allows(line, rule);
    text_free(&header);
    return is_allowed;
}

static bool has_place(const defect_group *group, const code_place *place)
{
    for (size_t i = 0; i < group->place_count; i++)
        if (code_places_equal(&group->places[i], place))
            return true;
    return false;
}

static void add_place(defect_group *group, const code_place *place)
{
    if (place->line > 0 && group->place_count < MOST_GROUP_PLACES && !has_place(group, place))
        group->places[group->place_count++] = *place;
}

static bool has_array(const defect_group *group, const char *name)
{
    for (size_t i = 0; i < group->array_count; i++)
        if (string_equal(group->arrays[i], name))
            return true;
    return false;
}

static void add_array(defect_group *group, const char *name)
{
    if (group->array_count == MOST_GROUP_ARRAYS || has_array(group, name))
        return;
    FORMAT(group->arrays[group->array_count], "%s", name);
    group->array_count++;
}

static bool share_line(const defect_group *first, const defect_group *second)
{
    for (size_t i = 0; i < first->place_count; i++)
        if (has_place(second, &first->places[i]))
            return true;
    return first->place_count == 0 && second->place_count == 0;
}

/* Whether both leave the array in the same place, give or take a few elements. */
static bool stray_alike(const defect *first, const defect *second)
{
    enum { NEAR_ITEMS = 16 };
    int64_t margin = NEAR_ITEMS * (int64_t)larger(first->array.item_bytes, first->access_bytes);
    bool share_side = (first->lowest_offset_bytes < 0 && second->lowest_offset_bytes < 0) ||
                      (first->highest_offset_bytes >= 0 && second->highest_offset_bytes >= 0);
    return share_side && first->lowest_offset_bytes - margin <= second->highest_offset_bytes &&
           second->lowest_offset_bytes - margin <= first->highest_offset_bytes;
}

static int lower_line(const defect_group *race)
{
    return race->lines[0].line < race->lines[1].line ? race->lines[0].line : race->lines[1].line;
}

static int higher_line(const defect_group *race)
{
    return race->lines[0].line + race->lines[1].line - lower_line(race);
}

/* Whether one place lies between the two accesses of each race. */
static bool span_one_place(const defect_group *first, const defect_group *second)
{
    const char *file = first->lines[0].file;
    return string_equal(first->lines[1].file, file) && string_equal(second->lines[0].file, file) &&
           string_equal(second->lines[1].file, file) && lower_line(first) < higher_line(second) &&
           lower_line(second) < higher_line(first);
}

static bool are_one_bug(const defect_group *first, const defect_group *second)
{
    const defect *one = &first->all;
    const defect *other = &second->all;
    /* A program's kernels may be forms of one template, or call one function. */
    bool is_same_code =
        one->launch == other->launch || (one->site != 0 && first->lines[0].line > 0 &&
                                         code_places_equal(&first->lines[0], &second->lines[0]));
    if (one->kind != other->kind || !is_same_code || first->is_allowed != second->is_allowed)
        return false;
    bool is_same_array =
        string_equal(one->array.name, other->array.name) ||
        (one->array.parameter > 0 && one->array.parameter == other->array.parameter);
    switch (one->kind) {
    case DEFECT_OUT_OF_BOUNDS:
    case DEFECT_BAD_SUBSCRIPT:
        return is_same_array && (share_line(first, second) || stray_alike(one, other));
    case DEFECT_SHARED_RACE: /* one barrier is missing, whichever arrays it is for */
        return share_line(first, second) || span_one_place(first, second);
    case DEFECT_SPLIT_BARRIER:
    case DEFECT_DEADLOCK:
        return share_line(first, second);
    case DEFECT_GLOBAL_RACE:
        return is_same_array && share_line(first, second);
    default:
        return is_same_array;
    }
}

static bool comes_first(const defect_group *first, const defect_group *second)
{
    if (first->all.step != second->all.step)
        return first->all.step < second->all.step;
    if (first->all.block != second->all.block)
        return first->all.block < second->all.block;
    return !defect_is_race(&first->all) && first->lines[0].line < second->lines[0].line;
}

static void merge_groups(defect_group *known, const defect_group *added)
{
    defect_group other = *added;
    if (comes_first(added, known)) {
        other = *known;
        *known = *added;
    }
    defect_merge(&known->all, &other.all);
    for (size_t i = 0; i < other.place_count; i++)
        add_place(known, &other.places[i]);
    for (size_t i = 0; i < other.array_count; i++)
        add_array(known, other.arrays[i]);
}

/* The new one may join several that were apart. */
static void add_to_groups(group_list *groups, defect_group added)
{
    size_t kept = 0;
    for (size_t i = 0; i < groups->count; i++) {
        if (are_one_bug(&groups->items[i], &added)) {
            merge_groups(&groups->items[i], &added);
            added = groups->items[i];
        } else {
            groups->items[kept++] = groups->items[i];
        }
    }
    groups->count = kept;
    (void)LIST_PUSH(groups, added);
}

static void add_defect(const launch_text *launch, const defect *found, const code_place lines[2],
                       group_list *groups)
{
    defect_group group = {.all = *found, .lines = {lines[0], lines[1]}};
    /* The thread that finds that it took the last ticket may reset the counter. */
    if (found->is_reset &&
        (lines[1].line == 0 || value_flow_tests_ticket_at(&launch->tokens, &lines[1])))
        return;
    if (defect_is_race(found)) {
        if (is_guess(launch->log, found->launch, found->first, found->second) ||
            is_guess(launch->log, found->launch, found->second, found->first) ||
            is_harmless(launch, &lines[0], found->first, &lines[1], found->second) ||
            is_harmless(launch, &lines[1], found->second, &lines[0], found->first))
            return;
        const char *rule = defect_rule(found->kind);
        group.is_allowed =
            is_allowed_at(launch, &lines[0], rule) || is_allowed_at(launch, &lines[1], rule);
    }
    add_place(&group, &lines[0]);
    add_place(&group, &lines[1]);
    add_array(&group, found->array.name);
    add_to_groups(groups, group);
}

static void group_launch(const check_subject *subject, size_t index, group_list *groups)
{
    const defect_log *log = subject->log;
    const defect *chosen[MOST_DEFECTS];
    uint32_t codes[2 * MOST_DEFECTS];
    size_t count = 0;
    for (const defect *found = log->defects; found < log->defects + log->defect_count; found++) {
        if (found->launch != index || !is_worth_telling(log, found))
            continue;
        codes[2 * count] = found->first.code;
        codes[2 * count + 1] = found->second.code;
        chosen[count++] = found;
    }
    if (count == 0)
        return;
    byte_span image = subject->kernels[index].image;
    launch_text launch = {.source = subject->source, .log = log};
    bool has_text = kernel_text_read(image, &launch.tokens) == WW_OK;
    code_place *lines = has_text ? calloc(2 * count, sizeof *lines) : NULL;
    if (lines)
        source_lines_find(image, codes, 2 * count, lines);
    for (size_t i = 0; i < count; i++) {
        if (lines)
            add_defect(&launch, chosen[i], &lines[2 * i], groups);
        else
            add_to_groups(groups, (defect_group){.all = *chosen[i]});
    }
    free(lines);
    tokens_free(&launch.tokens);
}

/* A read that only came too early is a race, and not also a read of what is never written. An
 * index that leaves its row is one bug, also where it leaves the last row. So is a race that is
 * both within a warp and between warps. */
static bool may_follow(defect_kind asked, defect_kind cause)
{
    static const defect_kind pairs[][2] = {{DEFECT_UNWRITTEN, DEFECT_SHARED_RACE},
                                           {DEFECT_UNWRITTEN_GLOBAL, DEFECT_GLOBAL_RACE},
                                           {DEFECT_OUT_OF_BOUNDS, DEFECT_BAD_SUBSCRIPT},
                                           {DEFECT_SHARED_LANE_RACE, DEFECT_SHARED_RACE},
                                           {DEFECT_GLOBAL_LANE_RACE, DEFECT_GLOBAL_RACE}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == asked && pairs[i][1] == cause)
            return true;
    return false;
}

static bool is_explained_by(const defect_group *asked, const defect_group *cause)
{
    return may_follow(asked->all.kind, cause->all.kind) && !cause->is_allowed &&
           cause->all.launch == asked->all.launch && has_array(cause, asked->all.array.name) &&
           share_line(asked, cause);
}

static void drop_consequences(group_list *groups)
{
    for (size_t i = groups->count; i-- > 0;) {
        bool is_explained = false;
        for (size_t j = 0; j < groups->count; j++)
            is_explained |= is_explained_by(&groups->items[i], &groups->items[j]);
        if (is_explained)
            groups->items[i] = groups->items[--groups->count];
    }
}

static int compare_groups(const void *first, const void *second)
{
    const defect_group *one = first;
    const defect_group *other = second;
    int order = (int)defect_severity(one->all.kind) - (int)defect_severity(other->all.kind);
    order = order ? order : (int)one->all.launch - (int)other->all.launch;
    order = order ? order : one->lines[0].line - other->lines[0].line;
    return order ? order : (int)one->all.first.code - (int)other->all.first.code;
}

void defect_groups_make(const check_subject *subject, group_list *groups)
{
    for (size_t kernel = 0; kernel < subject->kernel_count; kernel++)
        group_launch(subject, kernel, groups);
    drop_consequences(groups);
    if (groups->count > 0)
        qsort(groups->items, groups->count, sizeof *groups->items, compare_groups);
}
