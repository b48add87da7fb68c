/* What the host compiler's output depends on, as a key of the cache. */
#pragma once

#include "base/cache.h"
#include "source/preprocess/host_compiler.h"

/* The processor's model and features: what -march=native depends on. */
void cpu_identify(char *name, size_t name_size, text *features);

cache_key cpu_compile_key(const host_compiler *compiler, const string_list *arguments,
                          const text *code);
