/* Wording the defects of a program's host code. */
#include "program/check/host_findings.h"

#include "check/wording.h"

#include <inttypes.h>

static finding finding_of(host_places *known, const host_defect *found, const char *rule,
                          finding_severity severity)
{
    const code_place *place = host_places_at(known, found->site);
    return finding_at(rule, severity, code_place_file(place, known->source), place->line);
}

static bool is_unasked(host_places *known, const host_defect *found)
{
    return !found->is_asked && host_places_drops_result(known, found->site);
}

static bool is_launch(const program_log *log, const host_defect *found)
{
    return log->sites[found->site].line > 0;
}

/* As in "the launch fails with cudaErrorInvalidValue (3 times): the reason". */
static void tell_failure(const program_log *log, const host_defect *found, text *message)
{
    if (found->kind == HOST_FAILED_KERNEL)
        text_add(message, "the kernel");
    else if (is_launch(log, found))
        text_add(message, "the launch");
    else
        text_printf(message, "%s()", log->sites[found->site].call);
    text_printf(message, " fails with %s", found->error);
    if (found->count > 1)
        text_printf(message, " (%" PRIu64 " times)", found->count);
    if (found->reason[0])
        text_printf(message, ": %s", found->reason);
}

/* One that the program asks about is its own affair, but the reason may help. */
static bool add_failure(host_places *known, const host_defect *found, bool is_ignored,
                        const char *remedy, finding_list *findings)
{
    text message = {0};
    tell_failure(known->log, found, &message);
    finding described = finding_of(known, found, "failed-call", SEVERITY_ERROR);
    described.severity = is_ignored ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (is_ignored)
        findings_add(findings, described, "%s\n%s", text_string(&message), remedy);
    else if (found->kind == HOST_FAILED_KERNEL)
        findings_add(findings, described,
                     "%s\nthe rest of it did not run, and every later call fails too",
                     text_string(&message));
    else
        findings_note(findings, "%s, %s",
                      place_words_of(host_places_at(known, found->site), &(code_place){0}).text,
                      text_string(&message));
    text_free(&message);
    return is_ignored;
}

static bool add_failed_call(host_places *known, const host_defect *found, finding_list *findings)
{
    return add_failure(known, found, is_unasked(known, found),
                       is_launch(known->log, found)
                           ? "the kernel never runs, and the program never asks: call "
                             "cudaGetLastError() after each launch"
                           : "the program never asks: test what each call returns",
                       findings);
}

/* The checker stops a kernel at a bug that a GPU would fault or hang on, and reports that bug. */
static bool add_failed_kernel(host_places *known, const host_defect *found, finding_list *findings)
{
    const program_log *log = known->log;
    for (size_t i = 0; i < log->kernel_log.defect_count; i++) {
        defect_kind kind = log->kernel_log.defects[i].kind;
        if (kind == DEFECT_DEADLOCK || (defect_is_stray_access(kind) && log->has_stopped_kernel)) {
            findings_note(findings,
                          "the kernel that is launched %s could not go on, so every later call "
                          "fails with %s",
                          place_words_of(host_places_at(known, found->site), &(code_place){0}).text,
                          found->error);
            return false;
        }
    }
    bool is_ignored = !found->is_asked;
    for (size_t i = 0; i < log->host_defect_count; i++)
        if (log->host_defects[i].kind == HOST_CALL_AFTER_FAULT)
            is_ignored = is_ignored && is_unasked(known, &log->host_defects[i]);
    return add_failure(known, found, is_ignored,
                       "every later call fails too, and the program never asks: test what "
                       "cudaDeviceSynchronize() returns",
                       findings);
}

static bool add_use_after_free(host_places *known, const host_defect *found, finding_list *findings)
{
    const program_log *log = known->log;
    const code_place *freed =
        host_places_at(known, log->registry.items[found->allocation].freed_site);
    place_words array = host_places_name_allocation(known, found->allocation, "an allocation");
    finding described = finding_of(known, found, "use-after-free", SEVERITY_ERROR);
    described.array = array.text;
    described.other_line = freed->line;
    bool is_call = found->kind == HOST_FREED_ARGUMENT;
    const char *freer = log->sites[log->registry.items[found->allocation].freed_site].call;
    if (string_starts(log->sites[found->site].call, "cudaFree") &&
        (string_equal(freer, "cudaDeviceReset") || string_equal(freer, "cudaThreadExit"))) {
        described.severity = SEVERITY_WARNING;
        findings_add(findings, described,
                     "%s() is given %s, which %s() has already freed %s\nthe call fails and does "
                     "no harm: reset the device last, after any destructors, or not at all",
                     log->sites[found->site].call, array.text, freer,
                     place_words_of(freed, host_places_at(known, found->site)).text);
        return false;
    }
    findings_add(
        findings, described, "%s%s %s, which was freed %s\nfree it once, after its last use",
        is_call ? log->sites[found->site].call : "the host", is_call ? "() is given" : " uses",
        array.text, place_words_of(freed, host_places_at(known, found->site)).text);
    return true;
}

static bool add_device_pointer(host_places *known, const host_defect *found, finding_list *findings)
{
    uint32_t site = known->log->registry.items[found->allocation].site;
    const code_place *made = host_places_at(known, site);
    place_words array = host_places_name_allocation(known, found->allocation, "an allocation");
    finding described = finding_of(known, found, "device-pointer", SEVERITY_ERROR);
    described.array = array.text;
    described.other_line = made->line;
    findings_add(
        findings, described,
        "the host uses %s, which is device memory from %s() %s\ncopy it with cudaMemcpy(), "
        "or allocate it with cudaMallocManaged()",
        array.text, known->log->sites[site].call,
        place_words_of(made, host_places_at(known, found->site)).text);
    return true;
}

static bool add_wrong_free(host_places *known, const host_defect *found, finding_list *findings)
{
    uint32_t site = known->log->registry.items[found->allocation].site;
    const code_place *made = host_places_at(known, site);
    place_words array = host_places_name_allocation(known, found->allocation, "an allocation");
    finding described = finding_of(known, found, "device-pointer", SEVERITY_ERROR);
    described.array = array.text;
    described.other_line = made->line;
    findings_add(findings, described,
                 "the host reads the word before %s, as free() and delete do, but %s is from %s() "
                 "%s\nfree it with cudaFree(), or with cudaFreeHost() if it is pinned",
                 array.text, array.text, known->log->sites[site].call,
                 place_words_of(made, host_places_at(known, found->site)).text);
    return true;
}

static bool add_copy_overrun(host_places *known, const host_defect *found, finding_list *findings)
{
    findings_add(findings, finding_of(known, found, "out-of-bounds", SEVERITY_ERROR),
                 "%s() %s\nmalloc() and copies both count bytes: multiply by sizeof",
                 known->log->sites[found->site].call, found->reason);
    return false;
}

/* It is no bug if the host ignores those bytes, and that is not seen. A failed call, or a kernel
 * that could not go on, is the likelier cause and has its own finding. */
static bool add_unwritten_result(host_places *known, const host_defect *found,
                                 finding_list *findings)
{
    for (const host_defect *earlier = known->log->host_defects; earlier < found; earlier++)
        if (earlier->kind == HOST_FAILED_CALL || earlier->kind == HOST_FAILED_KERNEL)
            return false;
    findings_note(findings,
                  "%s, nothing has written %s that %s() takes from %s; if the host uses them, see "
                  "whether the grid covers the array",
                  place_words_of(host_places_at(known, found->site), &(code_place){0}).text,
                  found->reason, known->log->sites[found->site].call,
                  host_places_name_allocation(known, found->allocation, "an allocation").text);
    return false;
}

/* After a failed call that nothing saw, that is the likely cause, and has its own finding. */
static bool add_unwritten_operand(host_places *known, const host_defect *found,
                                  finding_list *findings)
{
    const program_log *log = known->log;
    for (const host_defect *earlier = log->host_defects; earlier < found; earlier++)
        if (earlier->kind == HOST_FAILED_CALL && is_unasked(known, earlier))
            return false;
    uint32_t site = log->registry.items[found->allocation].site;
    const code_place *made = host_places_at(known, site);
    const code_place *place = host_places_at(known, found->site);
    place_words array = host_places_name_allocation(known, found->allocation, "an allocation");
    finding described = finding_of(known, found, "uninitialised-global", SEVERITY_ERROR);
    described.array = array.text;
    described.other_line = made->line;
    if (!host_places_allow(known, place, described.rule))
        findings_add(findings, described,
                     "%s() reads %s of %s, which nothing has written\nset it first; an output is "
                     "read too unless beta is 0\n%s is from %s() %s",
                     log->sites[found->site].call, found->reason, array.text, array.text,
                     log->sites[site].call, place_words_of(made, place).text);
    return false;
}

static bool add_early_clock(host_places *known, const host_defect *found, finding_list *findings)
{
    const code_place *launch = host_places_at(known, found->other_site);
    const code_place *place = host_places_at(known, found->site);
    finding described = finding_of(known, found, "timer-without-wait", SEVERITY_WARNING);
    described.other_line = launch->line;
    if (!host_places_allow(known, place, described.rule))
        findings_add(findings, described,
                     "the clock is read before the launch %s has been waited for, so the time "
                     "leaves out the kernel\ncall cudaDeviceSynchronize() first, or time it with "
                     "events",
                     place_words_of(launch, place).text);
    return false;
}

/* Each returns whether later launches may have missed some data because of it. */
static bool (*const adders[])(host_places *known, const host_defect *found,
                              finding_list *findings) = {
    [HOST_FAILED_CALL] = add_failed_call,       [HOST_FAILED_KERNEL] = add_failed_kernel,
    [HOST_FREED_ARGUMENT] = add_use_after_free, [HOST_FREED_ACCESS] = add_use_after_free,
    [HOST_DEVICE_ACCESS] = add_device_pointer,  [HOST_WRONG_FREE] = add_wrong_free,
    [HOST_COPY_OVERRUN] = add_copy_overrun,     [HOST_UNWRITTEN_RESULT] = add_unwritten_result,
    [HOST_EARLY_CLOCK] = add_early_clock,       [HOST_UNWRITTEN_OPERAND] = add_unwritten_operand};

/* Sites differ by their callers too. */
static bool is_repeat(host_places *known, const host_defect *found)
{
    for (const host_defect *earlier = known->log->host_defects; earlier < found; earlier++)
        if (earlier->kind == found->kind && earlier->is_asked == found->is_asked &&
            string_equal(earlier->error, found->error) &&
            code_places_equal(host_places_at(known, earlier->site),
                              host_places_at(known, found->site)))
            return true;
    return false;
}

uint64_t host_findings_add(host_places *known, finding_list *findings)
{
    const program_log *log = known->log;
    uint64_t sound_launches = UINT64_MAX;
    for (const host_defect *found = log->host_defects;
         found < log->host_defects + log->host_defect_count; found++)
        if (adders[found->kind] && !is_repeat(known, found) &&
            adders[found->kind](known, found, findings))
            sound_launches = smaller(sound_launches, found->launches_before);
    return sound_launches;
}
