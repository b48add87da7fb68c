/* Wording conflicts over memory, with one finding for each wait that is missing. */
#include "program/check/stream_findings.h"

typedef struct placed_use {
    const memory_use *use;
    const code_place *call; /* or the host's access */
    code_place access;      /* in the kernel; otherwise the same */
} placed_use;

static placed_use place_use(host_places *known, const memory_use *use)
{
    placed_use placed = {.use = use, .call = host_places_at(known, use->site)};
    if (use->kernel > 0) {
        const logged_kernel *kernel = &known->log->kernels[use->kernel - 1];
        byte_span image = {known->log->modules + kernel->image_offset_bytes, kernel->image_bytes};
        source_lines_find(image, &use->code, 1, &placed.access);
    }
    if (placed.access.line == 0)
        placed.access = *placed.call;
    return placed;
}

/* As in "scale, launched on line 20," or "cudaMemcpyAsync() on line 21". */
static void tell_work(const program_log *log, const placed_use *work, const code_place *beside,
                      text *message)
{
    place_words call = place_words_of(work->call, beside);
    if (work->use->kernel > 0)
        text_printf(message, "%s, launched %s,", log->kernels[work->use->kernel - 1].name,
                    call.text);
    else
        text_printf(message, "%s() %s", log->sites[work->use->site].call, call.text);
}

static void add_missing_wait(host_places *known, const stream_conflict *conflict, const char *array,
                             finding_list *findings)
{
    placed_use work = place_use(known, &conflict->first);
    const code_place *host = host_places_at(known, conflict->second.site);
    text message = {0};
    text_printf(&message, "the host %s byte %zu of %s, which ", access_verb(conflict->second.kind),
                conflict->offset_bytes, array);
    tell_work(known->log, &work, host, &message);
    finding described = finding_at("missing-wait", SEVERITY_ERROR,
                                   code_place_file(host, known->source), host->line);
    described.other_line = work.call->line;
    described.array = array;
    findings_add(findings, described,
                 "%s %s, and the program has not waited for that\nqueued work runs later: call "
                 "cudaStreamSynchronize() or cudaDeviceSynchronize() first",
                 text_string(&message), access_verb(conflict->first.kind));
    text_free(&message);
}

static void add_race(host_places *known, const stream_conflict *conflict, const char *array,
                     check_report *report)
{
    placed_use first = place_use(known, &conflict->first);
    placed_use second = place_use(known, &conflict->second);
    const code_place *places[] = {&first.access, &second.access, first.call, second.call};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!host_places_allow(known, places[i], "global-race"))
            continue;
        report->allowed_races++;
        findings_note(&report->findings,
                      "a race between streams is allowed by a comment: %s at %s:%d", array,
                      places[i]->file, places[i]->line);
        return;
    }
    text message = {0};
    tell_work(known->log, &first, &first.access, &message);
    text_printf(&message, " %s byte %zu of %s, which ", access_verb(conflict->first.kind),
                conflict->offset_bytes, array);
    tell_work(known->log, &second, &first.access, &message);
    text_printf(&message, " %s", access_verb(conflict->second.kind));
    if (second.use->kernel > 0)
        text_printf(&message, " %s", place_words_of(&second.access, &first.access).text);
    finding described =
        finding_at("global-race", SEVERITY_ERROR, code_place_file(&first.access, known->source),
                   first.access.line);
    described.other_line = second.access.line;
    described.array = array;
    findings_add(&report->findings, described,
                 "%s in another stream, with nothing to order them\nuse one stream for both, or "
                 "order them with cudaEventRecord() and cudaStreamWaitEvent()",
                 text_string(&message));
    text_free(&message);
}

static bool is_same_line(host_places *known, uint32_t site, uint32_t other_site)
{
    return code_places_equal(host_places_at(known, site), host_places_at(known, other_site));
}

/* One wait would mend all that the host does to an array, or with one piece of work. Between
 * streams, one would mend all that two calls do, or all that one call meets in an array. */
static bool are_one_bug(host_places *known, const stream_conflict *one,
                        const stream_conflict *other)
{
    if (one->second.is_by_host != other->second.is_by_host)
        return false;
    const tracked_allocation *arrays = known->log->registry.items;
    bool is_same_array = arrays[one->allocation].site == arrays[other->allocation].site;
    bool shares_first = is_same_line(known, one->first.site, other->first.site);
    bool shares_second = is_same_line(known, one->second.site, other->second.site);
    if (one->second.is_by_host)
        return shares_first || shares_second;
    bool first_is_second = is_same_line(known, one->first.site, other->second.site);
    bool second_is_first = is_same_line(known, one->second.site, other->first.site);
    return (shares_first && shares_second) || (first_is_second && second_is_first) ||
           (is_same_array && (shares_first || shares_second || first_is_second || second_is_first));
}

void stream_findings_add(host_places *known, check_report *report)
{
    const stream_history *streams = &known->log->streams;
    for (size_t i = 0; i < streams->conflict_count; i++) {
        const stream_conflict *conflict = &streams->conflicts[i];
        size_t same = 0;
        while (same < i && !are_one_bug(known, &streams->conflicts[same], conflict))
            same++;
        if (same < i)
            continue;
        place_words array =
            host_places_name_allocation(known, conflict->allocation, "an allocation");
        if (conflict->second.is_by_host)
            add_missing_wait(known, conflict, array.text, &report->findings);
        else
            add_race(known, conflict, array.text, report);
    }
}
