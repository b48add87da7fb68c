/* Compiling a .cu file, in both passes and through the disk cache. */
#pragma once

#include "program/build/expansion.h"

typedef struct compiled_file {
    string_list inputs; /* for the linker */
    text warnings;
    text notes;
    bool lacks_definition; /* it failed for want of device code that another file may have */
} compiled_file;

/* `stem` starts the names of the scratch files. It adds to *compiled, which the caller frees. */
ww_status compile_cuda(const build_settings *settings, const source_file *source, const char *stem,
                       compiled_file *compiled);
