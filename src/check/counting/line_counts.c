/* From the host's instructions to a GPU's, line by line. */
#include "check/counting/line_counts.h"

#include "check/counting/instructions.h"

#include <math.h>

/* How many instructions a GPU takes for each. */
static const double instruction_costs[OPERATION_KIND_COUNT] = {
    [OPERATION_INTEGER] = 1, [OPERATION_INTEGER_DIVISION] = 20, [OPERATION_SUM] = 1,
    [OPERATION_PRODUCT] = 1, [OPERATION_MULTIPLY_ADD] = 1,      [OPERATION_DIVISION] = 8,
    [OPERATION_ROOT] = 8,    [OPERATION_FUNCTION] = 20};

/* The host's integer operations for an address and for a turn of a loop, which a GPU's compiler
 * mostly saves by unrolling. */
enum { INTEGERS_FOR_AN_ACCESS = 4, INTEGERS_FOR_A_TURN = 6 };

/* Where the arithmetic is unknown. */
enum { USUAL_INSTRUCTIONS = 4 };

static ww_status find_line(launch_counts *counts, const code_place *place, size_t *line)
{
    for (*line = 0; *line < counts->lines.count; ++*line)
        if (code_places_equal(&counts->lines.items[*line].place, place))
            return WW_OK;
    return LIST_PUSH(&counts->lines, (counted_line){.place = *place});
}

static ww_status add_work(launch_counts *counts, const code_place *place, const counted_work *added,
                          bool is_idle)
{
    size_t line;
    WW_TRY(find_line(counts, place, &line));
    counted_line *own = &counts->lines.items[line];
    figures_add(place->is_in_library ? &own->idle_library_work : &own->idle_work,
                &added->instructions, is_idle);
    own->calls_with_full_warps |= place->is_in_library && !is_idle;
    counted_work *sums[] = {&own->work, &counts->work};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        figures_add(&sums[i]->instructions, &added->instructions, 1);
        sums[i]->float32_operations += added->float32_operations;
        sums[i]->float64_operations += added->float64_operations;
        sums[i]->integer_operations += added->integer_operations;
        sums[i]->special_operations += added->special_operations;
    }
    return WW_OK;
}

/* The prelude's integers and doubles stand in for what a GPU has in hardware, such as halves. */
static host_instruction as_on_gpu(host_instruction own, const code_place *place)
{
    if (place->is_in_library && own.kind == OPERATION_INTEGER)
        own.kind = OPERATION_NONE;
    own.is_double &= !place->is_in_library;
    return own;
}

/* The share of each kind in one basic block that a GPU issues. It fuses a sum with a product, and
 * takes a reciprocal root at once. */
static void find_issued_shares(const double counts[OPERATION_KIND_COUNT],
                               double shares[OPERATION_KIND_COUNT])
{
    static const operation_kind pairs[][2] = {{OPERATION_SUM, OPERATION_PRODUCT},
                                              {OPERATION_DIVISION, OPERATION_ROOT}};
    double floats = counts[OPERATION_MULTIPLY_ADD] + counts[OPERATION_FUNCTION];
    for (size_t kind = 0; kind < OPERATION_KIND_COUNT; kind++)
        shares[kind] = 1;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        double first = counts[pairs[i][0]];
        double second = counts[pairs[i][1]];
        shares[pairs[i][0]] = shares[pairs[i][1]] = fmax(first, second) / fmax(first + second, 1);
        floats += first + second;
    }
    double saved =
        INTEGERS_FOR_AN_ACCESS * counts[OPERATION_ACCESS] + (floats > 0 ? INTEGERS_FOR_A_TURN : 0);
    shares[OPERATION_INTEGER] = fmax(1 - saved / fmax(counts[OPERATION_INTEGER], 1), 0);
}

static counted_work work_of(host_instruction each, double issued_share,
                            const access_figures *executions)
{
    counted_work work = {0};
    figures_add(&work.instructions, executions, instruction_costs[each.kind] * issued_share);
    if (each.kind == OPERATION_INTEGER)
        work.integer_operations = executions->lanes * issued_share;
    if (each.kind >= OPERATION_DIVISION && each.kind <= OPERATION_FUNCTION)
        work.special_operations = executions->lanes * issued_share;
    if (each.kind >= OPERATION_SUM && each.kind <= OPERATION_FUNCTION)
        *(each.is_double ? &work.float64_operations : &work.float32_operations) =
            executions->lanes * (each.kind == OPERATION_MULTIPLY_ADD ? 2 : 1);
    return work;
}

static ww_status add_basic_block(launch_counts *counts, const host_instruction *own,
                                 const code_place *places, size_t count)
{
    double kind_counts[OPERATION_KIND_COUNT] = {0};
    double shares[OPERATION_KIND_COUNT];
    for (size_t i = 0; i < count; i++)
        kind_counts[as_on_gpu(own[i], &places[i]).kind]++;
    find_issued_shares(kind_counts, shares);
    for (size_t i = 0; i < count; i++) {
        host_instruction each = as_on_gpu(own[i], &places[i]);
        const access_figures *executions = &counts->basic_blocks.items[each.basic_block].figures;
        counted_work work = work_of(each, shares[each.kind], executions);
        if (work.instructions.requests > 0)
            WW_TRY(add_work(counts, &places[i], &work, has_many_idle_lanes(executions)));
    }
    return WW_OK;
}

/* Without the host's code, each basic block is taken to be a few instructions on its first line. */
static ww_status list_instructions(byte_span image, launch_counts *counts, instruction_list *found)
{
    uint32_t codes[MOST_BASIC_BLOCKS];
    for (size_t i = 0; i < counts->basic_blocks.count; i++)
        codes[i] = counts->basic_blocks.items[i].code;
    if (instructions_read(image, codes, counts->basic_blocks.count, found) == WW_OK)
        return WW_OK;
    FORMAT(counts->arithmetic_absence, "%s", ww_last_error());
    found->count = 0;
    for (size_t i = 0; i < USUAL_INSTRUCTIONS * counts->basic_blocks.count; i++) {
        size_t basic_block = i / USUAL_INSTRUCTIONS;
        WW_TRY(LIST_PUSH(found, ((host_instruction){codes[basic_block], OPERATION_INTEGER, false,
                                                    basic_block})));
    }
    return WW_OK;
}

/* `codes` and `places` have room for the accesses and then the instructions. */
static ww_status place_all(byte_span image, const instruction_list *instructions, uint32_t *codes,
                           code_place *places, launch_counts *counts)
{
    size_t access_count = counts->accesses.count;
    for (size_t i = 0; i < access_count; i++)
        codes[i] = counts->accesses.items[i].facts.code;
    for (size_t i = 0; i < instructions->count; i++)
        codes[access_count + i] = instructions->items[i].code;
    source_lines_find(image, codes, access_count + instructions->count, places);
    for (size_t i = 0; i < access_count; i++)
        WW_TRY(find_line(counts, &places[i], &counts->accesses.items[i].line));
    for (size_t first = 0, end = 0; first < instructions->count; first = end) {
        const host_instruction *own = &instructions->items[first];
        while (end < instructions->count &&
               instructions->items[end].basic_block == own->basic_block)
            end++;
        WW_TRY(add_basic_block(counts, own, &places[access_count + first], end - first));
    }
    /* Lanes that part only inside a library's function are not the kernel's doing. */
    FOR_EACH (counted_line, line, counts->lines)
        figures_add(&line->idle_work, &line->idle_library_work, !line->calls_with_full_warps);
    return WW_OK;
}

void launch_counts_place(byte_span image, launch_counts *counts)
{
    if (!launch_counts_exist(counts))
        return;
    instruction_list instructions = {0};
    ww_status status = list_instructions(image, counts, &instructions);
    size_t count = counts->accesses.count + instructions.count + 1;
    uint32_t *codes = calloc(count, sizeof *codes);
    code_place *places = calloc(count, sizeof *places);
    if (status == WW_OK)
        status = codes && places ? place_all(image, &instructions, codes, places, counts)
                                 : FAIL_MEMORY();
    free(places);
    free(codes);
    free(instructions.items);
    if (status == WW_OK)
        return;
    launch_counts_free(counts);
    FORMAT(counts->absence, "%s", ww_last_error());
}
