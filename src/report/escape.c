/* Users' text made harmless to a terminal. */
#include "report/escape.h"

#include <string.h>

bool report_is_steering(const char *character, size_t length, unsigned *code)
{
    const unsigned char *bytes = (const unsigned char *)character;
    *code = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        *code = *code << 6 | (bytes[i] & 0x3fU);
    bool is_control = *code < ' ' || (*code >= 0x7f && *code <= 0x9f);
    bool turns_text = (*code >= 0x202a && *code <= 0x202e) || (*code >= 0x2066 && *code <= 0x2069);
    return (is_control && *code != '\n' && *code != '\t') || turns_text;
}

static void add_escaped(text *output, const char *string, const char *also_shown)
{
    for (size_t left = strlen(string); left > 0;) {
        size_t length = utf8_length(string, left);
        unsigned code = (unsigned char)*string;
        if (length == 0 || report_is_steering(string, length, &code) || strchr(also_shown, *string))
            text_printf(output, code > 0xff ? "\\u%04x" : "\\x%02x", code);
        else
            text_append(output, string, length);
        length += length == 0;
        string += length;
        left -= length;
    }
}

void report_add_escaped(text *output, const char *string)
{
    add_escaped(output, string, "");
}

void report_add_escaped_line(text *output, const char *string)
{
    add_escaped(output, string, "\n\t");
}
