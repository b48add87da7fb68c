/* Linked into the command with --wrap, this makes `--device cuda` a GPU whose kernels run on the
 * CPU and whose times come from the test.
 *
 * Each line of STAND_IN_GAINS is a factor and some words. A trial takes 1 ms, divided by the factor
 * of each line whose words all occur in its source, or among `fast-math`, `block=N;` and, if it is
 * timed with no other, `alone`. STAND_IN_CEILING is the memory's speed in bytes a second.
 *
 * If STAND_IN_REWRITE is set, the only rewrite is REWRITE_ELEMENTS, and that is its source. It
 * takes a block of 64 for each 256 of `n`, and reorders if it has that word. If it is empty, there
 * is none.
 */
#include "options/expression.h"
#include "rewrite/rewrite.h"
#include "runtime/kernel.h"
#include "source/spaces.h"
#include "trial/trial.h"

#include <string.h>

#define WRAP(function)                                                                             \
    __typeof__(function) real_##function __asm__("__real_" #function);                             \
    __typeof__(function) wrapped_##function __asm__("__wrap_" #function)

WRAP(device_find);
WRAP(device_open);
WRAP(image_compile);
WRAP(ceiling_get);
WRAP(trial_sample);
WRAP(rewrite_apply);

static const double given_time_ns = 1e6;

ww_status wrapped_device_find(const char *name, device_info *info, text *why_not_gpu)
{
    WW_TRY(real_device_find("cpu", info, why_not_gpu));
    info->is_host = string_equal(name, "cpu");
    return WW_OK;
}

/* The worker itself has to know where its kernels run. */
ww_status wrapped_device_open(const device_info *info, ww_device **device)
{
    device_info host = *info;
    host.is_host = true;
    return real_device_open(&host, device);
}

/* The source stands in for the PTX, by which the search tells one build from another. */
ww_status wrapped_image_compile(const device_info *device, const compile_request *asked,
                                kernel_image **image)
{
    WW_TRY(real_image_compile(device, asked, image));
    text_append(&(*image)->ptx, asked->source.contents.data, asked->source.contents.size);
    text_add(&(*image)->ptx, asked->fast_math ? "fast-math" : "");
    return WW_OK;
}

ww_status wrapped_ceiling_get(ww_device *device, ceiling which, bool is_fresh, double *value)
{
    (void)device, (void)is_fresh;
    if (which != CEILING_MEMORY) {
        *value = which == CEILING_LAUNCH ? 1e3 : 1e15;
        return WW_OK;
    }
    const char *given = getenv("STAND_IN_CEILING");
    if (!given)
        return FAIL(WW_ERROR_ARGUMENT, "STAND_IN_CEILING is not set");
    *value = strtod(given, NULL);
    return WW_OK;
}

static double gain_of_line(byte_span line, const text *description)
{
    double gain = strtod(span_take(&line, ' ').data, NULL);
    while (line.data) {
        byte_span word = span_take(&line, ' ');
        if (!memmem(description->data, description->size, word.data, word.size))
            return 1;
    }
    return gain;
}

static double supplied_time_ns(const job *work, bool is_alone)
{
    text description = {0};
    text_printf(&description, "%s block=%u; %s", work->images[0]->ptx.data,
                work->layout.launches[0].shape.block[0], is_alone ? "alone" : "");
    double time_ns = given_time_ns;
    for (byte_span line = {0}; span_next_line(string_span(getenv("STAND_IN_GAINS")), &line);)
        time_ns /= gain_of_line(line, &description);
    text_free(&description);
    return time_ns;
}

/* The worker still samples them, so each has to be loaded and has to run again. */
ww_status wrapped_trial_sample(trial *const *trials, size_t count, const sampling_plan *plan,
                               ww_timing *timings)
{
    WW_TRY(real_trial_sample(trials, count, plan, timings));
    for (size_t i = 0; i < count; i++) {
        ww_timing *timing = &timings[i];
        for (size_t j = 0; j < timing->samples_ns.count; j++)
            timing->samples_ns.items[j] = supplied_time_ns(trials[i]->work, count == 1);
        timing->facts.warnings[0] = '\0';
        WW_TRY(
            summarise(timing->samples_ns.items, timing->samples_ns.count, &timing->facts.time_ns));
    }
    return WW_OK;
}

rewrite_outcome wrapped_rewrite_apply(const rewrite_subject *subject, rewrite_kind kind,
                                      unsigned form, rewritten *file)
{
    const char *source = getenv("STAND_IN_REWRITE");
    if (!source)
        return real_rewrite_apply(subject, kind, form, file);
    if (kind != REWRITE_ELEMENTS || form != 1)
        return (rewrite_outcome){REWRITE_UNSUITED, "it has nothing of the kind", 0};
    if (!*source)
        return (rewrite_outcome){REWRITE_DECLINED, "the test has none", 0};
    text_clear(&file->source);
    text_add(&file->source, source);
    file->launch = (launch_formula){true, {64, 1, 1}, {{"n", 256, 0, false}}};
    file->reorders = strstr(source, "reorders") != NULL;
    return (rewrite_outcome){REWRITE_MADE, "take four a thread", 1};
}
