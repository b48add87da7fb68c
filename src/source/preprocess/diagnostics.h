/* Compilers' messages, retold with the user's own file, line and text. */
#pragma once

#include "base/list.h"
#include "source/source.h"

/* The file name given to code that warpwatch generates. */
#define GENERATED_FILE "<warpwatch>"

/* Sets the message from the log of NVRTC, g++ or clang, and returns WW_ERROR_COMPILE. */
ww_status diagnostics_fail(const source_input *input, const char *log);

/* Adds a line for each comment whose final backslash swallowed the next line, and for each -D that
 * the code overrides. The second kind ends in OVERRIDDEN_FORMAT. */
void diagnostics_list_surprises(const source_input *input, const char *log, text *warnings);
#define OVERRIDDEN_FORMAT "defines %.*s again, so the value given for it has no effect\n"

/* Among the front end's remarks, a warning has this after its `FILE:LINE`. */
#define WARNING_MARK ": warning: "

typedef struct source_warning {
    char file[PATH_MAX];
    int line;
    byte_span message;
} source_warning;

/* Returns whether the remark is a warning. */
bool diagnostics_read_warning(byte_span remark, source_warning *warning);

/* An undefined name that an `#if` took for 0. */
typedef struct undefined_use {
    char name[128];
    char file[PATH_MAX];
    int line;
} undefined_use;

typedef LIST(undefined_use) undefined_list;

/* Reads -Wundef's warnings. A name inside a macro is listed where that is used, too. */
ww_status diagnostics_list_undefined(const char *log, undefined_list *uses);

/* Fails if no GPU would build a kernel with that much static shared memory. */
ww_status diagnostics_check_static_shared(size_t size_bytes);
