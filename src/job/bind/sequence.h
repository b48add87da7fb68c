/* Repeating a job's launches: --iterations and --swap. */
#ifndef JOB_BIND_SEQUENCE_H
#define JOB_BIND_SEQUENCE_H

#include "job/bind/binding_types.h"

/* Reads them into the layout. */
ww_status binding_read_repeats(binding *bound);

#endif
