/* What the host compiler's output depends on, as a key of the cache. */
#include "backend/cpu/compile/compile_key.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cpu_identify(char *name, size_t name_size, text *features)
{
    string_format(name, name_size, "CPU");
    FILE *facts = fopen("/proc/cpuinfo", "re");
    if (!facts)
        return;
    char *line = NULL;
    size_t capacity = 0;
    /* The first processor's lines end at an empty one. */
    while (getline(&line, &capacity, facts) > 1) {
        const char *value = strstr(line, ": ");
        if (value && string_starts(line, "model name"))
            string_format(name, name_size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
        if (string_starts(line, "flags") || string_starts(line, "Features"))
            text_add(features, line);
    }
    free(line);
    fclose(facts);
}

cache_key cpu_compile_key(const host_compiler *compiler, const string_list *arguments,
                          const text *code)
{
    cache_key key = {0};
    cache_key_add(&key, code->data, code->size);
    cache_key_add_list(&key, arguments);
    cache_key_add_file_identity(&key, compiler->path);
    char model[128];
    text features = {0};
    cpu_identify(model, sizeof model, &features);
    cache_key_add_string(&key, model);
    cache_key_add_string(&key, text_string(&features));
    text_free(&features);
    return key;
}
