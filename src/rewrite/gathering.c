/* Gathering atomics. They reach global memory later and as fewer, so nothing else in the kernel may
 * see the array or an atomic's result. Nothing is sent that is still the identity, and so no
 * address is touched that the kernel would not have. */
#include "rewrite/gathering.h"

#include "rewrite/effects.h"
#include "rewrite/updates.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

#define GATHERED_ATOMICS "atomicAdd atomicSub atomicMin atomicMax"

enum { MOST_BIN_BYTES = 32 << 10, LEAST_BINS = 32 };

typedef struct gathered_code {
    const char *starts;
    const char *ends;
    const char *bin_ends;
    size_t bin_bytes;
    node_list arrays;
    replacement_list changes;
} gathered_code;

typedef LIST(const memory_access *) access_list;

/* The index in `&bins[i]` or `bins + i`, or NULL. */
static const node *index_in(const node *address, const node *array)
{
    address = node_bare(address);
    if (node_is(address, NODE_UNARY, "&") && node_bare(node_part(address, 0))->kind == NODE_INDEX)
        address = node_bare(node_part(address, 0));
    else if (!node_is(address, NODE_BINARY, "+"))
        return NULL;
    return node_variable(node_part(address, 0)) == array ? node_part(address, 1) : NULL;
}

/* Whether it can be written at the kernel's end, and is the same for a whole block. */
static bool is_fixed_address(rewriter *state, const node *address)
{
    FOR_EACH_NODE (each, address)
        if ((each->variable &&
             (each->variable->scope == SCOPE_LOCAL || lexeme_is(each->mark, "threadIdx"))) ||
            (each->kind == NODE_CALL && !each->inlined))
            return false;
    FOR_EACH (const memory_access, each, state->accesses)
        if (node_contains(address, each->element))
            return false;
    return value_is_steady(state, address, state->kernel, NULL);
}

static access_list atomics_on(rewriter *state, const node *array)
{
    access_list calls = {0};
    FOR_EACH (const memory_access, each, state->accesses) {
        const node *call = each->element;
        if (each->array != array)
            continue;
        if (!each->is_atomic)
            DECLINE(state, call, "`%.*s` is also used without an atomic", WORD_OF(array->mark));
        if (!effects_is_discarded(call))
            DECLINE(state, call, "the result of its atomic on `%.*s` is used",
                    WORD_OF(array->mark));
        if (!lexeme_is(call->mark, GATHERED_ATOMICS) || call->parts.count != 2 || call->callee)
            DECLINE(state, call, "%.*s cannot be gathered, as sums, minima and maxima can",
                    WORD_OF(call->mark));
        APPEND(&state->space, &calls, each);
    }
    return calls;
}

static bool is_sum(const node *call)
{
    return lexeme_is(call->mark, "atomicAdd atomicSub");
}

/* The type that an atomic works on, which a cast or a member may set apart from its array's. */
typedef struct atomic_type {
    const char *spelt;
    type_facts facts;
    bool is_arrays;
} atomic_type;

static atomic_type type_of_atomic(rewriter *state, const memory_access *access)
{
    const node *address = node_bare(node_part(access->element, 0));
    if (address->kind == NODE_CAST)
        return (atomic_type){write_type_of(state, address), address->type, false};
    const node *place = node_is(address, NODE_UNARY, "&") ? node_bare(node_part(address, 0)) : NULL;
    if (place && place->kind == NODE_MEMBER)
        return (atomic_type){.spelt = TEXT(state, "decltype(%s)", write_node(state, place, NULL))};
    if (access->index.is_unknown)
        DECLINE(state, access->element, "`%.*s` is not a plain array",
                WORD_OF(access->array->mark));
    return (atomic_type){write_type_of(state, access->array), access->array->type, true};
}

static const char *write_identity(rewriter *state, const memory_access *access)
{
    static const char *const limits[2][2][2] = {
        {{"0x7fffffff", "(-0x7fffffff - 1)"},
         {"0x7fffffffffffffffLL", "(-0x7fffffffffffffffLL - 1)"}},
        {{"~0u", "0"}, {"~0ull", "0"}}};
    const node *call = access->element;
    if (is_sum(call))
        return "0";
    type_facts type = type_of_atomic(state, access).facts;
    if (type.numbers != CLASS_INTEGER)
        DECLINE(state, call, "the least and greatest values of `%.*s` depend on its type",
                WORD_OF(access->array->mark));
    return limits[type.is_unsigned][type.is_wide][lexeme_is(call->mark, "atomicMax")];
}

static void bind_array(rewriter *state, const memory_access *access, const char *prefix)
{
    const node *call = access->element;
    atomic_type type = type_of_atomic(state, access);
    write_bind(state, "array", write_name_of(state, access->array));
    write_bind(state, "type", type.spelt);
    write_bind(state, "own", write_name_for_array(state, prefix, access->array, ""));
    write_bind(state, "identity", write_identity(state, access));
    write_bind(state, "atomic",
               is_sum(call) ? "atomicAdd" : TEXT(state, "%.*s", WORD_OF(call->mark)));
    state->reorders |= type.facts.numbers != CLASS_INTEGER;
}

/* As the atomic's parameter would convert it. */
static const char *write_amount(rewriter *state, const memory_access *access)
{
    const node *amount = node_part(access->element, 1);
    atomic_type type = type_of_atomic(state, access);
    number_class numbers = value_class(state, amount);
    bool is_plain = is_sum(access->element) && numbers != CLASS_OTHER &&
                    (numbers == CLASS_FLOAT) == (type.facts.numbers == CLASS_FLOAT);
    return is_plain ? write_node(state, amount, NULL)
                    : TEXT(state, "(%s)%s", type.spelt, write_operand(state, amount, "cast"));
}

static void require_one_operation(rewriter *state, const node *first, const node *call)
{
    if (!(is_sum(first) && is_sum(call)) &&
        token_compare(&first->mark->word, &call->mark->word) != 0)
        DECLINE(state, call, "different atomics may meet at one address");
}

static void gather_total(rewriter *state, const access_list *calls, const memory_access *first,
                         gathered_code *code)
{
    bind_array(state, first, "own_");
    const char *own = write_word(state, "own");
    update how = {.kind = is_sum(first->element) ? UPDATE_OPERATOR : UPDATE_EXTREME,
                  .symbol = is_sum(first->element)                         ? '+'
                            : lexeme_is(first->element->mark, "atomicMax") ? '>'
                                                                           : '<'};
    FOR_EACH (const memory_access *, each, *calls) {
        const node *call = (*each)->element;
        int64_t apart = 0;
        if (polynomials_differ_by(&first->index, &(*each)->index, &apart) && apart != 0)
            continue;
        require_one_operation(state, first->element, call);
        if (!nodes_equal(node_part(call, 0), node_part(first->element, 0)))
            continue;
        const char *amount = write_amount(state, *each);
        write_replace(state, &code->changes, call,
                      is_sum(call) ? TEXT(state, "%s %c= %s", own,
                                          lexeme_is(call->mark, "atomicSub") ? '-' : '+', amount)
                                   : TEXT(state, "%s = %s(%s, %s)", own,
                                          how.symbol == '>' ? "max" : "min", own, amount));
    }
    write_bind(state, "address", write_node(state, node_part(first->element, 0), NULL));
    write_bind(
        state, "joined",
        update_write_block_join(state, &how, JOIN_FOR_FIRST, write_word(state, "type"), own));
    code->starts =
        write_lines(state, code->starts, write_section(state, embedded_gathering, "start total"));
    code->ends =
        write_lines(state, code->ends, write_section(state, embedded_gathering, "finish total"));
}

static size_t count_bins(rewriter *state, const node *array, const node *call, gathered_code *code)
{
    const job_layout *layout = &state->subject->work->layout;
    const parameter *slot = rewriter_slot_of(state, array);
    size_t buffer = slot ? launch_buffer_of(&layout->launches[0], slot)
                         : layout_find_buffer(layout, write_name_of(state, array));
    if (buffer >= layout->buffer_count)
        DECLINE(state, call, "the length of `%.*s` is not known", WORD_OF(array->mark));
    /* Its length may be a guess, and far more than is used. */
    size_t bytes = buffer_bytes(&layout->buffers[buffer]);
    const launch_counts *counts = state->subject->counts;
    for (size_t i = 0; counts && i < counts->arrays.count; i++)
        if (lexeme_is(array->mark, counts->arrays.items[i].bounds.name) &&
            counts->arrays.items[i].written_end_byte > 0)
            bytes = smaller(bytes, counts->arrays.items[i].written_end_byte);
    size_t bin_bytes = buffer_item_bytes(&layout->buffers[buffer]);
    size_t count = LEAST_BINS;
    while (count * bin_bytes < bytes)
        count *= 2;
    code->bin_bytes += count * bin_bytes;
    if (code->bin_bytes > MOST_BIN_BYTES)
        DECLINE(state, call, "`%.*s` has too many bins for a block's shared memory",
                WORD_OF(array->mark));
    return count;
}

static bool is_sized_by_launch(const node *variable)
{
    return variable && variable->type.is_shared && variable->type.dimension_count > 0 &&
           !node_part(variable, 0);
}

static void gather_bins(rewriter *state, const access_list *calls, gathered_code *code)
{
    const node *array = calls->items[0]->array;
    const node *first = calls->items[0]->element;
    const char *gather = write_name_for_array(state, "gather_", array, "");
    bind_array(state, calls->items[0], "block_");
    FOR_EACH_NODE (each, state->body)
        if (is_sized_by_launch(each->variable))
            DECLINE(state, each, "the launch sizes `%.*s`, and may leave no shared memory for bins",
                    WORD_OF(each->mark));
    FOR_EACH (const memory_access *, each, *calls) {
        const node *call = (*each)->element;
        const node *address = node_part(call, 0);
        const node *index = index_in(address, array);
        require_one_operation(state, first, call);
        if (!type_of_atomic(state, *each).is_arrays)
            DECLINE(state, call, "the bins of `%.*s` are not its plain elements",
                    WORD_OF(array->mark));
        const char *bin = index ? write_node(state, index, NULL)
                                : TEXT(state, "%s - %s", write_operand(state, address, "<<"),
                                       write_name_of(state, array));
        const char *amount = lexeme_is(call->mark, "atomicSub")
                                 ? TEXT(state, "-(%s)", write_amount(state, *each))
                                 : write_node(state, node_part(call, 1), NULL);
        write_replace(state, &code->changes, call, TEXT(state, "%s(%s, %s)", gather, bin, amount));
    }
    write_bind(state, "gather", gather);
    write_bind_number(state, "count", (long long)count_bins(state, array, first, code));
    code->starts =
        write_lines(state, code->starts, write_section(state, embedded_gathering, "start bins"));
    code->bin_ends =
        write_lines(state, code->bin_ends, write_section(state, embedded_gathering, "finish bins"));
}

static void gather_array(rewriter *state, const memory_access *first, gathered_code *code)
{
    const node *array = first->array;
    access_list calls = atomics_on(state, array);
    if (array->kind != NODE_VARIABLE || array->is_written || array->type.dimension_count > 1)
        DECLINE(state, first->element, "`%.*s` is not a plain array", WORD_OF(array->mark));
    bool has_fixed_addresses = true;
    FOR_EACH (const memory_access *, each, calls)
        has_fixed_addresses &= is_fixed_address(state, node_part((*each)->element, 0));
    if (!has_fixed_addresses) {
        gather_bins(state, &calls, code);
        return;
    }
    FOR_EACH (const memory_access *, each, calls)
        if (!replacements_cover(&code->changes, (*each)->element))
            gather_total(state, &calls, *each, code);
}

/* Whether the counts show threads of a block meeting at its addresses. */
static bool is_contended(const rewriter *state, const node *array)
{
    const launch_counts *counts = state->subject->counts;
    for (size_t i = 0; counts && i < counts->arrays.count; i++)
        if (lexeme_is(array->mark, counts->arrays.items[i].bounds.name))
            return counts->arrays.items[i].has_repeated_atomic ||
                   counts->arrays.items[i].queuing_blocks > 1;
    return true;
}

static const char *write_turn(rewriter *state, const gathered_code *code)
{
    const char *turn = spelling_of_contents(&state->space, state->body, &code->changes);
    if (!node_find_exit(state->body))
        return turn;
    const node *meeting = state->warp_work.where;
    FOR_EACH_NODE (each, state->body)
        meeting = node_is(each, NODE_CALL, "__syncthreads*") ? each : meeting;
    if (meeting)
        DECLINE(state, meeting,
                "threads that return early would now wait while others meet in %.*s",
                WORD_OF(meeting->mark));
    write_bind(state, "turn", turn);
    return write_section(state, embedded_gathering, "early returns");
}

void gathering_make(rewriter *state, unsigned form)
{
    (void)form;
    gathered_code code = {.starts = "", .ends = "", .bin_ends = ""};
    const node *first = NULL;
    FOR_EACH (const memory_access, each, state->accesses) {
        if (!each->is_atomic || each->array->type.is_shared ||
            node_list_has(&code.arrays, each->array) || !is_contended(state, each->array))
            continue;
        rewriter_require_none(state, &state->unknown_work);
        rewriter_require_none(state, &state->ordered_work);
        APPEND(&state->space, &code.arrays, each->array);
        gather_array(state, each, &code);
        first = first ? first : each->element;
    }
    if (!first)
        PASS(state, "it has no atomic of its own on global memory that threads queue for");
    if (*code.bin_ends) {
        code.starts = TEXT(state, "%s\n%s\n__syncthreads();",
                           write_section(state, embedded_gathering, "thread"), code.starts);
        code.ends =
            write_lines(state, code.ends, TEXT(state, "__syncthreads();\n%s", code.bin_ends));
    }
    write_replace_body(
        state, TEXT(state, "%s\n\n%s\n\n%s", code.starts, write_turn(state, &code), code.ends));
    rewriter_describe(state, first,
                      *code.bin_ends ? "give each block bins of its own"
                                     : "gather, for one atomic a block");
}
