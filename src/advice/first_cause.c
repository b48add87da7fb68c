/* From a kernel's counts to the finding with most at stake. */
#include "advice/first_cause.h"

#include "advice/headroom.h"
#include "check/counting/line_counts.h"

#include <math.h>

void first_cause_add(counted_kernel kernel, byte_span image, const card_figures *card,
                     finding_list *findings)
{
    if (!causes_are_possible(kernel.counts))
        return;
    launch_counts_place(image, kernel.counts);
    headroom verdict = headroom_judge(&(headroom_facts){
        kernel.counts, card, kernel.kernel_ns, launch_counts_distinct_bytes(kernel.counts), NAN});
    cause_list causes = headroom_causes(&verdict, kernel.counts, card);
    kernel.kernel_ns = verdict.time_ns;
    if (causes.count > 0)
        cause_add_finding(&kernel, &causes.items[0], findings);
}
