/* The files as a sandboxed program sees them: the real ones, under its own changes. */
#include "program/run/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define ORIGINAL_LINK ".warpwatch-original"

/* A file's stand-in has this mode, and holds the path of the original. */
enum { STAND_IN_MODE = S_IFREG | S_ISVTX | S_IRUSR, MOST_LINKS = 40, PERMISSIONS = 0777 };

#define TRY_ERRNO(call)                                                                            \
    do {                                                                                           \
        int try_error = (call);                                                                    \
        if (try_error != 0)                                                                        \
            return try_error;                                                                      \
    } while (0)

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return length > 0 && string_starts(path, folder) && (!path[length] || path[length] == '/');
}

static int join(char path[PATH_MAX], const char *folder, const char *name)
{
    return string_format(path, PATH_MAX, "%s/%s", string_equal(folder, "/") ? "" : folder, name)
               ? 0
               : ENAMETOOLONG;
}

static int read_link(const char *path, char target[PATH_MAX])
{
    ssize_t length = readlink(path, target, PATH_MAX - 1);
    target[length < 0 ? 0 : length] = '\0';
    return length < 0 ? errno : 0;
}

static int read_mode(place *found)
{
    struct stat facts;
    found->mode = lstat(found->real, &facts) == 0 ? facts.st_mode : 0;
    return found->mode || errno == ENOENT ? 0 : errno;
}

static int read_stand_in(place *found)
{
    int file = open(found->real, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    ssize_t length = read(file, found->real, PATH_MAX - 1);
    close(file);
    if (length <= 0)
        return EIO;
    found->real[length] = '\0';
    found->kind = PLACE_ORIGINAL;
    return read_mode(found);
}

static int read_copy(const overlay *files, place *found)
{
    found->kind = PLACE_COPY;
    found->original[0] = '\0';
    if (!FORMAT(found->real, "%s%s", files->root, found->seen))
        return ENAMETOOLONG;
    TRY_ERRNO(read_mode(found));
    char link[PATH_MAX];
    if (S_ISDIR(found->mode) && join(link, found->real, ORIGINAL_LINK) == 0)
        read_link(link, found->original);
    return found->mode == STAND_IN_MODE ? read_stand_in(found) : 0;
}

static bool is_kernel_view(const char *seen)
{
    return is_within(seen, "/proc") || is_within(seen, "/sys");
}

/* Moves from a folder to one of its names. */
static int descend(const overlay *files, const char *name, place *found)
{
    if (!S_ISDIR(found->mode))
        return found->mode ? ENOTDIR : ENOENT;
    char seen[PATH_MAX], original[PATH_MAX] = "";
    const char *folder = found->kind == PLACE_COPY ? found->original : found->real;
    TRY_ERRNO(join(seen, found->seen, name));
    if (*folder)
        TRY_ERRNO(join(original, folder, name));
    FORMAT(found->seen, "%s", seen);
    found->hides_original = false;

    bool is_open = is_within(seen, files->open_folder);
    if (is_open || is_kernel_view(seen)) {
        FORMAT(original, "%s", seen);
    } else if (found->kind == PLACE_COPY) {
        struct stat facts;
        if (string_equal(name, ORIGINAL_LINK))
            return EACCES;
        found->hides_original = *original && lstat(original, &facts) == 0;
        TRY_ERRNO(read_copy(files, found));
        if (found->mode || !*original)
            return 0;
    }
    found->kind = is_open ? PLACE_OPEN : PLACE_ORIGINAL;
    found->original[0] = '\0';
    FORMAT(found->real, "%s", original);
    TRY_ERRNO(read_mode(found));
    found->hides_original = found->mode != 0;
    return 0;
}

static void cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Whether a link of /proc leads to something that no path names. */
static bool is_nameless(const place *link, const char *target)
{
    return is_kernel_view(link->seen) &&
           (string_ends(target, " (deleted)") || (target[0] != '/' && strchr(target, ':')));
}

/* Goes along `path` to its end, or to where it turns elsewhere, which sets `detour`. */
static int walk(const overlay *files, pid_t process, const char *path, bool follows_last,
                place *found, char detour[PATH_MAX])
{
    found->seen[0] = detour[0] = '\0';
    found->hides_original = false;
    TRY_ERRNO(read_copy(files, found));
    while (*(path += strspn(path, "/"))) {
        char name[NAME_MAX + 1], target[PATH_MAX] = "..";
        size_t length = strcspn(path, "/");
        if (!FORMAT(name, "%.*s", (int)length, path))
            return ENAMETOOLONG;
        path += length;
        bool is_dots = string_equal(name, ".") || string_equal(name, "..");
        if (is_dots && !S_ISDIR(found->mode))
            return found->mode ? ENOTDIR : ENOENT;
        if (string_equal(name, "."))
            continue;
        if (is_dots) {
            target[0] = '\0';
        } else {
            TRY_ERRNO(descend(files, name, found));
            if (!S_ISLNK(found->mode) || (!*path && !follows_last))
                continue;
            TRY_ERRNO(read_link(found->real, target));
        }
        if (!is_dots && (string_equal(found->seen, "/proc/self") ||
                         string_equal(found->seen, "/proc/thread-self")))
            FORMAT(target, "%d", process);
        if (is_nameless(found, target)) {
            found->kind = PLACE_NAMELESS;
            return *path ? ENOTDIR : 0;
        }
        cut_last_name(found->seen);
        return string_format(detour, PATH_MAX, "%s/%s%s", target[0] == '/' ? "" : found->seen,
                             overlay_seen_path(files, target), path)
                   ? 0
                   : ENAMETOOLONG;
    }
    return 0;
}

int overlay_find(const overlay *files, pid_t process, const char *path, bool follows_last,
                 place *found)
{
    char current[PATH_MAX], detour[PATH_MAX];
    FORMAT(current, "%s", path);
    for (int links = 0; links <= MOST_LINKS;) {
        TRY_ERRNO(walk(files, process, current, follows_last, found, detour));
        if (!*detour)
            return 0;
        links += S_ISLNK(found->mode);
        FORMAT(current, "%s", detour);
    }
    return ELOOP;
}

static int make_stand_in(const char *original, const char *copy)
{
    struct stat facts;
    char path[PATH_MAX];
    if (lstat(original, &facts) != 0)
        return errno;
    if (S_ISLNK(facts.st_mode)) {
        TRY_ERRNO(read_link(original, path));
        return symlink(path, copy) == 0 ? 0 : errno;
    }
    if (S_ISDIR(facts.st_mode)) {
        TRY_ERRNO(join(path, copy, ORIGINAL_LINK));
        bool is_made = mkdir(copy, S_IRWXU) == 0 && symlink(original, path) == 0 &&
                       chmod(copy, (facts.st_mode & PERMISSIONS) | S_IRWXU) == 0;
        return is_made ? 0 : errno;
    }
    int file = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (file < 0)
        return errno;
    bool is_made = file_write_descriptor(file, original, strlen(original)) &&
                   fchmod(file, STAND_IN_MODE & ~S_IFMT) == 0;
    int error = is_made ? 0 : errno;
    close(file);
    return error;
}

static int complete_folder(const overlay *files, place *folder)
{
    if (!*folder->original)
        return 0;
    DIR *entries = opendir(folder->original);
    if (!entries)
        return errno;
    int error = 0;
    char original[PATH_MAX], copy[PATH_MAX];
    for (const struct dirent *entry; !error && (entry = readdir(entries));) {
        if (join(original, folder->original, entry->d_name) != 0 ||
            join(copy, folder->real, entry->d_name) != 0 || string_equal(original, files->root))
            continue;
        error = make_stand_in(original, copy);
        /* The program has its own, or the original has just gone. */
        if (error == EEXIST || error == ENOENT)
            error = 0;
    }
    closedir(entries);
    TRY_ERRNO(error);
    TRY_ERRNO(join(copy, folder->real, ORIGINAL_LINK));
    folder->original[0] = '\0';
    return unlink(copy) == 0 ? 0 : errno;
}

/* Gives the folder `seen`, and each above it, a copy. */
static int copy_folders(overlay *files, const char *seen, place *folder)
{
    files->has_changes = true;
    folder->seen[0] = '\0';
    TRY_ERRNO(read_copy(files, folder));
    while (*seen == '/') {
        char name[NAME_MAX + 1], copy[PATH_MAX];
        size_t length = strcspn(++seen, "/");
        FORMAT(name, "%.*s", (int)length, seen);
        seen += length;
        TRY_ERRNO(descend(files, name, folder));
        if (folder->kind == PLACE_COPY)
            continue;
        if (!FORMAT(copy, "%s%s", files->root, folder->seen))
            return ENAMETOOLONG;
        TRY_ERRNO(make_stand_in(folder->real, copy));
        TRY_ERRNO(read_copy(files, folder));
    }
    return 0;
}

/* Gives it a name in the scratch tree, and points `real` at that. */
static int move_to_scratch(overlay *files, bool completes_parent, place *found)
{
    place parent;
    char path[PATH_MAX];
    FORMAT(path, "%s", found->seen);
    cut_last_name(path);
    TRY_ERRNO(copy_folders(files, path, &parent));
    if (completes_parent)
        TRY_ERRNO(complete_folder(files, &parent));
    if (!FORMAT(path, "%s%s", files->root, found->seen))
        return ENAMETOOLONG;
    if (found->kind == PLACE_ORIGINAL && found->mode) {
        int error = make_stand_in(found->real, path);
        TRY_ERRNO(error == EEXIST ? 0 : error);
        if (S_ISDIR(found->mode))
            FORMAT(found->original, "%s", found->real);
    }
    found->kind = PLACE_COPY;
    FORMAT(found->real, "%s", path);
    return 0;
}

static int send_contents(const char *original, int copy)
{
    int source = open(original, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return errno;
    ssize_t sent;
    do
        sent = sendfile(copy, source, NULL, 1 << 30);
    while (sent > 0);
    int error = sent < 0 ? errno : 0;
    close(source);
    return error;
}

/* The stand-in is replaced only by a whole copy. */
static int copy_file(overlay *files, bool keeps_contents, place *found)
{
    struct stat facts;
    char original[PATH_MAX], partial[PATH_MAX];
    FORMAT(original, "%s", found->real);
    if (stat(original, &facts) != 0)
        return errno;
    if (keeps_contents && (uint64_t)facts.st_size > files->limit_bytes)
        return EDQUOT;
    TRY_ERRNO(move_to_scratch(files, false, found));
    TRY_ERRNO(join(partial, files->root, ORIGINAL_LINK "-copy"));
    int copy = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (copy < 0)
        return errno;
    int error = keeps_contents ? send_contents(original, copy) : 0;
    fchmod(copy, facts.st_mode & PERMISSIONS);
    futimens(copy, (struct timespec[]){facts.st_atim, facts.st_mtim});
    close(copy);
    if (!error && rename(partial, found->real) != 0)
        error = errno;
    unlink(partial);
    return error;
}

static bool is_harmless_device(const place *found)
{
    static const char *const devices[] = {"/dev/null", "/dev/zero",    "/dev/full",
                                          "/dev/tty",  "/dev/urandom", "/dev/random"};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (S_ISCHR(found->mode) && string_equal(found->real, devices[i]))
            return true;
    return false;
}

/* What was renamed needs a copy, here and below, or its descriptor would give its old name. */
static int prepare_file(overlay *files, place *found)
{
    bool was_renamed = found->kind == PLACE_ORIGINAL && !string_equal(found->real, found->seen);
    return was_renamed && S_ISREG(found->mode) ? copy_file(files, true, found) : 0;
}

static int prepare_folder(overlay *files, path_use use, place *found)
{
    if (found->kind == PLACE_ORIGINAL && use != USE_CHANGE &&
        string_equal(found->real, found->seen))
        return 0;
    if (!files->has_changes && use != USE_CHANGE) {
        FORMAT(found->real, "/");
        return 0;
    }
    TRY_ERRNO(move_to_scratch(files, false, found));
    return use == USE_ENTER ? 0 : complete_folder(files, found);
}

static int prepare_writing(overlay *files, path_use use, place *found)
{
    if (S_ISDIR(found->mode))
        return EISDIR;
    if (S_ISLNK(found->mode))
        return ELOOP;
    if (!found->mode)
        return move_to_scratch(files, false, found);
    if (S_ISREG(found->mode) && found->kind == PLACE_ORIGINAL)
        return access(found->real, W_OK) == 0 ? copy_file(files, use == USE_WRITE, found) : errno;
    bool is_own = found->kind == PLACE_COPY && (S_ISREG(found->mode) || S_ISFIFO(found->mode));
    return is_own || is_harmless_device(found) ? 0 : EROFS;
}

static int prepare_change(overlay *files, place *found)
{
    if (S_ISDIR(found->mode))
        return prepare_folder(files, USE_CHANGE, found);
    if (found->kind == PLACE_COPY)
        return 0;
    if (S_ISLNK(found->mode))
        return move_to_scratch(files, false, found);
    return S_ISREG(found->mode) ? copy_file(files, true, found) : EROFS;
}

static int prepare_removal(overlay *files, place *found)
{
    if (!*found->seen)
        return EBUSY;
    if (found->mode && access(found->seen, F_OK) == 0)
        string_list_add(&files->removed, "%s", found->seen);
    TRY_ERRNO(move_to_scratch(files, found->hides_original, found));
    return complete_folder(files, found);
}

int overlay_prepare(overlay *files, path_use use, place *found)
{
    bool only_reads = use == USE_LOOK || use == USE_ENTER || use == USE_READ;
    if (!found->mode && (only_reads || use == USE_CHANGE || use == USE_REMOVE))
        return ENOENT;
    if (found->kind == PLACE_OPEN)
        return 0;
    if (found->kind == PLACE_NAMELESS)
        return only_reads || use == USE_WRITE || use == USE_REPLACE ? 0 : EROFS;
    if (is_kernel_view(found->seen))
        return only_reads ? 0 : EROFS;
    switch (use) {
    case USE_LOOK:
        if (*found->original)
            memcpy(found->real, found->original, PATH_MAX);
        return 0;
    case USE_ENTER:
    case USE_READ:
        return S_ISDIR(found->mode) ? prepare_folder(files, use, found)
                                    : prepare_file(files, found);
    case USE_WRITE:
    case USE_REPLACE:
        return prepare_writing(files, use, found);
    case USE_CHANGE:
        return prepare_change(files, found);
    case USE_CREATE:
        return found->mode ? EEXIST : move_to_scratch(files, false, found);
    case USE_REMOVE:
    case USE_RENAME:
        return prepare_removal(files, found);
    }
    return EROFS;
}

const char *overlay_seen_path(const overlay *files, const char *real)
{
    if (!is_within(real, files->root))
        return real;
    return real[strlen(files->root)] ? real + strlen(files->root) : "/";
}

bool overlay_holds(const overlay *files, const char *real)
{
    return is_within(real, files->root) || is_within(real, files->open_folder);
}

ww_status overlay_create(const char *folder, const char *open_folder, overlay *files)
{
    char link[PATH_MAX];
    *files = (overlay){0};
    if (!realpath(folder, files->root) || join(link, files->root, ORIGINAL_LINK) != 0 ||
        symlink("/", link) != 0 || (open_folder && !realpath(open_folder, files->open_folder)))
        return FAIL(WW_ERROR_FILE, "cannot set up a scratch copy in %s: %s", folder,
                    strerror(errno));
    return WW_OK;
}

void overlay_free(overlay *files)
{
    string_list_free(&files->removed);
}

static FTS *open_tree(const overlay *files)
{
    return fts_open((char *[]){(char *)files->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

uint64_t overlay_size_bytes(const overlay *files)
{
    uint64_t size_bytes = 0;
    FTS *tree = open_tree(files);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            size_bytes += (uint64_t)entry->fts_statp->st_blocks * S_BLKSIZE;
    if (tree)
        fts_close(tree);
    return size_bytes;
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static void sort_paths(string_list *paths)
{
    if (paths->count > 0)
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
}

void overlay_list_changes(overlay *files, string_list *written, string_list *removed)
{
    FTS *tree = open_tree(files);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU);
        if (entry->fts_info == FTS_F && entry->fts_statp->st_mode != STAND_IN_MODE)
            string_list_add(written, "%s", overlay_seen_path(files, entry->fts_path));
    }
    if (tree)
        fts_close(tree);
    sort_paths(written);
    sort_paths(&files->removed);
    for (size_t i = 0; i < files->removed.count; i++) {
        place found;
        const char *path = files->removed.items[i];
        bool is_gone = overlay_find(files, getpid(), path, false, &found) != 0 || !found.mode;
        if (is_gone && (i == 0 || !string_equal(path, files->removed.items[i - 1])))
            string_list_add(removed, "%s", path);
    }
}
