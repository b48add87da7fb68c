/* What bounds a kernel, and how far it is above the least time that its work allows. */
#pragma once

#include "advice/causes.h"

/* NaN stands for unknown. */
typedef struct headroom_facts {
    const launch_counts *counts;
    const card_figures *card;
    double measured_ns;
    double bytes;
    double stated_arithmetic_ns; /* of the operations that the user states */
} headroom_facts;

typedef struct headroom {
    const char *bound;    /* NULL if it cannot be told */
    const char *floor_by; /* NULL if there is no floor */
    double floor_ns;
    double time_ns;
    double times_floor;
    char message[512];
} headroom;

/* Whether only less work would gain much. */
bool is_near_floor(double times_floor);

headroom headroom_judge(const headroom_facts *facts);

/* Those of causes_find(), unless the kernel was measured to be as quick as its work allows. */
cause_list headroom_causes(const headroom *verdict, const launch_counts *counts,
                           const card_figures *card);
