/* The library that the CUDA driver and NVTX load into a profiled process. It needs only the C
 * library and CUPTI. Whatever goes wrong in it costs records, never the program. */
#ifndef PROFILE_AGENT_AGENT_H
#define PROFILE_AGENT_AGENT_H

#include "base/text.h"
#include "profile/record/spool_format.h"

#define AGENT_ENTRY __attribute__((visibility("default")))

extern agent_settings agent;

/* Reads the settings and makes the spool, once a process. Returns whether to record in it. */
bool agent_prepare(void);

/* Whether this is a copy, made by fork(), of a process in which CUDA had started. */
bool agent_is_stale_copy(void);

bool agent_is_paused(void);
void agent_set_paused(bool is_paused);

int64_t agent_time_ns(void);

/* spool.c. Any thread may call these. */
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

/* tracing.c */
ww_status tracing_start(void);
ww_status tracing_enable(bool is_on);
/* Hands over the finished records. Returns whether CUPTI now holds none. */
bool tracing_flush(void);
/* Work that had not finished now never will, and the program may be about to abort. */
void tracing_after_fault(void);
void tracing_finish(void);
/* Says that a call with this id was made, and so should come to have a record. */
void tracing_expect(uint32_t correlation);

/* callbacks.c */
ww_status callbacks_start(void);

/* flusher.c: a thread that keeps the spool up to date, and closes it at exit. */
ww_status flusher_start(void);
/* Around a fork, so that the child inherits none of CUPTI's locks from that thread. */
void flusher_hold(void);
void flusher_release(void);

/* uploads.c: notes a host array whose bytes have been uploaded before. */
void uploads_observe(const void *source, size_t size_bytes, uint32_t correlation);

#endif
