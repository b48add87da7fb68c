/* Running the preprocessor, which a few lines of macros can keep busy for ever. */
#ifndef SOURCE_PREPROCESS_BOUNDED_RUN_H
#define SOURCE_PREPROCESS_BOUNDED_RUN_H

#include "base/process.h"

/* As process_run(), but ends the child and fails once its output or its time is past the limit.
 * `path` is for the message. */
ww_status bounded_run(const string_list *arguments, const char *path, process_result *result);

#endif
