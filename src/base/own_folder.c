/* Where this code lies, so that a moved tree finds its other parts. */
#include "base/own_folder.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

bool own_path(char path[PATH_MAX])
{
    static const char anchor;
    Dl_info ignored;
    struct link_map *holder = NULL;
    char origin[PATH_MAX];
    char resolved[PATH_MAX];
    string_format(path, PATH_MAX, "/proc/self/exe");
    /* The name may be relative to a folder that the process has left. The origin never is. */
    if (dladdr1(&anchor, &ignored, (void **)&holder, RTLD_DL_LINKMAP) && *holder->l_name &&
        (dlinfo(holder, RTLD_DI_ORIGIN, origin) != 0 ||
         !string_format(path, PATH_MAX, "%s/%s", origin, basename(holder->l_name))))
        return false;
    return realpath(path, resolved) && string_format(path, PATH_MAX, "%s", resolved);
}

bool own_folder(char folder[PATH_MAX])
{
    char path[PATH_MAX];
    if (!own_path(path))
        return false;
    file_folder(path, folder);
    return true;
}

void text_add_glob_literal(text *pattern, const char *path)
{
    for (; *path; path++)
        text_printf(pattern, "%s%c", strchr("\\*?[]{},", *path) ? "\\" : "", *path);
}
