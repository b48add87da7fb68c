/* What copies, memsets and the host's own code do to allocations. */
#pragma once

#include "program/cudart/checks/sites.h"

/* For these, the checks are locked. */
void memory_use_add(const allocation *made);
void memory_use_release(const allocation *freed);
/* NULL for one that is not followed. */
tracked_allocation *memory_use_find(const allocation *asked);
void memory_use_begin(const operation *next);
void memory_use_end(const operation *done);

/* Logs a fault of the host's, if it is on device memory or freed memory, and returns whether so. */
bool memory_use_explain_fault(uintptr_t address, uint32_t site);

/* An access of the program's host code, at `code`. It takes the lock itself, where it must. */
void memory_use_on_host(const void *address, size_t size_bytes, cpu_access kind, const void *code);

/* Whether this thread is doing a stream's work, as a host function does. */
bool memory_use_is_in_stream(void);
