/* The threads of a direct call that gives no grid. */
#include "runtime/sizes/default_grid.h"

#include "base/random.h"
#include "runtime/arguments.h"
#include "runtime/kernel.h"
#include "runtime/sizes/count.h"
#include "runtime/sizes/grid.h"

#include <string.h>

enum { BUCKETS = 64 };

typedef struct known_size {
    struct known_size *next;
    uint64_t key;
    size_t threads;
} known_size;

/* It only grows, and takes no lock, so any thread may launch and any may fork. */
typedef struct grid_memory {
    compile_request request; /* zeroed for compiled code */
    text contents;
    string_list names; /* the path and the kernel's name */
    string_list defines;
    string_list include_folders;
    _Atomic(kernel_image *) checked;
    _Atomic(char *) obstacle;
    _Atomic(known_size *) buckets[BUCKETS];
} grid_memory;

typedef struct direct_call {
    ww_kernel *kernel;
    const unsigned char *packed;
    const launch_shape *shape;
    size_t parameter_count;
    size_t lengths[MOST_PARAMETERS]; /* by parameter; 0 for all but arrays */
    bool has_size;
    size_t threads;
} direct_call;

ww_status grid_memory_create(const compile_request *request, grid_memory **memory)
{
    grid_memory *made = calloc(1, sizeof *made);
    *memory = made;
    if (!made || !request)
        return made ? WW_OK : FAIL_MEMORY();
    const source_input *source = &request->source;
    text_append(&made->contents, source->contents.data, source->contents.size);
    string_list_extend(&made->names, (const char *[]){source->path, source->name, NULL});
    string_list_extend(&made->defines, source->defines);
    string_list_extend(&made->include_folders, source->include_folders);
    if (made->contents.failed || made->names.failed || made->defines.failed ||
        made->include_folders.failed)
        return FAIL_MEMORY();
    made->request.architecture = request->architecture;
    made->request.source =
        (source_input){.path = made->names.items[0],
                       .contents = text_span(&made->contents),
                       .name = made->names.items[1],
                       .defines = string_list_view(&made->defines),
                       .include_folders = string_list_view(&made->include_folders)};
    return WW_OK;
}

void grid_memory_free(grid_memory *memory)
{
    if (!memory)
        return;
    for (size_t i = 0; i < BUCKETS; i++) {
        for (known_size *known = memory->buckets[i], *next; known; known = next) {
            next = known->next;
            free(known);
        }
    }
    image_free(memory->checked);
    free(memory->obstacle);
    text_free(&memory->contents);
    string_list_free(&memory->names);
    string_list_free(&memory->defines);
    string_list_free(&memory->include_folders);
    free(memory);
}

static ww_status read_call(const kernel_signature *signature, const ww_argument *arguments,
                           direct_call *call)
{
    size_choice sizes = {0};
    bool has_array = false;
    call->threads = 0;
    call->parameter_count = signature->parameter_count;
    for (size_t i = 0; i < call->parameter_count; i++) {
        const parameter *wanted = &signature->parameters[i];
        const ww_array *array = argument_array(arguments[i]);
        if (parameter_is_integer(wanted) && is_size_name(wanted->name))
            size_choice_add(&sizes, wanted, integer_argument(wanted, call->packed));
        call->lengths[i] = array ? array_bytes(array) / array_item_bytes(array, wanted) : 0;
        call->threads = larger(call->threads, call->lengths[i]);
        has_array |= array != NULL;
    }
    call->has_size = sizes.largest != NULL;
    if (call->has_size) {
        call->threads = sizes.largest_value > 0 ? (size_t)sizes.largest_value : 0;
        return size_choice_check(&sizes, signature);
    }
    if (!has_array)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s() has no size parameter and no array, so it needs a grid", signature->name);
    return WW_OK;
}

ww_status arguments_count_threads(const ww_kernel *kernel, const ww_argument *arguments,
                                  const unsigned char *packed, size_t *threads)
{
    direct_call call = {.packed = packed};
    WW_TRY(read_call(&kernel->signature, arguments, &call));
    *threads = call.threads;
    return WW_OK;
}

static bool may_index_in_2d(const kernel_traits *traits)
{
    return traits->indexes_threads_in_2d || traits->indexes_blocks_in_2d;
}

static bool is_in_doubt(const direct_call *call)
{
    const kernel_signature *signature = &call->kernel->signature;
    for (size_t i = 0; i < call->parameter_count; i++) {
        size_t length = call->lengths[i];
        if (length > 0 && ((!call->has_size && length != call->threads) ||
                           size_doubts_grid(signature, call->packed, &signature->parameters[i],
                                            length, call->threads)))
            return true;
    }
    return may_index_in_2d(&signature->traits);
}

/* An integer that divides no length, such as a seed or a step's number, is no part of the size. */
static uint64_t size_key(const direct_call *call)
{
    const kernel_signature *signature = &call->kernel->signature;
    uint64_t key = random_bits(call->threads, shape_block_threads(call->shape));
    for (size_t i = 0; i < call->parameter_count; i++)
        key = random_bits(key, call->lengths[i]);
    for (size_t i = 0; i < signature->slot_count; i++) {
        number value = integer_argument(&signature->slots[i], call->packed);
        bool is_side = false;
        for (size_t j = 0; value >= 1 && j < call->parameter_count; j++)
            is_side |= call->lengths[j] > 0 && call->lengths[j] % (size_t)value == 0;
        key = random_bits(key, is_side ? (uint64_t)value : 0);
    }
    return key;
}

static void set_threads(size_study *study, size_t threads)
{
    launch_shape *shape = &study->launch.shape;
    study->count = threads;
    shape->grid[0] =
        (uint32_t)smaller(divide_up(larger(threads, 1), shape_block_threads(shape)), INT32_MAX);
}

static void describe_call(const direct_call *call, size_study *study)
{
    const kernel_signature *signature = study->signature;
    study->launch.shape = *call->shape;
    set_threads(study, call->threads);
    for (size_t i = 0; i < study->launch.array_count; i++) {
        reach_array *array = &study->launch.arrays[i];
        for (size_t j = 0; j < call->parameter_count; j++)
            if (signature->parameters[j].offset_bytes == array->pointer->offset_bytes)
                array->length = call->lengths[j];
        study->has_length[i] = true;
    }
}

static ww_status apply_rules(direct_call *call, size_study *study)
{
    const kernel_signature *signature = study->signature;
    describe_call(call, study);
    kernel_traits traits = signature->traits;
    if (may_index_in_2d(&traits))
        size_study_dimensions(study, &traits);
    if (may_index_in_2d(&traits))
        return FAIL(WW_ERROR_ARGUMENT, "%s() uses y or z indices, so it needs a grid and a block",
                    signature->name);
    WW_TRY(size_check_block(call->shape->block, signature->name, &traits));
    size_t array = SIZE_MAX;
    size_growth growth;
    if (!call->has_size)
        WW_TRY(size_choose_array(study, &array, &growth));
    if (array != SIZE_MAX)
        call->threads = size_growth_invert(growth, study->launch.arrays[array].length);
    set_threads(study, call->threads);
    return size_check_grid(study);
}

/* Another thread may have been first. */
static void keep_build(grid_memory *memory, size_study *study)
{
    if (study->own_image &&
        atomic_compare_exchange_strong(&memory->checked, &(kernel_image *){NULL}, study->own_image))
        study->own_image = NULL;
    char *obstacle = !study->checked && study->obstacle[0] ? strdup(study->obstacle) : NULL;
    if (!atomic_compare_exchange_strong(&memory->obstacle, &(char *){NULL}, obstacle))
        free(obstacle);
}

static ww_status look(direct_call *call)
{
    ww_kernel *kernel = call->kernel;
    grid_memory *memory = kernel->grid_memory;
    WW_TRY(shape_check(call->shape, &kernel->device->info, &kernel->signature, &kernel->resources));
    size_study *study;
    WW_TRY(size_study_create(&kernel->signature,
                             memory->request.source.path ? &memory->request : NULL, call->packed,
                             &study));
    study->checked = memory->checked;
    const char *obstacle = memory->obstacle;
    FORMAT(study->obstacle, "%s", obstacle ? obstacle : "");
    ww_status status = apply_rules(call, study);
    keep_build(memory, study);
    size_study_free(study);
    return status;
}

static ww_status recall_or_look(direct_call *call)
{
    uint64_t key = size_key(call);
    _Atomic(known_size *) *bucket = &call->kernel->grid_memory->buckets[key % BUCKETS];
    for (const known_size *known = *bucket; known; known = known->next) {
        if (known->key == key) {
            call->threads = known->threads;
            return WW_OK;
        }
    }
    WW_TRY(look(call));
    known_size *learned = malloc(sizeof *learned);
    if (!learned)
        return FAIL_MEMORY();
    *learned = (known_size){*bucket, key, call->threads};
    while (!atomic_compare_exchange_weak(bucket, &learned->next, learned))
        continue;
    return WW_OK;
}

ww_status default_grid_threads(ww_kernel *kernel, const ww_argument *arguments,
                               const unsigned char *packed, const launch_shape *shape,
                               size_t *threads)
{
    /* Zeroing all the lengths would show in a launch's cost. */
    direct_call call;
    call.kernel = kernel;
    call.packed = packed;
    call.shape = shape;
    WW_TRY(read_call(&kernel->signature, arguments, &call));
    if (call.threads > 0 && is_in_doubt(&call))
        WW_TRY(recall_or_look(&call));
    *threads = call.threads;
    return WW_OK;
}
