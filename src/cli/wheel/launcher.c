/* The `warpwatch` that pip puts on PATH. It becomes the command in the Python package, which lies
 * beside its agent and libraries, and so no interpreter has to start. */
#include "base/own_folder.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the folder of scripts: in an environment or a prefix, and after pip's --target. */
#define PACKAGE_PLACES "/../{lib{,64}/python3*/{site,dist}-packages,.}/warpwatch/bin/warpwatch"

enum { EXIT_MISSING = 5 };

/* Where several Pythons share a prefix, the latest install is the one that wrote this program. */
static const char *newest(const glob_t *matches)
{
    const char *chosen = matches->gl_pathv[0];
    time_t latest = 0;
    for (size_t i = 0; i < matches->gl_pathc; i++) {
        struct stat facts;
        if (stat(matches->gl_pathv[i], &facts) == 0 && facts.st_ctime > latest) {
            latest = facts.st_ctime;
            chosen = matches->gl_pathv[i];
        }
    }
    return chosen;
}

int main(int argument_count, char **arguments)
{
    (void)argument_count;
    char folder[PATH_MAX];
    text pattern = {0};
    text_add_glob_literal(&pattern, own_folder(folder) ? folder : ".");
    text_add(&pattern, PACKAGE_PLACES);
    glob_t matches = {0};
    errno = ENOENT;
    if (glob(text_string(&pattern), GLOB_BRACE, NULL, &matches) == 0)
        execv(newest(&matches), arguments);
    fprintf(stderr, "error: cannot start %s: %s\n  use `python -m warpwatch` instead\n",
            text_string(&pattern), strerror(errno));
    globfree(&matches);
    text_free(&pattern);
    return EXIT_MISSING;
}
