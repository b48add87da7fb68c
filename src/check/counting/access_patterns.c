/* Following each thread's accesses, for values that it has already and for neighbouring bytes. */
#include "check/counting/access_patterns.h"

#include "base/list.h"

#include <stddef.h>
#include <string.h>

void access_patterns_begin_block(access_patterns *patterns, unsigned row_threads)
{
    patterns->row_threads = row_threads;
    patterns->block_time = patterns->barrier_time = ++patterns->now;
    for (size_t i = 0; i < patterns->site_count; i++) {
        access_site *site = &patterns->sites[i];
        site->executions = site->pattern_count = site->varying_bits = 0;
        site->piece_changes = site->change_bits = 0;
    }
}

static inline timed_offset *latest_of(access_patterns *patterns, const access_site *site,
                                      unsigned thread)
{
    return &patterns->latest[site - patterns->sites][thread];
}

static inline bool follows_last_meeting(const access_patterns *patterns, unsigned thread,
                                        uint32_t time)
{
    return time > patterns->barrier_time && time > patterns->meeting_times[thread];
}

/* Whether a register could stand in for this address since that time. */
static inline bool is_kept_since(const access_patterns *patterns, const access_site *site,
                                 const site_execution *made, uint32_t time)
{
    const alias_history *history = &patterns->histories[site->alias_set][made->thread];
    if (made->is_volatile || !follows_last_meeting(patterns, made->thread, time))
        return false;
    if (site->facts.kind == CPU_READ)
        return history->write_time <= time || history->written == made->address;
    return site->facts.kind == CPU_WRITE && history->move_time <= time;
}

static inline bool is_of_this_turn(const access_patterns *patterns, unsigned thread, uint32_t time)
{
    return time > patterns->turn_times[thread] && follows_last_meeting(patterns, thread, time);
}

/* A read may repeat any access. Neighbours are joined only with their own kind. */
static bool may_be_partner(const access_site *site, const access_site *other,
                           int32_t distance_bytes)
{
    if (other->facts.array != site->facts.array || other->facts.kind == CPU_ATOMIC)
        return false;
    if (distance_bytes == 0)
        return site->facts.kind == CPU_READ && other->facts.size_bytes >= site->facts.size_bytes;
    return other->facts.kind == site->facts.kind && !other->is_copy && !site->is_copy;
}

static void choose_partner(access_patterns *patterns, access_site *site, const site_execution *made)
{
    site->partner = NULL;
    for (size_t i = 0; i < patterns->site_count; i++) {
        access_site *other = &patterns->sites[i];
        timed_offset latest = *latest_of(patterns, other, made->thread);
        int32_t distance_bytes = (int32_t)(made->offset_bytes - latest.offset_bytes);
        if (other->executions == 0 || !is_of_this_turn(patterns, made->thread, latest.time) ||
            (made->offset_bytes ^ latest.offset_bytes) >= WIDEST_REQUEST_BYTES ||
            !may_be_partner(site, other, distance_bytes))
            continue;
        if (!site->partner || abs(distance_bytes) < abs(site->partner_distance_bytes)) {
            site->partner = other;
            site->partner_distance_bytes = distance_bytes;
        }
    }
}

static inline bool keeps_to_partner(access_patterns *patterns, const access_site *site,
                                    const site_execution *made)
{
    timed_offset latest = *latest_of(patterns, site->partner, made->thread);
    if ((int32_t)(made->offset_bytes - latest.offset_bytes) != site->partner_distance_bytes ||
        !is_of_this_turn(patterns, made->thread, latest.time) || made->is_volatile)
        return false;
    return site->partner_distance_bytes != 0 || is_kept_since(patterns, site, made, latest.time);
}

static inline void note_turn(const access_patterns *patterns, access_site *site,
                             const site_execution *made, timed_offset previous)
{
    int32_t step_bytes = (int32_t)(made->offset_bytes - previous.offset_bytes);
    size_t place = 0;
    while (place < site->pattern_count && site->patterns[place].loop != made->loop)
        place++;
    if (place == site->pattern_count && place < MOST_SITE_LOOPS)
        site->patterns[site->pattern_count++] =
            (turn_pattern){made->loop, made->loop > 0, made->loop > 0, step_bytes, 0, 0};
    turn_pattern *pattern = &site->patterns[smaller(place, MOST_SITE_LOOPS - 1)];
    pattern->executions++;
    pattern->offset_bits |= made->offset_bytes;
    pattern->has_steady_step &=
        step_bytes == pattern->step_bytes && previous.time > patterns->block_time;
    pattern->is_in_register = pattern->is_in_register && step_bytes == 0 &&
                              is_kept_since(patterns, site, made, previous.time);
}

static inline void note_piece(const access_patterns *patterns, access_site *site,
                              const site_execution *made, timed_offset previous)
{
    if ((made->offset_bytes ^ previous.offset_bytes) < WIDEST_REQUEST_BYTES &&
        is_kept_since(patterns, site, made, previous.time))
        return;
    site->piece_changes++;
    site->change_bits |= made->offset_bytes;
}

static void note_first(access_patterns *patterns, access_site *site, const site_execution *made)
{
    choose_partner(patterns, site, made);
    site->first_offset_bytes = made->offset_bytes;
    site->first_thread = made->thread;
    site->facts.has_row_step = false;
}

void access_patterns_note(access_patterns *patterns, access_site *site, const site_execution *made)
{
    uint32_t now = ++patterns->now;
    alias_history *history = &patterns->histories[site->alias_set][made->thread];
    if (history->used != made->address) {
        history->used = made->address;
        history->move_time = now;
    }
    if (site->executions == 0)
        note_first(patterns, site, made);
    if (made->thread == site->first_thread + patterns->row_threads && !site->facts.has_row_step) {
        site->facts.has_row_step = true;
        site->facts.row_step_bytes = (int32_t)(made->offset_bytes - site->first_offset_bytes);
    }
    if (site->partner && !keeps_to_partner(patterns, site, made))
        site->partner = NULL;
    timed_offset *latest = latest_of(patterns, site, made->thread);
    note_turn(patterns, site, made, *latest);
    if (site->is_shared)
        note_piece(patterns, site, made, *latest);

    site->executions++;
    site->varying_bits |= made->offset_bytes ^ site->first_offset_bytes;
    *latest = (timed_offset){made->offset_bytes, now};
    if (site->facts.kind != CPU_READ) {
        history->written = made->address;
        history->write_time = now;
    }
}

/* The largest power of two, up to the widest request, that divides a number with these bits. */
static uint32_t alignment_of(size_t bits)
{
    return (uint32_t)1 << __builtin_ctzll(bits | WIDEST_REQUEST_BYTES);
}

/* A struct is copied in pieces as wide as its members, of which few are not words. */
static void split_copy(access_site *site)
{
    enum { WORD_BYTES = 4 };
    size_t usual_bytes = site->facts.size_bytes > WORD_BYTES ? WORD_BYTES : 1;
    size_t widest_bytes =
        larger(site->is_copy ? usual_bytes : site->facts.size_bytes, site->widest_bytes);
    size_t aligned_bytes =
        alignment_of(site->facts.size_bytes | site->first_offset_bytes | site->varying_bits);
    site->request_bytes = (uint32_t)smaller(widest_bytes, aligned_bytes);
    site->request_count = (uint32_t)(site->facts.size_bytes / site->request_bytes);
}

static void conclude_alone(access_site *site)
{
    double issued = 0;
    double steady = 0;
    site->facts.walks_along = false;
    for (const turn_pattern *each = site->patterns; each < site->patterns + site->pattern_count;
         each++) {
        if (each->is_in_register)
            continue;
        issued += (double)each->executions;
        steady += each->has_steady_step && each->step_bytes == 0 ? (double)each->executions : 0;
        site->facts.walks_along |= each->has_steady_step && each->step_bytes != 0 &&
                                   abs(each->step_bytes) <= WIDEST_REQUEST_BYTES;
    }
    bool is_repeat = site->partner && site->partner_distance_bytes == 0;
    site->issued_share = is_repeat ? 0 : issued / (double)site->executions;
    site->steady_share = steady / issued;
    split_copy(site);
}

static void join_to_partner(access_site *site)
{
    access_site *leader = site->partner;
    while (leader->issued_share == 0 && leader->partner)
        leader = leader->partner;
    uint32_t joined_bytes = larger(leader->request_bytes, site->request_bytes);
    while ((site->first_offset_bytes ^ leader->first_offset_bytes) % WIDEST_REQUEST_BYTES >=
           joined_bytes)
        joined_bytes *= 2;
    if (leader->executions != site->executions || leader->facts.kind != site->facts.kind ||
        joined_bytes > smaller(site->widest_bytes, alignment_of(site->varying_bits)))
        return;
    leader->request_bytes = joined_bytes;
    site->issued_share = 0;
}

/* Unrolled loops that keep coming back to the elements of 16 aligned bytes, as those over a tile
 * of results do, load them once. */
static bool join_rereads(access_site *site)
{
    uint64_t piece_elements = WIDEST_REQUEST_BYTES / site->request_bytes;
    if (site->facts.kind != CPU_READ || site->issued_share == 0 ||
        alignment_of(site->change_bits) < WIDEST_REQUEST_BYTES ||
        alignment_of(site->varying_bits) == WIDEST_REQUEST_BYTES ||
        site->executions < 2 * piece_elements * site->piece_changes)
        return false;
    site->issued_share = (double)site->piece_changes / (double)site->executions;
    site->request_bytes = WIDEST_REQUEST_BYTES;
    return true;
}

/* A loop that goes along a shared array from an aligned start is unrolled, and its turns joined. */
static void join_turns(access_site *site)
{
    uint64_t following = 0;
    uint32_t start_bits = 0;
    for (const turn_pattern *each = site->patterns; each < site->patterns + site->pattern_count;
         each++) {
        if (each->has_steady_step && each->step_bytes == (int32_t)site->request_bytes)
            following += each->executions;
        else
            start_bits |= each->offset_bits & -site->request_bytes;
    }
    uint64_t run_length = site->executions / larger(site->executions - following, 1);
    uint32_t joined_bytes = alignment_of(start_bits);
    while (joined_bytes > run_length * site->request_bytes)
        joined_bytes /= 2;
    if (joined_bytes <= site->request_bytes)
        return;
    site->issued_share *= (double)site->request_bytes / joined_bytes;
    site->request_bytes = joined_bytes;
}

void access_patterns_conclude(access_patterns *patterns)
{
    access_site *end = patterns->sites + patterns->site_count;
    for (access_site *site = patterns->sites; site < end; site++)
        if (site->executions > 0)
            conclude_alone(site);
    for (access_site *site = patterns->sites; site < end; site++)
        if (site->executions > 0 && site->issued_share > 0 && site->partner)
            join_to_partner(site);
    for (access_site *site = patterns->sites; site < end; site++)
        if (site->executions > 0 && site->is_shared && site->facts.kind != CPU_ATOMIC &&
            !site->is_copy && !join_rereads(site))
            join_turns(site);
}
