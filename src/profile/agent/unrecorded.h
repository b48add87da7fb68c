/* Noting the kinds of work that a process has, and that no record shows. */
#pragma once

#include <cupti.h>

void unrecorded_on_managed_allocation(const CUpti_CallbackData *call);
void unrecorded_on_image(const CUpti_ModuleResourceData *loaded);
