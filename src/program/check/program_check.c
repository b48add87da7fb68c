/* Making the log of a program's check, and reading it. */
#include "program/check/program_check.h"

#include "program/check/host_findings.h"
#include "program/check/kernel_findings.h"
#include "program/check/stream_findings.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

ww_status program_check_create(double budget_s, program_check *check)
{
    int descriptor = memfd_create("warpwatch-check", MFD_CLOEXEC);
    program_log *log = descriptor >= 0 && ftruncate(descriptor, (off_t)PROGRAM_LOG_BYTES) == 0
                           ? program_log_map(descriptor)
                           : NULL;
    if (!log) {
        set_error("cannot reserve addresses for the check: %s\n  `ulimit -v` and `ulimit -f` "
                  "must be unlimited",
                  strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return WW_ERROR_MEMORY;
    }
    log->budget_s = budget_s;
    log->site_count = 1;
    log->registry.room_bytes = PROGRAM_LOG_BYTES - offsetof(program_log, registry);
    *check = (program_check){descriptor, log};
    return WW_OK;
}

void program_check_free(program_check *check)
{
    if (check->log) {
        munmap(check->log, PROGRAM_LOG_BYTES);
        close(check->descriptor);
    }
    *check = (program_check){0};
}

program_coverage program_check_coverage(const program_check *check)
{
    const program_log *log = check->log;
    uint32_t running = log->running_kernel;
    return (program_coverage){.launches = log->kernel_log.steps_begun,
                              .launches_checked = log->launches_checked,
                              .blocks = log->kernel_log.blocks_begun,
                              .blocks_checked = log->kernel_log.blocks_checked,
                              .running = running ? log->kernels[running - 1].name : NULL};
}

/* What even a check of every block says nothing about. */
static json_t *list_unseen(const program_log *log)
{
    json_t *unseen = json_pack("[s, s]", "its results", "other inputs");
    if (log->kernel_log.uses_heap)
        json_array_append_new(unseen, json_string("kernels' memory from malloc"));
    if (log->kernel_log.lacks_race_memory || log->registry.lacks_room)
        json_array_append_new(unseen, json_string("some races"));
    if (log->kernel_log.has_doubtful_defect)
        json_array_append_new(unseen, json_string("some indices"));
    if (log->has_unchecked_process)
        json_array_append_new(unseen, json_string("its other processes"));
    return unseen;
}

json_t *program_check_describe(const program_check *check)
{
    program_coverage covered = program_check_coverage(check);
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:o}", "blocks_checked",
                     (json_int_t)covered.blocks_checked, "blocks", (json_int_t)covered.blocks,
                     "launches_begun", (json_int_t)covered.launches, "launches",
                     (json_int_t)covered.launches, "launches_checked",
                     (json_int_t)covered.launches_checked, "unseen", list_unseen(check->log));
}

void program_check_report(const program_check *check, const source_input *source,
                          check_report *report)
{
    static const source_input on_disk = {.path = ""};
    const program_log *log = check->log;
    host_places known = {.log = log, .source = source ? source : &on_disk};
    uint64_t sound_launches = host_findings_add(&known, &report->findings);
    kernel_findings_add(&known, sound_launches, report);
    stream_findings_add(&known, report);
    kernel_findings_advise(&known, &report->findings);
    findings_sort(&report->findings);
    if (log->host_defect_count == MOST_HOST_DEFECTS ||
        log->streams.conflict_count == MOST_CONFLICTS)
        findings_note(&report->findings, "there are more defects than are listed");
    if (log->registry.lacks_room)
        findings_note(&report->findings,
                      "the program allocates too much to follow all that it writes");
    host_places_free(&known);
}
