/* Makes every chain of rewrites, in every form, with no search and no verification.
 *
 *     rewrite_files JOB.cu FILE...
 *
 * The files' kernels have the name and the parameters of the job's, whose recipe gives the launch.
 * Each outcome is a line of JSON. */
#include "load/compile_and_bind.h"
#include "rewrite/rewrite.h"
#include "runtime/device.h"

#include <stdio.h>

static json_t *describe_launch(const launch_formula *launch)
{
    if (!launch->is_set)
        return json_null();
    json_t *axes = json_array();
    for (int i = 0; i < 3; i++)
        json_array_append_new(axes,
                              json_pack("[i, s, i, i, b]", launch->block[i], launch->grid[i].extent,
                                        launch->grid[i].per_block, launch->grid[i].most_blocks,
                                        launch->grid[i].is_kept));
    return axes;
}

static void print_outcome(const rewrite_subject *subject, const char *chain, unsigned form,
                          const rewrite_outcome *outcome, const rewritten *file)
{
    static const char *const verdicts[] = {"unsuited", "declined", "made"};
    json_t *line =
        json_pack("{s:s, s:s, s:i, s:s, s:s, s:i, s:s, s:o, s:b}", "file", subject->source.path,
                  "chain", chain, "form", form, "verdict", verdicts[outcome->verdict], "words",
                  outcome->words, "line", outcome->line, "source", text_string(&file->source),
                  "launch", describe_launch(&file->launch), "reorders", file->reorders);
    json_dumpf(line, stdout, 0);
    putchar('\n');
    json_decref(line);
}

static void extend(const rewrite_subject *subject, const rewritten *file, rewrite_kind first,
                   const char *chain)
{
    for (rewrite_kind kind = first; kind < REWRITE_COUNT; kind++) {
        char longer[NAME_BYTES];
        FORMAT(longer, "%s%s%s", chain, *chain ? " " : "", rewrite_table[kind].name);
        for (unsigned form = 1; form <= rewrite_table[kind].form_count; form++) {
            rewritten next = {.launch = file->launch, .reorders = file->reorders};
            text_append(&next.source, file->source.data, file->source.size);
            rewrite_outcome outcome = rewrite_apply(subject, kind, form, &next);
            if (outcome.verdict == REWRITE_MADE || !*chain)
                print_outcome(subject, longer, form, &outcome, &next);
            if (outcome.verdict == REWRITE_MADE)
                extend(subject, &next, kind + 1, longer);
            text_free(&next.source);
        }
    }
}

static ww_status rewrite_files(char **paths, loaded_job *loaded)
{
    device_info device;
    command_request typed = {0};
    WW_TRY(device_find("cpu", &device, NULL));
    WW_TRY(loaded_job_read(paths[0], &typed, loaded));
    WW_TRY(loaded_job_build(loaded, &device));
    while (*++paths) {
        rewritten file = {0};
        WW_TRY(file_read(*paths, SOURCE_LIMIT_BYTES, &file.source));
        rewrite_subject subject = {
            .source = loaded->request.source, .work = &loaded->work, .multiprocessors = 1};
        subject.source.path = *paths;
        subject.source.contents = text_span(&file.source);
        rewrite_subject_read(&subject);
        extend(&subject, &file, 0, "");
        rewrite_subject_free(&subject);
        text_free(&file.source);
    }
    return WW_OK;
}

int main(int count, char **words)
{
    static loaded_job loaded;
    ww_status status =
        count > 1 ? rewrite_files(words + 1, &loaded) : FAIL(WW_ERROR_ARGUMENT, "name a job");
    if (status != WW_OK)
        fprintf(stderr, "%s\n", ww_last_error());
    loaded_job_free(&loaded);
    return status != WW_OK;
}
