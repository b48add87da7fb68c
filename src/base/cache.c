/* The disk cache: one checksummed file an entry, renamed into place. */
#include "base/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, MOST_PARTS = 8, ENTRY_LIMIT_BYTES = 1 << 30 };

typedef struct entry_header {
    cache_key checksum; /* of the key and the parts */
    uint64_t part_bytes[MOST_PARTS];
} entry_header;

void cache_key_add(cache_key *key, const void *bytes, size_t size)
{
    XXH128_hash_t added = XXH3_128bits(size ? bytes : "", size);
    uint64_t chain[] = {key->words[0], key->words[1], added.low64, added.high64};
    XXH128_hash_t combined = XXH3_128bits(chain, sizeof chain);
    *key = (cache_key){{combined.low64, combined.high64}};
}

void cache_key_add_string(cache_key *key, const char *string)
{
    cache_key_add(key, string, strlen(string));
}

void cache_key_add_list(cache_key *key, const string_list *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        cache_key_add_string(key, strings->items[i]);
}

void cache_key_add_file_identity(cache_key *key, const char *path)
{
    char resolved[PATH_MAX];
    cache_key_add_string(key, realpath(path, resolved) ? resolved : path);
    struct stat facts;
    if (stat(path, &facts) == 0) {
        cache_key_add(key, &facts.st_size, sizeof facts.st_size);
        cache_key_add(key, &facts.st_mtime, sizeof facts.st_mtime);
    }
}

static bool use_folder(const char *root, const char *rest, char folder[PATH_MAX])
{
    return root && *root &&
           string_format(folder, PATH_MAX, "%s%s/v%d/", root, rest, FORMAT_VERSION);
}

static bool make_writable(const char *folder)
{
    return access(folder, W_OK) == 0 || (file_make_parents(folder) && access(folder, W_OK) == 0);
}

/* Entries are code that will be run, so a folder that anyone else could write to is not used. */
static bool use_temporary_folder(char folder[PATH_MAX])
{
    char root[PATH_MAX];
    if (!FORMAT(root, "%s/warpwatch-cache-%u", file_temporary_folder(), geteuid()))
        return false;
    mkdir(root, 0700);
    struct stat facts;
    return lstat(root, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           (facts.st_mode & 0077) == 0 && use_folder(root, "", folder);
}

bool cache_find_folder(char folder[PATH_MAX])
{
    if (use_folder(getenv("WARPWATCH_CACHE_DIR"), "", folder))
        return true;
    bool has_home = use_folder(getenv("XDG_CACHE_HOME"), "/warpwatch", folder) ||
                    use_folder(getenv("HOME"), "/.cache/warpwatch", folder);
    return (has_home && make_writable(folder)) || use_temporary_folder(folder);
}

static bool entry_path(const cache_key *key, const char *suffix, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    return cache_find_folder(folder) &&
           string_format(path, PATH_MAX, "%s%016" PRIx64 "%016" PRIx64 "%s", folder, key->words[0],
                         key->words[1], suffix);
}

/* Opening a pipe would wait for ever. */
static bool is_readable_file(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, R_OK) == 0;
}

static bool split_entry(const cache_key *key, const text *entry, byte_span *spans, size_t count)
{
    entry_header header;
    if (entry->size < sizeof header)
        return false;
    memcpy(&header, entry->data, sizeof header);
    cache_key checksum = *key;
    size_t position = sizeof header;
    for (size_t i = 0; i < count; i++) {
        if (header.part_bytes[i] > entry->size - position)
            return false;
        spans[i] = (byte_span){entry->data + position, header.part_bytes[i]};
        cache_key_add(&checksum, spans[i].data, spans[i].size);
        position += spans[i].size;
    }
    return memcmp(&checksum, &header.checksum, sizeof checksum) == 0;
}

bool cache_read(const cache_key *key, text *const *parts, size_t count)
{
    char path[PATH_MAX];
    text entry = {0};
    byte_span spans[MOST_PARTS];
    bool is_hit = entry_path(key, "", path) && is_readable_file(path) &&
                  file_read(path, ENTRY_LIMIT_BYTES, &entry) == WW_OK &&
                  split_entry(key, &entry, spans, count);
    for (size_t i = 0; is_hit && i < count; i++)
        text_append(parts[i], spans[i].data, spans[i].size);
    text_free(&entry);
    return is_hit;
}

typedef struct entry_parts {
    const byte_span *spans;
    size_t count;
} entry_parts;

static ww_status write_privately(const char *path, void *context)
{
    const entry_parts *parts = context;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written = descriptor >= 0 && fchmod(descriptor, 0600) == 0;
    for (size_t i = 0; is_written && i < parts->count; i++)
        is_written = file_write_descriptor(descriptor, parts->spans[i].data, parts->spans[i].size);
    close(descriptor);
    return is_written ? WW_OK : FAIL(WW_ERROR_FILE, "cannot write %s", path);
}

static bool clear_place(const cache_key *key, const char *suffix, char path[PATH_MAX])
{
    if (!entry_path(key, suffix, path) || !file_make_parents(path))
        return false;
    /* file_write() would keep the kind and the permissions of what is there. */
    if (!is_readable_file(path))
        file_remove_tree(path);
    return true;
}

static void write_entry(const cache_key *key, text *const *parts, size_t count, bool is_private)
{
    entry_header header = {.checksum = *key};
    byte_span spans[MOST_PARTS + 1] = {{&header, sizeof header}};
    for (size_t i = 0; i < count; i++) {
        if (parts[i]->failed)
            return;
        header.part_bytes[i] = parts[i]->size;
        spans[i + 1] = (byte_span){parts[i]->data, parts[i]->size};
        cache_key_add(&header.checksum, parts[i]->data, parts[i]->size);
    }
    char path[PATH_MAX];
    if (!clear_place(key, "", path))
        return;
    if (is_private)
        file_write_with(path, write_privately, &(entry_parts){spans, count + 1});
    else
        file_write(path, spans, count + 1);
}

void cache_write(const cache_key *key, text *const *parts, size_t count)
{
    write_entry(key, parts, count, false);
}

void cache_write_private(const cache_key *key, text *const *parts, size_t count)
{
    write_entry(key, parts, count, true);
}

static bool ends_in_checksum(cache_key checksum, int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || (size_t)facts.st_size < sizeof checksum)
        return false;
    size_t file_bytes = (size_t)facts.st_size;
    char *file = mmap(NULL, file_bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED)
        return false;
    size_t contents_bytes = file_bytes - sizeof checksum;
    cache_key_add(&checksum, file, contents_bytes);
    bool is_whole = memcmp(&checksum, file + contents_bytes, sizeof checksum) == 0;
    munmap(file, file_bytes);
    return is_whole;
}

bool cache_find_file(const cache_key *key, const char *suffix, char path[PATH_MAX])
{
    if (!entry_path(key, suffix, path) || !is_readable_file(path))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_whole = ends_in_checksum(*key, descriptor);
    close(descriptor);
    return is_whole;
}

void cache_write_file(const cache_key *key, const char *suffix, byte_span contents)
{
    cache_key checksum = *key;
    cache_key_add(&checksum, contents.data, contents.size);
    const byte_span parts[] = {contents, {&checksum, sizeof checksum}};
    char path[PATH_MAX];
    if (clear_place(key, suffix, path))
        file_write(path, parts, COUNT_OF(parts));
}
