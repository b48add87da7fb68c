/* A job set up on a device: its buffers between guard zones, its first launch, and resets. */
#include "trial/stage.h"

#include "base/random.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 256 << 10, COMPARED_CHUNK_BYTES = 4 << 20 };

static double nanoseconds_since(int64_t start_ns)
{
    return (double)(ww_host_time_ns() - start_ns);
}

/* Every zone differs, so that copying one array's overhang to another's shows. Floats are of
 * modest size, so that adding to one or scaling it shows too, and nothing is zero. */
static const char *guard_pattern(ww_type type, size_t zone)
{
    enum {
        ZONE_STEP_BYTES = 520,
        PATTERN_BYTES = GUARD_BYTES + 2 * MOST_BUFFERS * ZONE_STEP_BYTES
    };
    static _Alignas(double) char patterns[ELEMENT_TYPE_COUNT][PATTERN_BYTES];
    static bool is_made[ELEMENT_TYPE_COUNT];
    const element_type *info = element_info(type);
    char *guard = patterns[type];
    uint64_t seed = random_bits(0, type);
    for (size_t i = 0; !is_made[type] && i < PATTERN_BYTES / info->size_bytes; i++) {
        double real = 0.25 + random_fraction(seed, i) / 2;
        uint64_t bits = random_bits(seed, i) | 0x40;
        if (info->is_float)
            elements_set_floats(type, guard, i, 1, &real);
        else
            elements_set_bits(type, guard, i, 1, &bits);
    }
    is_made[type] = true;
    return guard + zone * ZONE_STEP_BYTES;
}

/* Side 0 lies before the array, and side 1 after it. */
static char *guard_zone(const stage *staged, size_t buffer, int side)
{
    char *contents = staged->buffers[buffer].contents;
    return side == 0 ? contents - GUARD_BYTES
                     : contents + buffer_bytes(&staged->layout.buffers[buffer]);
}

static ww_status place_guards(stage *staged, size_t buffer)
{
    for (int side = 0; side < 2 && staged->buffers[buffer].memory; side++) {
        const char *pattern = guard_pattern(staged->layout.buffers[buffer].type, 2 * buffer + side);
        WW_TRY(device_copy(staged->device, guard_zone(staged, buffer, side), pattern, GUARD_BYTES));
    }
    return WW_OK;
}

static ww_status inspect_guards(stage *staged, size_t buffer, char *found)
{
    const job_buffer *described = &staged->layout.buffers[buffer];
    buffer_facts *facts = &staged->facts.buffers[buffer];
    size_t size = element_info(described->type)->size_bytes;
    for (int side = 0; side < 2 && staged->buffers[buffer].memory; side++) {
        const char *pattern = guard_pattern(described->type, 2 * buffer + side);
        WW_TRY(device_copy(staged->device, found, guard_zone(staged, buffer, side), GUARD_BYTES));
        if (memcmp(found, pattern, GUARD_BYTES) == 0)
            continue;
        int64_t base = side == 0 ? -(int64_t)(GUARD_BYTES / size) : (int64_t)described->count;
        for (size_t i = 0; i < GUARD_BYTES / size; i++) {
            if (memcmp(found + i * size, pattern + i * size, size) == 0)
                continue;
            facts->last_stray = base + (int64_t)i;
            if (facts->stray_count++ == 0)
                facts->first_stray = facts->last_stray;
        }
    }
    return WW_OK;
}

static ww_status place_buffer(stage *staged, size_t index)
{
    ww_device *device = staged->device;
    const job_buffer *buffer = &staged->layout.buffers[index];
    staged_buffer *placed = &staged->buffers[index];
    /* A host reference has none of the kernel's variables, so there they are plain arrays. */
    const variable *declared =
        buffer->is_variable ? signature_find_variable(&staged->signature, buffer->name) : NULL;
    if (declared && declared->value.size_bytes == buffer_bytes(buffer)) {
        void *address;
        WW_TRY(device->backend->find_variable(device->state, staged->kernel->function,
                                              declared->symbol, &address));
        placed->contents = address;
        return WW_OK;
    }
    WW_TRY(ww_array_create(device, WW_TYPE_BYTES, buffer_bytes(buffer) + 2 * (size_t)GUARD_BYTES,
                           &placed->memory));
    placed->contents = (char *)placed->memory->pointer + GUARD_BYTES;
    return WW_OK;
}

/* Maps a snapshot's pages ahead of a copy, so that the copy's time is the copy's alone. */
static void touch_pages(char *data, size_t size_bytes, bool will_write)
{
    enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };
    madvise(data, size_bytes, will_write ? POPULATE_WRITE : POPULATE_READ);
}

static ww_status upload(stage *staged, size_t index)
{
    const job_buffer *buffer = &staged->layout.buffers[index];
    char *contents = staged->buffers[index].contents;
    char *input = staged->inputs.data + buffer->offset_bytes;
    if (buffer->keeps_initialiser && !staged->buffers[index].memory)
        return device_copy(staged->device, input, contents, buffer_bytes(buffer));
    touch_pages(input, buffer_bytes(buffer), false);
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(device_copy(staged->device, contents, input, buffer_bytes(buffer)));
    staged->facts.buffers[index].upload_ns = nanoseconds_since(start_ns);
    return WW_OK;
}

static ww_status load_kernel(stage *staged)
{
    ww_device *device = staged->device;
    trial_facts *facts = &staged->facts;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(kernel_load(device, text_span(&staged->binary), &staged->signature, &staged->kernel));
    facts->load_ns = nanoseconds_since(start_ns);
    facts->resources = staged->kernel->resources;
    facts->resident_blocks = -1;
    WW_TRY(shape_check(&staged->layout.shape, &device->info, &facts->resources));
    if (!device->backend->resident_blocks)
        return WW_OK;
    return device->backend->resident_blocks(device->state, staged->kernel->function,
                                            &staged->layout.shape, &facts->resident_blocks);
}

/* The worker does one thing at a time. */
static char *scratch_memory(void)
{
    static _Alignas(double) char scratch[COMPARED_CHUNK_BYTES];
    return scratch;
}

ww_status stage_set_up(stage *staged)
{
    job_layout *layout = &staged->layout;
    WW_TRY(load_kernel(staged));
    int64_t start_ns = ww_host_time_ns();
    for (size_t i = 0; i < layout->buffer_count; i++)
        WW_TRY(place_buffer(staged, i));
    staged->facts.allocate_ns = nanoseconds_since(start_ns);
    for (size_t i = 0; i < layout->buffer_count; i++) {
        WW_TRY(place_guards(staged, i));
        WW_TRY(upload(staged, i));
    }
    stage_borrow(staged, NULL);
    return WW_OK;
}

static bool hold_the_same(const stage *first, size_t one, const stage *second, size_t other)
{
    const job_buffer *left = &first->layout.buffers[one];
    const job_buffer *right = &second->layout.buffers[other];
    return first->buffers[one].memory && second->buffers[other].memory &&
           left->type == right->type && left->count == right->count &&
           memcmp(first->inputs.data + left->offset_bytes,
                  second->inputs.data + right->offset_bytes, buffer_bytes(left)) == 0;
}

void stage_borrow(stage *staged, const stage *lender)
{
    job_layout *layout = &staged->layout;
    bool is_lent[MOST_BUFFERS] = {false};
    for (size_t i = 0; i < layout->buffer_count; i++) {
        staged->buffers[i].location = staged->buffers[i].contents;
        for (size_t j = 0; lender && j < lender->layout.buffer_count; j++) {
            if (!is_lent[j] && hold_the_same(staged, i, lender, j)) {
                is_lent[j] = true;
                staged->buffers[i].location = lender->buffers[j].contents;
                break;
            }
        }
    }
    for (size_t i = 0; i < layout->relocation_count; i++)
        memcpy(layout->parameters.bytes + layout->relocations[i].position_bytes,
               &staged->buffers[layout->relocations[i].buffer].location, sizeof(void *));
}

static ww_status launch(stage *staged, block_sampling *sampling)
{
    launch_request asked = {&staged->layout.shape, staged->layout.parameters.bytes, NULL, sampling};
    staged->is_dirty = true;
    return kernel_launch(staged->kernel, &asked);
}

ww_status stage_launch(void *staged)
{
    return launch(staged, NULL);
}

ww_status stage_launch_first(stage *staged, block_sampling *sampling)
{
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(launch(staged, sampling));
    WW_TRY(ww_device_synchronize(staged->device));
    staged->facts.first_launch_ns = nanoseconds_since(start_ns);
    if (sampling)
        staged->facts.sampling = *sampling;
    return WW_OK;
}

/* Few pointers are declared const, so outputs are found by looking. */
static ww_status find_change(stage *staged, size_t index)
{
    const job_buffer *buffer = &staged->layout.buffers[index];
    bool *was_changed = &staged->facts.buffers[index].was_changed;
    for (size_t done = 0; !*was_changed && done < buffer_bytes(buffer);
         done += COMPARED_CHUNK_BYTES) {
        size_t size = smaller(COMPARED_CHUNK_BYTES, buffer_bytes(buffer) - done);
        const char *found = staged->buffers[index].contents + done;
        if (!staged->device->info.is_host) {
            WW_TRY(device_copy(staged->device, scratch_memory(), found, size));
            found = scratch_memory();
        }
        *was_changed = memcmp(found, staged->inputs.data + buffer->offset_bytes + done, size) != 0;
    }
    return WW_OK;
}

ww_status stage_collect(stage *staged, const shared_memory *outputs)
{
    for (size_t i = 0; i < staged->layout.buffer_count; i++) {
        const job_buffer *buffer = &staged->layout.buffers[i];
        WW_TRY(inspect_guards(staged, i, scratch_memory()));
        WW_TRY(find_change(staged, i));
        if (!staged->facts.buffers[i].was_changed)
            continue;
        char *output = outputs->data + buffer->offset_bytes;
        touch_pages(output, buffer_bytes(buffer), true);
        int64_t start_ns = ww_host_time_ns();
        WW_TRY(
            device_copy(staged->device, output, staged->buffers[i].contents, buffer_bytes(buffer)));
        staged->facts.buffers[i].download_ns = nanoseconds_since(start_ns);
    }
    return WW_OK;
}

/* From a copy on the device if there is room for one, and otherwise from the host. */
static ww_status restore(stage *staged, size_t index)
{
    ww_device *device = staged->device;
    staged_buffer *placed = &staged->buffers[index];
    size_t size_bytes = buffer_bytes(&staged->layout.buffers[index]);
    const void *source = staged->inputs.data + staged->layout.buffers[index].offset_bytes;
    if (!placed->pristine && !device->info.is_host &&
        ww_array_create(device, WW_TYPE_BYTES, size_bytes, &placed->pristine) == WW_OK)
        WW_TRY(ww_array_write(placed->pristine, source, size_bytes));
    if (placed->pristine)
        source = placed->pristine->pointer;
    return device->backend->copy(device->state, placed->location, source, size_bytes, NULL);
}

ww_status stage_reset(stage *staged)
{
    for (size_t i = 0; staged->is_dirty && i < staged->layout.buffer_count; i++)
        if (staged->facts.buffers[i].was_changed)
            WW_TRY(restore(staged, i));
    staged->is_dirty = false;
    return WW_OK;
}

/* The best of three, through `host`, which holds a snapshot of the inputs. */
static ww_status time_copies_through(stage *staged, const bool *is_uploaded, char *host,
                                     double *best_ns)
{
    *best_ns = INFINITY;
    for (int try = 0; try < 3; try++) {
        memcpy(host, staged->inputs.data, staged->layout.snapshot_bytes);
        int64_t start_ns = ww_host_time_ns();
        for (size_t i = 0; i < staged->layout.buffer_count; i++) {
            const job_buffer *buffer = &staged->layout.buffers[i];
            char *contents = staged->buffers[i].contents;
            if (is_uploaded[i])
                WW_TRY(device_copy(staged->device, contents, host + buffer->offset_bytes,
                                   buffer_bytes(buffer)));
            if (staged->facts.buffers[i].was_changed)
                WW_TRY(device_copy(staged->device, host + buffer->offset_bytes, contents,
                                   buffer_bytes(buffer)));
        }
        *best_ns = fmin(*best_ns, nanoseconds_since(start_ns));
    }
    return WW_OK;
}

ww_status stage_time_copies(stage *staged, const bool *is_uploaded, copy_times *times)
{
    void *pinned;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(ww_pinned_allocate(staged->device, staged->inputs.size_bytes, &pinned));
    times->pinning_ns = nanoseconds_since(start_ns);
    ww_status status = time_copies_through(staged, is_uploaded, pinned, &times->pinned_ns);
    ww_pinned_free(staged->device, pinned);
    WW_TRY(status);
    char *pageable = malloc(staged->inputs.size_bytes);
    status = pageable ? time_copies_through(staged, is_uploaded, pageable, &times->pageable_ns)
                      : FAIL_MEMORY();
    free(pageable);
    return status;
}

void stage_free(stage *staged)
{
    if (!staged)
        return;
    for (size_t i = 0; i < staged->layout.buffer_count; i++) {
        ww_array_free(staged->buffers[i].memory);
        ww_array_free(staged->buffers[i].pristine);
    }
    ww_kernel_free(staged->kernel);
    shared_memory_free(&staged->inputs);
    text_free(&staged->binary);
    free(staged);
}
