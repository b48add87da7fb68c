/* Precompiled headers, for the code that many builds start with. */
#pragma once

#include "base/process.h"
#include "source/preprocess/host_compiler.h"

/* As process_run(), where `arguments` compile standard input. The first `common_bytes` of the code
 * are whole lines with nothing of the user's. What follows them must not lean on their last line
 * marker. */
ww_status precompiled_run(const host_compiler *compiler, const string_list *arguments,
                          const text *code, size_t common_bytes, process_result *result);
