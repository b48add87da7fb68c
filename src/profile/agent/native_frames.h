/* The calling thread's native frames. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { MOST_NATIVE_FRAMES = 64 };

typedef struct native_stack {
    const void *depth;          /* the stack pointer of whoever asked */
    unsigned long long unloads; /* of modules, so far */
    bool can_be_matched;
    size_t count;
    uintptr_t addresses[MOST_NATIVE_FRAMES];
    const uintptr_t *slots[MOST_NATIVE_FRAMES]; /* where each return address lies */
} native_stack;

unsigned long long native_count_unloads(void);

/* It takes microseconds. The caller has set the first two fields. */
void native_stack_read(native_stack *stack);

/* Whether the thread is in those very calls again, which takes nanoseconds. */
bool native_stack_is_current(const native_stack *stack, const void *depth,
                             unsigned long long unloads);

typedef struct native_facts {
    const char
        *library; /* the outermost known one inside the first of the user's frames; else NULL */
    bool has_user_frame;
} native_facts;

/* Appends the parts of a site for the frames in the user's modules, as far as any interpreter. With
 * `wants_any`, the first frame outside CUDA stands in if there is none. */
native_facts native_stack_describe(const native_stack *stack, bool wants_any, text *site);
