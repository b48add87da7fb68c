/* From the checker's defects to findings: one for each kind, line and array. */
#include "check/wording.h"

#include <string.h>

typedef LIST(defect_group) group_list;

static bool are_same_line(const code_place *first, const code_place *second)
{
    return first->line == second->line && string_equal(first->file, second->file);
}

static bool is_race(const defect *found)
{
    return found->kind == DEFECT_RACE || found->kind == DEFECT_LOCK_STEP_RACE;
}

/* Which of two racing accesses ran first is an accident. */
static bool belong_together(const defect_group *first, const defect_group *second)
{
    if (first->all.kind != second->all.kind || first->all.launch != second->all.launch ||
        !string_equal(first->all.array.name, second->all.array.name))
        return false;
    bool are_straight = are_same_line(&first->lines[0], &second->lines[0]) &&
                        are_same_line(&first->lines[1], &second->lines[1]);
    bool are_crossed = are_same_line(&first->lines[0], &second->lines[1]) &&
                       are_same_line(&first->lines[1], &second->lines[0]);
    return are_straight || are_crossed;
}

/* One sector more than needed is only an offset. */
static bool is_worth_advice(const defect *traffic)
{
    return traffic->sectors >= 2 * traffic->needed_sectors &&
           traffic->sectors >= traffic->needed_sectors + 4 * traffic->count;
}

static void add_to_groups(group_list *groups, const defect_group *added)
{
    for (defect_group *known = groups->items; known < groups->items + groups->count; known++) {
        if (belong_together(known, added)) {
            defect_merge(&known->all, &added->all);
            return;
        }
    }
    (void)LIST_PUSH(groups, *added);
}

static void group_launch(const checker *ran, size_t launch, bool with_advice, group_list *groups)
{
    const check_board *board = ran->board;
    const defect *chosen[MOST_DEFECTS];
    uint32_t codes[2 * MOST_DEFECTS];
    size_t count = 0;
    for (const defect *found = board->defects; found < board->defects + board->defect_count;
         found++) {
        if (found->launch != launch ||
            (found->kind == DEFECT_TRAFFIC && !(with_advice && is_worth_advice(found))))
            continue;
        codes[2 * count] = found->first.code;
        codes[2 * count + 1] = found->second.code;
        chosen[count++] = found;
    }
    code_place *lines = calloc(2 * count + 1, sizeof *lines);
    if (lines)
        source_lines_find(text_span(&ran->images[launch]->binary), codes, 2 * count, lines);
    for (size_t i = 0; i < count; i++) {
        defect_group group = {.all = *chosen[i]};
        if (lines)
            memcpy(group.lines, &lines[2 * i], sizeof group.lines);
        add_to_groups(groups, &group);
    }
    free(lines);
}

/* A read that only came too early is a race, and not also a read of what is never written. */
static bool is_echo(const group_list *groups, const defect_group *asked)
{
    for (const defect_group *race = groups->items; race < groups->items + groups->count; race++)
        if (asked->all.kind == DEFECT_UNWRITTEN && race->all.kind == DEFECT_RACE &&
            string_equal(race->all.array.name, asked->all.array.name) &&
            (are_same_line(&race->lines[0], &asked->lines[0]) ||
             are_same_line(&race->lines[1], &asked->lines[0])))
            return true;
    return false;
}

static int rank_of(defect_kind kind)
{
    return kind == DEFECT_TRAFFIC ? 2
                                  : kind == DEFECT_LOCK_STEP_RACE || kind == DEFECT_EARLY_RETURN ||
                                        kind == DEFECT_EXITED_LANE;
}

static int compare_groups(const void *first, const void *second)
{
    const defect_group *one = first;
    const defect_group *other = second;
    int order = rank_of(one->all.kind) - rank_of(other->all.kind);
    order = order ? order : (int)one->all.launch - (int)other->all.launch;
    order = order ? order : one->lines[0].line - other->lines[0].line;
    return order ? order : (int)one->all.first.code - (int)other->all.first.code;
}

static void add_finding(const check_board *board, const defect_group *group, const char *path,
                        json_t *result)
{
    const defect *found = &group->all;
    text message = {0};
    finding described = defect_describe(group, board, &message);
    const char *file = group->lines[0].file;
    described.file = !described.line || string_equal(file, basename(path)) ? path : file;
    result_add_finding(result, described, "%s", text_string(&message));
    text_free(&message);

    const json_t *findings = result_at(result, "findings");
    json_t *added = json_array_get(findings, json_array_size(findings) - 1);
    const launch_shape *shape = &board->layout.launches[found->launch].shape;
    result_set(added, "array", result_string(found->array.name[0] ? found->array.name : NULL));
    if (found->kind == DEFECT_TRAFFIC)
        return;
    result_set(added, "index",
               found->array.name[0] ? json_integer(defect_index(found, found->offset_bytes))
                                    : json_null());
    result_set(added, "thread", defect_coordinates(found->first.thread, shape->block));
    result_set(added, "block", defect_coordinates(found->block, shape->grid));
    result_set(added, "count", json_integer((json_int_t)found->count));
    if (is_race(found) || group->lines[1].line > 0)
        result_set(added, "other_line", json_integer(group->lines[1].line));
}

bool checker_add_findings(const checker *ran, const char *path, bool with_advice, json_t *result)
{
    group_list groups = {0};
    for (size_t launch = 0; ran->board && launch < ran->board->layout.launch_count; launch++)
        group_launch(ran, launch, with_advice, &groups);
    if (groups.count == 0)
        return false;
    qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    bool has_strays = false;
    for (const defect_group *group = groups.items; group < groups.items + groups.count; group++) {
        has_strays |=
            group->all.kind == DEFECT_OUT_OF_BOUNDS || group->all.kind == DEFECT_MISALIGNED;
        if (!is_echo(&groups, group))
            add_finding(ran->board, group, path, result);
    }
    if (ran->board->has_more_defects)
        result_note(result, "there are more defects than are listed");
    free(groups.items);
    return has_strays;
}
