/* Conflicts between streams, and between the host and work that it has not waited for. */
#include "check/stream_history.h"

#include <sched.h>

/* A cell has the work's number, the code, the word's bytes, the access and whether it is strong. */
enum { KIND_SHIFT = 1, MASK_SHIFT = 3, CODE_SHIFT = 7, NUMBER_SHIFT = 38 };

typedef _Atomic uint64_t use_cell;

static uint32_t number_of(uint64_t made)
{
    return (uint32_t)(made >> NUMBER_SHIFT);
}

static unsigned mask_of(uint64_t made)
{
    return (made >> MASK_SHIFT) % (1U << (CODE_SHIFT - MASK_SHIFT));
}

static cpu_access kind_of(uint64_t made)
{
    return (cpu_access)((made >> KIND_SHIFT) % (1U << (MASK_SHIFT - KIND_SHIFT)));
}

static uint64_t stamp_of(uint32_t serial, const used_range *use, size_t word)
{
    uint64_t mask = shadow_word_mask(word, use->offset_bytes, use->offset_bytes + use->size_bytes);
    return (uint64_t)serial << NUMBER_SHIFT | (uint64_t)use->code << CODE_SHIFT |
           mask << MASK_SHIFT | (uint64_t)use->kind << KIND_SHIFT | use->is_strong;
}

static void keep(use_cell *cell, uint64_t made)
{
    uint64_t earlier = atomic_load_explicit(cell, memory_order_relaxed);
    if (number_of(earlier) == number_of(made))
        made |= (uint64_t)mask_of(earlier) << MASK_SHIFT;
    atomic_store_explicit(cell, made, memory_order_relaxed);
}

static bool is_unordered(const stream_history *history, const running_work *work, uint64_t earlier)
{
    uint32_t serial = number_of(earlier);
    return serial != work->number && serial > work->clock.known[history->work[serial].lane];
}

static memory_use use_of(const stream_history *history, uint64_t made, bool is_by_host)
{
    uint32_t code = (made >> CODE_SHIFT) % (1U << (NUMBER_SHIFT - CODE_SHIFT));
    const work_record *work = &history->work[number_of(made)];
    return is_by_host ? (memory_use){.site = code, .kind = kind_of(made), .is_by_host = true}
                      : (memory_use){work->site, work->kernel, code, kind_of(made), false};
}

/* Flags are meant to be used at any time: by two kernels, or by a kernel and the host. */
static bool is_conflict(const stream_history *history, const running_work *work, uint64_t own,
                        uint64_t earlier, bool is_by_host)
{
    if (!(mask_of(own) & mask_of(earlier)))
        return false;
    if (is_by_host)
        return number_of(earlier) >= work->number && !(own & earlier & 1);
    return !(own & earlier & 1) && is_unordered(history, work, earlier);
}

/* Returns whether it set *overwriting. */
static bool compare_with_shadow(stream_history *history, const running_work *work,
                                const used_range *use, shadow_kind kind,
                                stream_conflict *overwriting)
{
    const use_cell *cells = allocation_find_shadow(use->registry, use->owner, kind);
    bool is_by_host = kind >= SHADOW_HOST_WRITER;
    for (size_t word = use->offset_bytes / SHADOW_WORD_BYTES;
         cells && word * SHADOW_WORD_BYTES < use->offset_bytes + use->size_bytes; word++) {
        uint64_t own = stamp_of(work->number, use, word);
        uint64_t earlier = cells[word];
        if (!is_conflict(history, work, own, earlier, is_by_host))
            continue;
        stream_conflict found = {use_of(history, own, false), use_of(history, earlier, is_by_host),
                                 (uint32_t)(use->owner - use->registry->items),
                                 larger(word * SHADOW_WORD_BYTES, use->offset_bytes),
                                 use->size_bytes};
        if (!is_by_host && use->kind == CPU_WRITE && kind_of(earlier) == CPU_WRITE) {
            *overwriting = found;
            return true;
        }
        stream_history_add(history, use->registry, &found);
        break;
    }
    return false;
}

/* A reader that nothing orders with this one stays, since a later write may race with it alone. */
static void record(const stream_history *history, const running_work *work, const used_range *use)
{
    bool is_read = use->kind == CPU_READ;
    use_cell *cells =
        allocation_shadow(use->registry, use->owner, is_read ? SHADOW_READER : SHADOW_WRITER);
    for (size_t word = use->offset_bytes / SHADOW_WORD_BYTES;
         cells && word * SHADOW_WORD_BYTES < use->offset_bytes + use->size_bytes; word++) {
        use_cell *chosen = is_read && is_unordered(history, work, cells[word])
                               ? allocation_shadow(use->registry, use->owner, SHADOW_SECOND_READER)
                               : cells;
        if (chosen)
            keep(&chosen[word], stamp_of(work->number, use, word));
    }
}

bool stream_history_use(stream_history *history, const running_work *work, const used_range *use,
                        stream_conflict *overwriting)
{
    bool is_overwriting = false;
    for (shadow_kind kind = SHADOW_WRITER; kind < SHADOW_COUNT; kind++)
        if (use->kind != CPU_READ || kind == SHADOW_WRITER || kind == SHADOW_HOST_WRITER)
            is_overwriting |= compare_with_shadow(history, work, use, kind, overwriting);
    record(history, work, use);
    return is_overwriting;
}

void stream_history_use_on_host(uint32_t latest, const used_range *use)
{
    use_cell *cells =
        allocation_shadow(use->registry, use->owner,
                          use->kind == CPU_WRITE ? SHADOW_HOST_WRITER : SHADOW_HOST_READER);
    for (size_t word = use->offset_bytes / SHADOW_WORD_BYTES;
         cells && word * SHADOW_WORD_BYTES < use->offset_bytes + use->size_bytes; word++)
        keep(&cells[word], use->kind == CPU_ATOMIC ? 0 : stamp_of(latest, use, word));
}

static bool uses_equal(const memory_use *first, const memory_use *second)
{
    return first->site == second->site && first->code == second->code &&
           first->kernel == second->kernel && first->kind == second->kind;
}

static bool is_known(const stream_history *history, const allocation_registry *registry,
                     const stream_conflict *found)
{
    size_t count = history->conflict_count;
    for (const stream_conflict *each = history->conflicts; each < history->conflicts + count;
         each++)
        if (uses_equal(&each->first, &found->first) && uses_equal(&each->second, &found->second) &&
            registry->items[each->allocation].site == registry->items[found->allocation].site)
            return true;
    return count == MOST_CONFLICTS;
}

void stream_history_add(stream_history *history, const allocation_registry *registry,
                        const stream_conflict *found)
{
    if (is_known(history, registry, found))
        return;
    while (atomic_flag_test_and_set(&history->is_adding))
        sched_yield();
    if (!is_known(history, registry, found)) {
        history->conflicts[history->conflict_count] = *found;
        history->conflict_count++;
    }
    atomic_flag_clear(&history->is_adding);
}
