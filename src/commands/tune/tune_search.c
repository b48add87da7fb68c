/* The order in which a space is searched. */
#include "commands/tune/tune_search.h"

#include "base/random.h"

#include <math.h>

/* One in this many stays random, so that a local search can leave a valley. */
enum { RANDOM_EVERY = 4 };

ww_status tune_search_create(const space *within, uint64_t seed, size_t shard, size_t shard_count,
                             tune_search *search)
{
    *search = (tune_search){.within = within};
    search->is_open = calloc(within->size, sizeof(bool));
    search->shuffled = calloc(within->size, sizeof(size_t));
    if (!search->is_open || !search->shuffled)
        return FAIL_MEMORY();
    size_t allowed = 0;
    for (size_t configuration = 0; configuration < within->size; configuration++) {
        if (!within->is_allowed[configuration] || allowed++ % shard_count != shard)
            continue;
        size_t place = random_bits(seed, search->own_count) % (search->own_count + 1);
        search->shuffled[search->own_count++] = search->shuffled[place];
        search->shuffled[place] = configuration;
        search->is_open[configuration] = true;
    }
    search->open_count = search->own_count;
    return WW_OK;
}

void tune_search_free(tune_search *search)
{
    free(search->is_open);
    free(search->shuffled);
    free(search->ranking.items);
    *search = (tune_search){0};
}

static bool claim(tune_search *search, size_t configuration)
{
    bool was_open = search->is_open[configuration];
    search->is_open[configuration] = false;
    search->open_count -= was_open;
    return was_open;
}

/* Those that differ in one name, nearest first. Returns how many it added. */
static size_t take_neighbours(tune_search *search, size_t centre, size_t wanted, size_t *taken)
{
    const space *within = search->within;
    size_t longest = 0;
    for (size_t i = 0; i < within->axis_count; i++)
        longest = larger(longest, within->axes[i].values.count);
    size_t count = 0;
    for (size_t distance = 1; distance < longest; distance *= 2) {
        for (size_t i = 0; i < within->axis_count; i++) {
            size_t position = space_position(within, centre, i);
            size_t step = distance * within->axes[i].stride;
            if (count < wanted && position >= distance && claim(search, centre - step))
                taken[count++] = centre - step;
            if (count < wanted && position + distance < within->axes[i].values.count &&
                claim(search, centre + step))
                taken[count++] = centre + step;
        }
    }
    return count;
}

size_t tune_search_next(tune_search *search, bool is_local, size_t wanted, size_t *configurations)
{
    size_t count = 0;
    size_t local_wanted = is_local ? wanted - wanted / RANDOM_EVERY : 0;
    for (size_t i = 0; count < local_wanted && i < search->ranking.count; i++)
        count += take_neighbours(search, search->ranking.items[i].configuration,
                                 local_wanted - count, configurations + count);
    for (; count < wanted && search->next_shuffled < search->own_count; search->next_shuffled++)
        if (claim(search, search->shuffled[search->next_shuffled]))
            configurations[count++] = search->shuffled[search->next_shuffled];
    return count;
}

ww_status tune_search_record(tune_search *search, size_t configuration, double time_ns)
{
    claim(search, configuration);
    size_t kept = 0;
    for (size_t i = 0; i < search->ranking.count; i++)
        if (search->ranking.items[i].configuration != configuration)
            search->ranking.items[kept++] = search->ranking.items[i];
    search->ranking.count = kept;
    if (isnan(time_ns))
        return WW_OK;
    timed_configuration timed = {configuration, time_ns};
    WW_TRY(LIST_PUSH(&search->ranking, timed));
    size_t place = search->ranking.count - 1;
    for (; place > 0 && search->ranking.items[place - 1].time_ns > time_ns; place--)
        search->ranking.items[place] = search->ranking.items[place - 1];
    search->ranking.items[place] = timed;
    return WW_OK;
}
