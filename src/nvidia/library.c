/* Finding NVIDIA's libraries at run time. */
#include "nvidia/library.h"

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
static void *open_tidily(const char *path)
{
    char resolved[PATH_MAX];
    bool is_resolved = strstr(path, "/../") && realpath(path, resolved);
    return dlopen(is_resolved ? resolved : path, RTLD_LAZY | RTLD_LOCAL);
}

static void *open_matching(const char *folder, const char *name, const char *suffix)
{
    char pattern[PATH_MAX];
    glob_t matches = {0};
    void *library = NULL;
    if (FORMAT(pattern, "%s/lib%s.so.%s", folder, name, suffix) &&
        glob(pattern, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = matches.gl_pathc; !library && i > 0; i--)
            library = open_tidily(matches.gl_pathv[i - 1]);
    globfree(&matches);
    return library;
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

static void *open_beside_python(const char *name, const char *suffix)
{
    char folder[PATH_MAX];
    char pattern[PATH_MAX];
    if (!dl_iterate_phdr(find_site_packages, folder) ||
        !place_pattern(&(place){.pattern = folder, .is_wheel = true}, name, pattern))
        return NULL;
    return open_matching(pattern, name, suffix);
}

void *library_open(const char *name, int major, const char *companion)
{
    char soname[64];
    char suffix[16];
    FORMAT(soname, "lib%s.so.%d", name, major);
    FORMAT(suffix, "%d", major);
    void *library = library_loaded(name, major);
    for (size_t i = 0; !library && i < COUNT_OF(places); i++) {
        char pattern[PATH_MAX];
        if (!places[i].pattern)
            library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
        else if (place_pattern(&places[i], name, pattern))
            library = open_matching(pattern, name, suffix);
    }
    if (!library)
        library = open_beside_python(name, suffix);
    /* NVRTC asks the loader for its companion by name, which fails outside the loader's path. */
    if (library && companion) {
        char folder[PATH_MAX];
        file_folder(path_of(library), folder);
        FORMAT(suffix, "%d.*", major);
        open_matching(folder, companion, suffix);
    }
    return library;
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
