/* The words that make a job of several launches: --then, --iterations and --swap. */
#ifndef JOB_BIND_SEQUENCE_H
#define JOB_BIND_SEQUENCE_H

#include "job/bind/binding.h"

/* Appends the words of one --then, with its kernel as OPTION_KERNEL. A template argument that
 * `job_words` gives a value with --set is replaced by it. */
ww_status sequence_read_launch(const setting *then, const settings *job_words, settings *words);

/* Appends the kernel's name, with `value` for each `name` among its template arguments. */
ww_status kernel_name_substitute(const char *kernel, const char *name, const char *value,
                                 text *named);

/* For binding.c: reads --iterations and --swap into the layout. */
ww_status binding_read_repeats(binding *bound);

#endif
