/* A table of requests by their warp, their instruction and their loop turns. */
#include "check/counting/request_sample.h"

#include "base/random.h"

#include <string.h>

/* The first keeps deeply nested loops from leaving no room for the code after them. */
enum { MOST_REQUESTS_OF_A_USE = 256, MOST_REQUESTS = 1 << 19 };

void request_sample_clear(request_sample *sample, size_t basic_block_count, size_t access_count)
{
    key_index_clear(&sample->index);
    sample->requests.count = sample->addresses.count = 0;
    memset(sample->uses, 0, basic_block_count * sizeof *sample->uses);
    memset(sample->uses + FIRST_ACCESS_SITE, 0, access_count * sizeof *sample->uses);
}

static int add_request(request_sample *sample, uint64_t key, sampled_request added)
{
    site_use *use = &sample->uses[added.site][added.warp];
    if (use->request_count == MOST_REQUESTS_OF_A_USE || sample->index.count == MOST_REQUESTS)
        return KEY_ABSENT;
    added.addresses = (uint32_t)sample->addresses.count;
    if ((added.site >= FIRST_ACCESS_SITE &&
         LIST_PUSH(&sample->addresses, (lane_offsets){0}) != WW_OK) ||
        LIST_PUSH(&sample->requests, added) != WW_OK)
        return KEY_ABSENT;
    int place = key_index_add(&sample->index, key, MOST_REQUESTS);
    sample->requests.count = sample->index.count;
    use->request_count++;
    return place;
}

void request_sample_join(request_sample *sample, unsigned site, unsigned thread,
                         const loop_turn *turn, uint32_t offset_bytes)
{
    unsigned warp = thread / WARP_THREADS;
    uint64_t key = turn->key ^ random_bits(site, warp);
    int place = key_index_find(&sample->index, key);
    if (place == KEY_ABSENT)
        place = add_request(sample, key,
                            (sampled_request){(uint16_t)site, (uint16_t)warp, turn->weight, 0, 0});
    if (place == KEY_ABSENT)
        return;
    sampled_request *request = &sample->requests.items[place];
    request->lanes |= 1U << thread % WARP_THREADS;
    if (site >= FIRST_ACCESS_SITE)
        sample->addresses.items[request->addresses].bytes[thread % WARP_THREADS] = offset_bytes;
}
