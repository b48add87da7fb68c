/* What can be said of a launch beyond its time: findings, and cycles a block. */
#include "commands/launch_findings.h"

#include "advice/block_clocks.h"
#include "advice/rules.h"
#include "commands/page/page_data.h"

#include <math.h>

enum { MOST_STAMPED_BLOCKS = 1 << 26 };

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

typedef struct stamping {
    kernel_image image;
    shared_memory inputs;
    job work;
    trial run;
} stamping;

static ww_status add_stamps(const job *work, stamping *stamped)
{
    kernel_signature *signature = &stamped->image.signature;
    job_layout *layout = &stamped->work.layout;
    *signature = work->images[0]->signature;
    stamped->work =
        (job){.layout = work->layout, .images = {&stamped->image}, .inputs = &stamped->inputs};
    job_launch *launch = &layout->launches[0];
    size_t offset = round_up(signature->parameter_bytes, sizeof(void *));
    uint64_t blocks = shape_blocks(&layout->launches[0].shape);
    if (signature->parameter_count == MOST_PARAMETERS ||
        launch->relocation_count == MOST_PARAMETERS || offset == PARAMETER_LIMIT_BYTES ||
        blocks > MOST_STAMPED_BLOCKS)
        return FAIL(WW_ERROR_UNSUPPORTED, "there are too many parameters or blocks");
    WW_TRY(block_clocks_instrument(text_string(&work->images[0]->ptx), signature,
                                   &stamped->image.binary));

    signature->parameters[signature->parameter_count++] =
        (parameter){.offset_bytes = offset, .size_bytes = sizeof(void *), .is_pointer = true};
    signature->parameter_bytes = offset + sizeof(void *);
    launch->relocations[launch->relocation_count++] = (relocation){offset, layout->buffer_count};
    job_buffer *stamps = &layout->buffers[layout->buffer_count++];
    *stamps = (job_buffer){.type = WW_TYPE_BYTES,
                           .count = blocks * sizeof(block_stamp),
                           .offset_bytes = layout->snapshot_bytes};
    layout->snapshot_bytes += stamps->count;
    return shared_memory_copy(work->inputs, layout->snapshot_bytes, &stamped->inputs);
}

static ww_status measure_blocks(command_context *context, const job *work, stamping *stamped,
                                json_t **described)
{
    if (context->device.device.is_host)
        return FAIL(WW_ERROR_UNSUPPORTED, "it needs a GPU");
    if (layout_step_count(&work->layout) > 1)
        return FAIL(WW_ERROR_UNSUPPORTED, "it needs a job of one launch");
    WW_TRY(add_stamps(work, stamped));
    WW_TRY(trial_begin(&context->device, &stamped->work, NULL, &stamped->run));
    array_view stamps = trial_output(&stamped->run, work->layout.buffer_count);
    size_t count = stamps.count / sizeof(block_stamp);
    WW_TRY(block_clocks_describe(stamps.data, count, described));
    page_data_add_blocks(stamps.data, count, context->result);
    return WW_OK;
}

void launch_findings_add_block_clocks(command_context *context, const job *work)
{
    json_t *described = json_null();
    stamping *stamped = calloc(1, sizeof *stamped);
    if ((stamped ? measure_blocks(context, work, stamped, &described) : FAIL_MEMORY()) != WW_OK)
        findings_note(&context->findings, "--block-clocks was not measured: %s", ww_last_error());
    result_set(context->result, "block_clocks", described);
    if (stamped) {
        trial_end(&stamped->run);
        shared_memory_free(&stamped->inputs);
        text_free(&stamped->image.binary);
    }
    free(stamped);
}
