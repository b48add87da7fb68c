/* How the agent describes a call site to the command: as parts of a text, each with its fields.
 *
 * The first part has the library that made the call, and the thread's name. Frames follow, with the
 * innermost first, and the site is the first of them that turns out to be the user's:
 *
 *     SITE_PYTHON  file, function, line, the place of its instruction in the function
 *     SITE_NATIVE  module, when that was written, address in it */
#pragma once

#include <sys/stat.h>

#define SITE_PART "\x1e"
#define SITE_FIELD "\x1f"
#define SITE_PYTHON "python"
#define SITE_NATIVE "native"

static inline long long site_written_ns(const struct stat *facts)
{
    return facts->st_mtim.tv_sec * 1000000000LL + facts->st_mtim.tv_nsec;
}
