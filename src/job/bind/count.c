/* A launch's count: what -n is, or what stands for it. */
#include "job/bind/binding.h"
#include "source/sizes.h"

enum { DEFAULT_COUNT = 1 << 20 };

static ww_status take_count(number value, size_t *count)
{
    if (!element_fits(WW_TYPE_UINT64, value))
        return FAIL(WW_ERROR_ARGUMENT, "%.20Lg cannot be a length; give one with -n", value);
    *count = (size_t)value;
    return WW_OK;
}

/* An array or a grid that is itself written in terms of the count cannot decide it. */
static ww_status unless_circular(launch_scope *scope, ww_status status, bool *is_usable)
{
    *is_usable = status == WW_OK;
    bool was_circular = scope->needed_count;
    scope->needed_count = false;
    return was_circular ? WW_OK : status;
}

static ww_status count_from_arrays_or_grid(launch_scope *scope, size_t *count)
{
    const learned_sizes *learned = &scope->bound->learned;
    bool is_found = false;
    bool is_usable;
    for (size_t i = 0; i < scope->bound->layout.buffer_count; i++) {
        const array_source *source = &scope->bound->sources[i];
        if (scope->bound->layout.buffers[i].is_variable || !array_source_has_count(source))
            continue;
        const job_layout *layout = &scope->bound->layout;
        if (learned->has_chosen_array &&
            !string_equal(layout->buffers[layout_whole_of(layout, i)].name, learned->counted_array))
            continue;
        size_t elements = 0;
        ww_status status =
            array_source_count(source, scope->bound->lanes[i], 0, &scope->names, &elements);
        WW_TRY(setting_blame(scope->bound->origins[i].given,
                             unless_circular(scope, status, &is_usable)));
        if (is_usable)
            *count = larger(is_found ? *count : 0, elements / scope->bound->lanes[i]);
        is_found |= is_usable;
        scope->bound->may_set_count[layout_whole_of(layout, i)] |= is_usable;
    }
    scope->bound->count_origin = is_found ? COUNT_FROM_ARRAY : COUNT_GUESSED;
    if (is_found && learned->has_chosen_array)
        *count = size_growth_invert(learned->growth, *count);
    if (is_found || !settings_find(scope->words, OPTION_GRID))
        return WW_OK;
    uint32_t grid[3];
    uint32_t block[3] = {0};
    ww_status status = scope_extents(scope, OPTION_GRID, grid);
    if (status == WW_OK)
        status = scope_extents(scope, OPTION_BLOCK, block);
    WW_TRY(unless_circular(scope, status, &is_usable));
    return is_usable ? take_count(extents_product(grid) * extents_product(block), count) : WW_OK;
}

/* A size that is written in terms of the count, as in `count=grid`, cannot decide it. */
static ww_status read_given_sizes(launch_scope *scope, size_choice *sizes)
{
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *size = &scope->signature->slots[i];
        if (!signature_is_size(scope->signature, size) ||
            !settings_find_named(scope->words, OPTION_ARGUMENT, size->name))
            continue;
        number value;
        bool is_usable = true;
        bool was_finding_count = scope->is_finding_count;
        scope->is_finding_count |= sizes->largest != NULL;
        ww_status status = scope_scalar(scope, size, &value);
        scope->is_finding_count = was_finding_count;
        WW_TRY(sizes->largest ? unless_circular(scope, status, &is_usable) : status);
        if (is_usable)
            size_choice_add(sizes, size, value);
    }
    return WW_OK;
}

ww_status fail_for_want_of_grid(const launch_scope *scope)
{
    bool is_count_taken = false;
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *size = &scope->signature->slots[i];
        is_count_taken |=
            signature_is_size(scope->signature, size) && !scope_argument(scope, size->name).given;
    }
    return FAIL(WW_ERROR_ARGUMENT, "%s\n  give --grid, as in --grid THREADS/block%s%s",
                ww_last_error(), is_count_taken ? "" : ", or the number of threads with -n",
                scope->index > 0 ? ", inside the --then" : "");
}

/* With a grid, the count only gives arrays their lengths, and the largest is safe. */
static ww_status count_from_sizes(launch_scope *scope, const size_choice *sizes, size_t *count)
{
    if (!scope_option(scope, OPTION_GRID) && size_choice_check(sizes, scope->signature) != WW_OK)
        return fail_for_want_of_grid(scope);
    return take_count(sizes->largest_value, count);
}

/* NULL if the kernel has no size parameter, or several. */
static const parameter *only_size(const launch_scope *scope)
{
    const parameter *size = NULL;
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        if (!signature_is_size(scope->signature, &scope->signature->slots[i]))
            continue;
        if (size)
            return NULL;
        size = &scope->signature->slots[i];
    }
    return size;
}

/* A later launch's threads cover an `n` that is given outside its --then, unless the job's count
 * has answered for it already. Any other size given there may be a mere width or value. */
static ww_status cover_outer_size(launch_scope *scope, size_t *count)
{
    const parameter *size = only_size(scope);
    if (!size || !is_main_size_name(size->name) || !scope_argument(scope, size->name).given ||
        signature_find(scope->bound->scopes[0].signature, size->name))
        return WW_OK;
    number value;
    WW_TRY(scope_scalar(scope, size, &value));
    return value <= *count ? WW_OK : take_count(value, count);
}

ww_status scope_find_count(launch_scope *scope, size_t *count)
{
    if (scope->has_count) {
        *count = scope->count;
        return WW_OK;
    }
    uint64_t given = scope->index == 0 ? DEFAULT_COUNT : scope->bound->scopes[0].count;
    WW_TRY(scope_count_option(scope, OPTION_COUNT, UINT64_MAX, &given));
    *count = given;
    if (settings_find(scope->words, OPTION_COUNT))
        return WW_OK;
    size_choice sizes = {0};
    WW_TRY(read_given_sizes(scope, &sizes));
    if (sizes.largest)
        return count_from_sizes(scope, &sizes, count);
    if (scope->index > 0)
        return cover_outer_size(scope, count);
    if (scope->is_finding_count) {
        scope->needed_count = true;
        return FAIL(WW_ERROR_ARGUMENT, "the length is not known here; give it with -n");
    }
    scope->is_finding_count = true;
    ww_status status = count_from_arrays_or_grid(scope, count);
    scope->is_finding_count = false;
    return status;
}
