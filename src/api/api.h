/* The public jobs and results, as this folder sees them. */
#ifndef API_API_H
#define API_API_H

#include "commands/commands.h"

#include <locale.h>
#include <warpwatch/job.h>

/* Settings, with the memory that their held values point into. Zeroed is empty. */
typedef struct held_settings {
    settings words;
    LIST(void *) blocks;
} held_settings;

struct ww_job {
    held_settings given; /* the source and the expectations */
    held_settings launch;
};

/* From held.c. Each adds the setting `value`, which holds a copy of the data. */
ww_status held_add(held_settings *all, option which, const char *value, array_view data);
ww_status held_add_array(held_settings *all, option which, const char *name, const ww_array *array);
/* The same for an array of that type and length that holds poison: NaN, or a telling integer. */
ww_status held_add_poison(held_settings *all, option which, const char *name,
                          const ww_array *array);
void held_free(held_settings *all);

/* Numbers are read and written with a point, whatever the program's locale. Returns this thread's
 * earlier locale, for uselocale(). */
locale_t use_plain_locale(void);

/* From hosting.c: runs a workflow so that it and the calling program do not disturb each other. */
ww_status workflow_run_hosted(const workflow *work, const settings *typed,
                              const ww_job_options *options, command_result *result);

/* From result.c. Takes the document's reference, also on failure. */
ww_status result_publish(command_result finished, ww_result **result);

#endif
