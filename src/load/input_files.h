/* The files that a job reads, which no result may replace. */
#ifndef LOAD_INPUT_FILES_H
#define LOAD_INPUT_FILES_H

#include "load/loaded_job.h"

/* Refuses a result that would replace the loaded job's source, a header, or data that its words
 * name. Only --save may update a file, and only one that nothing but the saved array reads. */
ww_status inputs_check_kept(const loaded_job *read);

#endif
