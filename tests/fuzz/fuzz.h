/* Shared by the libFuzzer targets. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/element.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

/* Unlike assert(), it stays in an optimised build. */
#define MUST_HOLD(condition)                                                                       \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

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

#endif
