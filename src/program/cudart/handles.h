/* The handles that a program holds, so that a stale or made-up one is an error and not a crash. */
#pragma once

#include "program/cudart/records.h"

typedef enum handle_kind {
    HANDLE_STREAM = 1,
    HANDLE_EVENT,
    HANDLE_POOL,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_EXECUTABLE,
    HANDLE_ARRAY,
    HANDLE_BLAS,
    HANDLE_GENERATOR
} handle_kind;

/* NULL if memory has run out. No handle is given twice. */
void *handle_create(handle_kind kind, void *object);

/* NULL unless the handle is open and of that kind. */
void *handle_object(handle_kind kind, const void *handle);
void handle_close(const void *handle);
void handles_close_all(void);
