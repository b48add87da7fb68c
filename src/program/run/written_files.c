/* Keeping the files that a sandboxed program wrote, and saying where they are. */
#include "program/run/written_files.h"

#include "base/cache.h"
#include "base/list.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_NAMED = 5, KEPT_BYTES = 256 << 20, KEPT_S = 24 * 60 * 60 };

static const char *shorten(const char *path, const char *current)
{
    size_t length = strlen(current);
    return string_starts(path, current) && path[length] == '/' ? path + length + 1 : path;
}

static void add_names(text *words, const char *verb, const string_list *paths, const char *current)
{
    if (paths->count > 0)
        text_join(words, "; it ", verb);
    for (size_t i = 0; i < smaller(paths->count, MOST_NAMED); i++)
        text_printf(words, "%s %s", i > 0 ? "," : "", shorten(paths->items[i], current));
    if (paths->count > MOST_NAMED)
        text_printf(words, " and %zu more", paths->count - MOST_NAMED);
}

static void remove_old(const char *parent)
{
    DIR *entries = opendir(parent);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char path[PATH_MAX];
        struct stat facts;
        if (entry->d_name[0] != '.' && FORMAT(path, "%s%s", parent, entry->d_name) &&
            lstat(path, &facts) == 0 && time(NULL) - facts.st_mtime > KEPT_S)
            file_remove_tree(path);
    }
    if (entries)
        closedir(entries);
}

static bool make_folder(const char *source_path, char folder[PATH_MAX])
{
    char cache[PATH_MAX], parent[PATH_MAX], source[PATH_MAX];
    if (!cache_find_folder(cache) || !FORMAT(parent, "%sscratch/", cache) ||
        !file_make_parents(parent))
        return false;
    remove_old(parent);
    cache_key key = {0};
    cache_key_add_string(&key, realpath(source_path, source) ? source : source_path);
    if (!string_format(folder, PATH_MAX, "%s%08" PRIx32, parent, (uint32_t)key.words[0]))
        return false;
    file_remove_tree(folder);
    return mkdir(folder, S_IRWXU) == 0;
}

/* The cache may be on another disk. */
static bool copy_file(const char *from, const char *to, off_t *room_bytes)
{
    struct stat facts;
    if (stat(from, &facts) != 0 || facts.st_size > *room_bytes || !file_make_parents(to))
        return false;
    *room_bytes -= facts.st_size;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool is_whole = sendfile(copy, source, NULL, (size_t)facts.st_size) == facts.st_size;
    close(source);
    close(copy);
    return is_whole;
}

static bool keep_all(const program_ending *ended, const char *current, const char *folder)
{
    off_t room_bytes = KEPT_BYTES;
    for (size_t i = 0; i < ended->written.count; i++) {
        char from[PATH_MAX], to[PATH_MAX];
        const char *path = ended->written.items[i];
        if (!FORMAT(from, "%s%s", ended->scratch, path) ||
            !FORMAT(to, "%s/%s", folder, shorten(path, current)) ||
            !copy_file(from, to, &room_bytes)) {
            file_remove_tree(folder);
            return false;
        }
    }
    return true;
}

void written_files_keep(const program_ending *ended, const char *source_path,
                        finding_list *findings)
{
    char current[PATH_MAX], folder[PATH_MAX];
    if (!ended->has_changed_files)
        return;
    if (!getcwd(current, sizeof current))
        current[0] = '\0';
    text changes = {0};
    add_names(&changes, "wrote", &ended->written, current);
    add_names(&changes, "removed or renamed", &ended->removed, current);
    bool is_kept = ended->written.count > 0 && make_folder(source_path, folder) &&
                   keep_all(ended, current, folder);
    findings_note(findings,
                  "the program %s. All that was done in a scratch copy, and your files are as they "
                  "were; %s%s",
                  changes.size ? changes.data : "changed files or folders",
                  is_kept ? "what it wrote is in " : "that copy is now removed",
                  is_kept ? folder : "");
    text_free(&changes);
}
