/* Keeping the machine code that the program loads, which CUPTI shows only while it is loaded. */
#include "profile/agent/modules.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { REMEMBERED = 4096 };

static const size_t all_modules_limit_bytes = (size_t)2 << 30;

static char folder[PATH_MAX];
static atomic_uint module_count;
static atomic_size_t saved_bytes;
static _Thread_local unsigned loaded_by_this_thread;

/* By a module's number. Several modules may have a kernel of one name. */
static _Atomic(CUmodule) handles[REMEMBERED];

static _Atomic uint64_t textures[REMEMBERED];
static atomic_size_t texture_count;

void modules_start(const char *captures_folder)
{
    FORMAT(folder, "%s", captures_folder);
}

void modules_on_image(const CUpti_ModuleResourceData *loaded)
{
    if (!folder[0] || !loaded->pCubin ||
        atomic_fetch_add(&saved_bytes, loaded->cubinSize) > all_modules_limit_bytes)
        return;
    loaded_by_this_thread = ++module_count;
    handles[loaded_by_this_thread % REMEMBERED] = NULL;
    char path[PATH_MAX];
    FORMAT(path, "%s/" MODULE_FILE, folder, getpid(), loaded_by_this_thread);
    file_write(path, &(byte_span){loaded->pCubin, loaded->cubinSize}, 1);
}

static bool has_succeeded(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_EXIT &&
           *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;
}

/* The driver gives a handle out again. */
static void forget(CUmodule module)
{
    for (size_t i = 0; i < REMEMBERED; i++)
        if (handles[i] == module)
            handles[i] = NULL;
}

void modules_on_unload(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER)
        forget(((const cuModuleUnload_params *)call->functionParams)->hmod);
}

/* Each call that comes here has the place for the module first. */
void modules_on_load(const CUpti_CallbackData *call)
{
    if (has_succeeded(call)) {
        CUmodule module = *((const cuModuleLoad_params *)call->functionParams)->module;
        forget(module);
        if (loaded_by_this_thread)
            handles[loaded_by_this_thread % REMEMBERED] = module;
    }
    loaded_by_this_thread = 0;
}

/* Likewise for a texture or a surface. */
void modules_on_texture(const CUpti_CallbackData *call)
{
    if (has_succeeded(call))
        textures[texture_count++ % REMEMBERED] =
            *((const cuTexObjectCreate_params *)call->functionParams)->pTexObject;
}

static bool passes_texture(const captured_launch *launch)
{
    for (size_t i = 0; i < launch->parameter_count; i++) {
        const unsigned char *bytes = launch->bytes + launch->parameters[i].offset_bytes;
        uint64_t word;
        for (size_t at = 0; at + sizeof word <= launch->parameters[i].size_bytes;
             at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            for (size_t each = 0; each < smaller(texture_count, REMEMBERED); each++)
                if (textures[each] == word)
                    return true;
        }
    }
    return false;
}

void modules_identify(CUmodule module, spooled_launch *captured)
{
    unsigned newest = module_count;
    captured->newest_module = newest;
    for (unsigned each = newest; module && each > 0 && newest - each < REMEMBERED; each--)
        if (handles[each % REMEMBERED] == module)
            captured->module = each;
    captured->passes_texture = passes_texture(&captured->launch);
}
