/* A job inside the checker's process. */
#include "check/checked_job.h"

#include "check/value_flow.h"

#include <string.h>

ww_status checked_job_load(defect_log *log, int inputs, checked_job *loaded)
{
    loaded->log = log;
    const char *images = (const char *)(log + 1);
    for (size_t i = 0; i < log->layout.launch_count; i++) {
        byte_span image = {images, log->image_bytes[i]};
        images += image.size;
        void *function;
        WW_TRY(cpu_load(NULL, image, &log->signatures[i], &function, &(kernel_resources){0}));
        loaded->functions[i] = function;
        *loaded->functions[i]->undefined = log->undefined;
        WW_TRY(module_memory_read(function, image, &loaded->modules[i]));
        WW_TRY(kernel_text_read(image, &loaded->texts[i]));
        loaded->orders_blocks[i] =
            loaded->functions[i]->is_lock_step || value_flow_orders_blocks(&loaded->texts[i]);
        log->uses_heap |= loaded->modules[i].uses_heap;
    }
    WW_TRY(global_memory_create(&log->layout, inputs, &loaded->global));
    return engine_create_runners(log->replayed.step > 0, &loaded->runners);
}

/* Each launch has its own module, so variables travel through the job's buffers. */
static void copy_variables(checked_job *running, const module_memory *module, bool is_into_module)
{
    const job_layout *layout = &running->log->layout;
    for (size_t i = 0; i < module->global_variable_count; i++) {
        const region *declared = &module->variables.items[i];
        size_t buffer = layout_find_buffer(layout, declared->name);
        if (buffer == SIZE_MAX || !layout->buffers[buffer].is_variable)
            continue;
        /* NOLINTBEGIN(performance-no-int-to-ptr) */
        void *in_module = (void *)declared->start;
        void *in_job = (void *)running->global.arrays[buffer].start;
        /* NOLINTEND(performance-no-int-to-ptr) */
        size_t size = smaller(declared->size_bytes, buffer_bytes(&layout->buffers[buffer]));
        bool has_value =
            running->is_variable_set[buffer] || !layout->buffers[buffer].keeps_initialiser;
        if (!is_into_module)
            memcpy(in_job, in_module, size);
        else if (has_value && memcmp(in_module, in_job, size) != 0)
            memcpy(in_module, in_job, size);
        running->is_variable_set[buffer] |= !is_into_module;
    }
}

static void bind_arrays(checked_job *running, const job_step *step, job_launch *launch)
{
    const kernel_signature *signature = &running->log->signatures[step->launch];
    for (size_t i = 0; i < launch->relocation_count; i++) {
        const relocation *place = &launch->relocations[i];
        region *array = &running->global.arrays[step->holders[place->buffer]];
        FORMAT(array->name, "%s", running->log->layout.buffers[place->buffer].name);
        memcpy(launch->parameters.bytes + place->position_bytes, &array->start,
               sizeof array->start);
    }
    for (size_t i = 0; i < running->global.count; i++)
        running->current.is_constant[i] = true;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *pointer = &signature->slots[i];
        if (!pointer->is_pointer)
            continue;
        size_t holder = step->holders[launch_buffer_of(launch, pointer)];
        running->current.is_constant[holder] &= pointer->is_const;
        if (pointer->type == WW_TYPE_BYTES || pointer->lanes < 2)
            continue;
        size_t vector_bytes = pointer->lanes * element_info(pointer->type)->size_bytes;
        running->global.arrays[holder].item_bytes = vector_bytes;
        running->current.vector_bytes[holder] = pointer->lanes == 3 ? 0 : vector_bytes;
    }
}

ww_status checked_job_begin_step(checked_job *running, const job_step *step)
{
    defect_log *log = running->log;
    job_launch *launch = &log->layout.launches[step->launch];
    module_memory *module = &running->modules[step->launch];
    for (size_t i = 0; i < module->shared.count; i++)
        if (module->shared.items[i].space == SPACE_DYNAMIC_SHARED)
            module->shared.items[i].size_bytes = launch->shape.shared_bytes;
    running->current =
        (checked_launch){.log = log,
                         .index = step->launch,
                         .step = step->number,
                         .global = &running->global,
                         .module = module,
                         .text = &running->texts[step->launch],
                         .parameters = launch->parameters.bytes,
                         .is_lock_step = running->functions[step->launch]->is_lock_step};
    bind_arrays(running, step, launch);
    signature_locate_parameters(&log->signatures[step->launch], launch->parameters.bytes,
                                running->arguments);
    running->launch = cpu_launch_of(&launch->shape, running->arguments, &engine_services);
    for (size_t i = 0; i < host_thread_count(); i++)
        WW_TRY(fibers_reserve(&running->runners[i].fibers,
                              (unsigned)shape_block_threads(&launch->shape)));
    copy_variables(running, module, true);
    engine_begin_launch(running->runners, &running->current);
    return WW_OK;
}

void checked_job_end_step(checked_job *running)
{
    copy_variables(running, running->current.module, false);
}

bool checked_job_run_block(checked_job *running, size_t thread, uint64_t block, int64_t deadline_ns)
{
    block_runner *runner = &running->runners[thread];
    runner->shared_start = (uintptr_t)running->current.module->find_shared();
    runner->block = block;
    runner->deadline_ns = deadline_ns;
    running->functions[running->current.index]->entry(&running->launch, runner, block, block + 1);
    return !runner->is_out_of_time;
}
