/* The calling thread's Python frames. It may have released the GIL, so nothing here takes that,
 * allocates an object or counts a reference. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum interpreter { INTERPRETER_NONE, INTERPRETER_UNKNOWN, INTERPRETER_KNOWN } interpreter;

interpreter python_find_interpreter(void);

/* Valid until the thread returns to Python. */
typedef struct python_frame {
    const char *code;
    int offset_bytes;
    const char *library; /* the outermost known one that was passed on the way; NULL for none */
    uint64_t key;        /* of all that its description depends on */
} python_frame;

/* The innermost frame of the user's own code, or else the nearest thing to one. */
bool python_find_frame(python_frame *found);

/* Appends its part of a site. */
void python_describe_frame(const python_frame *frame, text *site);
