/* The checker's bugs as a result's findings. */
#include "check/wording.h"

#include <string.h>

static int rank_of(const defect *found)
{
    const char *severity = defect_severity(found->kind);
    return string_equal(severity, "error") ? 0 : string_equal(severity, "warning") ? 1 : 2;
}

static int compare_groups(const void *first, const void *second)
{
    const defect_group *one = first;
    const defect_group *other = second;
    int order = rank_of(&one->all) - rank_of(&other->all);
    order = order ? order : (int)one->all.launch - (int)other->all.launch;
    order = order ? order : one->lines[0].line - other->lines[0].line;
    return order ? order : (int)one->all.first.code - (int)other->all.first.code;
}

static void add_finding(const defect_log *log, const defect_group *group, const char *path,
                        json_t *result)
{
    const defect *found = &group->all;
    text message = {0};
    finding described = defect_describe(group, log, &message);
    const char *file = group->lines[0].file;
    described.file = !described.line || string_equal(file, basename(path)) ? path : file;
    result_add_finding(result, described, "%s", text_string(&message));
    text_free(&message);

    const json_t *findings = result_at(result, "findings");
    json_t *added = json_array_get(findings, json_array_size(findings) - 1);
    const launch_shape *shape = &log->layout.launches[found->launch].shape;
    result_set(added, "array", result_string(found->array.name[0] ? found->array.name : NULL));
    if (found->kind == DEFECT_TRAFFIC)
        return;
    bool has_index = found->array.name[0] && !defect_is_of_scalar(found);
    result_set(added, "index",
               has_index ? json_integer(defect_index(found, found->offset_bytes)) : json_null());
    result_set(added, "thread", defect_coordinates(found->first.thread, shape->block));
    result_set(added, "block", defect_coordinates(found->block, shape->grid));
    result_set(added, "count", json_integer((json_int_t)found->count));
    if (defect_is_race(found) || group->lines[1].line > 0)
        result_set(added, "other_line", json_integer(group->lines[1].line));
    if (defect_is_race(found)) {
        result_set(added, "other_thread", defect_coordinates(found->second.thread, shape->block));
        result_set(added, "other_block", defect_coordinates(found->other_block, shape->grid));
    }
}

static void add_allowed(const group_list *groups, json_t *result)
{
    text places = {0};
    size_t count = 0;
    for (const defect_group *group = groups->items; group < groups->items + groups->count; group++)
        if (group->is_allowed)
            text_printf(&places, "%s%s at %s:%d", count++ > 0 ? ", " : "", group->all.array.name,
                        group->lines[0].file, group->lines[0].line);
    if (count > 0) {
        result_set(result, "allowed_races", json_integer((json_int_t)count));
        result_note(result, "%zu race%s allowed by a comment: %s", count,
                    count == 1 ? " is" : "s are", text_string(&places));
    }
    text_free(&places);
}

bool checker_add_findings(const checker *ran, const source_input *source, bool with_advice,
                          json_t *result)
{
    group_list groups = defects_group(ran, source, with_advice);
    bool has_strays = false;
    if (groups.count > 0) {
        qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
        add_allowed(&groups, result);
    }
    for (size_t i = 0; i < groups.count; i++) {
        has_strays |= defect_is_stray_access(groups.items[i].all.kind);
        if (!groups.items[i].is_allowed)
            add_finding(ran->log, &groups.items[i], source->path, result);
    }
    if (ran->log && ran->log->has_more_defects)
        result_note(result, "there are more defects than are listed");
    if (ran->log && ran->log->has_doubtful_defect)
        result_note(result, "some accesses were not judged, as their index may differ on a GPU: %s",
                    ran->log->undefined);
    if (ran->log && ran->log->lacks_race_memory)
        result_note(result, "there was too little memory to look for every race");
    free(groups.items);
    return has_strays;
}
