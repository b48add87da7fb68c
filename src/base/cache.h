/* The disk cache. It is only ever a speed-up: a missing, damaged or unwritable entry is a miss. */
#pragma once

#include "base/file.h"

#include <stdint.h>

/* Zeroed is the key of nothing. */
typedef struct cache_key {
    uint64_t words[2];
} cache_key;

void cache_key_add(cache_key *key, const void *bytes, size_t size);
void cache_key_add_string(cache_key *key, const char *string);
void cache_key_add_list(cache_key *key, const string_list *strings);

/* Adds where a program or library really is, with its size and date. */
void cache_key_add_file_identity(cache_key *key, const char *path);

/* Where the entries lie, with a slash at its end. It may not exist yet. */
bool cache_find_folder(char folder[PATH_MAX]);

/* An entry is `count` parts, at most 8. A hit appends each to its text. */
bool cache_read(const cache_key *key, text *const *parts, size_t count);
void cache_write(const cache_key *key, text *const *parts, size_t count);
/* For an entry that holds a user's data: only its owner can read it. */
void cache_write_private(const cache_key *key, text *const *parts, size_t count);

/* An entry that another program reads in place. Its name ends in `suffix`, and a checksum follows
 * its contents. */
bool cache_find_file(const cache_key *key, const char *suffix, char path[PATH_MAX]);
void cache_write_file(const cache_key *key, const char *suffix, byte_span contents);
