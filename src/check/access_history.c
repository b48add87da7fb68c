/* Who last wrote, read and updated each part of an array. */
#include "check/access_history.h"

#include <sys/mman.h>

static size_t plane_bytes(const access_history *history, unsigned plane_number)
{
    return ((history->size_bytes >> plane_number / USE_COUNT) + 1) * sizeof(history_cell);
}

void history_clear(access_history *history)
{
    for (unsigned plane_number = 0; plane_number < HISTORY_PLANES; plane_number++) {
        history_cell *plane = atomic_exchange(&history->planes[plane_number], NULL);
        if (plane)
            munmap(plane, plane_bytes(history, plane_number));
    }
    history->used_planes = 0;
}

history_cell *history_add_plane(access_history *history, unsigned plane_number)
{
    size_t size_bytes = plane_bytes(history, plane_number);
    history_cell *made = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (made == MAP_FAILED)
        return NULL;
    /* A check of a few blocks touches little of it. */
    madvise(made, size_bytes, MADV_NOHUGEPAGE);
    history_cell *known = NULL;
    if (!atomic_compare_exchange_strong(&history->planes[plane_number], &known, made))
        munmap(made, size_bytes);
    history->used_planes |= 1U << plane_number;
    return history->planes[plane_number];
}
