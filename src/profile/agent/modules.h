/* The program's modules and textures, for captures. */
#pragma once

#include "profile/record/capture_spool.h"

#include <cupti.h>

void modules_start(const char *folder);
void modules_on_image(const CUpti_ModuleResourceData *loaded);
void modules_on_load(const CUpti_CallbackData *call);
void modules_on_unload(const CUpti_CallbackData *call);
void modules_on_texture(const CUpti_CallbackData *call);
/* Fills in what is known of the launch's module and textures. `module` may be NULL. */
void modules_identify(CUmodule module, spooled_launch *captured);
