/* Mending or noting, in CUPTI's callbacks, what it is known to get wrong. */
#pragma once

#include "nvidia/cupti_library.h"

/* Asks to hear of unloads, if this CUPTI needs the help. */
ww_status faults_watch_unloads(CUpti_SubscriberHandle subscriber);

void faults_on_unload(void);
void faults_on_launch(const CUpti_CallbackData *call);
void faults_on_graph_launch(const CUpti_CallbackData *call);
void faults_on_graph_condition(const CUpti_CallbackData *call);
void faults_on_graph_update(const CUpti_CallbackData *call);
