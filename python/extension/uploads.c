/* The warning about a large host array that is uploaded again and again, unchanged. */
#include "array.h"

enum { LARGE_BYTES = 1 << 20, SAMPLED_WORDS = 64, WATCHED_ARRAYS = 16, UPLOADS_TO_WARN = 5 };

typedef struct upload {
    const void *data;
    size_t size_bytes;
    uint64_t sample_hash;
    uint64_t whole_hash;
    size_t repeats; /* with that sample */
} upload;

static upload watched[WATCHED_ARRAYS];
static size_t next_to_replace;
static bool has_warned;

static uint64_t hash_words(const char *data, size_t size_bytes, size_t step_bytes)
{
    uint64_t hash = 0, word;
    for (size_t offset = 0; offset + sizeof word <= size_bytes; offset += step_bytes) {
        memcpy(&word, data + offset, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

static upload *find_or_watch(const void *data, size_t size_bytes)
{
    for (size_t i = 0; i < WATCHED_ARRAYS; i++)
        if (watched[i].data == data && watched[i].size_bytes == size_bytes)
            return &watched[i];
    upload *replaced = &watched[next_to_replace++ % WATCHED_ARRAYS];
    *replaced = (upload){.data = data, .size_bytes = size_bytes};
    return replaced;
}

/* A sample is cheap enough for every call. It can miss a change, so the two uploads that decide
 * are compared whole. */
int upload_note(const char *name, const void *data, size_t size_bytes)
{
    static PyObject *category;
    if (size_bytes < LARGE_BYTES || has_warned || pinned_contains(data))
        return 0;
    upload *seen = find_or_watch(data, size_bytes);
    uint64_t sample_hash = hash_words(data, size_bytes, size_bytes / SAMPLED_WORDS);
    seen->repeats = sample_hash == seen->sample_hash ? seen->repeats + 1 : 1;
    seen->sample_hash = sample_hash;
    if (seen->repeats != UPLOADS_TO_WARN - 1 && seen->repeats != UPLOADS_TO_WARN)
        return 0;
    uint64_t earlier_hash = seen->whole_hash;
    seen->whole_hash = hash_words(data, size_bytes, sizeof(uint64_t));
    if (seen->repeats < UPLOADS_TO_WARN || seen->whole_hash != earlier_hash)
        return 0;
    has_warned = true;
    if (!core_import_once(&category, "warpwatch._errors", "RepeatedUploadWarning"))
        return -1;
    return PyErr_WarnFormat(
        category, 1,
        "`%s` (%zu MiB) was passed unchanged %d times, and on a GPU it is "
        "uploaded every time\n  upload it once with warpwatch.asarray(), or "
        "mark it with warpwatch.Out() if the code writes every element and reads none "
        "before writing it",
        name, size_bytes >> 20, UPLOADS_TO_WARN);
}
