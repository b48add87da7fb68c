/* Files' names on their way through a compiler and back. */
#include "source/file_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NVRTC puts each file's absolute path into the PTX, where no string can hold a quote. Such a file
 * goes by a name that is absolute already, and spells its quotes and percent signs as a URL does.
 */
#define STAND_IN_FOLDER "/<escaped>/"

static bool has_quote(const char *path)
{
    char here[PATH_MAX];
    return strchr(path, '"') || (path[0] != '/' && getcwd(here, sizeof here) && strchr(here, '"'));
}

void file_name_write_for_nvrtc(const char *path, text *name)
{
    if (!has_quote(path)) {
        text_add(name, path);
        return;
    }
    text_add(name, STAND_IN_FOLDER);
    for (; *path; path++)
        text_printf(name, strchr("\"%/", *path) ? "%%%02x" : "%c", *path);
}

void file_name_restore(char *name)
{
    if (!string_starts(name, STAND_IN_FOLDER))
        return;
    for (const char *next = name + strlen(STAND_IN_FOLDER); *next; next++) {
        char byte = *next;
        if (byte == '%' && next[1] && next[2]) {
            byte = (char)strtol((char[]){next[1], next[2], '\0'}, NULL, 16);
            next += 2;
        }
        *name++ = byte;
    }
    *name = '\0';
}

void text_add_literal(text *target, const char *string)
{
    text_add(target, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\' || iscntrl((unsigned char)*string))
            text_printf(target, "\\%03o", (unsigned char)*string);
        else
            text_append(target, string, 1);
    }
    text_add(target, "\"");
}

void text_add_decoded_literal(text *target, byte_span inside)
{
    const char *cursor = inside.data;
    const char *end = cursor + inside.size;
    while (cursor < end && *cursor != '"') {
        char byte = *cursor++;
        if (byte == '\\' && end - cursor >= 3 && isdigit((unsigned char)*cursor)) {
            byte = (char)((cursor[0] - '0') * 64 + (cursor[1] - '0') * 8 + (cursor[2] - '0'));
            cursor += 3;
        } else if (byte == '\\' && cursor < end) {
            byte = (char)(*cursor == 'n' ? '\n' : *cursor == 't' ? '\t' : *cursor);
            cursor++;
        }
        text_append(target, &byte, 1);
    }
}
