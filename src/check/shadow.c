/* Races and unwritten reads in shared memory. Two accesses are ordered if a barrier lies between
 * them, or, within a warp, a chain of warp operations. */
#include "check/watcher.h"

#include <string.h>

enum { WORD_BYTES = 4, WARPS = MOST_THREADS / WARP_THREADS, MOST_SHARED_ARRAYS = 256 };

typedef struct touch {
    party who;
    uint32_t epoch; /* counts barriers, and blocks too */
    uint32_t tick;  /* of its thread's warp operations */
} touch;

/* Two readers are enough: a writer is at most one of them, and they are of different warps where
 * that can be. */
typedef struct cell {
    touch write;
    touch atomic;
    touch reads[2];
} cell;

typedef struct array_shadow {
    cell *cells; /* one for each byte; until a word is split, only its first is used */
    size_t size_bytes;
    bool has_split_words;
} array_shadow;

struct shared_shadow {
    uint32_t epoch;
    uint32_t first_epoch;                              /* of this block */
    uint32_t ticks[WARPS][WARP_THREADS][WARP_THREADS]; /* what each lane knows of each other */
    array_shadow arrays[MOST_SHARED_ARRAYS];

    /* A read that races only with atomics may be the first guess of a compare-and-swap loop, which
     * the thread's next access shows. A count of 0 is none. */
    defect doubtful_reads[MOST_THREADS];

    /* Threads may all store the same value. */
    bool has_doubtful_write;
    defect doubtful_write;
    const void *written;
    unsigned char bytes_before[WIDEST_ACCESS_BYTES];
};

shared_shadow *shadow_create(void)
{
    return calloc(1, sizeof(shared_shadow));
}

void shadow_begin_block(shared_shadow *shadow)
{
    shadow->first_epoch = ++shadow->epoch;
}

void shadow_pass_barrier(shared_shadow *shadow)
{
    shadow->epoch++;
}

void shadow_join_lanes(shared_shadow *shadow, unsigned warp, unsigned lanes)
{
    uint32_t(*ticks)[WARP_THREADS] = shadow->ticks[warp];
    uint32_t joined[WARP_THREADS] = {0};
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        ticks[lane][lane]++;
        for (unsigned other = 0; other < WARP_THREADS; other++)
            joined[other] = ticks[lane][other] > joined[other] ? ticks[lane][other] : joined[other];
    }
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        if (lanes >> lane & 1)
            memcpy(ticks[lane], joined, sizeof joined);
}

static bool are_of_one_warp(party first, party second)
{
    return first.thread / WARP_THREADS == second.thread / WARP_THREADS;
}

static uint32_t known_tick(const shared_shadow *shadow, party knower, party known)
{
    return shadow->ticks[knower.thread / WARP_THREADS][knower.thread % WARP_THREADS]
                        [known.thread % WARP_THREADS];
}

static bool is_unordered(const shared_shadow *shadow, const touch *earlier, party now)
{
    return earlier->epoch == shadow->epoch && earlier->who.thread != now.thread &&
           !(are_of_one_warp(earlier->who, now) &&
             known_tick(shadow, now, earlier->who) > earlier->tick);
}

/* The earlier access that this one races with, or NULL. A read is the surer sign. */
static const touch *find_rival(const shared_shadow *shadow, const cell *state, party now)
{
    for (size_t i = 0; now.access != CPU_READ && i < COUNT_OF(state->reads); i++)
        if (is_unordered(shadow, &state->reads[i], now))
            return &state->reads[i];
    if (is_unordered(shadow, &state->write, now))
        return &state->write;
    return now.access != CPU_ATOMIC && is_unordered(shadow, &state->atomic, now) ? &state->atomic
                                                                                 : NULL;
}

static void remember(const shared_shadow *shadow, cell *state, touch now)
{
    if (now.who.access == CPU_WRITE) {
        state->write = now;
        return;
    }
    if (now.who.access == CPU_ATOMIC) {
        state->atomic = now;
        if (state->reads[0].who.thread == now.who.thread)
            state->reads[0] = state->reads[1];
        return;
    }
    const touch *last = &state->reads[0];
    const touch *older = &state->reads[1];
    bool is_older_better = older->epoch == shadow->epoch && !are_of_one_warp(older->who, now.who) &&
                           are_of_one_warp(last->who, now.who);
    if (last->who.thread != now.who.thread && !is_older_better)
        state->reads[1] = *last;
    state->reads[0] = now;
}

static array_shadow *shadow_of(watcher *seer, const region *array, bool splits_word)
{
    size_t index = (size_t)(array - seer->launch->module->shared.items) % MOST_SHARED_ARRAYS;
    array_shadow *found = &seer->shadow->arrays[index];
    if (found->size_bytes < array->size_bytes) {
        free(found->cells);
        *found = (array_shadow){calloc(array->size_bytes, sizeof(cell)), array->size_bytes, false};
        if (!found->cells)
            abort();
    }
    if (splits_word && !found->has_split_words)
        for (size_t i = 0; i < found->size_bytes; i++)
            found->cells[i] = found->cells[i - i % WORD_BYTES];
    found->has_split_words |= splits_word;
    return found;
}

static void report_race(watcher *seer, defect race, party rival)
{
    shared_shadow *shadow = seer->shadow;
    race.second = rival;
    race.kind = seer->launch->is_lock_step && are_of_one_warp(race.first, rival)
                    ? DEFECT_LOCK_STEP_RACE
                    : DEFECT_RACE;
    if (race.first.access == CPU_READ && rival.access == CPU_ATOMIC) {
        race.count = 1;
        shadow->doubtful_reads[race.first.thread] = race;
        return;
    }
    if (race.first.access != CPU_WRITE || rival.access != CPU_WRITE ||
        race.access_bytes > WIDEST_ACCESS_BYTES) {
        watcher_report(seer, race);
        return;
    }
    shadow->has_doubtful_write = true;
    shadow->doubtful_write = race;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    shadow->written = (const void *)(seer->shared_start + race.array.start + race.offset_bytes);
    memcpy(shadow->bytes_before, shadow->written, race.access_bytes);
}

void shadow_settle(watcher *seer)
{
    shared_shadow *shadow = seer->shadow;
    if (!shadow->has_doubtful_write)
        return;
    shadow->has_doubtful_write = false;
    if (memcmp(shadow->bytes_before, shadow->written, shadow->doubtful_write.access_bytes) != 0)
        watcher_report(seer, shadow->doubtful_write);
}

static void settle_read(watcher *seer, unsigned thread, bool is_excused)
{
    defect *read = &seer->shadow->doubtful_reads[thread];
    if (read->count > 0 && !is_excused)
        watcher_report(seer, *read);
    read->count = 0;
}

void shadow_end_block(watcher *seer)
{
    for (unsigned thread = 0; thread < seer->thread_count; thread++)
        settle_read(seer, thread, false);
}

/* A struct that is read whole may have padding or fields that nothing wrote, so a read counts as
 * unwritten only if all of it is. */
void shadow_touch(watcher *seer, const region *array, size_t offset, size_t size, party who)
{
    shared_shadow *shadow = seer->shadow;
    const defect *guess = &shadow->doubtful_reads[who.thread];
    settle_read(seer, who.thread,
                who.access == CPU_ATOMIC &&
                    guess->array.start + guess->offset_bytes == array->start + offset);
    array_shadow *bytes = shadow_of(seer, array, (offset | size) % WORD_BYTES != 0);
    touch now = {who, shadow->epoch, known_tick(shadow, who, who)};
    party rival = {0};
    bool is_written = who.access == CPU_WRITE;
    for (size_t i = offset; i < offset + size; i += bytes->has_split_words ? 1 : WORD_BYTES) {
        cell *state = &bytes->cells[i];
        const touch *earlier = find_rival(shadow, state, who);
        rival = earlier && !rival.code ? earlier->who : rival;
        is_written |=
            state->write.epoch >= shadow->first_epoch || state->atomic.epoch >= shadow->first_epoch;
        remember(shadow, state, now);
    }
    if (is_written && !rival.code)
        return;
    defect found = {DEFECT_UNWRITTEN, .array = *array, .first = who,
                    .offset_bytes = (int64_t)offset, .access_bytes = size};
    if (!is_written)
        watcher_report(seer, found);
    if (rival.code)
        report_race(seer, found, rival);
}
