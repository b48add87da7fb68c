/* Writing a process's records to its spool. Any thread may call these. */
#pragma once

#include "profile/agent/state.h"

bool spool_create(const char *folder);
void spool_put(record_kind kind, const int64_t *values, size_t count, const char *string);
/* `name` takes the place of values[name_position]. */
void spool_put_named(record_kind kind, int64_t *values, size_t count, size_t name_position,
                     const char *name, const char *string);
void spool_put_span(span_kind kind, int64_t start_ns, int64_t end_ns);
void spool_note(bool is_loss, const char *format, ...) PRINTF_LIKE(2);
void spool_count_lost(size_t count);
void spool_flush(spool_ending ending);
/* Until CUDA starts there is no flusher, and NVTX calls this. */
void spool_flush_if_due(void);
void spool_mark_cuda(void);
/* In the child of a fork: the spool and its lock are the parent's. */
void spool_forget(void);

#define SPOOL_PUT(kind, string, ...)                                                               \
    spool_put(kind, (const int64_t[]){__VA_ARGS__},                                                \
              sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t), string)
