/* Linking device code into modules, and putting those into the host's objects. */
#pragma once

#include "program/build/settings.h"

#include <stdint.h>

/* Device code that is compiled, with its kernels' needs settled. */
typedef struct device_object {
    text bytes;
    uint64_t unit;
    bool is_lock_step;
} device_object;

/* `stem` starts the names of the scratch files that each of these makes. */
ww_status module_link(const build_settings *settings, const device_object *object, const char *stem,
                      text *module);

/* Appends one object that has the code of all. */
ww_status module_join(const build_settings *settings, const char *const *objects, const char *stem,
                      text *joined);

/* Adds to `inputs` a file for the linker, which defines each unit's image as that module. */
ww_status module_embed(const build_settings *settings, const text *module, const uint64_t *units,
                       size_t unit_count, const char *stem, string_list *inputs);

/* The same for device code that is built with -rdc, and so linked later. */
ww_status module_embed_relocatable(const build_settings *settings, const device_object *object,
                                   const char *stem, string_list *inputs);

/* Links the relocatable device code that the objects and archives hold, if any, and embeds it. */
ww_status module_link_relocatable(const build_settings *settings, const string_list *files,
                                  const char *stem, string_list *inputs);
