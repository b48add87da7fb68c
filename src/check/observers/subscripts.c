/* Overruns of a local array, or of one row of any declared array. The compiler's own checks find
 * them, as only it knows those lengths. */
#include "check/kernel_text.h"
#include "check/observers/observers.h"

#include <string.h>

enum { REMEMBERED_SITES = 64 };

typedef struct subscript_site {
    uint64_t step; /* 0 for an empty entry */
    uint32_t code;
    region array; /* its space is SPACE_NONE if the overrun is no concern of this observer */
    bool is_of_row;
} subscript_site;

static memory_space find_space(const module_memory *module, const char *name)
{
    const region_list *lists[] = {&module->shared, &module->variables};
    const size_t counts[] = {module->shared.count, module->global_variable_count};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < counts[i]; j++)
            if (string_equal(lists[i]->items[j].name, name))
                return lists[i]->items[j].space;
    return SPACE_LOCAL;
}

static size_t count_dimensions(const char *type)
{
    size_t count = 0;
    for (; (type = strchr(type, '[')); type++)
        count++;
    return count;
}

/* Taking an address reads nothing, and `tile[0][i]` is a common way to go through all the rows.
 * An access that leaves a whole shared array or variable is for the observer of bounds. */
static void describe_site(const checked_launch *launch, const cpu_overrun *found,
                          subscript_site *site)
{
    subscripts written;
    const char *length = strchr(found->array_type, '[');
    if (!length ||
        !kernel_text_find_subscripts(&launch->module->text, found->file, found->line, found->column,
                                     &written) ||
        written.is_address)
        return;
    if (written.name)
        FORMAT(site->array.name, "%.*s", (int)written.name->length, written.name->start);
    size_t depth = written.count - smaller(written.count, count_dimensions(found->array_type));
    memory_space space = find_space(launch->module, site->array.name);
    bool is_member = written.name && token_is_any(written.name - 1, ". ->");
    site->is_of_row = depth > 0;
    if (site->is_of_row ? written.leading_zeros >= depth : space != SPACE_LOCAL && !is_member)
        return;
    site->array.space = is_member ? SPACE_LOCAL : space;
    site->array.size_bytes = strtoul(length + 1, NULL, 10);
    site->array.item_bytes = 1;
}

static void on_overrun(block_runner *runner, void *state, thread_access who,
                       const cpu_overrun *found)
{
    if (!found->array_type) {
        if (!fibers_own_address(runner->fibers, found->address))
            return;
        runner_report(runner, (defect){DEFECT_LOCAL_OVERRUN, .first = who});
        runner_stop_thread(runner);
    }
    subscript_site *site = (subscript_site *)state + who.code % REMEMBERED_SITES;
    if (site->step != runner->launch->step || site->code != who.code) {
        *site = (subscript_site){.step = runner->launch->step, .code = who.code};
        describe_site(runner->launch, found, site);
    }
    if (site->array.space == SPACE_NONE)
        return;
    runner_report(runner, (defect){DEFECT_BAD_SUBSCRIPT, .array = site->array, .first = who,
                                   .offset_bytes = found->index, .is_of_row = site->is_of_row});
    runner_stop_thread(runner);
}

const observer subscripts_observer = {.state_bytes = REMEMBERED_SITES * sizeof(subscript_site),
                                      .modes = WATCH_ALL | WATCH_BOUNDS | WATCH_REPLAY,
                                      .overrun = on_overrun};
