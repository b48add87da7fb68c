/* Parsing types, as far as they tell numbers, pointers and shared memory apart. */
#pragma once

#include "syntax/parser.h"

#define TYPE_QUALIFIERS                                                                            \
    "const constexpr volatile static extern register inline __shared__ __device__ __host__ "       \
    "__global__ __constant__ __managed__ __forceinline__ __inline__ __noinline__ "                 \
    "__grid_constant__"
#define TYPE_ATTRIBUTES "__align__ alignas __attribute__ __launch_bounds__ __maxnreg__"

/* Whether a type starts at `first`, where an expression might. */
bool type_starts_at(const parser *state, const lexeme *first);

type_facts type_parse_specifiers(parser *state);

/* Adds any `*` and `&` at the cursor. */
void type_parse_pointers(parser *state, type_facts *type);
