/* `run --block-clocks`: one launch of a copy of the kernel that stamps each block. */
#include "commands/run/stamped_launch.h"

#include "commands/page/page_data.h"

enum { MOST_STAMPED_BLOCKS = 1 << 26 };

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

static ww_status measure_blocks(command_context *context, const loaded_job *kernel, const job *work,
                                stamping *stamped, json_t **described)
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
    page_data_add_blocks(kernel, stamps.data, count, context->result);
    return WW_OK;
}

void stamped_launch_measure(command_context *context, const loaded_job *kernel, const job *work)
{
    json_t *described = json_null();
    stamping *stamped = calloc(1, sizeof *stamped);
    if ((stamped ? measure_blocks(context, kernel, work, stamped, &described) : FAIL_MEMORY()) !=
        WW_OK)
        findings_note(&context->findings, "--block-clocks was not measured: %s", ww_last_error());
    result_set(context->result, "block_clocks", described);
    if (stamped) {
        trial_end(&stamped->run);
        shared_memory_free(&stamped->inputs);
        text_free(&stamped->image.binary);
    }
    free(stamped);
}
