/* Notes on graphs that CUPTI may trace wrongly. These take CUPTI's callbacks. */
#ifndef PROFILE_AGENT_GRAPH_NOTES_H
#define PROFILE_AGENT_GRAPH_NOTES_H

#include "nvidia/cupti_library.h"

void graph_notes_on_launch(const CUpti_CallbackData *call);
void graph_notes_on_condition(const CUpti_CallbackData *call);
void graph_notes_on_update(const CUpti_CallbackData *call);

#endif
