/* Finding NVIDIA's libraries at run time. */
#include "nvidia/library.h"

#include "base/list.h"
#include "base/own_folder.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct place {
    const char *variable; /* the environment variable that the pattern starts from, if any */
    const char *pattern;  /* NULL for the loader's own search */
    bool is_wheel;
    bool is_own; /* the pattern starts from this code's own folder */
} place;

/* In our own wheel, the library and the command lie two folders deep, and the agent three. */
#define OWN_PACKAGES "/../..{,/..}"

static const place places[] = {
    {.variable = "CUDA_HOME", .pattern = "/{lib64,lib,extras/CUPTI/lib64}"},
    /* The `cuda` extra is chosen on purpose, and known by its headers: frameworks bring fewer. */
    {.pattern = OWN_PACKAGES "/nvidia/{cu13/include/cccl/../..,cuda_cccl/../cuda_*}/lib",
     .is_own = true},
    {.pattern = NULL},
    {.pattern = "/usr/local/cuda{,-*}/{lib64,lib,extras/CUPTI/lib64}"},
    {.pattern = OWN_PACKAGES, .is_wheel = true, .is_own = true},
    {.variable = "CONDA_PREFIX", .pattern = "/lib"},
    {.variable = "VIRTUAL_ENV", .pattern = "/lib/python3*/site-packages", .is_wheel = true},
    {.variable = "CONDA_PREFIX", .pattern = "/lib/python3*/site-packages", .is_wheel = true},
    {.variable = "HOME", .pattern = "/.local/lib/python3*/site-packages", .is_wheel = true},
    {.pattern = "/usr/local/lib/python3*/{site,dist}-packages", .is_wheel = true},
};

static bool place_pattern(const place *where, const char *name, char pattern[PATH_MAX])
{
    char own[PATH_MAX];
    const char *root = where->variable ? getenv(where->variable) : "";
    if (where->is_own)
        root = own_folder(own) ? own : NULL;
    if (!root || (where->variable && !*root))
        return false;
    text written = {0};
    text_add_glob_literal(&written, root);
    text_add(&written, where->pattern);
    if (where->is_wheel)
        text_printf(&written, "/nvidia/{cu13,cuda_%s}/lib", name);
    bool fits = !written.failed && string_format(pattern, PATH_MAX, "%s", text_string(&written));
    text_free(&written);
    return fits;
}

/* The path is shown to users, who should not have to follow its detours. */
static void add_path(const char *path, string_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (file_is_same(paths->items[i], path))
            return;
    char resolved[PATH_MAX];
    bool is_resolved = strstr(path, "/../") && realpath(path, resolved);
    string_list_add(paths, "%s", is_resolved ? resolved : path);
}

static void add_matching(const char *folder_pattern, const char *file_pattern, string_list *paths)
{
    char pattern[PATH_MAX];
    glob_t matches = {0};
    if (FORMAT(pattern, "%s/%s", folder_pattern, file_pattern) &&
        glob(pattern, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = matches.gl_pathc; i > 0; i--)
            add_path(matches.gl_pathv[i - 1], paths);
    globfree(&matches);
}

/* Asked for a bare name, the loader gives only its first match, or a copy that it has loaded. So
 * the folders that it would search follow. */
static void add_loader_choices(const char *soname, string_list *paths)
{
    string_list_add(paths, "%s", soname);
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0)
        return;
    Dl_serinfo *folders = malloc(larger(size.dls_size, sizeof size));
    if (!folders)
        return;
    *folders = size;
    unsigned count = dlinfo(program, RTLD_DI_SERINFO, folders) == 0 ? folders->dls_cnt : 0;
    for (unsigned i = 0; i < count; i++) {
        const char *folder = folders->dls_serpath[i].dls_name;
        char path[PATH_MAX];
        if (file_exists(folder, soname) && FORMAT(path, "%s/%s", folder, soname))
            add_path(path, paths);
    }
    free(folders);
}

static const char *path_of(void *library)
{
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void *library_loaded(const char *name, int major)
{
    char soname[64];
    FORMAT(soname, "lib%s.so.%d", name, major);
    return dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
}

void library_bind_driver_function(const char *symbol, void *target)
{
    void *library = library_loaded("cuda", 1);
    void *address = library ? dlsym(library, symbol) : NULL;
    memcpy(target, &address, sizeof address);
}

/* A Python program's own environment shows in the paths of the extensions that it has loaded. */
static int find_site_packages(struct dl_phdr_info *loaded, size_t size, void *folder)
{
    (void)size;
    const char *found = strstr(loaded->dlpi_name, "/site-packages/");
    return found && string_format(folder, PATH_MAX, "%.*s/site-packages",
                                  (int)(found - loaded->dlpi_name), loaded->dlpi_name);
}

void library_list(const char *name, int major, string_list *paths)
{
    char soname[64];
    char pattern[PATH_MAX];
    FORMAT(soname, "lib%s.so.%d", name, major);
    void *loaded = library_loaded(name, major);
    if (loaded)
        string_list_add(paths, "%s", path_of(loaded));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!places[i].pattern)
            add_loader_choices(soname, paths);
        else if (place_pattern(&places[i], name, pattern))
            add_matching(pattern, soname, paths);
    }
    char packages[PATH_MAX];
    if (dl_iterate_phdr(find_site_packages, packages) &&
        place_pattern(&(place){.pattern = packages, .is_wheel = true}, name, pattern))
        add_matching(pattern, soname, paths);
}

static void *open_first(string_list *paths)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < paths->count; i++)
        library = dlopen(paths->items[i], RTLD_LAZY | RTLD_LOCAL);
    string_list_free(paths);
    return library;
}

void *library_open(const char *name, int major)
{
    string_list paths = {0};
    library_list(name, major, &paths);
    return open_first(&paths);
}

void library_open_beside(const char *path, const char *file_pattern)
{
    char folder[PATH_MAX];
    file_folder(path, folder);
    text pattern = {0};
    string_list paths = {0};
    text_add_glob_literal(&pattern, folder);
    add_matching(text_string(&pattern), file_pattern, &paths);
    open_first(&paths);
    text_free(&pattern);
}

void library_describe_places(const char *name, text *description)
{
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char pattern[PATH_MAX];
        if (!places[i].pattern)
            text_add(description, "\n  the loader's path (LD_LIBRARY_PATH and ld.so.conf)");
        else if (place_pattern(&places[i], name, pattern))
            text_printf(description, "\n  %s", pattern);
        else if (places[i].variable)
            text_printf(description, "\n  $%s%s (not set)", places[i].variable, places[i].pattern);
    }
}

ww_status library_bind(void *library, const library_symbol *symbols, size_t count, void *table,
                       char path[PATH_MAX])
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && !symbols[i].is_optional)
            return FAIL(WW_ERROR_DEVICE, "%s is too old: it lacks %s, which CUDA %d has",
                        path_of(library), symbols[i].name, OLDEST_CUDA_MAJOR);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    string_format(path, PATH_MAX, "%s", path_of(library));
    return WW_OK;
}

int library_newest_major(int driver_version)
{
    int major = driver_version / 1000;
    return major > 0 && major < NEWEST_CUDA_MAJOR ? major : NEWEST_CUDA_MAJOR;
}
