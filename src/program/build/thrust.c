/* Finding Thrust's headers. */
#include "program/build/thrust.h"

#include "base/own_folder.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define IN_TOOLKIT "/{include/cccl,include,targets/*/include/cccl,targets/*/include}"
#define IN_PACKAGES "/nvidia/{cu13/include/cccl,cuda_cccl/include}"
#define SIGN "/thrust/version.h"

/* In our own wheel, the library and the command lie two folders deep. */
static const struct {
    const char *variable; /* the pattern starts from its value; from the root if NULL */
    bool is_own;          /* or from this code's own folder */
    const char *pattern;
} places[] = {
    {"CUDA_HOME", false, IN_TOOLKIT},
    {NULL, true, "/../.." IN_PACKAGES},
    {NULL, false, "/usr/local/cuda{,-*}" IN_TOOLKIT},
    {"CONDA_PREFIX", false, IN_TOOLKIT},
    {"VIRTUAL_ENV", false, "/lib/python3*/site-packages" IN_PACKAGES},
    {"CONDA_PREFIX", false, "/lib/python3*/site-packages" IN_PACKAGES},
    {"HOME", false, "/.local/lib/python3*/site-packages" IN_PACKAGES},
    {NULL, false, "/usr/local/lib/python3*/{site,dist}-packages" IN_PACKAGES},
};

static bool add_first_match(const char *root, const char *pattern, string_list *arguments)
{
    text whole = {0};
    text_add_glob_literal(&whole, root);
    text_printf(&whole, "%s" SIGN, pattern);
    glob_t matches = {0};
    bool is_found = glob(text_string(&whole), GLOB_BRACE, NULL, &matches) == 0;
    /* Naming this one again would break the order of the C++ library's headers. */
    if (is_found && !file_is_same(matches.gl_pathv[0], "/usr/include" SIGN)) {
        const char *path = matches.gl_pathv[0];
        string_list_add(arguments, "-isystem%.*s", (int)(strlen(path) - strlen(SIGN)), path);
    }
    globfree(&matches);
    text_free(&whole);
    return is_found;
}

void thrust_add_folder(string_list *arguments)
{
    char own[PATH_MAX];
    bool has_own = own_folder(own);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *root = places[i].variable ? getenv(places[i].variable) : "";
        if (places[i].is_own)
            root = has_own ? own : NULL;
        if (root && (*root || !places[i].variable) &&
            add_first_match(root, places[i].pattern, arguments))
            return;
    }
}
