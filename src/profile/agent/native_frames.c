/* Unwinding the native stack. A return address fixes the size of its frame, and so where the next
 * one lies. A stack that was unwound once is therefore known again by reading those places. */
#include "profile/agent/native_frames.h"

#include "profile/agent/libraries.h"
#include "profile/record/site_format.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

static int read_unloads(struct dl_phdr_info *module, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = module->dlpi_subs;
    return 1;
}

unsigned long long native_count_unloads(void)
{
    unsigned long long unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *filled)
{
    native_stack *stack = filled;
    uintptr_t address = _Unwind_GetIP(context);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const uintptr_t *slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
    if (address == 0 || stack->count == MOST_NATIVE_FRAMES)
        return _URC_END_OF_STACK;
    if ((uintptr_t)slot < (uintptr_t)stack->depth)
        return _URC_NO_REASON;
    stack->can_be_matched &= *slot == address;
    stack->addresses[stack->count] = address;
    stack->slots[stack->count++] = slot;
    return _URC_NO_REASON;
}

void native_stack_read(native_stack *stack)
{
    stack->count = 0;
    stack->can_be_matched = true;
    _Unwind_Backtrace(add_frame, stack);
}

__attribute__((no_sanitize_address)) bool
native_stack_is_current(const native_stack *stack, const void *depth, unsigned long long unloads)
{
    if (stack->depth != depth || stack->unloads != unloads || !stack->can_be_matched)
        return false;
    for (size_t i = 0; i < stack->count; i++)
        if (*stack->slots[i] != stack->addresses[i])
            return false;
    return true;
}

typedef struct module_search {
    uintptr_t address;
    uintptr_t base;
    char path[PATH_MAX];
} module_search;

static int find_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    module_search *search = context;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        if (part->p_type != PT_LOAD ||
            search->address - module->dlpi_addr - part->p_vaddr >= part->p_memsz)
            continue;
        search->base = module->dlpi_addr;
        FORMAT(search->path, "%s", *module->dlpi_name ? module->dlpi_name : "/proc/self/exe");
        return 1;
    }
    return 0;
}

/* The kernel knows which file a relative name stood for, though the process has changed folder. */
static void read_mapped_path(module_search *found)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char row[PATH_MAX];
    while (fgets(row, sizeof row, maps)) {
        char *rest;
        uintptr_t start = strtoul(row, &rest, 16);
        const char *path = strchr(rest, '/');
        if (path && *rest == '-' && start <= found->address &&
            found->address < strtoul(rest + 1, NULL, 16)) {
            FORMAT(found->path, "%.*s", (int)strcspn(path, "\n"), path);
            break;
        }
    }
    fclose(maps);
}

/* The address is that of the call, which ends where the return address starts. */
static bool locate(uintptr_t return_address, module_search *found)
{
    char path[PATH_MAX];
    found->address = return_address - 1;
    if (!dl_iterate_phdr(find_module, found))
        return false;
    if (*found->path != '/')
        read_mapped_path(found);
    bool is_plain = *found->path == '/' && !string_starts(found->path, "/proc/") &&
                    !strstr(found->path, "/../");
    if (!is_plain && realpath(found->path, path))
        FORMAT(found->path, "%s", path);
    return true;
}

static void describe_frame(const module_search *frame, text *site)
{
    struct stat facts = {0};
    stat(frame->path, &facts);
    text_printf(site, SITE_PART SITE_NATIVE SITE_FIELD "%s" SITE_FIELD "%lld" SITE_FIELD "0x%lx",
                frame->path, site_written_ns(&facts),
                (unsigned long)(frame->address - frame->base));
}

static bool is_interpreter(const char *path)
{
    return string_starts(basename(path), "python") || string_starts(basename(path), "libpython");
}

native_facts native_stack_describe(const native_stack *stack, bool wants_any, text *site)
{
    native_facts facts = {0};
    module_search frame;
    module_search first_outside = {0};
    for (size_t i = 0; i < stack->count; i++) {
        if (!locate(stack->addresses[i], &frame) || module_is_cuda(frame.path))
            continue;
        if (!first_outside.address)
            first_outside = frame;
        if (module_is_users(frame.path)) {
            describe_frame(&frame, site);
            facts.has_user_frame = true;
        } else if (is_interpreter(frame.path)) {
            break;
        } else if (!facts.has_user_frame && library_of_path(frame.path)) {
            facts.library = library_of_path(frame.path);
        }
    }
    if (wants_any && !facts.has_user_frame && first_outside.address)
        describe_frame(&first_outside, site);
    return facts;
}
