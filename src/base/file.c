/* Reading and writing whole files. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static ww_status cannot(const char *verb, const char *path)
{
    return FAIL(WW_ERROR_FILE, "cannot %s %s: %s", verb, path, strerror(errno));
}

static ww_status too_large(const char *name, size_t limit_bytes)
{
    return FAIL(WW_ERROR_FILE, "%s is larger than the limit of %zu MiB", name, limit_bytes >> 20);
}

ww_status file_read_descriptor(int descriptor, const char *name, size_t limit_bytes, text *contents)
{
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && (size_t)facts.st_size > limit_bytes)
        return too_large(name, limit_bytes);
    size_t total = 0;
    for (;;) {
        char chunk[65536];
        ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
        if (size < 0)
            return cannot("read", name);
        total += (size_t)size;
        if (total > limit_bytes)
            return too_large(name, limit_bytes);
        text_append(contents, chunk, (size_t)size);
        if (size == 0 || contents->failed)
            return text_status(contents);
    }
}

ww_status file_read(const char *path, size_t limit_bytes, text *contents)
{
    if (string_equal(path, "-"))
        return file_read_descriptor(STDIN_FILENO, "standard input", limit_bytes, contents);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot("read", path);
    ww_status status = file_read_descriptor(descriptor, path, limit_bytes, contents);
    close(descriptor);
    return status;
}

bool file_write_descriptor(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static int notice_line = -1;

void file_announce_temporaries(int line)
{
    notice_line = line;
}

static void announce(const char *path, bool is_gone)
{
    if (notice_line < 0)
        return;
    int error = errno;
    temporary_notice notice = {is_gone, ""};
    char here[PATH_MAX] = "";
    if ((path[0] == '/' || getcwd(here, sizeof here)) && FORMAT(notice.path, "%s/%s", here, path))
        TEMP_FAILURE_RETRY(send(notice_line, &notice, sizeof notice, MSG_NOSIGNAL));
    errno = error;
}

/* The name is announced before it is used, so that no moment is left for a kill to fall in. */
static bool name_temporary(const char *folder, const char *prefix, char path[PATH_MAX])
{
    unsigned long long chance;
    if (getentropy(&chance, sizeof chance) != 0)
        return false;
    errno = ENAMETOOLONG;
    if (!string_format(path, PATH_MAX, "%s/%s-%016llx", folder, prefix, chance))
        return false;
    announce(path, false);
    return true;
}

static ww_status write_and_rename(const char *path, const struct stat *existing, file_writer write,
                                  void *context)
{
    char target[PATH_MAX];
    if (!realpath(path, target))
        FORMAT(target, "%s", path);
    char folder[PATH_MAX];
    file_folder(target, folder);
    char partial[PATH_MAX];
    if (!name_temporary(folder, ".warpwatch", partial))
        return cannot("write", path);
    int descriptor = open(partial, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    if (descriptor < 0) {
        announce(partial, true);
        return cannot("write", path);
    }
    close(descriptor);

    ww_status status = write(partial, context);
    if (status == WW_OK && ((existing && chmod(partial, existing->st_mode & 0777) != 0) ||
                            rename(partial, target) != 0))
        status = cannot("write", path);
    if (status != WW_OK)
        unlink(partial);
    announce(partial, true);
    return status;
}

ww_status file_write_with(const char *path, file_writer write, void *context)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    /* A device or a pipe cannot be replaced, and the log behind /dev/stdout must not be. */
    if (exists && file_is_stream(path))
        return write(path, context);

    /* An interrupt waits for the rename, so that it leaves no partial file behind. */
    sigset_t interrupts;
    sigset_t previous;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &interrupts, &previous);
    ww_status status = write_and_rename(path, exists ? &facts : NULL, write, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return status;
}

typedef struct file_contents {
    const char *name;
    const byte_span *parts;
    size_t part_count;
} file_contents;

static ww_status write_parts(const char *path, void *context)
{
    const file_contents *contents = context;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return cannot("write", contents->name);
    bool written = true;
    for (size_t i = 0; written && i < contents->part_count; i++)
        written =
            file_write_descriptor(descriptor, contents->parts[i].data, contents->parts[i].size);
    return close(descriptor) == 0 && written ? WW_OK : cannot("write", contents->name);
}

ww_status file_write(const char *path, const byte_span *parts, size_t part_count)
{
    return file_write_with(path, write_parts, &(file_contents){path, parts, part_count});
}

ww_status file_write_text(const char *path, const text *contents)
{
    WW_TRY(text_status(contents));
    return file_write(path, &(byte_span){contents->data, contents->size}, 1);
}

ww_status file_check_writable(const char *path)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (!*path || (exists && S_ISDIR(facts.st_mode)))
        return FAIL(WW_ERROR_FILE, "cannot write `%s`: give the name of a file", path);
    if (exists && access(path, W_OK) != 0)
        return cannot("write", path);
    if (exists && !S_ISREG(facts.st_mode))
        return WW_OK;
    char folder[PATH_MAX];
    file_folder(path, folder);
    return access(folder, W_OK | X_OK) == 0 ? WW_OK : cannot("write", path);
}

bool file_make_parents(const char *path)
{
    char folder[PATH_MAX];
    FORMAT(folder, "%s", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

bool file_is_stream(const char *path)
{
    struct stat facts;
    return string_equal(path, "-") || string_starts(path, "/dev/std") ||
           string_starts(path, "/dev/fd/") || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode));
}

bool file_exists(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return FORMAT(path, "%s/%s", folder, name) && access(path, F_OK) == 0;
}

static bool are_one_inode(const char *first, const char *second)
{
    struct stat one;
    struct stat other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool file_is_same(const char *first, const char *second)
{
    char folders[2][PATH_MAX];
    file_folder(first, folders[0]);
    file_folder(second, folders[1]);
    return are_one_inode(first, second) || (string_equal(basename(first), basename(second)) &&
                                            are_one_inode(folders[0], folders[1]));
}

void file_folder(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        string_format(folder, PATH_MAX, ".");
    else
        string_format(folder, PATH_MAX, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *file_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    return parent && *parent ? parent : "/tmp";
}

ww_status file_make_scratch(char folder[PATH_MAX])
{
    folder[0] = '\0';
    if (name_temporary(file_temporary_folder(), "warpwatch", folder) && mkdir(folder, 0700) == 0)
        return WW_OK;
    announce(folder, true);
    return cannot("create a folder in", file_temporary_folder());
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

void file_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    announce(folder, true);
}

ww_status memory_file_create(byte_span contents, int *descriptor)
{
    int created = memfd_create("warpwatch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (created < 0)
        return FAIL(WW_ERROR_MEMORY, "cannot create a file in memory: %s", strerror(errno));
    if (!file_write_descriptor(created, contents.data, contents.size)) {
        ww_status status = FAIL(WW_ERROR_MEMORY, "cannot get %zu bytes of host memory: %s",
                                contents.size, strerror(errno));
        close(created);
        return status;
    }
    lseek(created, 0, SEEK_SET);
    *descriptor = created;
    return WW_OK;
}
