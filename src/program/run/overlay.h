/* The files as a sandboxed program sees them: the real ones, under its own changes.
 *
 * The changes lie in a scratch tree, each under its absolute path. A folder there is *partial*
 * while it holds a link to its original, where names that it lacks are sought. Before it is listed
 * or loses a name, it gets a stand-in for every entry of the original, and drops the link. So the
 * system's own calls do all renaming and removing, in the scratch tree alone. */
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct overlay {
    char root[PATH_MAX];
    char open_folder[PATH_MAX]; /* "" for none */
    uint64_t limit_bytes;       /* of a file that is copied */
    bool has_changes;
    string_list removed; /* originals whose names were given up, perhaps only for a while */
} overlay;

typedef enum place_kind {
    PLACE_ORIGINAL,
    PLACE_COPY,
    PLACE_OPEN,    /* in the open folder */
    PLACE_NAMELESS /* a pipe, or a file in memory, reached through /proc */
} place_kind;

/* Where a path leads. No part of `seen` or `real` but the last is a symbolic link. */
typedef struct place {
    place_kind kind;
    mode_t mode;             /* 0 if nothing is there */
    char seen[PATH_MAX];     /* absolute; "" for the root */
    char real[PATH_MAX];     /* what to give the system */
    char original[PATH_MAX]; /* of a partial folder; else "" */
    bool hides_original;     /* its folder is partial, and the original has this name */
} place;

typedef enum path_use {
    USE_LOOK,    /* at its attributes */
    USE_ENTER,   /* as the start of other paths */
    USE_READ,    /* or list */
    USE_WRITE,   /* it is made, if it does not exist */
    USE_REPLACE, /* the same, where its contents go */
    USE_CHANGE,  /* its attributes, or its links */
    USE_CREATE,  /* only if it does not exist */
    USE_REMOVE,
    USE_RENAME, /* from it, or to it */
} path_use;

/* `folder` is empty, and becomes the scratch tree. `open_folder` may be NULL. */
ww_status overlay_create(const char *folder, const char *open_folder, overlay *files);
void overlay_free(overlay *files);

/* These two return 0 or an errno. `path` is absolute, and `process` is what /proc/self means. */
int overlay_find(const overlay *files, pid_t process, const char *path, bool follows_last,
                 place *found);
/* Makes found->real fit for the use. For any use that changes something it is then in the scratch
 * tree or the open folder, or else a device such as /dev/null. */
int overlay_prepare(overlay *files, path_use use, place *found);

/* What the program would call a path that the system reports, such as its current folder. */
const char *overlay_seen_path(const overlay *files, const char *real);
bool overlay_holds(const overlay *files, const char *real);

uint64_t overlay_size_bytes(const overlay *files);
/* Once the program has gone. Every folder is left open to its owner, so that it can be removed. */
void overlay_list_changes(overlay *files, string_list *written, string_list *removed);
