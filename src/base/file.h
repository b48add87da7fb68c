/* Reading and writing whole files. */
#pragma once

#include "base/text.h"

#include <limits.h>

/* Appends the file, or standard input for "-". A file over `limit_bytes` is refused. */
ww_status file_read(const char *path, size_t limit_bytes, text *contents);

/* Appends what is left in `descriptor`. `name` is for messages. */
ww_status file_read_descriptor(int descriptor, const char *name, size_t limit_bytes,
                               text *contents);

/* Both return false with errno set. */
bool file_write_descriptor(int descriptor, const void *data, size_t size);
bool file_make_parents(const char *path);

/* Replaces the file in one step: no reader ever sees it half written. */
ww_status file_write(const char *path, const byte_span *parts, size_t part_count);
ww_status file_write_text(const char *path, const text *contents);

/* The same for contents too large to hold: `write` makes them at the path that it is given. */
typedef ww_status (*file_writer)(const char *path, void *context);
ww_status file_write_with(const char *path, file_writer write, void *context);

/* Says early whether file_write() can be expected to work. */
ww_status file_check_writable(const char *path);

/* Whether the path is a device, a pipe or a standard stream: something to add to, not replace. */
bool file_is_stream(const char *path);

bool file_exists(const char *folder, const char *name);
/* Also for two names of a file that is still to be made. */
bool file_is_same(const char *first, const char *second);

/* The folder part of `path`, or ".". */
void file_folder(const char *path, char folder[PATH_MAX]);

/* $TMPDIR, or /tmp. */
const char *file_temporary_folder(void);

/* A new private folder. The caller removes it with file_remove_tree(). */
ww_status file_make_scratch(char folder[PATH_MAX]);
void file_remove_tree(const char *folder);

/* A file in memory that holds `contents`, positioned at its start. The caller closes it. */
ww_status memory_file_create(byte_span contents, int *descriptor);

typedef struct temporary_notice {
    bool is_gone;
    char path[PATH_MAX]; /* absolute */
} temporary_notice;

/* Sends a notice on the socket before each partial file or scratch folder is made, and another
 * when it has gone. */
void file_announce_temporaries(int line);
