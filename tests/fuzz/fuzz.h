/* The fuzz targets, and what they share. */
#pragma once

#include "base/element.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

/* X(name, how its inputs are mutated). CMakeLists.txt gives each its seeds. */
#define FUZZ_TARGETS(X)                                                                            \
    X(options, mutate_bytes)                                                                       \
    X(values, mutate_bytes)                                                                        \
    X(nvprof_options, mutate_bytes)                                                                \
    X(npy, mutate_bytes)                                                                           \
    X(text_data, mutate_bytes)                                                                     \
    X(repairs, mutate_bytes)                                                                       \
    X(slicer, mutate_bytes)                                                                        \
    X(rewrites, mutate_bytes)                                                                      \
    X(compiler_log, mutate_bytes)                                                                  \
    X(ptx, mutate_bytes)                                                                           \
    X(cubin, mutate_bytes)                                                                         \
    X(names, mutate_bytes)                                                                         \
    X(capture, mutate_json)                                                                        \
    X(saved_result, mutate_json)                                                                   \
    X(tuning_folder, mutate_json)                                                                  \
    X(saved_profile, mutate_database)                                                              \
    X(spool, mutate_bytes)

/* As in the product's texts, a NUL follows the input. */
#define DECLARE_TARGET(name, mutator) void fuzz_##name(byte_span input);
FUZZ_TARGETS(DECLARE_TARGET)

/* Changes `data` in place, and returns its new size. */
typedef size_t input_mutator(uint8_t *data, size_t size, size_t limit_bytes, unsigned seed);
input_mutator mutate_bytes, mutate_json, mutate_database;

/* Unlike assert(), it stays in an optimised build. */
#define MUST_HOLD(condition)                                                                       \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Whether a call worked. A failure must have left a message, which is then cleared. */
static inline bool succeeded(ww_status status)
{
    MUST_HOLD(status == WW_OK || ww_last_error()[0] != '\0');
    set_error("%s", "");
    return status == WW_OK;
}

/* The length picks the type, so that ordinary files serve as seeds. */
static inline ww_type type_for_size(size_t size)
{
    return (ww_type)(size % ELEMENT_TYPE_COUNT);
}
