/* The checker's defects as findings. */
#include "check/findings.h"

#include "check/grouping.h"
#include "check/wording.h"

static int compare_groups(const void *first, const void *second)
{
    const defect_group *one = first;
    const defect_group *other = second;
    int order = (int)defect_severity(one->all.kind) - (int)defect_severity(other->all.kind);
    order = order ? order : (int)one->all.launch - (int)other->all.launch;
    order = order ? order : one->lines[0].line - other->lines[0].line;
    return order ? order : (int)one->all.first.code - (int)other->all.first.code;
}

static void add_allowed(const group_list *groups, check_report *report)
{
    text places = {0};
    size_t count = 0;
    FOR_EACH (const defect_group, group, *groups)
        if (group->is_allowed)
            text_printf(&places, "%s%s at %s:%d", count++ > 0 ? ", " : "", group->all.array.name,
                        group->lines[0].file, group->lines[0].line);
    report->allowed_races = count;
    if (count > 0)
        findings_note(&report->findings, "%zu race%s allowed by a comment: %s", count,
                      count == 1 ? " is" : "s are", text_string(&places));
    text_free(&places);
}

void checker_report(const checker *ran, const source_input *source, bool with_advice,
                    check_report *report)
{
    group_list groups = defects_group(ran, source, with_advice);
    finding_list *findings = &report->findings;
    if (groups.count > 0) {
        qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
        add_allowed(&groups, report);
    }
    for (size_t i = 0; i < groups.count; i++) {
        report->has_strays |= defect_is_stray_access(groups.items[i].all.kind);
        if (!groups.items[i].is_allowed)
            defect_add_finding(&groups.items[i], ran->log, source->path, findings);
    }
    if (ran->log && ran->log->has_more_defects)
        findings_note(findings, "there are more defects than are listed");
    if (ran->log && ran->log->has_doubtful_defect)
        findings_note(findings,
                      "some accesses were not judged, as their index may differ on a GPU: %s",
                      ran->log->undefined);
    if (ran->log && ran->log->lacks_race_memory)
        findings_note(findings, "there was too little memory to look for every race");
    free(groups.items);
}

void check_report_publish(check_report *report, command_context *context)
{
    if (report->allowed_races > 0)
        result_set(context->result, "allowed_races",
                   json_integer((json_int_t)report->allowed_races));
    findings_extend(&context->findings, &report->findings);
    findings_free(&report->findings);
}
