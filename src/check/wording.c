/* A defect as a finding. */
#include "check/wording.h"

#include "base/units.h"

#include <inttypes.h>

typedef struct phrase {
    char text[NAME_BYTES + 32];
} phrase;

static const char *const verbs[] = {
    [CPU_READ] = "reads", [CPU_WRITE] = "writes", [CPU_ATOMIC] = "updates"};

typedef struct message_draft {
    const defect_group *group;
    const defect *found;
    const launch_shape *shape;
    bool is_partial;
    text *message;
} message_draft;

static void split_rank(uint64_t rank, const uint32_t extents[3], long long coordinates[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        coordinates[axis] = (long long)(rank % extents[axis]);
        rank /= extents[axis];
    }
}

static json_t *defect_coordinates(uint64_t rank, const uint32_t extents[3])
{
    long long at[3];
    split_rank(rank, extents, at);
    return json_pack("[I, I, I]", at[0], at[1], at[2]);
}

static phrase name_rank(const char *what, uint64_t rank, const uint32_t extents[3])
{
    long long at[3];
    split_rank(rank, extents, at);
    phrase name;
    if (extents[2] > 1)
        FORMAT(name.text, "%s (%lld,%lld,%lld)", what, at[0], at[1], at[2]);
    else if (extents[1] > 1)
        FORMAT(name.text, "%s (%lld,%lld)", what, at[0], at[1]);
    else
        FORMAT(name.text, "%s %lld", what, at[0]);
    return name;
}

#define OTHER_THREAD(draft)                                                                        \
    name_rank("thread", (draft)->found->second.thread, (draft)->shape->block).text

static phrase other_place(const message_draft *draft)
{
    const code_place *lines = draft->group->lines;
    phrase place = {"elsewhere"};
    if (lines[1].line > 0 && !string_equal(lines[0].file, lines[1].file))
        FORMAT(place.text, "at %s:%d", lines[1].file, lines[1].line);
    else if (lines[1].line > 0)
        FORMAT(place.text, "on line %d", lines[1].line);
    return place;
}

static int64_t item_bytes(const defect *found)
{
    return (int64_t)larger(found->array.item_bytes ? found->array.item_bytes : found->access_bytes,
                           1);
}

static long long defect_index(const defect *found, int64_t offset_bytes)
{
    int64_t size = item_bytes(found);
    return offset_bytes >= 0 ? offset_bytes / size : -1 - (-1 - offset_bytes) / size;
}

/* Whether it is about a local variable that is read whole. */
static bool defect_is_of_scalar(const defect *found)
{
    return found->array.space == SPACE_LOCAL && found->access_bytes == found->array.size_bytes;
}

static void tell_access(const message_draft *draft)
{
    const defect *found = draft->found;
    text_printf(draft->message, " %s %s[%lld]", verbs[found->first.kind], found->array.name,
                defect_index(found, found->offset_bytes));
    if ((int64_t)found->access_bytes > item_bytes(found))
        text_printf(draft->message, " and on, %zu bytes in all", found->access_bytes);
}

static void tell_other_places(const message_draft *draft)
{
    const defect_group *group = draft->group;
    size_t told = 0;
    for (const code_place *place = group->places; place < group->places + group->place_count;
         place++) {
        if (code_places_equal(place, &group->lines[0]) ||
            code_places_equal(place, &group->lines[1]))
            continue;
        text_add(draft->message, told++ == 0 ? ", also at " : ", ");
        if (string_equal(place->file, group->lines[0].file))
            text_printf(draft->message, "line %d", place->line);
        else
            text_printf(draft->message, "%s:%d", place->file, place->line);
    }
    for (size_t i = 1; i < group->array_count; i++)
        text_printf(draft->message, ", and in %s", group->arrays[i]);
}

static void tell_repeats(const message_draft *draft)
{
    if (draft->found->count == 1)
        return;
    text_printf(draft->message, " (%s%" PRIu64 " times", draft->is_partial ? "at least " : "",
                draft->found->count);
    tell_other_places(draft);
    text_add(draft->message, ")");
}

static void conclude(const message_draft *draft, const char *remedy)
{
    tell_repeats(draft);
    text_printf(draft->message, "\n%s", remedy);
}

static void advise_on_length(const message_draft *draft, long long needed_bytes)
{
    const defect *found = draft->found;
    uint64_t threads = shape_blocks(draft->shape) * shape_block_threads(draft->shape);
    long long needed = defect_index(found, needed_bytes - 1) + 1;
    if (found->lowest_offset_bytes < 0)
        text_add(draft->message, "\nguard the index, which goes below 0");
    else if (needed > UINT32_MAX - INT16_MAX && needed <= UINT32_MAX + 1LL)
        text_add(draft->message, "\nguard the index, which is unsigned and wraps below 0");
    else if (found->array.space == SPACE_DYNAMIC_SHARED)
        text_printf(draft->message, "\nit needs at least %s%lld%s, or a guard on the index",
                    found->site ? "" : "--shared ", needed_bytes,
                    found->site ? " bytes as the launch's third value" : "");
    else if (found->array.space != SPACE_GLOBAL)
        text_printf(draft->message,
                    "\ndeclare at least %lld elements, launch smaller blocks, or guard the index",
                    needed);
    else if (found->site)
        text_printf(draft->message,
                    "\nthe launch has %" PRIu64 " threads: guard the index, or allocate at least "
                    "%lld bytes in place of %zu",
                    threads, needed_bytes, found->array.size_bytes);
    else if ((uint64_t)needed == threads)
        text_printf(draft->message,
                    "\nthe launch has %" PRIu64 " threads: guard the last ones with "
                    "`if (i < n)`, or make the array that long with %s=uniform@%lld",
                    threads, found->array.name, needed);
    else
        text_printf(draft->message,
                    "\nif the array is meant to be longer, give its length, as in "
                    "%s=uniform@%lld; otherwise guard the index",
                    found->array.name, needed);
}

static void tell_out_of_bounds(const message_draft *draft)
{
    const defect *found = draft->found;
    if (found->array.space == SPACE_NONE) {
        text_printf(draft->message, " %s address 0x%" PRIx64 ", which is in no array",
                    verbs[found->first.kind], (uint64_t)found->offset_bytes);
        conclude(draft, found->site
                            ? "the pointer is null or was never set, or the index is far off"
                            : "the pointer is null, was never set, or was read from made-up data");
        return;
    }
    tell_access(draft);
    long long count = (long long)found->array.size_bytes / item_bytes(found);
    if (found->array.space == SPACE_DYNAMIC_SHARED)
        text_printf(draft->message, ", but the launch has %zu bytes of dynamic shared memory",
                    found->array.size_bytes);
    else
        text_printf(draft->message, ", but %s%s has %lld element%s",
                    found->array.space == SPACE_STATIC_SHARED ? "the shared array " : "",
                    found->array.name, count, count == 1 ? "" : "s");
    tell_repeats(draft);
    if (found->lowest_offset_bytes != found->highest_offset_bytes)
        text_printf(draft->message, "; the stray indices go from %lld to %lld",
                    defect_index(found, found->lowest_offset_bytes),
                    defect_index(found, found->highest_offset_bytes));
    advise_on_length(draft, found->highest_offset_bytes + (long long)found->access_bytes);
}

static void tell_host_pointer(const message_draft *draft)
{
    text_printf(draft->message, " %s host memory, which a GPU cannot reach",
                verbs[draft->found->first.kind]);
}

static void tell_use_after_free(const message_draft *draft)
{
    tell_access(draft);
    text_add(draft->message, ", which has been freed");
}

static void tell_misaligned(const message_draft *draft)
{
    const defect *found = draft->found;
    text_printf(draft->message,
                " %s %zu bytes at byte %" PRId64 " of %s, which is not a multiple of %zu",
                verbs[found->first.kind], found->access_bytes, found->offset_bytes,
                found->array.name, found->access_bytes);
    conclude(draft, "a GPU faults on this: cast to a wider type only at an index that "
                    "is a multiple of its size");
}

static void tell_bad_subscript(const message_draft *draft)
{
    const defect *found = draft->found;
    const char *name = found->array.name[0] ? found->array.name : "an array";
    text_printf(draft->message, " uses index %" PRId64 " in %s%s, which has %zu element%s",
                found->offset_bytes, found->is_of_row ? "a row of " : "", name,
                found->array.size_bytes, found->array.size_bytes == 1 ? "" : "s");
    conclude(draft, found->is_of_row ? "that is in another row: guard the index, or widen the rows"
                                     : "guard the index, or declare a longer array");
}

static void tell_local_overrun(const message_draft *draft)
{
    text_add(draft->message, " goes past the end of a local variable, through a pointer");
    conclude(draft, "guard the index, or declare a longer array");
}

static const char *race_remedy(const defect *found)
{
    bool has_read = found->first.kind == CPU_READ || found->second.kind == CPU_READ;
    if (found->kind == DEFECT_SHARED_LANE_RACE || found->kind == DEFECT_GLOBAL_LANE_RACE)
        return "they are lanes of one warp, which GPUs since Volta need not keep in step: put "
               "__syncwarp() between them, or use __shfl_down_sync()";
    if (has_read && (found->first.kind == CPU_ATOMIC || found->second.kind == CPU_ATOMIC))
        return "the plain read may be stale: use the value that the atomic function returns, or "
               "read after a barrier or in a later kernel";
    if (found->first.kind == CPU_ATOMIC && found->second.kind == CPU_ATOMIC)
        return "a function whose name ends in _block is atomic only within a block: drop that "
               "ending";
    if (found->other_block != found->block)
        return "no barrier orders blocks: use an atomic function, write to another array, or split "
               "the kernel in two; a flag or a lock needs __threadfence() before it is set";
    if (!has_read)
        return "give each thread its own element, use an atomic function, or put __syncthreads() "
               "between the writes";
    if (found->kind == DEFECT_SHARED_RACE)
        return "put __syncthreads() between them, or use an atomic function";
    return "use an atomic function, or write to another array; within one block, __syncthreads() "
           "between them will do";
}

static void tell_race(const message_draft *draft)
{
    const defect *found = draft->found;
    bool is_of_block = found->other_block == found->block;
    tell_access(draft);
    text_printf(draft->message, ", which %s", OTHER_THREAD(draft));
    if (!is_of_block)
        text_printf(draft->message, " of %s",
                    name_rank("block", found->other_block, draft->shape->grid).text);
    text_printf(draft->message, " %s %s, with %s", verbs[found->second.kind],
                other_place(draft).text,
                is_of_block ? "no barrier between them" : "nothing to order them");
    conclude(draft, race_remedy(found));
    if (found->kind == DEFECT_GLOBAL_RACE)
        text_add(draft->message,
                 "\nif the race is meant, put `// warpwatch: allow global-race` on the line");
}

static void tell_unset_local(const message_draft *draft)
{
    const defect *found = draft->found;
    text_printf(draft->message, " reads %s%s, which is declared %s and has not been set",
                defect_is_of_scalar(found) ? "" : "a part of ", found->array.name,
                other_place(draft).text);
    conclude(draft,
             found->kind == DEFECT_UNSET_LOCAL_USED
                 ? "what the kernel writes depends on that value: give the variable a first one"
                 : "the check could not tell whether that value is used: if it is, give the "
                   "variable a first one");
}

static void tell_unwritten(const message_draft *draft)
{
    tell_access(draft);
    text_add(draft->message, ", which no thread of the block has written");
    conclude(draft, "shared memory starts with whatever was there: write every element that is "
                    "read, then __syncthreads()");
}

static void tell_unwritten_global(const message_draft *draft)
{
    const defect *found = draft->found;
    tell_access(draft);
    text_add(draft->message, ", which nothing has written");
    tell_repeats(draft);
    if (found->lowest_offset_bytes != found->highest_offset_bytes)
        text_printf(draft->message, "; the indices go from %lld to %lld",
                    defect_index(found, found->lowest_offset_bytes),
                    defect_index(found, found->highest_offset_bytes));
}

static void tell_split_barrier(const message_draft *draft)
{
    text_printf(draft->message, " waits at this barrier while %s waits at another, %s",
                OTHER_THREAD(draft), other_place(draft).text);
    conclude(draft, "all threads of a block must reach the same barrier: move it out of the "
                    "branch or loop that they take differently");
}

static void tell_missed_barrier(const message_draft *draft)
{
    bool has_returned = draft->found->kind == DEFECT_EARLY_RETURN;
    text_printf(draft->message, " waits at this barrier, but %s %s", OTHER_THREAD(draft),
                has_returned ? "has returned" : "never reaches it");
    conclude(draft, has_returned
                        ? "today's GPUs do not wait for a thread that has returned, but CUDA "
                          "does not promise it: guard the work, not the barrier"
                        : "all threads of a block must reach it: move it out of the branch "
                          "or loop that they take differently");
}

static void tell_deadlock(const message_draft *draft)
{
    text_printf(draft->message, " is deadlocked: its mask 0x%08x names %s, which waits %s",
                draft->found->mask, OTHER_THREAD(draft), other_place(draft).text);
    conclude(draft,
             "name only the lanes that come here, which __ballot_sync() before the branch gives");
}

static void tell_bad_mask(const message_draft *draft)
{
    text_printf(draft->message, " is not in the mask 0x%08x of its own warp operation",
                draft->found->mask);
    conclude(draft, "every lane that makes the call must be in the mask");
}

static void tell_exited_lane(const message_draft *draft)
{
    text_printf(draft->message,
                " shuffles from lane %u, which is in the mask but has exited or does not exist",
                draft->found->second.thread);
    conclude(draft, "the value is undefined, and NaN on the CPU: if it is used, keep every lane "
                    "running and give the spare ones a neutral value");
}

static const struct {
    const char *rule;
    finding_severity severity;
    void (*tell)(const message_draft *draft);
} kinds[] = {
    [DEFECT_OUT_OF_BOUNDS] = {"out-of-bounds", SEVERITY_ERROR, tell_out_of_bounds},
    [DEFECT_BAD_SUBSCRIPT] = {"out-of-bounds", SEVERITY_ERROR, tell_bad_subscript},
    [DEFECT_LOCAL_OVERRUN] = {"out-of-bounds", SEVERITY_ERROR, tell_local_overrun},
    [DEFECT_HOST_POINTER] = {"host-pointer", SEVERITY_ERROR, tell_host_pointer},
    [DEFECT_USE_AFTER_FREE] = {"use-after-free", SEVERITY_ERROR, tell_use_after_free},
    [DEFECT_MISALIGNED] = {"misaligned", SEVERITY_ERROR, tell_misaligned},
    [DEFECT_SHARED_RACE] = {"shared-race", SEVERITY_ERROR, tell_race},
    [DEFECT_GLOBAL_RACE] = {"global-race", SEVERITY_ERROR, tell_race},
    [DEFECT_SHARED_LANE_RACE] = {"shared-race", SEVERITY_WARNING, tell_race},
    [DEFECT_GLOBAL_LANE_RACE] = {"global-race", SEVERITY_WARNING, tell_race},
    [DEFECT_UNWRITTEN] = {"uninitialised-shared", SEVERITY_ERROR, tell_unwritten},
    [DEFECT_UNWRITTEN_GLOBAL] = {"uninitialised-global", SEVERITY_ERROR, tell_unwritten_global},
    [DEFECT_UNSET_LOCAL_READ] = {"uninitialised-local", SEVERITY_WARNING, tell_unset_local},
    [DEFECT_UNSET_LOCAL_USED] = {"uninitialised-local", SEVERITY_ERROR, tell_unset_local},
    [DEFECT_SPLIT_BARRIER] = {"barrier-divergence", SEVERITY_ERROR, tell_split_barrier},
    [DEFECT_SKIPPED_BARRIER] = {"barrier-divergence", SEVERITY_ERROR, tell_missed_barrier},
    [DEFECT_EARLY_RETURN] = {"barrier-divergence", SEVERITY_WARNING, tell_missed_barrier},
    [DEFECT_DEADLOCK] = {"barrier-divergence", SEVERITY_ERROR, tell_deadlock},
    [DEFECT_BAD_MASK] = {"barrier-divergence", SEVERITY_ERROR, tell_bad_mask},
    [DEFECT_EXITED_LANE] = {"exited-lane", SEVERITY_WARNING, tell_exited_lane},
};

const char *access_verb(cpu_access kind)
{
    return verbs[kind];
}

const char *code_place_file(const code_place *place, const source_input *source)
{
    return place->line && !string_equal(place->file, basename(source->path)) ? place->file
                                                                             : source->path;
}

const char *defect_rule(defect_kind kind)
{
    return kinds[kind].rule;
}

finding_severity defect_severity(defect_kind kind)
{
    return kinds[kind].severity;
}

static void write_message(const defect_group *group, const check_subject *subject, text *message)
{
    const defect_log *log = subject->log;
    const defect *found = &group->all;
    const launch_shape *shape = &found->shape;
    if (subject->kernel_count > 1)
        text_printf(message, "in %s, ", subject->kernels[found->launch].name);
    text_printf(message, "%s of %s", name_rank("thread", found->first.thread, shape->block).text,
                name_rank("block", found->block, shape->grid).text);
    bool is_partial = log->blocks_checked < log->blocks_begun;
    kinds[found->kind].tell(&(message_draft){group, found, shape, is_partial, message});
}

/* The nulls stand where the finding's own fields are empty. */
static json_t *describe_details(const defect *found, const launch_shape *shape)
{
    json_t *details =
        json_pack("{s:n, s:n, s:o, s:o, s:I}", "array", "index", "thread",
                  defect_coordinates(found->first.thread, shape->block), "block",
                  defect_coordinates(found->block, shape->grid), "count", (json_int_t)found->count);
    if (defect_is_race(found)) {
        result_set(details, "other_line", json_integer(0));
        result_set(details, "other_thread", defect_coordinates(found->second.thread, shape->block));
        result_set(details, "other_block", defect_coordinates(found->other_block, shape->grid));
    }
    return details;
}

void defect_add_finding(const defect_group *group, const check_subject *subject,
                        finding_list *findings)
{
    const defect *found = &group->all;
    text message = {0};
    write_message(group, subject, &message);
    finding described =
        finding_at(defect_rule(found->kind), defect_severity(found->kind),
                   code_place_file(&group->lines[0], subject->source), group->lines[0].line);
    described.array = found->array.name[0] ? found->array.name : NULL;
    described.has_index = described.array && !defect_is_of_scalar(found);
    described.index = described.has_index ? defect_index(found, found->offset_bytes) : 0;
    described.other_line = group->lines[1].line;
    described.details = describe_details(found, &found->shape);
    if (subject->complete)
        subject->complete(subject->context, group, &described, &message);
    findings_add(findings, described, "%s", text_string(&message));
    json_decref(described.details);
    text_free(&message);
}
