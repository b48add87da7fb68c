/* The code that the host compiler is given for one pass over a .cu file. */
#pragma once

#include "program/build/outline.h"

#include <stdint.h>

#define IMAGE_SYMBOL_FORMAT "ww_image_%016" PRIx64

typedef enum pass_kind {
    HOST_PASS,
    DEVICE_PASS,
    PLAIN_DEVICE_PASS /* never for lock step */
} pass_kind;

typedef struct compiler_pass {
    outline file;
    bool is_device;
    bool is_lock_step;
    /* What `ww::refused<N>()` stands for: a host function's name, or an `asm`. */
    LIST(const token *) refusals;
    text code;
    size_t common_bytes; /* at its start, which are the same for many files */
} compiler_pass;

/* `unit` tells this file from the others of a program. The caller frees *pass, also after a
 * failure. */
ww_status pass_write(const build_settings *settings, const source_file *source, uint64_t unit,
                     pass_kind kind, compiler_pass *pass);
void pass_free(compiler_pass *pass);
