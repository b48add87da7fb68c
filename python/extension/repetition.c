/* A loop whose turns branch at random never makes the same graph twice, and would compile without
 * end. So each value counts the operations that led to it in graphs that were new. Past a limit, a
 * new graph runs in the few kernels of its single operations, until it comes a second time. */
#include "repetition.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* There are too few short graphs to matter. */
enum { LONGEST_SHORT_GRAPH = 16, MOST_UNREPEATED = 1600, REMEMBERED_GRAPHS = 1 << 14 };

static bool has_come_before(const fused_code *code)
{
    static uint64_t hashes[REMEMBERED_GRAPHS];
    uint64_t hash = XXH3_64bits(code->text, code->size);
    bool is_known = hashes[hash % REMEMBERED_GRAPHS] == hash;
    hashes[hash % REMEMBERED_GRAPHS] = hash;
    return is_known;
}

static int count_unrepeated(graph_value *const *values, size_t count)
{
    int most = 0;
    for (size_t i = 0; i < count; i++)
        for (int each = 0; each < values[i]->input_count; each++) {
            const graph_value *input = values[i]->inputs[each].value;
            if (input && input->memory && input->unrepeated > most)
                most = input->unrepeated;
        }
    return most;
}

bool repetition_admits(const fused_code *code, graph_value *const *values, size_t count)
{
    int unrepeated = count_unrepeated(values, count);
    bool is_admitted = true;
    if (count > LONGEST_SHORT_GRAPH) {
        if (has_come_before(code))
            unrepeated = unrepeated > (int)count ? unrepeated - (int)count : 0;
        else if (unrepeated < MOST_UNREPEATED)
            unrepeated += (int)count;
        else
            is_admitted = false;
    }
    for (size_t i = 0; i < count; i++)
        values[i]->unrepeated = unrepeated;
    return is_admitted;
}

void repetition_pass_on(const graph_value *source, graph_value *made)
{
    if (source->unrepeated > 0)
        made->unrepeated = source->unrepeated;
}
