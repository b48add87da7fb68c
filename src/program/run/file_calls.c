/* Turning a sandboxed program's calls on files towards its scratch copy. */
#include "program/run/file_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack these, which have one number on every architecture. */
enum { CALL_FACCESSAT2 = 439, CALL_FCHMODAT2 = 452 };

enum { NONE = -1, MOST_PATHS = 4096 };

typedef enum link_rule {
    FOLLOWS, /* unless its flags have AT_SYMLINK_NOFOLLOW */
    STAYS,   /* unless they have AT_SYMLINK_FOLLOW */
    OPENS,   /* the flags are open()'s, and also decide the use */
} link_rule;

/* The numbers are places among the call's arguments. With no path, it acts on the descriptor. */
typedef struct path_argument {
    long call;
    int descriptor, path, flags;
    path_use use;
    link_rule links;
} path_argument;

/* A call with two paths has two rows. */
static const path_argument path_arguments[] = {
    {SYS_openat, 0, 1, 2, USE_READ, OPENS},
    {SYS_newfstatat, 0, 1, 3, USE_LOOK, FOLLOWS},
    {SYS_statx, 0, 1, 2, USE_LOOK, FOLLOWS},
    {SYS_faccessat, 0, 1, NONE, USE_LOOK, FOLLOWS},
    {CALL_FACCESSAT2, 0, 1, 3, USE_LOOK, FOLLOWS},
    {SYS_readlinkat, 0, 1, NONE, USE_LOOK, STAYS},
    {SYS_statfs, NONE, 0, NONE, USE_LOOK, FOLLOWS},
    {SYS_getxattr, NONE, 0, NONE, USE_LOOK, FOLLOWS},
    {SYS_lgetxattr, NONE, 0, NONE, USE_LOOK, STAYS},
    {SYS_listxattr, NONE, 0, NONE, USE_LOOK, FOLLOWS},
    {SYS_llistxattr, NONE, 0, NONE, USE_LOOK, STAYS},
    {SYS_chdir, NONE, 0, NONE, USE_ENTER, FOLLOWS},
    {SYS_truncate, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_fchmod, 0, NONE, NONE, USE_CHANGE, FOLLOWS},
    {SYS_fchmodat, 0, 1, NONE, USE_CHANGE, FOLLOWS},
    {CALL_FCHMODAT2, 0, 1, 3, USE_CHANGE, FOLLOWS},
    {SYS_fchown, 0, NONE, NONE, USE_CHANGE, FOLLOWS},
    {SYS_fchownat, 0, 1, 4, USE_CHANGE, FOLLOWS},
    {SYS_utimensat, 0, 1, 3, USE_CHANGE, FOLLOWS},
    {SYS_setxattr, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_lsetxattr, NONE, 0, NONE, USE_CHANGE, STAYS},
    {SYS_fsetxattr, 0, NONE, NONE, USE_CHANGE, FOLLOWS},
    {SYS_removexattr, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_lremovexattr, NONE, 0, NONE, USE_CHANGE, STAYS},
    {SYS_fremovexattr, 0, NONE, NONE, USE_CHANGE, FOLLOWS},
    {SYS_mkdirat, 0, 1, NONE, USE_CREATE, STAYS},
    {SYS_mknodat, 0, 1, NONE, USE_CREATE, STAYS},
    {SYS_symlinkat, 1, 2, NONE, USE_CREATE, STAYS},
    {SYS_linkat, 0, 1, 4, USE_CHANGE, STAYS},
    {SYS_linkat, 2, 3, NONE, USE_CREATE, STAYS},
    {SYS_unlinkat, 0, 1, NONE, USE_REMOVE, STAYS},
    {SYS_renameat, 0, 1, NONE, USE_RENAME, STAYS},
    {SYS_renameat, 2, 3, NONE, USE_RENAME, STAYS},
    {SYS_renameat2, 0, 1, NONE, USE_RENAME, STAYS},
    {SYS_renameat2, 2, 3, NONE, USE_RENAME, STAYS},
#if defined(__x86_64__)
    {SYS_open, NONE, 0, 1, USE_READ, OPENS},
    {SYS_creat, NONE, 0, NONE, USE_REPLACE, FOLLOWS},
    {SYS_stat, NONE, 0, NONE, USE_LOOK, FOLLOWS},
    {SYS_lstat, NONE, 0, NONE, USE_LOOK, STAYS},
    {SYS_access, NONE, 0, NONE, USE_LOOK, FOLLOWS},
    {SYS_readlink, NONE, 0, NONE, USE_LOOK, STAYS},
    {SYS_chmod, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_chown, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_lchown, NONE, 0, NONE, USE_CHANGE, STAYS},
    {SYS_utime, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_utimes, NONE, 0, NONE, USE_CHANGE, FOLLOWS},
    {SYS_futimesat, 0, 1, NONE, USE_CHANGE, FOLLOWS},
    {SYS_mkdir, NONE, 0, NONE, USE_CREATE, STAYS},
    {SYS_mknod, NONE, 0, NONE, USE_CREATE, STAYS},
    {SYS_symlink, NONE, 1, NONE, USE_CREATE, STAYS},
    {SYS_link, NONE, 0, NONE, USE_CHANGE, STAYS},
    {SYS_link, NONE, 1, NONE, USE_CREATE, STAYS},
    {SYS_unlink, NONE, 0, NONE, USE_REMOVE, STAYS},
    {SYS_rmdir, NONE, 0, NONE, USE_REMOVE, STAYS},
    {SYS_rename, NONE, 0, NONE, USE_RENAME, STAYS},
    {SYS_rename, NONE, 1, NONE, USE_RENAME, STAYS},
#endif
};

static call_verdict answer(system_call *call, long result)
{
    call->result = result;
    return CALL_ANSWERED;
}

static bool is_exclusive(int open_flags)
{
    return (open_flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
}

static bool follows_last(link_rule links, int flags)
{
    if (links == OPENS)
        return !(flags & O_NOFOLLOW) && !is_exclusive(flags);
    return links == FOLLOWS ? !(flags & AT_SYMLINK_NOFOLLOW) : flags & AT_SYMLINK_FOLLOW;
}

static path_use use_of_open(int flags, const place *found)
{
    if (flags & O_PATH)
        return USE_ENTER;
    if (is_exclusive(flags) || ((flags & O_CREAT) && !found->mode))
        return USE_CREATE;
    if (!found->mode || ((flags & O_ACCMODE) == O_RDONLY && !(flags & O_TRUNC)))
        return USE_READ;
    return flags & O_TRUNC ? USE_REPLACE : USE_WRITE;
}

/* The C library tries many of the system's files, which need not exist. */
static bool is_systems(const char *path)
{
    static const char *const folders[] = {"/usr/lib", "/lib", "/etc/", "/proc/", "/sys/", "/dev/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (string_starts(path, folders[i]))
            return true;
    return string_ends(path, ".so") || strstr(path, ".so.");
}

static void record_path(string_list *paths, const char *path)
{
    paths->failed |= paths->count == MOST_PATHS;
    if (!paths->failed && !is_systems(path) && !string_list_has(paths, path))
        string_list_add(paths, "%s", path);
}

static call_verdict fail(system_call *call, int error, const char *path, program_ending *ended)
{
    if (error == EROFS || error == EDQUOT)
        program_ending_refuse(ended, "a change to %s was refused, because %s", path,
                              error == EROFS ? "no scratch copy can stand in for it"
                                             : "it is too large for a scratch copy");
    return answer(call, -error);
}

/* A descriptor that was opened only for reading is the original's, and can still change its mode.
 */
static call_verdict judge_descriptor(overlay *files, const path_argument *row, int descriptor,
                                     system_call *call, program_ending *ended)
{
    char path[PATH_MAX];
    if (row->use == USE_LOOK)
        return CALL_GOES_ON;
    if (row->use != USE_CHANGE)
        return answer(call, -ENOENT);
    if (!tracee_descriptor_path(call->thread, descriptor, path))
        return answer(call, -EBADF);
    if (path[0] != '/' || string_starts(path, "/memfd:") || overlay_holds(files, path))
        return CALL_GOES_ON;
    if (call->number != SYS_fchmod && call->number != SYS_utimensat)
        return fail(call, EROFS, path, ended);

    place found;
    int error = overlay_find(files, call->thread, path, false, &found);
    if (!error)
        error = S_ISLNK(found.mode) ? EROFS : overlay_prepare(files, USE_CHANGE, &found);
    if (error)
        return fail(call, error, path, ended);
    if (call->number == SYS_fchmod)
        return answer(call, chmod(found.real, (mode_t)call->arguments[1]) == 0 ? 0 : -errno);
    return tracee_pass_string(call, row->path, found.real) ? CALL_CHANGED : answer(call, -EFAULT);
}

static int make_absolute(const overlay *files, pid_t thread, int descriptor, const char *path,
                         char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !tracee_descriptor_path(thread, descriptor, folder))
        return EBADF;
    if (path[0] != '/' && folder[0] != '/')
        return ENOTDIR;
    return string_format(absolute, PATH_MAX, "%s%s%s", overlay_seen_path(files, folder),
                         *folder ? "/" : "", path)
               ? 0
               : ENAMETOOLONG;
}

static call_verdict judge_path(overlay *files, const path_argument *row, system_call *call,
                               place *found, program_ending *ended)
{
    char path[PATH_MAX] = "", absolute[PATH_MAX] = "";
    int descriptor = row->descriptor == NONE ? AT_FDCWD : (int)call->arguments[row->descriptor];
    int flags = row->flags == NONE ? 0 : (int)call->arguments[row->flags];
    uint64_t address = row->path == NONE ? 0 : call->arguments[row->path];
    if (address && !tracee_read_string(call->thread, address, path))
        return answer(call, -EFAULT);
    if (!*path && address && (row->links == OPENS || !(flags & AT_EMPTY_PATH)))
        return answer(call, -ENOENT);
    if (!*path && !address && row->descriptor == NONE)
        return answer(call, -EFAULT);
    if (!*path)
        return judge_descriptor(files, row, descriptor, call, ended);
    /* A file with no name has to lie somewhere, and never in a folder of the user's. */
    if (row->links == OPENS && (flags & O_TMPFILE) == O_TMPFILE)
        return answer(call, -EOPNOTSUPP);

    int error = make_absolute(files, call->thread, descriptor, path, absolute);
    if (!error)
        error = overlay_find(files, call->thread, absolute, follows_last(row->links, flags), found);
    if (!error && string_ends(path, "/") && found->mode && !S_ISDIR(found->mode))
        error = ENOTDIR;
    path_use use = !error && row->links == OPENS ? use_of_open(flags, found) : row->use;
    if (use != USE_REPLACE && use != USE_CREATE && (error || found->kind == PLACE_ORIGINAL))
        record_path(&ended->read,
                    error || string_equal(found->real, found->seen) ? absolute : found->real);
    if (!error && row->links == OPENS && S_ISDIR(found->mode)) {
        char listed[PATH_MAX];
        FORMAT(listed, "%s/", absolute);
        record_path(&ended->read, listed);
    }
    if (!error)
        error = overlay_prepare(files, use, found);
    if (error == ENOENT && row->links == OPENS && !(flags & O_CREAT))
        record_path(&ended->missing, path);
    if (error)
        return fail(call, error, path, ended);
    /* What /proc says of a process depends on who asks. */
    if (string_equal(found->real, "/proc/self"))
        return CALL_GOES_ON;
    return tracee_pass_string(call, row->path, found->real) ? CALL_CHANGED : answer(call, -EFAULT);
}

static call_verdict answer_current_folder(const overlay *files, system_call *call)
{
    char real[PATH_MAX];
    if (!tracee_descriptor_path(call->thread, AT_FDCWD, real) || !overlay_holds(files, real))
        return CALL_GOES_ON;
    const char *seen = overlay_seen_path(files, real);
    size_t size = strlen(seen) + 1;
    if (size > call->arguments[1])
        return answer(call, -ERANGE);
    return answer(call, tracee_write(call->thread, call->arguments[0], seen, size) ? (long)size
                                                                                   : -EFAULT);
}

call_verdict file_call_judge(overlay *files, system_call *call, program_ending *ended)
{
    if (call->number == SYS_getcwd)
        return answer_current_folder(files, call);
    call_verdict verdict = CALL_UNKNOWN;
    bool was_open = false;
    for (size_t i = 0; i < COUNT_OF(path_arguments) && verdict != CALL_ANSWERED; i++) {
        if (path_arguments[i].call != call->number)
            continue;
        place found;
        found.kind = PLACE_COPY;
        bool is_second = verdict != CALL_UNKNOWN;
        verdict = judge_path(files, &path_arguments[i], call, &found, ended);
        if (is_second && verdict != CALL_ANSWERED)
            verdict = was_open == (found.kind == PLACE_OPEN) ? CALL_CHANGED : answer(call, -EXDEV);
        was_open = found.kind == PLACE_OPEN;
    }
    return verdict;
}
