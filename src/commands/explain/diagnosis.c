/* From the job as given to its counts, its causes and its headroom. */
#include "commands/explain/diagnosis.h"

#include "advice/cause_wording.h"
#include "check/counting/line_counts.h"
#include "commands/counts.h"

#include <math.h>

static const count_budget thorough_budget = {
    .blocks = 64, .launch_events = 12 << 20, .block_events = 4 << 20, .warp_events = 32 << 20};

void diagnosis_count(quick_check *quick, const command_context *context, const loaded_job *kernel,
                     launch_counts *counts)
{
    quick_check_count(quick, context, kernel, thorough_budget, counts);
    if (launch_counts_exist(counts))
        launch_counts_place(text_span(&quick->tool.images[0]->binary), counts);
}

/* One that cannot be measured keeps its nominal figure, and a note says so. */
static void measure(command_context *context, ceiling which, double unit, double *figure)
{
    double measured = costs_get_ceiling(context, which);
    *figure = measured > 0 ? measured / unit : *figure;
}

static card_figures measure_card(command_context *context, const launch_costs *costs,
                                 const launch_counts *counts)
{
    card_figures card = card_of(context, costs);
    measure(context, CEILING_LAUNCH, 1, &card.launch_ns);
    if (counts->work.float32_operations > 0)
        measure(context, CEILING_FLOAT32, 1e9, &card.float32_per_ns);
    if (counts->work.float64_operations > 0)
        measure(context, CEILING_FLOAT64, 1e9, &card.float64_per_ns);
    return card;
}

static headroom judge(const diagnosis *known, const launch_costs *costs, double kernel_ns)
{
    const card_figures *card = &known->card;
    headroom_facts facts = {&known->counts, card, kernel_ns, costs->bytes,
                            costs->flops / costs->arithmetic_ceiling * 1e9};
    if (!card->name && !(costs->memory_ceiling > 0) && costs->bytes != 0)
        facts.bytes = NAN;
    if (card->name) {
        facts.bytes =
            isnan(costs->bytes) ? launch_counts_distinct_bytes(&known->counts) : costs->bytes;
        facts.stated_arithmetic_ns =
            costs->flops /
            (costs->arithmetic == CEILING_FLOAT64 ? card->float64_per_ns : card->float32_per_ns);
    }
    return headroom_judge(&facts);
}

void diagnosis_name_causes(diagnosis *known, command_context *context, const loaded_job *kernel,
                           const launch_costs *costs, double kernel_ns)
{
    known->card = isnan(kernel_ns) ? nominal_card : measure_card(context, costs, &known->counts);
    headroom verdict = judge(known, costs, kernel_ns);
    known->causes = headroom_causes(&verdict, &known->counts, &known->card);
    counted_kernel subject = {&known->counts, &kernel->request.source, NULL,
                              isnan(kernel_ns) ? verdict.time_ns : kernel_ns};
    for (size_t i = 0; i < known->causes.count; i++)
        cause_add_finding(&subject, &known->causes.items[i], &context->findings);
    counts_describe(&known->counts, &known->causes, &known->card, subject.source, context->result);
}

void diagnosis_describe_headroom(const diagnosis *known, const launch_costs *costs,
                                 double kernel_ns, json_t *result)
{
    headroom verdict = judge(known, costs, kernel_ns);
    result_set(result, "headroom",
               json_pack("{s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o}", "bound",
                         result_string(verdict.bound), "floor_ns", result_figure(verdict.floor_ns),
                         "floor_by", result_string(verdict.floor_by), "time_ns",
                         result_figure(verdict.time_ns), "times_floor",
                         result_figure(verdict.times_floor), "estimated", known->card.name != NULL,
                         "card", result_string(known->card.name), "message",
                         result_string(verdict.message)));
}
