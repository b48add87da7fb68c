/* From the checker's defects to findings, one for each bug, and to notes on what it missed. */
#include "check/findings.h"

#include "check/defect_groups.h"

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

void check_subject_report(const check_subject *subject, check_report *report)
{
    const defect_log *log = subject->log;
    finding_list *findings = &report->findings;
    group_list groups = {0};
    defect_groups_make(subject, &groups);
    add_allowed(&groups, report);
    FOR_EACH (const defect_group, group, groups) {
        report->has_strays |= defect_is_stray_access(group->all.kind);
        if (!group->is_allowed)
            defect_add_finding(group, subject, findings);
    }
    if (log->has_more_defects)
        findings_note(findings, "there are more defects than are listed");
    if (log->has_doubtful_defect)
        findings_note(findings,
                      "some accesses were not judged, as their index may differ on a GPU: %s",
                      log->undefined);
    if (log->lacks_race_memory)
        findings_note(findings, "there was too little memory to look for every race");
    free(groups.items);
}

void checker_report(const checker *ran, const source_input *source, check_report *report)
{
    if (!ran->log)
        return;
    checked_kernel kernels[MOST_LAUNCHES];
    size_t count = ran->shared->layout.launch_count;
    for (size_t i = 0; i < count; i++)
        kernels[i] =
            (checked_kernel){ran->shared->signatures[i].name, text_span(&ran->images[i]->binary)};
    check_subject_report(&(check_subject){ran->log, source, kernels, count, NULL, NULL}, report);
}

void check_report_publish(check_report *report, command_context *context)
{
    if (report->allowed_races > 0)
        result_set(context->result, "allowed_races",
                   json_integer((json_int_t)report->allowed_races));
    findings_extend(&context->findings, &report->findings);
    findings_free(&report->findings);
}
