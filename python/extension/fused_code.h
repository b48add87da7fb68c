/* Writing pending values as the code and the operands of a map, a reduction or a scan. */
#pragma once

#include "value.h"

enum { MOST_OPERANDS = 100, MOST_FUSED = 512, CODE_BYTES = 1 << 17 };

/* Past a limit it only sets `is_full`. */
typedef struct fused_code {
    ww_vector_options options;
    bool is_full;
    size_t operand_count;
    ww_operand operands[MOST_OPERANDS];
    const graph_value *vectors[MOST_OPERANDS]; /* the stored value of each such operand, or NULL */
    const graph_value *tables[MOST_OPERANDS];
    ww_array *slices[MOST_OPERANDS];
    int name_count;
    const element_places *places[MOST_FUSED]; /* by name, of views that found their coordinates */
    size_t size;
    char text[CODE_BYTES];
} fused_code;

void fused_begin(fused_code *code, size_t count);
void fused_end(fused_code *code);

/* The statement that computes a pending value, whose inputs are stored or have been added. */
int fused_add(fused_code *code, graph_value *computed);

/* Statements that use a value that is stored or has been added. `places` may be NULL for all of
 * `memory`. */
int fused_add_store(fused_code *code, const graph_value *source, ww_array *memory,
                    const element_places *places);
void fused_add_scatter(fused_code *code, const graph_value *source, ww_array *memory,
                       const graph_value *indices);
void fused_add_return(fused_code *code, const graph_value *result);
