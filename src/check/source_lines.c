/* From offsets in a checked image to lines of the user's files. */
#include "check/source_lines.h"

#include "base/process.h"
#include "source/preprocess/diagnostics.h"

#include <string.h>

/* Each address is followed by its places, from the innermost inlined function outward. */
static void read_places(char *output, size_t count, code_place *lines)
{
    size_t seen = 0;
    char *rest;
    for (char *row = strtok_r(output, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        char *colon = strrchr(row, ':');
        if (!colon) {
            seen++;
            continue;
        }
        if (seen == 0 || seen > count || lines[seen - 1].line > 0 ||
            string_starts(row, GENERATED_FILE))
            continue;
        lines[seen - 1].line = (int)strtol(colon + 1, NULL, 10);
        FORMAT(lines[seen - 1].file, "%.*s", (int)(colon - row), row);
    }
}

void source_lines_find(byte_span image, const uint32_t *codes, size_t count, code_place *lines)
{
    char program[PATH_MAX];
    memset(lines, 0, count * sizeof *lines);
    if (count == 0 || !process_find_program("addr2line", program))
        return;
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){program, "--addresses", "--inlines",
                                                    "--basenames", "--exe=/proc/self/fd/0", NULL});
    for (size_t i = 0; i < count; i++)
        string_list_add(&arguments, "0x%x", codes[i]);
    process_result result;
    if (process_run(&arguments, image, &result) == WW_OK && result.output.data)
        read_places(result.output.data, count, lines);
    process_result_free(&result);
    string_list_free(&arguments);
}
