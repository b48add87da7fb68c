/* Advice on a launch: the facts that the rules need, gathered from a job and its trial. */
#include "commands/launch_findings.h"

#include "advice/rules.h"

#include <math.h>

static launch_facts static_facts(const loaded_job *kernel)
{
    const kernel_image *image = kernel->images[0];
    return (launch_facts){.source = &kernel->request.source,
                          .signature = &image->signature,
                          .ptx = image->ptx.data,
                          .compiler_report = image->report.data,
                          .shape = kernel->work.layout.launches[0].shape,
                          .count = kernel->bound->count,
                          .occupancy = NAN,
                          .kernel_ns = NAN,
                          .copies_ns = NAN};
}

void launch_findings_add_static(const loaded_job *kernel, finding_list *findings)
{
    launch_facts facts = static_facts(kernel);
    rules_apply(facts, findings);
}

void launch_findings_add(const loaded_job *kernel, const trial *timed, double kernel_ns,
                         const launch_costs *costs, finding_list *findings)
{
    launch_facts facts = static_facts(kernel);
    const device_info *device = &timed->runner->device;
    /* The time of several launches says nothing of any one of them. */
    if (!device->is_host && layout_step_count(&kernel->work.layout) == 1) {
        facts.multiprocessors = device->multiprocessors;
        facts.registers = timed->facts.resources.registers;
        facts.shared_bytes =
            timed->facts.resources.static_shared_bytes + (int)facts.shape.shared_bytes;
        facts.occupancy = trial_occupancy(timed);
        facts.kernel_ns = kernel_ns;
        /* A program's own copies are in its profile. */
        facts.copies_ns = kernel->captured ? NAN : costs->upload_ns + costs->download_ns;
    }
    rules_apply(facts, findings);
}
