/* Recognising a host array that is uploaded again with the same bytes. Hashing every upload whole
 * would distort the copies' times, so an array is known by a sample of it. The whole is hashed only
 * when a sample returns: a few times at first, then ever more rarely. */
#include "profile/agent/agent.h"

#include "base/list.h"
#include "base/random.h"

#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { REMEMBERED_ARRAYS = 32, SAMPLES = 64, SAMPLE_BYTES = 32, FIRST_VERIFIED_SIGHTING = 3 };

typedef struct known_array {
    uint64_t sample;
    uint64_t whole;
    uint64_t sightings;
    uint64_t last_seen;
    bool changes; /* where the sample does not look */
} known_array;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_array known[REMEMBERED_ARRAYS];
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
    known_array *oldest = known;
    for (known_array *each = known; each < known + REMEMBERED_ARRAYS; each++) {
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
    array->changes = array->sightings >= FIRST_VERIFIED_SIGHTING && whole != array->whole;
    array->whole = whole;
    spool_put_span(SPAN_PROFILER, start_ns, agent_time_ns());
}

void uploads_observe(const void *source, size_t size_bytes, uint32_t correlation)
{
    uint64_t sample = hash_sample(source, size_bytes);
    pthread_mutex_lock(&lock);
    known_array *array = find_or_replace(sample);
    array->last_seen = ++upload_count;
    uint64_t sighting = ++array->sightings;
    bool is_power_of_two = (sighting & (sighting - 1)) == 0;
    if (!array->changes && sighting > 1 && (is_power_of_two || sighting == FIRST_VERIFIED_SIGHTING))
        verify(array, source, size_bytes);
    if (!array->changes && sighting >= FIRST_VERIFIED_SIGHTING)
        SPOOL_PUT(RECORD_REPEAT, NULL, correlation, (int64_t)(sample >> 1), (int64_t)sighting);
    pthread_mutex_unlock(&lock);
}
