/* From a program's launch to the checker's, and which of its blocks there is time to watch. */
#include "program/device/checked_launcher.h"

#include "base/thread_pool.h"
#include "check/replay.h"
#include "check/runners.h"
#include "program/arena.h"
#include "program/check/host_mappings.h"
#include "program/check/kernel_parameters.h"
#include "program/check/program_log.h"

#include <dlfcn.h>
#include <math.h>

/* Of the budget, what each kernel may still spend once that has gone. */
static const double kernel_share = 0.1;
static const double replay_budget_s = 2;

typedef struct checked_module {
    module_memory memory;
    size_t image_offset_bytes; /* in the log */
    bool is_read;
} checked_module;

typedef struct launched_kernel {
    bool is_read;
    uint32_t logged; /* its number in the log */
    kernel_parameters parameters;
    int64_t spent_ns;
} launched_kernel;

/* This process frees nothing. */
static struct {
    program_log *log;
    thread_pool *pool;
    global_memory global;
    LIST(checked_module) modules;
    LIST(uintptr_t) module_bases;
    LIST(launched_kernel) kernels;
    int64_t spent_ns;

    /* Of the launch in hand. */
    checked_launch current;
    int64_t watch_until_ns;
} state;

static bool takes(const device_launch *launch)
{
    static bool has_looked;
    if (!has_looked)
        state.log = program_log_inherit();
    has_looked = true;
    return state.log && launch->kernel->module->is_checked;
}

/* A reset of the device starts another process like this one, which loads the same code again. */
static ww_status log_module(byte_span image, size_t *offset_bytes)
{
    program_log *log = state.log;
    for (const logged_kernel *each = log->kernels; each < log->kernels + log->kernel_count;
         each++) {
        *offset_bytes = each->image_offset_bytes;
        if (each->image_bytes == image.size &&
            memcmp(log->modules + *offset_bytes, image.data, image.size) == 0)
            return WW_OK;
    }
    if (image.size > MODULE_ROOM_BYTES - log->module_bytes)
        return FAIL(WW_ERROR_MEMORY, "the program has too much device code to check");
    *offset_bytes = log->module_bytes;
    memcpy(log->modules + log->module_bytes, image.data, image.size);
    log->module_bytes += round_up(image.size, sizeof(max_align_t));
    return WW_OK;
}

static ww_status log_kernel(const device_kernel *kernel, size_t image_offset_bytes, uint32_t *index)
{
    program_log *log = state.log;
    size_t code = (uintptr_t)kernel->record->function - kernel->module->base;
    for (*index = 0; *index < log->kernel_count; ++*index)
        if (log->kernels[*index].code == code &&
            log->kernels[*index].image_offset_bytes == image_offset_bytes)
            return WW_OK;
    if (log->kernel_count == MOST_PROGRAM_KERNELS)
        return FAIL(WW_ERROR_MEMORY, "the program has too many kernels to check");
    logged_kernel *added = &log->kernels[*index];
    *added = (logged_kernel){.code = code,
                             .image_offset_bytes = image_offset_bytes,
                             .image_bytes = kernel->module->image.size};
    FORMAT(added->name, "%s", kernel->record->name);
    FORMAT(added->parameter_names, "%s", kernel->record->parameter_names);
    log->kernel_count++;
    return WW_OK;
}

static ww_status read_module(const device_module *module, checked_module *read)
{
    program_log *log = state.log;
    WW_TRY(log_module(module->image, &read->image_offset_bytes));
    for (const module_variable *each = module->contents->variables;
         each < module->contents->variables_end; each++) {
        region array = {.space = SPACE_VARIABLE,
                        .start = (uintptr_t)each->address,
                        .size_bytes = each->size_bytes};
        const char *colon = strrchr(each->name, ':');
        FORMAT(array.name, "%s", colon ? colon + 1 : each->name);
        array.is_constant_memory = each->space == MODULE_CONSTANT;
        if (each->space != MODULE_MANAGED)
            WW_TRY(LIST_PUSH(&read->memory.variables, array));
    }
    WW_TRY(module_memory_read(module->library, module->image, &read->memory));
    log->kernel_log.uses_heap |= read->memory.uses_heap;
    read->is_read = true;
    return WW_OK;
}

static ww_status read_kernel(const device_kernel *kernel)
{
    while (state.modules.count <= kernel->module->number)
        WW_TRY(LIST_PUSH(&state.modules, (checked_module){0}));
    while (state.kernels.count <= kernel->number)
        WW_TRY(LIST_PUSH(&state.kernels, (launched_kernel){0}));
    checked_module *module = &state.modules.items[kernel->module->number];
    launched_kernel *launched = &state.kernels.items[kernel->number];
    if (!module->is_read)
        WW_TRY(read_module(kernel->module, module));
    if (launched->is_read)
        return WW_OK;
    launched->is_read = true;
    WW_TRY(log_kernel(kernel, module->image_offset_bytes, &launched->logged));
    return kernel_parameters_read(kernel->symbol, &launched->parameters);
}

/* 0 for a parameter that is no pointer. */
static uintptr_t pointer_at(const device_launch *launch, size_t position)
{
    uintptr_t value = 0;
    if (launch->places[position].is_pointer)
        memcpy(&value, launch->arguments[position], sizeof value);
    return value;
}

static global_array *array_at(const device_launch *launch, size_t position)
{
    uintptr_t address = pointer_at(launch, position);
    global_array *array = global_memory_find(&state.global, address);
    return array && region_distance(&array->bounds, address) == 0 ? array : NULL;
}

static void bind_arrays(const device_launch *launch, const kernel_parameters *parameters)
{
    bool has_types = parameters->types.count == launch->asked->parameter_count;
    for (size_t i = 0; i < launch->asked->parameter_count; i++) {
        global_array *array = array_at(launch, i);
        parameter_type type = has_types ? parameters->types.items[i] : (parameter_type){0};
        if (array && array->bounds.parameter == 0) {
            array->bounds.parameter = (unsigned)i + 1;
            array->bounds.item_bytes = type.item_bytes;
            array->vector_bytes = type.vector_bytes;
            array->constant_step = state.current.step;
        }
        if (array && !type.is_const)
            array->constant_step = 0;
    }
}

static void unbind_arrays(const device_launch *launch)
{
    for (size_t i = 0; i < launch->asked->parameter_count; i++) {
        global_array *array = array_at(launch, i);
        if (array)
            array->bounds.item_bytes = array->vector_bytes = array->bounds.parameter = 0;
    }
}

static void loaded(const device_module *module)
{
    if (LIST_PUSH(&state.module_bases, module->base) != WW_OK)
        abort();
}

static bool is_in_module(uintptr_t address)
{
    Dl_info object;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    bool is_loaded = dladdr((void *)address, &object) != 0;
    FOR_EACH (const uintptr_t, base, state.module_bases)
        if (is_loaded && *base == (uintptr_t)object.dli_fbase)
            return true;
    return false;
}

static address_owner find_owner(uintptr_t address)
{
    if (is_in_module(address))
        return OWNER_OTHER_MODULE;
    return host_mappings_hold(state.log->host_process, state.current.step, address) ? OWNER_HOST
                                                                                    : OWNER_NONE;
}

/* It is the nearest host pointer at or below the address. */
static void find_host_parameters(const device_launch *launch)
{
    defect_log *log = state.current.log;
    for (defect *found = log->defects; found < log->defects + log->defect_count; found++) {
        uintptr_t nearest = 0;
        for (size_t i = 0; found->kind == DEFECT_HOST_POINTER &&
                           found->step == state.current.step && i < launch->asked->parameter_count;
             i++) {
            uintptr_t pointer = pointer_at(launch, i);
            if (pointer <= nearest || (uintptr_t)found->offset_bytes - pointer > UINT32_MAX ||
                find_owner(pointer) != OWNER_HOST)
                continue;
            nearest = pointer;
            found->array.parameter = (unsigned)i + 1;
        }
    }
}

/* NULL if the launch in hand is not to be counted, as those of Thrust's own kernels are not. */
static count_log *choose_counts(const device_kernel *kernel, uint32_t logged)
{
    program_log *log = state.log;
    counted_launch *own = log->counted;
    while (own < log->counted + log->counted_count && own->kernel != logged)
        own++;
    if (own < log->counted + log->counted_count)
        return shape_threads(&state.current.shape) >= 2 * shape_threads(&own->counts.shape)
                   ? &own->counts
                   : NULL;
    if (log->counted_count == MOST_COUNTED_KERNELS || !path_is_users(kernel->record->file))
        return NULL;
    own->kernel = logged;
    log->counted_count++;
    return &own->counts;
}

static ww_status begin_launch(const device_launch *launch)
{
    program_log *log = state.log;
    const device_kernel *kernel = launch->kernel;
    if (!state.pool) {
        state.global = (global_memory){ARENA_ADDRESS, ARENA_BYTES, .registry = &log->registry};
        WW_TRY(thread_pool_create(&state.pool));
    }
    WW_TRY(read_kernel(kernel));
    WW_TRY(global_memory_follow(&state.global));
    module_memory *module = &state.modules.items[kernel->module->number].memory;
    module->uses_heap = log->kernel_log.uses_heap; /* another file's kernel may have allocated */
    const kernel_parameters *parameters = &state.kernels.items[kernel->number].parameters;
    work_record *work = &log->streams.work[log->running.number];
    uint32_t logged = state.kernels.items[kernel->number].logged;
    log->running_kernel = work->kernel = logged + 1;
    log->kernel_log.has_stopped_thread = false;
    state.current = (checked_launch){.log = &log->kernel_log,
                                     .index = logged,
                                     .step = ++log->kernel_log.steps_begun,
                                     .shape.shared_bytes = launch->asked->shared_bytes,
                                     .entry = kernel->record->entry,
                                     .arguments = launch->arguments,
                                     .parameters = launch->parameters,
                                     .global = &state.global,
                                     .module = module,
                                     .is_lock_step = kernel->record->is_lock_step,
                                     .is_cooperative = launch->asked->is_cooperative,
                                     .has_structs = parameters->has_structs,
                                     .site = (uint32_t)larger(work->site, 1),
                                     .streams = &log->streams,
                                     .work = log->running.has_rivals ? &log->running : NULL,
                                     .find_owner = find_owner};
    memcpy(state.current.shape.grid, launch->asked->grid, sizeof launch->asked->grid);
    memcpy(state.current.shape.block, launch->asked->block, sizeof launch->asked->block);
    state.current.counts = choose_counts(kernel, logged);
    state.current.budget = budget_beside_check;
    state.current.kernel_name = kernel->record->name;
    log->kernel_log.blocks_begun += shape_blocks(&state.current.shape);
    const char *dynamic_name = kernel->record->dynamic_shared_name;
    module_memory_set_dynamic(module, dynamic_name[0] ? dynamic_name : "shared",
                              launch->asked->shared_bytes);
    *kernel->module->undefined = log->kernel_log.undefined;
    bind_arrays(launch, parameters);
    return runners_begin_launch(&state.current);
}

static watch_mode mode_now(void)
{
    return ww_host_time_ns() < state.watch_until_ns ? WATCH_ALL : WATCH_BOUNDS;
}

/* Every block runs, since the program needs its results. */
static bool run_block(void *context, size_t block, size_t thread)
{
    const bool *began_in_time = context;
    bool is_last = block + 1 == shape_blocks(&state.current.shape);
    watch_mode mode = is_last && *began_in_time ? WATCH_ALL : mode_now();
    bool has_ended =
        runners_run_block(thread, (block_turn){block, runners_mode_of(mode, block), INT64_MAX});
    state.current.log->blocks_checked += has_ended && mode == WATCH_ALL;
    return !runners_have_failed();
}

static ww_status run_blocks(launched_kernel *kernel)
{
    defect_log *log = state.current.log;
    uint64_t block_count = shape_blocks(&state.current.shape);
    uint64_t checked_before = log->blocks_checked;
    double budget_ns = fmin(state.log->budget_s, 1e8) * 1e9;
    int64_t start_ns = ww_host_time_ns();
    state.watch_until_ns =
        start_ns + (int64_t)fmax(budget_ns - (double)state.spent_ns,
                                 budget_ns * kernel_share - (double)kernel->spent_ns);
    bool is_in_time = mode_now() == WATCH_ALL;
    if (state.current.is_cooperative) {
        bool has_ended;
        WW_TRY(runners_run_together(is_in_time ? WATCH_ALL : WATCH_BOUNDS, INT64_MAX, &has_ended));
        log->blocks_checked += is_in_time && has_ended ? block_count : 0;
    } else {
        thread_pool_run(state.pool, block_count, run_block, &is_in_time);
    }
    state.log->launches_checked += log->blocks_checked - checked_before == block_count;
    int64_t spent_ns = ww_host_time_ns() - start_ns;
    state.spent_ns += spent_ns;
    kernel->spent_ns += spent_ns;
    return WW_OK;
}

static bool detach_arena(void)
{
    return host_mappings_detach(arena_descriptor());
}

static cudaError_t check_launch(const device_launch *launch)
{
    ww_status status = begin_launch(launch);
    if (status == WW_OK)
        status = run_blocks(&state.kernels.items[launch->kernel->number]);
    if (status != WW_OK) {
        FORMAT(state.log->kernel_log.message, "%s", ww_last_error());
        return cudaErrorLaunchFailure;
    }
    if (replay_is_wanted())
        replay_judge(&state.current, replay_budget_s, detach_arena);
    unbind_arrays(launch);
    if (!runners_have_failed())
        return cudaSuccess;
    find_host_parameters(launch);
    state.log->has_stopped_kernel |= state.current.log->has_stopped_thread;
    return state.current.log->has_stopped_thread ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
}

const device_launcher checked_launcher = {.loaded = loaded, .takes = takes, .launch = check_launch};
