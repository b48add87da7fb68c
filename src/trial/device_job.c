/* A job set up on a device: its buffers and variables, its launches, and resets. */
#include "trial/device_job.h"

#include "base/thread_pool.h"
#include "job/structs.h"
#include "trial/guards.h"

#include <math.h>
#include <sys/mman.h>

enum { COMPARED_CHUNK_BYTES = 4 << 20, WIDEST_ALIGNMENT_BYTES = 4096 };

static double nanoseconds_since(int64_t start_ns)
{
    return (double)(ww_host_time_ns() - start_ns);
}

/* A host reference has none of the kernels' variables, so there they are plain arrays. */
static ww_status place_variable(device_job *work, size_t index)
{
    ww_device *device = work->device;
    const job_buffer *buffer = &work->layout.buffers[index];
    for (size_t i = 0; i < work->layout.launch_count; i++) {
        device_launch *launch = &work->launches[i];
        const device_variable *declared = signature_find_variable(&launch->signature, buffer->name);
        if (!declared || declared->value.size_bytes != buffer_bytes(buffer))
            continue;
        void *address;
        WW_TRY(device->backend->find_variable(device->state, launch->kernel->function,
                                              declared->symbol, &address));
        if (!work->buffers[index].contents)
            work->buffers[index].contents = address;
        else
            launch->copies[launch->copy_count++] =
                (variable_copy){index, address, declared->is_constant_memory};
    }
    return WW_OK;
}

static size_t region_end_bytes(const job_buffer *buffer)
{
    return buffer->region_offset_bytes + buffer_bytes(buffer);
}

/* Only the region's two ends have guard zones. */
static ww_status place_region(device_job *work, size_t first)
{
    const job_buffer *buffers = work->layout.buffers;
    size_t ends[2] = {first, first};
    for (size_t i = first; i < work->layout.buffer_count; i++) {
        if (buffers[i].region != buffers[first].region)
            continue;
        if (buffers[i].region_offset_bytes < buffers[ends[0]].region_offset_bytes)
            ends[0] = i;
        if (region_end_bytes(&buffers[i]) > region_end_bytes(&buffers[ends[1]]))
            ends[1] = i;
    }
    size_t size_bytes = region_end_bytes(&buffers[ends[1]]);
    ww_array **memory = &work->buffers[first].memory;
    WW_TRY(
        ww_array_create(work->device, WW_TYPE_BYTES, size_bytes + 2 * (size_t)GUARD_BYTES, memory));
    for (size_t i = first; i < work->layout.buffer_count; i++)
        if (buffers[i].region == buffers[first].region)
            work->buffers[i].contents =
                (char *)(*memory)->pointer + GUARD_BYTES + buffers[i].region_offset_bytes;
    for (int side = 0; side < 2; side++)
        work->buffers[ends[side]].has_guard[side] = true;
    return WW_OK;
}

static ww_status place_buffer(device_job *work, size_t index)
{
    const job_buffer *buffer = &work->layout.buffers[index];
    device_buffer *placed = &work->buffers[index];
    if (buffer->is_field)
        return WW_OK;
    if (buffer->is_variable)
        WW_TRY(place_variable(work, index));
    if (placed->contents)
        return WW_OK;
    if (layout_is_joined(&work->layout, index))
        return place_region(work, index);
    placed->has_guard[0] = placed->has_guard[1] = true;
    WW_TRY(ww_array_create(work->device, WW_TYPE_BYTES,
                           buffer_bytes(buffer) + 2 * (size_t)GUARD_BYTES, &placed->memory));
    placed->contents = (char *)placed->memory->pointer + GUARD_BYTES;
    return WW_OK;
}

/* Queues copies between a launch's own variables and the job's. Kernels write no constants. */
static ww_status copy_variables(device_job *work, const device_launch *launch, bool are_constants,
                                bool is_inward)
{
    ww_device *device = work->device;
    for (size_t i = 0; i < launch->copy_count; i++) {
        const variable_copy *own = &launch->copies[i];
        char *shared = work->buffers[own->buffer].contents;
        if (own->is_constant == are_constants)
            WW_TRY(device->backend->copy(device->state, is_inward ? own->address : shared,
                                         is_inward ? shared : own->address,
                                         buffer_bytes(&work->layout.buffers[own->buffer]), NULL));
    }
    return WW_OK;
}

enum { POPULATE_READ = 22, POPULATE_WRITE = 23, POPULATED_PART_BYTES = 8 << 20 };

typedef struct page_range {
    char *data;
    size_t size_bytes;
    int advice;
} page_range;

static bool touch_part(void *context, size_t task, size_t thread)
{
    (void)thread;
    const page_range *range = context;
    size_t offset = task * POPULATED_PART_BYTES;
    madvise(range->data + offset, smaller(POPULATED_PART_BYTES, range->size_bytes - offset),
            range->advice);
    return true;
}

/* Maps a snapshot's pages ahead of a copy, so that the copy's time is the copy's alone. */
static void touch_pages(page_range range)
{
    parallel_for(divide_up(range.size_bytes, POPULATED_PART_BYTES), touch_part, &range);
}

/* As the device is to have them. */
static const char *first_contents(const device_job *work, size_t index)
{
    const char *translated = work->buffers[index].translated;
    return translated ? translated : work->inputs.data + work->layout.buffers[index].offset_bytes;
}

static ww_status translate_addresses(device_job *work)
{
    job_layout *layout = &work->layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        address_map_add(&work->addresses, &layout->buffers[i],
                        (uintptr_t)work->buffers[i].contents);
    for (size_t i = 0; i < layout->buffer_count; i++) {
        size_t size_bytes = buffer_bytes(&layout->buffers[i]);
        if (!layout->buffers[i].holds_addresses)
            continue;
        char *translated = malloc(size_bytes);
        if (!translated)
            return FAIL_MEMORY();
        memcpy(translated, first_contents(work, i), size_bytes);
        address_map_apply(&work->addresses, ADDRESSES_TO_JOB, translated, size_bytes);
        work->buffers[i].translated = translated;
    }
    if (layout->launches[0].holds_addresses)
        address_map_apply(&work->addresses, ADDRESSES_TO_JOB, layout->launches[0].parameters.bytes,
                          work->launches[0].signature.parameter_bytes);
    return WW_OK;
}

static ww_status upload(device_job *work, size_t index)
{
    const job_buffer *buffer = &work->layout.buffers[index];
    char *contents = work->buffers[index].contents;
    char *input = work->inputs.data + buffer->offset_bytes;
    if (buffer->is_field)
        return WW_OK;
    if (buffer->keeps_initialiser && !work->buffers[index].memory) {
        WW_TRY(device_copy(work->device, input, contents, buffer_bytes(buffer)));
        if (buffer->field_count == 0)
            return WW_OK;
        for (size_t i = 1; i <= buffer->field_count; i++)
            if (buffer[i].keeps_initialiser)
                structs_unpack_field(buffer, &buffer[i], &work->inputs);
    }
    structs_pack(buffer, &work->inputs);
    touch_pages((page_range){input, buffer_bytes(buffer), POPULATE_READ});
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(device_copy(work->device, contents, first_contents(work, index), buffer_bytes(buffer)));
    work->facts.buffers[index].upload_ns = nanoseconds_since(start_ns);
    return WW_OK;
}

/* The facts tell of the first launch's resources. */
static ww_status load_kernel(device_job *work, size_t index)
{
    ww_device *device = work->device;
    trial_facts *facts = &work->facts;
    device_launch *launch = &work->launches[index];
    const launch_shape *shape = &work->layout.launches[index].shape;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(kernel_load(device, text_span(&launch->binary), &launch->signature, &launch->kernel));
    facts->load_ns += nanoseconds_since(start_ns);
    WW_TRY(shape_check(shape, &device->info, &launch->signature, &launch->kernel->resources));
    if (index > 0)
        return WW_OK;
    facts->resources = launch->kernel->resources;
    facts->resident_blocks = -1;
    if (!device->backend->resident_blocks)
        return WW_OK;
    return device->backend->resident_blocks(device->state, launch->kernel->function, shape,
                                            &facts->resident_blocks);
}

/* The worker does one thing at a time. */
static _Alignas(double) char scratch[COMPARED_CHUNK_BYTES];

static guarded_array guards_of(const device_job *work, size_t index)
{
    const device_buffer *placed = &work->buffers[index];
    return (guarded_array){work->device, &work->layout.buffers[index], index, placed->contents,
                           placed->has_guard};
}

ww_status device_job_set_up(device_job *work)
{
    job_layout *layout = &work->layout;
    for (size_t i = 0; i < layout->launch_count; i++)
        WW_TRY(load_kernel(work, i));
    int64_t start_ns = ww_host_time_ns();
    for (size_t i = 0; i < layout->buffer_count; i++)
        WW_TRY(place_buffer(work, i));
    work->facts.allocate_ns = nanoseconds_since(start_ns);
    WW_TRY(translate_addresses(work));
    for (size_t i = 0; i < layout->buffer_count; i++) {
        WW_TRY(guards_place(guards_of(work, i)));
        WW_TRY(upload(work, i));
    }
    for (size_t i = 0; i < layout->launch_count; i++)
        WW_TRY(copy_variables(work, &work->launches[i], true, true));
    device_job_borrow(work, NULL);
    return WW_OK;
}

static bool stands_alone(const device_buffer *placed)
{
    return placed->has_guard[0] && placed->has_guard[1];
}

static bool hold_the_same(const device_job *first, size_t one, const device_job *second,
                          size_t other)
{
    const job_buffer *left = &first->layout.buffers[one];
    const job_buffer *right = &second->layout.buffers[other];
    return stands_alone(&first->buffers[one]) && stands_alone(&second->buffers[other]) &&
           left->type == right->type && left->count == right->count &&
           memcmp(first->inputs.data + left->offset_bytes,
                  second->inputs.data + right->offset_bytes, buffer_bytes(left)) == 0;
}

void device_job_borrow(device_job *work, const device_job *lender)
{
    job_layout *layout = &work->layout;
    bool is_lent[MOST_BUFFERS] = {false};
    if (layout_holds_addresses(layout) || (lender && layout_holds_addresses(&lender->layout)))
        lender = NULL;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        bool is_null = layout->buffers[i].is_null;
        work->buffers[i].location = is_null ? NULL : work->buffers[i].contents;
        for (size_t j = 0; lender && !is_null && j < lender->layout.buffer_count; j++) {
            if (!is_lent[j] && hold_the_same(work, i, lender, j)) {
                is_lent[j] = true;
                work->buffers[i].location = lender->buffers[j].contents;
                break;
            }
        }
    }
}

ww_status device_job_launch_step(device_job *work, const job_step *step, block_sampling *sampling)
{
    const job_launch *launch = &work->layout.launches[step->launch];
    const device_launch *loaded = &work->launches[step->launch];
    /* A host reads a struct in place, and its type may ask for any alignment. */
    _Alignas(WIDEST_ALIGNMENT_BYTES) unsigned char parameters[PARAMETER_LIMIT_BYTES];
    memcpy(parameters, launch->parameters.bytes, loaded->signature.parameter_bytes);
    for (size_t i = 0; i < launch->relocation_count; i++)
        memcpy(parameters + launch->relocations[i].position_bytes,
               &work->buffers[step->holders[launch->relocations[i].buffer]].location,
               sizeof(void *));
    launch_request asked = {.shape = &launch->shape,
                            .parameters = parameters,
                            .sampling = sampling,
                            .undefined = work->undefined};
    work->is_dirty = true;
    WW_TRY(copy_variables(work, loaded, false, true));
    WW_TRY(kernel_launch(loaded->kernel, &asked));
    return copy_variables(work, loaded, false, false);
}

/* Few pointers are declared const, so outputs are found by looking. */
static ww_status find_change(device_job *work, size_t index, const char *contents)
{
    const job_buffer *buffer = &work->layout.buffers[index];
    bool *was_changed = &work->facts.buffers[index].was_changed;
    for (size_t done = 0; !*was_changed && done < buffer_bytes(buffer);
         done += COMPARED_CHUNK_BYTES) {
        size_t size = smaller(COMPARED_CHUNK_BYTES, buffer_bytes(buffer) - done);
        const char *found = contents + done;
        if (!work->device->info.is_host) {
            WW_TRY(device_copy(work->device, scratch, found, size));
            found = scratch;
        }
        *was_changed = memcmp(found, first_contents(work, index) + done, size) != 0;
    }
    return WW_OK;
}

static ww_status download(device_job *work, size_t index, const char *contents,
                          const shared_memory *outputs)
{
    const job_buffer *buffer = &work->layout.buffers[index];
    buffer_facts *facts = &work->facts.buffers[index];
    char *output = outputs->data + buffer->offset_bytes;
    touch_pages((page_range){output, buffer_bytes(buffer), POPULATE_WRITE});
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(device_copy(work->device, output, contents, buffer_bytes(buffer)));
    facts->download_ns = nanoseconds_since(start_ns);
    if (buffer->holds_addresses || (buffer->type == WW_TYPE_BYTES && buffer->is_from_main))
        address_map_apply(&work->addresses, ADDRESSES_TO_PROGRAM, output, buffer_bytes(buffer));
    for (size_t i = 1; i <= buffer->field_count; i++) {
        size_t offset_bytes = buffer[i].offset_bytes;
        structs_unpack_field(buffer, &buffer[i], outputs);
        facts[i].was_changed =
            memcmp(outputs->data + offset_bytes, work->inputs.data + offset_bytes,
                   buffer_bytes(&buffer[i])) != 0;
    }
    return WW_OK;
}

ww_status device_job_collect(device_job *work, const shared_memory *outputs)
{
    /* A name stands for the memory that it had in the last launch. */
    job_step last = {0};
    while (layout_next_step(&work->layout, &last)) {
    }
    for (size_t i = 0; i < work->layout.buffer_count; i++) {
        const char *contents = work->buffers[last.holders[i]].contents;
        if (!contents)
            continue;
        WW_TRY(guards_inspect(guards_of(work, i), scratch, &work->facts.buffers[i]));
        WW_TRY(find_change(work, i, contents));
        if (work->facts.buffers[i].was_changed)
            WW_TRY(download(work, i, contents, outputs));
    }
    return WW_OK;
}

/* From a copy on the device if there is room for one, and otherwise from the host. */
static ww_status restore(device_job *work, size_t index)
{
    ww_device *device = work->device;
    device_buffer *placed = &work->buffers[index];
    size_t size_bytes = buffer_bytes(&work->layout.buffers[index]);
    const void *source = first_contents(work, index);
    if (!placed->pristine && !device->info.is_host &&
        ww_array_create(device, WW_TYPE_BYTES, size_bytes, &placed->pristine) == WW_OK)
        WW_TRY(ww_array_write(placed->pristine, source, size_bytes));
    if (placed->pristine)
        source = placed->pristine->pointer;
    return device->backend->copy(device->state, placed->location, source, size_bytes, NULL);
}

ww_status device_job_reset(device_job *work)
{
    for (size_t i = 0; work->is_dirty && i < work->layout.buffer_count; i++)
        if (work->buffers[i].contents &&
            (work->facts.buffers[i].was_changed || layout_is_swapped(&work->layout, i)))
            WW_TRY(restore(work, i));
    work->is_dirty = false;
    return WW_OK;
}

/* The best of three, through `host`, which holds a snapshot of the inputs. */
static ww_status time_copies_through(device_job *work, const bool *is_uploaded, char *host,
                                     double *best_ns)
{
    *best_ns = INFINITY;
    for (int try = 0; try < 3; try++) {
        memcpy(host, work->inputs.data, work->layout.snapshot_bytes);
        int64_t start_ns = ww_host_time_ns();
        for (size_t i = 0; i < work->layout.buffer_count; i++) {
            const job_buffer *buffer = &work->layout.buffers[i];
            char *contents = work->buffers[i].contents;
            if (!contents)
                continue;
            if (is_uploaded[i])
                WW_TRY(device_copy(work->device, contents, host + buffer->offset_bytes,
                                   buffer_bytes(buffer)));
            if (work->facts.buffers[i].was_changed)
                WW_TRY(device_copy(work->device, host + buffer->offset_bytes, contents,
                                   buffer_bytes(buffer)));
        }
        *best_ns = fmin(*best_ns, nanoseconds_since(start_ns));
    }
    return WW_OK;
}

ww_status device_job_time_copies(device_job *work, const bool *is_uploaded, copy_times *times)
{
    void *pinned;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(ww_pinned_allocate(work->device, work->inputs.size_bytes, &pinned));
    times->pinning_ns = nanoseconds_since(start_ns);
    ww_status status = time_copies_through(work, is_uploaded, pinned, &times->pinned_ns);
    ww_pinned_free(work->device, pinned);
    WW_TRY(status);
    char *pageable = malloc(work->inputs.size_bytes);
    status = pageable ? time_copies_through(work, is_uploaded, pageable, &times->pageable_ns)
                      : FAIL_MEMORY();
    free(pageable);
    return status;
}

void device_job_free(device_job *work)
{
    if (!work)
        return;
    for (size_t i = 0; i < work->layout.buffer_count; i++) {
        ww_array_free(work->buffers[i].memory);
        ww_array_free(work->buffers[i].pristine);
        free(work->buffers[i].translated);
    }
    for (size_t i = 0; i < MOST_LAUNCHES; i++) {
        ww_kernel_free(work->launches[i].kernel);
        text_free(&work->launches[i].binary);
    }
    shared_memory_free(&work->inputs);
    free(work);
}
