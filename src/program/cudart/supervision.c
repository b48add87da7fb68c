/* The program's side of being attended by the command. */
#include "program/cudart/supervision.h"

#include "base/file.h"
#include "program/cudart/connection.h"
#include "program/run/handover.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char **own_arguments;
static bool is_supervised;

/* The C library gives a constructor the arguments of main(). */
__attribute__((constructor)) static void prepare(int count, char **arguments)
{
    (void)count;
    own_arguments = arguments;
    is_supervised = getenv(SUPERVISED_VARIABLE) != NULL;
    unsetenv(SUPERVISED_VARIABLE);
    /* As on a terminal, so that a crash or a limit loses no whole line. */
    if (is_supervised)
        setvbuf(stdout, NULL, _IOLBF, 0);
}

void supervision_require(void)
{
    if (is_supervised)
        return;
    char command[PATH_MAX], executable[PATH_MAX] = "";
    string_list words = {0};
    connection_find_command(command);
    if (realpath("/proc/self/exe", executable)) {
        string_list_extend(&words,
                           (const char *[]){command, CHECKED_PROGRAM_COMMAND, executable, NULL});
        string_list_extend(&words, (const char *const *)own_arguments);
        execv(command, (char *const *)string_list_view(&words));
    }
    /* A test that went on unchecked would pass for the wrong reason. */
    fprintf(stderr, "warpwatch: this program was built with --check, but cannot start %s: %s\n",
            command, strerror(errno));
    _exit(1);
}
