/* Recognising a host array that is uploaded again with the same bytes. Hashing every upload whole
 * would distort the copies' times, so an array is known by a sample of it. The whole is hashed only
 * when a sample returns: the first few times, and then at intervals. */
#include "profile/agent/uploads.h"

#include "base/list.h"
#include "base/random.h"
#include "profile/agent/spool.h"

#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SETS = 256, SET_SIZE = 8, SAMPLES = 64, SAMPLE_BYTES = 32 };
enum { FIRST_VERIFIED_SIGHTING = 3, VERIFY_INTERVAL = 8, LONGEST_REST = 64 };

typedef struct known_array {
    uint64_t sample;
    uint64_t whole;
    uint64_t sightings; /* since it last changed */
    uint64_t last_seen;
    uint32_t rest; /* uploads to let pass after a change that the sample missed */
    uint32_t rest_left;
} known_array;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_array known[SETS][SET_SIZE];
static uint64_t upload_count;

static uint64_t hash_sample(const char *source, size_t size_bytes)
{
    uint64_t hash = size_bytes;
    size_t stride = size_bytes / SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t length = smaller(SAMPLE_BYTES, stride);
        size_t offset = i == 0 ? 0 : random_bits(0, i) % (stride - length + 1);
        hash = XXH3_64bits_withSeed(source + i * stride + offset, length, hash);
    }
    return hash;
}

static known_array *find_or_replace(uint64_t sample)
{
    known_array *set = known[sample % SETS];
    known_array *oldest = set;
    for (known_array *each = set; each < set + SET_SIZE; each++) {
        if (each->sample == sample)
            return each;
        if (each->last_seen < oldest->last_seen)
            oldest = each;
    }
    *oldest = (known_array){.sample = sample};
    return oldest;
}

static void verify(known_array *array, const void *source, size_t size_bytes)
{
    int64_t start_ns = agent_time_ns();
    uint64_t whole = XXH3_64bits(source, size_bytes);
    if (array->sightings >= FIRST_VERIFIED_SIGHTING && whole != array->whole) {
        array->sightings = 0;
        array->rest = (uint32_t)smaller(2 * array->rest + 1, LONGEST_REST);
        array->rest_left = array->rest;
    }
    array->whole = whole;
    spool_put_span(SPAN_PROFILER, start_ns, agent_time_ns());
}

static void count_sighting(known_array *array, const void *source, size_t size_bytes,
                           uint32_t correlation)
{
    array->sightings++;
    bool is_early = array->sightings > 1 && array->sightings <= FIRST_VERIFIED_SIGHTING + 1;
    if (is_early || array->sightings % VERIFY_INTERVAL == 0)
        verify(array, source, size_bytes);
    if (array->sightings >= FIRST_VERIFIED_SIGHTING)
        SPOOL_PUT(RECORD_REPEAT, NULL, correlation, (int64_t)(array->whole >> 1),
                  (int64_t)array->sightings);
}

void uploads_observe(const void *source, size_t size_bytes, uint32_t correlation)
{
    uint64_t sample = hash_sample(source, size_bytes);
    pthread_mutex_lock(&lock);
    known_array *array = find_or_replace(sample);
    array->last_seen = ++upload_count;
    if (array->rest_left > 0)
        array->rest_left--;
    else
        count_sighting(array, source, size_bytes, correlation);
    pthread_mutex_unlock(&lock);
}
