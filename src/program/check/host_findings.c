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
static void tell_failure(host_places *known, const host_defect *found, text *message)
{
    if (found->kind == HOST_FAILED_KERNEL)
        text_add(message, "the kernel");
    else if (is_launch(known->log, found))
        text_add(message, "the launch");
    else
        text_add(message, host_places_name_call(known, found->site).text);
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
    tell_failure(known, found, &message);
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

/* The allocation that a defect is about, and the call that made or freed it. */
typedef struct array_words {
    place_words name;
    const char *call;
    place_words place;
    int line;
} array_words;

static array_words describe_array(host_places *known, const host_defect *found, uint32_t site)
{
    return (array_words){host_places_name_allocation(known, found->allocation, "an allocation"),
                         known->log->sites[site].call,
                         host_places_tell(known, site, host_places_at(known, found->site)),
                         host_places_at(known, site)->line};
}

static array_words describe_origin(host_places *known, const host_defect *found)
{
    return describe_array(known, found, known->log->registry.items[found->allocation].site);
}

static finding error_about(host_places *known, const host_defect *found, const char *rule,
                           const array_words *array)
{
    finding described = finding_of(known, found, rule, SEVERITY_ERROR);
    described.array = array->name.text;
    described.other_line = array->line;
    return described;
}

static bool add_use_after_free(host_places *known, const host_defect *found, finding_list *findings)
{
    const program_log *log = known->log;
    array_words freed =
        describe_array(known, found, log->registry.items[found->allocation].freed_site);
    finding described = error_about(known, found, "use-after-free", &freed);
    place_words call = host_places_name_call(known, found->site);
    if (string_starts(call.text, "cudaFree") &&
        string_is_any(freed.call, "cudaDeviceReset cudaThreadExit")) {
        described.severity = SEVERITY_WARNING;
        findings_add(findings, described,
                     "%s is given %s, which %s() has already freed %s\nthe call fails and does "
                     "no harm: reset the device last, after any destructors, or not at all",
                     call.text, freed.name.text, freed.call, freed.place.text);
        return false;
    }
    bool is_call = found->kind == HOST_FREED_ARGUMENT;
    findings_add(findings, described,
                 "%s %s %s, which was freed %s\nfree it once, after its last use",
                 is_call ? call.text : "the host", is_call ? "is given" : "uses", freed.name.text,
                 freed.place.text);
    return true;
}

static bool add_device_pointer(host_places *known, const host_defect *found, finding_list *findings)
{
    array_words made = describe_origin(known, found);
    findings_add(
        findings, error_about(known, found, "device-pointer", &made),
        "the host uses %s, which is device memory from %s() %s\ncopy it with cudaMemcpy(), "
        "or allocate it with cudaMallocManaged()",
        made.name.text, made.call, made.place.text);
    return true;
}

static bool add_wrong_free(host_places *known, const host_defect *found, finding_list *findings)
{
    array_words made = describe_origin(known, found);
    findings_add(findings, error_about(known, found, "device-pointer", &made),
                 "the host reads the word before %s, as free() and delete do, but %s is from %s() "
                 "%s\nfree it with cudaFree(), or with cudaFreeHost() if it is pinned",
                 made.name.text, made.name.text, made.call, made.place.text);
    return true;
}

static bool add_copy_overrun(host_places *known, const host_defect *found, finding_list *findings)
{
    findings_add(findings, finding_of(known, found, "out-of-bounds", SEVERITY_ERROR),
                 "%s %s\nmalloc() and copies count bytes, while new[] and a vector count elements",
                 host_places_name_call(known, found->site).text, found->reason);
    return false;
}

/* An array may begin with that address by chance, so the source must agree. */
static bool add_copy_of_pointer(host_places *known, const host_defect *found,
                                finding_list *findings)
{
    unsigned position = string_starts(found->reason, "writes") ? 1 : 2;
    place_words pointer = host_places_name_addressed(known, found->site, position);
    if (pointer.text[0])
        findings_add(findings, finding_of(known, found, "out-of-bounds", SEVERITY_ERROR),
                     "%s %s at &%s, where only the address of the array is stored\npass the "
                     "array's own address, with no &",
                     host_places_name_call(known, found->site).text, found->reason, pointer.text);
    return false;
}

/* The ending has a line only for a fault in the program's own code. */
static bool add_crash(host_places *known, const host_defect *found, finding_list *findings)
{
    const code_place *place = host_places_at(known, found->site);
    if (place->line > 0 && found->error[0])
        findings_note(findings,
                      "it crashed in %s() at %s:%d, so a host pointer there is probably wrong, or "
                      "its array too small",
                      found->error, place->file, place->line);
    else if (place->line > 0)
        findings_note(findings, "the last of its own lines to run was %s:%d", place->file,
                      place->line);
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
    array_words made = describe_origin(known, found);
    finding described = error_about(known, found, "uninitialised-global", &made);
    if (!host_places_allow(known, host_places_at(known, found->site), described.rule))
        findings_add(findings, described,
                     "%s reads %s of %s, which nothing has written\nset it first; an output is "
                     "read too unless beta is 0\n%s is from %s() %s",
                     host_places_name_call(known, found->site).text, found->reason, made.name.text,
                     made.name.text, made.call, made.place.text);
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
    [HOST_FAILED_CALL] = add_failed_call,         [HOST_FAILED_KERNEL] = add_failed_kernel,
    [HOST_FREED_ARGUMENT] = add_use_after_free,   [HOST_FREED_ACCESS] = add_use_after_free,
    [HOST_DEVICE_ACCESS] = add_device_pointer,    [HOST_WRONG_FREE] = add_wrong_free,
    [HOST_COPY_OVERRUN] = add_copy_overrun,       [HOST_UNWRITTEN_RESULT] = add_unwritten_result,
    [HOST_EARLY_CLOCK] = add_early_clock,         [HOST_UNWRITTEN_OPERAND] = add_unwritten_operand,
    [HOST_COPY_OF_POINTER] = add_copy_of_pointer, [HOST_CRASH] = add_crash};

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
