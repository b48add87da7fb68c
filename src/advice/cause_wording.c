/* The message and the remedy of each rule that rests on counts. */
#include "advice/cause_wording.h"

#include "base/units.h"
#include "check/wording.h"

#include <math.h>

enum { MOST_OTHER_PLACES = 3, CONSTANT_CACHE_BYTES = 8 << 10 };

/* In elements. Shorter steps are more often those of an index than of a row. */
enum { SHORTEST_ROW = 4 };

/* Neighbouring threads are taken to step by one distance if this share of them does. */
static const double regular_share = 0.7;

typedef struct cause_draft {
    const launch_counts *counts;
    const cause *found;
    const counted_access *access;
    const char *array;
    text *message;
    text remedy;
    double best;
} cause_draft;

/* The usual distance from one active lane's address to the next one's; 0 if there is none. */
static int32_t lane_step_bytes(const warp_request *request)
{
    int32_t steps[WARP_THREADS];
    size_t count = 0;
    for (uint32_t left = request->lanes; left & (left - 1); left &= left - 1)
        steps[count++] = (int32_t)(request->offsets_bytes[__builtin_ctz(left & (left - 1))] -
                                   request->offsets_bytes[__builtin_ctz(left)]);
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < count; j++)
            same += steps[j] == steps[i];
        if ((double)same >= regular_share * (double)count)
            return abs(steps[i]);
    }
    return 0;
}

static bool goes_along_rows(const counted_access *access)
{
    return access->facts.has_row_step && abs(access->facts.row_step_bytes) <= WIDEST_REQUEST_BYTES;
}

/* Whether swapping the threads' axes would spoil an access that counts as much as this one. */
static bool has_opposite_access(const launch_counts *counts, const counted_access *access)
{
    FOR_EACH (const counted_access, other, counts->accesses)
        if (!is_in_shared(counts, other) && other->facts.has_row_step && !goes_along_rows(other) &&
            2 * other->figures.requests >= access->figures.requests)
            return true;
    return false;
}

static const char *remedy_for_sectors(const launch_counts *counts, const counted_access *access,
                                      int32_t step_bytes)
{
    if (step_bytes > 0 && goes_along_rows(access))
        return has_opposite_access(counts, access)
                   ? "one access goes along rows and another down columns: copy a 32 x 32 tile "
                     "through shared memory, so that both go along rows"
                   : "swap the roles of x and y, so that threadIdx.x steps along a row";
    if (access->facts.walks_along)
        return "each thread walks along a stretch of its own: give that to a whole warp, whose "
               "lanes take neighbouring elements; __shfl_down_sync() can add up their results";
    if (step_bytes == 0)
        return "the addresses are scattered: order the data or the indices so that neighbouring "
               "threads use neighbouring elements";
    const counted_array *array = array_of(counts, access);
    bool leaves_gaps = array->fetched_bytes >= 1.5 * array->distinct_bytes;
    if (!leaves_gaps && step_bytes <= WIDEST_REQUEST_BYTES &&
        WIDEST_REQUEST_BYTES % step_bytes == 0)
        return "each thread takes a few neighbouring elements one by one: move them as one vector, "
               "such as a float2 or float4, or let neighbouring threads take neighbouring elements";
    if (leaves_gaps || step_bytes < CACHE_LINE_BYTES)
        return "the elements that it uses lie among others, as in an array of structs or a "
               "matrix's column: keep each field or column in an array of its own";
    return "let threadIdx.x step through neighbouring elements, or go through shared memory";
}

static void tell_uncoalesced(cause_draft *draft)
{
    const counted_access *access = draft->access;
    int32_t step_bytes = lane_step_bytes(&access->facts.worst);
    draft->best = access->figures.needed_sectors / access->figures.requests;
    text_printf(draft->message, "a warp %s `%s` in %.0f sectors of 32 bytes where %.0f would do",
                access_verb(access->facts.kind), draft->array, draft->found->figure, draft->best);
    if (step_bytes > 0)
        text_printf(draft->message, ": neighbouring threads are %s apart",
                    units_bytes(step_bytes).text);
    text_add(&draft->remedy, remedy_for_sectors(draft->counts, access, step_bytes));
}

/* A row has to grow by a whole bank, and to stay aligned for the access. An array may be used
 * through a pointer to a smaller type than its own. */
static void advise_padding(const cause_draft *draft, size_t step_bytes, text *remedy)
{
    size_t access_bytes = larger(draft->access->facts.size_bytes, 1);
    size_t item_bytes = array_of(draft->counts, draft->access)->bounds.item_bytes;
    size_t element_bytes = item_bytes > 0 ? smaller(item_bytes, access_bytes) : access_bytes;
    text_printf(remedy,
                "neighbouring threads are %zu elements apart, which puts them in the same bank: "
                "pad each row to %zu elements",
                step_bytes / element_bytes,
                (step_bytes + larger(access_bytes, BANK_BYTES)) / element_bytes);
}

static void tell_bank_conflict(cause_draft *draft)
{
    const counted_access *access = draft->access;
    const access_figures *sum = &access->figures;
    size_t step_bytes = (size_t)lane_step_bytes(&access->facts.worst);
    draft->best = sum->needed_wavefronts / sum->requests;
    text_printf(draft->message,
                "a warp %s `%s` with a %.0f-way bank conflict: it takes %.2g passes through shared "
                "memory where %.2g would do",
                access_verb(access->facts.kind), draft->array,
                sum->wavefronts / sum->needed_wavefronts, draft->found->figure, draft->best);
    bool goes_down_column = step_bytes >= SHORTEST_ROW * access->facts.size_bytes &&
                            access->facts.worst_wavefronts <= 2 * draft->found->figure;
    bool spans_rows = step_bytes == access->facts.size_bytes && access->facts.has_row_step &&
                      draft->counts->shape.block[0] < WARP_THREADS;
    if (goes_down_column)
        advise_padding(draft, step_bytes, &draft->remedy);
    else if (spans_rows)
        text_add(&draft->remedy, "a warp covers several rows of the block, which share some banks: "
                                 "make the block 32 threads wide");
    else
        text_add(&draft->remedy,
                 "words that are 32 apart share a bank: let neighbouring threads use neighbouring "
                 "elements, or leave one element unused after every 32");
}

static void tell_narrow_access(cause_draft *draft)
{
    double bytes = round(draft->found->figure);
    draft->best = WIDEST_REQUEST_BYTES;
    text_printf(
        draft->message,
        "each lane %s %.0f byte%s of `%s` at a time, where it could move %d, so too few bytes "
        "are under way to keep the memory busy",
        access_verb(draft->access->facts.kind), bytes, bytes == 1 ? "" : "s", draft->array,
        WIDEST_REQUEST_BYTES);
    text_printf(&draft->remedy,
                "let each thread take %.0f neighbouring elements, and move them as one uint4",
                WIDEST_REQUEST_BYTES / bytes);
}

static const char *remedy_for_queue(const counted_array *array, const counted_access *access)
{
    if (!array->has_repeated_atomic)
        return "the blocks are too many: launch about a thousand, let each stride over the data "
               "and combine what it finds, and make the atomic at the end";
    if (has_lanes_at_one_address(access) || 2 * array->busiest_address > array->atomics)
        return "combine the values in each thread, across its warp with __shfl_down_sync(), and "
               "across its block in shared memory; then let one thread make the atomic";
    return "give each block its own copy in shared memory, let it stride over many elements, and "
           "add the copies together at the end";
}

static void tell_atomic_contention(cause_draft *draft)
{
    const counted_array *array = array_of(draft->counts, draft->access);
    double figure = draft->found->figure;
    if (space_is_shared(array->bounds.space)) {
        draft->best = 1;
        text_printf(draft->message,
                    "%.0f lanes of a warp update one address of `%s`, one after another, where 1 "
                    "would do",
                    figure, draft->array);
        text_add(&draft->remedy,
                 has_lanes_at_one_address(draft->access)
                     ? "combine the warp's values with __shfl_down_sync() first, and let one lane "
                       "make the atomic"
                     : "keep several copies of it, let neighbouring lanes use different ones, and "
                       "add the copies together at the end");
        return;
    }
    draft->best = fmin(array->queuing_blocks, STRIDING_BLOCKS);
    text_printf(draft->message, "about %s atomics take turns at one address of `%s`, where one ",
                units_count(figure).text, draft->array);
    if (draft->best > 1)
        text_printf(draft->message, "for each of %.0f blocks ", draft->best);
    text_add(draft->message, "would do");
    text_add(&draft->remedy, remedy_for_queue(array, draft->access));
}

static void tell_divergence(cause_draft *draft)
{
    draft->best = WARP_THREADS;
    text_printf(draft->message,
                "on average %.2g of a warp's 32 lanes are active here, and the others wait",
                draft->found->figure);
    text_add(
        &draft->remedy,
        draft->found->figure < 1.5
            ? "share this work among the lanes, and combine their results in a tree or with "
              "__shfl_down_sync()"
            : "give the same work to neighbouring threads, so that whole warps branch "
              "together: `t < count` does that and `t % step == 0` does not; work that depends "
              "on the data can be sorted first");
}

static void tell_low_reuse(cause_draft *draft)
{
    draft->best = 1;
    text_printf(
        draft->message,
        "a block reads each byte of `%s` %.0f times from global memory, where once would do",
        draft->array, draft->found->figure);
    const counted_array *array = array_of(draft->counts, draft->access);
    bool suits_constant_memory = is_broadcast(&draft->access->facts.worst) &&
                                 array->is_common_table &&
                                 array->distinct_bytes <= CONSTANT_CACHE_BYTES;
    if (suits_constant_memory)
        text_printf(&draft->remedy,
                    "all lanes read the same element, and there are only %s: put them in "
                    "__constant__ memory; or ",
                    units_bytes(array->distinct_bytes).text);
    text_add(&draft->remedy,
             "let the block load a tile into shared memory together and read it from there, and "
             "let each thread compute several results from what it holds in registers");
}

static void (*const tellers[CAUSE_COUNT])(cause_draft *draft) = {
    [CAUSE_UNCOALESCED] = tell_uncoalesced,     [CAUSE_BANK_CONFLICT] = tell_bank_conflict,
    [CAUSE_NARROW_ACCESS] = tell_narrow_access, [CAUSE_ATOMIC_CONTENTION] = tell_atomic_contention,
    [CAUSE_DIVERGENCE] = tell_divergence,       [CAUSE_LOW_REUSE] = tell_low_reuse};

static void tell_other_places(const cause_draft *draft)
{
    const launch_counts *counts = draft->counts;
    string_list places = {0};
    FOR_EACH (const counted_access, other, counts->accesses) {
        const char *array = array_of(counts, other)->bounds.name;
        bool is_own = other->line == draft->found->line && string_equal(array, draft->array);
        char place[2 * PARAMETER_NAME_BYTES];
        FORMAT(place, "`%s` on line %d", array, counts->lines.items[other->line].place.line);
        if (!is_own && cause_rules[draft->found->kind].applies(counts, other) &&
            !string_list_has(&places, place))
            string_list_add(&places, "%s", place);
    }
    for (size_t i = 0; i < smaller(places.count, MOST_OTHER_PLACES); i++)
        text_printf(draft->message, "%s%s", i == 0 ? " (also " : ", ", places.items[i]);
    if (places.count > 0)
        text_add(draft->message, places.count > MOST_OTHER_PLACES ? " and more)" : ")");
    string_list_free(&places);
}

void cause_add_finding(const counted_kernel *kernel, const cause *found, finding_list *findings)
{
    const launch_counts *counts = kernel->counts;
    const code_place *place = &counts->lines.items[found->line].place;
    bool is_of_array = found->kind != CAUSE_DIVERGENCE;
    text message = {0};
    cause_draft draft = {counts, found, found->access,
                         is_of_array ? array_of(counts, found->access)->bounds.name : NULL,
                         .message = &message};
    if (kernel->name)
        text_printf(&message, "in %s, ", kernel->name);
    tellers[found->kind](&draft);
    if (is_of_array)
        tell_other_places(&draft);

    finding described = finding_at(cause_rules[found->kind].name, SEVERITY_ADVICE,
                                   code_place_file(place, kernel->source), place->line);
    described.array = draft.array;
    described.stake_share = found->stake_share;
    double working_ns = kernel->kernel_ns * working_share(counts);
    described.details =
        json_pack("{s:n, s:o, s:o, s:s, s:o}", "array", "figure", result_figure(found->figure),
                  "best", result_figure(draft.best), "unit", cause_rules[found->kind].unit,
                  "stake_ns", result_figure(found->stake_share * working_ns));
    findings_add(findings, described, "%s\n%s", text_string(&message), text_string(&draft.remedy));
    json_decref(described.details);
    text_free(&draft.remedy);
    text_free(&message);
}
