/* Noting work that no record shows. */
#include "profile/agent/unrecorded.h"

#include "base/elf_image.h"
#include "profile/agent/spool.h"

#include <elf.h>
#include <fnmatch.h>
#include <string.h>

/* Of a cubin's symbol. */
enum { MANAGED_FLAG = 4 };

static void note_managed_memory(void)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_noted))
        spool_note(false, "it uses managed memory, whose page faults and migrations are not "
                          "recorded. Their time is part of its kernels' and of the GPU's idle "
                          "time, and not of the copies");
}

static void note_child_launches(void)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_noted))
        spool_note(false, "it has kernels that can launch others. Such child kernels are not "
                          "recorded, and their time is part of their parent's");
}

void unrecorded_on_managed_allocation(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_EXIT && *(const int *)call->functionReturnValue == 0)
        note_managed_memory();
}

void unrecorded_on_image(const CUpti_ModuleResourceData *loaded)
{
    if (!loaded->pCubin)
        return;
    elf_symbol_table table = elf_find_symbols((byte_span){loaded->pCubin, loaded->cubinSize});
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        if (symbol.type != STT_FUNC && symbol.type != STT_SECTION && (symbol.flags & MANAGED_FLAG))
            note_managed_memory();
        else if (strstr(symbol.name, "LaunchDevice") &&
                 fnmatch("?(__)cuda*LaunchDevice*", symbol.name, FNM_EXTMATCH) == 0)
            note_child_launches();
    }
}
