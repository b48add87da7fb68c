/* The kernels and variables that a program has registered, and loading their modules. */
#include "program/cudart/registry.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/connection.h"
#include "program/cudart/supervision.h"

#include <elf.h>
#include <stdio.h>

typedef struct program_variable {
    host_variable host;
    allocation *memory; /* NULL until its module is loaded, unless it is managed */
} program_variable;

typedef struct program_module {
    const module_image *image;
    LIST(program_variable) variables;
    size_t found_count;  /* of the variables */
    allocation *storage; /* NULL until it is loaded */
    uint64_t number;
    uintptr_t base;
} program_module;

static LIST(program_module) modules;
static uint64_t loaded_count;
static LIST(program_kernel *) kernels; /* in the order of their functions' addresses */

/* Good until another module is added. NULL if memory has run out. */
static program_module *module_of(const module_image *image)
{
    FOR_EACH (program_module, each, modules)
        if (each->image == image)
            return each;
    program_module added = {.image = image};
    return LIST_PUSH(&modules, added) == WW_OK ? &modules.items[modules.count - 1] : NULL;
}

/* How far its segments reach once they are loaded. */
static size_t loaded_bytes(const module_image *image)
{
    Elf64_Ehdr header;
    memcpy(&header, image->bytes, sizeof header);
    size_t end = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, image->bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD)
            end = larger(end, segment.p_vaddr + segment.p_memsz);
    }
    return end;
}

static cudaError_t find(const program_module *module, message_kind kind, const char *key,
                        const void *managed, void *reply, size_t reply_bytes)
{
    find_message message = {module->number, (uintptr_t)managed};
    byte_span parts[] = {{&message, sizeof message}, {key, strlen(key) + 1}};
    return connection_ask(kind, parts, COUNT_OF(parts), reply, reply_bytes);
}

static cudaError_t find_variable(const program_module *module, program_variable *variable)
{
    const host_variable *host = &variable->host;
    const void *managed = host->space == MODULE_MANAGED ? variable->memory->address : NULL;
    variable_reply reply;
    CUDA_TRY(find(module, MESSAGE_VARIABLE, host->key, managed, &reply, sizeof reply));
    if (managed || !reply.address)
        return cudaSuccess;
    allocation wanted = {.kind = MEMORY_VARIABLE,
                         .address = pointer_of_address(reply.address),
                         .bytes = module->storage->bytes + (reply.address - module->base),
                         .size_bytes = host->size_bytes,
                         .name = host->name};
    return allocation_add_variable(wanted, &variable->memory);
}

static cudaError_t load(program_module *module)
{
    const module_image *image = module->image;
    if (!module->storage) {
        allocation wanted = {.size_bytes = loaded_bytes(image), .is_internal = true};
        allocation *storage;
        CUDA_TRY(allocation_create_like(wanted, &storage));
        load_message message = {(uintptr_t)storage->address, image->is_checked};
        byte_span parts[] = {{&message, sizeof message}, {image->bytes, image->size_bytes}};
        load_reply reply;
        CUDA_TRY(connection_ask(MESSAGE_LOAD, parts, COUNT_OF(parts), &reply, sizeof reply));
        module->storage = storage;
        module->base = reply.base;
        module->number = loaded_count++;
    }
    for (; module->found_count < module->variables.count; module->found_count++)
        CUDA_TRY(find_variable(module, &module->variables.items[module->found_count]));
    return cudaSuccess;
}

/* Of the first kernel whose function is not before this one. */
static size_t kernel_index(const void *function)
{
    size_t low = 0;
    for (size_t high = kernels.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)kernels.items[middle]->host->function < (uintptr_t)function)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(size_t index, const void *function)
{
    return index < kernels.count && kernels.items[index]->host->function == function;
}

static program_kernel unloaded_kernel(const host_kernel *host)
{
    return (program_kernel){
        .host = host, .max_dynamic_shared_bytes = -1, .carveout = cudaSharedmemCarveoutDefault};
}

static cudaError_t add_kernel(const host_kernel *host)
{
    size_t index = kernel_index(host->function);
    if (is_at(index, host->function))
        return cudaSuccess;
    program_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel || LIST_PUSH(&kernels, kernel) != WW_OK) {
        free(kernel);
        return REFUSE_MEMORY();
    }
    *kernel = unloaded_kernel(host);
    memmove((void *)&kernels.items[index + 1], (void *)&kernels.items[index],
            (kernels.count - 1 - index) * sizeof(program_kernel *));
    kernels.items[index] = kernel;
    return cudaSuccess;
}

cudaError_t registry_kernel(const void *function, program_kernel **found)
{
    size_t index = kernel_index(function);
    if (!is_at(index, function))
        return REFUSE(cudaErrorInvalidDeviceFunction, "the function is no kernel");
    program_kernel *kernel = *found = kernels.items[index];
    program_module *module = module_of(kernel->host->image);
    if (!module)
        return REFUSE_MEMORY();
    CUDA_TRY(load(module));
    if (!kernel->is_loaded)
        CUDA_TRY(find(module, MESSAGE_KERNEL, kernel->host->key, NULL, &kernel->loaded,
                      sizeof kernel->loaded));
    kernel->is_loaded = kernel->loaded.is_found;
    if (!kernel->is_loaded)
        return REFUSE(
            cudaErrorInvalidDeviceFunction,
            "%s() was not compiled for the device, as when its use depends on __CUDA_ARCH__",
            kernel->host->name);
    return cudaSuccess;
}

cudaError_t registry_launched_kernel(const host_kernel *host, program_kernel **found)
{
    CUDA_TRY(add_kernel(host));
    return registry_kernel(host->function, found);
}

cudaError_t registry_variable(const void *symbol, allocation **found)
{
    FOR_EACH (program_module, module, modules) {
        FOR_EACH (program_variable, variable, module->variables) {
            bool is_managed = variable->host.space == MODULE_MANAGED;
            if (symbol != (is_managed ? variable->memory->address : variable->host.address))
                continue;
            CUDA_TRY(load(module));
            *found = variable->memory;
            if (*found)
                return cudaSuccess;
        }
    }
    return REFUSE(cudaErrorInvalidSymbol, "the symbol is no __device__ or __constant__ variable; "
                                          "give the variable itself, not its name or its address");
}

void registry_reset(void)
{
    loaded_count = 0;
    FOR_EACH (program_module, module, modules) {
        module->storage = NULL;
        module->found_count = 0;
        FOR_EACH (program_variable, variable, module->variables)
            if (variable->host.space != MODULE_MANAGED)
                variable->memory = NULL;
    }
    for (size_t i = 0; i < kernels.count; i++)
        *kernels.items[i] = unloaded_kernel(kernels.items[i]->host);
}

/* Before main() there is no call to fail. */
static void finish_registering(bool has_succeeded, const char *name)
{
    runtime_unlock();
    if (has_succeeded)
        return;
    fprintf(stderr, "warpwatch: there is no memory for %s\n", name);
    abort();
}

EXPORTED void ww_register_module(const module_image *image)
{
    if (image->is_checked)
        supervision_require();
    runtime_lock();
    finish_registering(module_of(image) != NULL, "the program's kernels");
}

EXPORTED void ww_register_kernel(const host_kernel *kernel)
{
    runtime_lock();
    finish_registering(add_kernel(kernel) == cudaSuccess, kernel->name);
}

static cudaError_t add_variable(program_variable *variable)
{
    const host_variable *host = &variable->host;
    program_module *module = module_of(host->image);
    if (!module)
        return REFUSE_MEMORY();
    /* With -rdc, several files may define an inline variable. */
    FOR_EACH (const program_variable, earlier, module->variables)
        if (earlier->host.address == host->address) {
            variable->memory = earlier->memory;
            return cudaSuccess;
        }
    if (host->space == MODULE_MANAGED) {
        allocation wanted = {
            .kind = MEMORY_MANAGED, .size_bytes = host->size_bytes, .name = host->name};
        CUDA_TRY(allocation_create_like(wanted, &variable->memory));
        memcpy(variable->memory->bytes, host->address, host->size_bytes);
    }
    return LIST_PUSH(&module->variables, *variable) == WW_OK ? cudaSuccess : REFUSE_MEMORY();
}

EXPORTED void *ww_register_variable(const host_variable *variable)
{
    program_variable added = {.host = *variable};
    runtime_lock();
    finish_registering(add_variable(&added) == cudaSuccess, variable->name);
    return variable->space == MODULE_MANAGED && added.memory ? added.memory->address : NULL;
}
