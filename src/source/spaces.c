/* The spaces and line ends that editors, web pages and legacy encodings leave in text. */
#include "source/spaces.h"

#include "base/list.h"

#include <string.h>

typedef struct odd_space {
    const char *lead; /* all bytes but the last */
    unsigned char lowest;
    unsigned char highest;
    bool has_width;
} odd_space;

static const odd_space odd_spaces[] = {
    {"\xc2", 0xa0, 0xa0, true},      /* U+00A0, no-break */
    {"\xe2\x80", 0x80, 0x8a, true},  /* U+2000 to U+200A, the typographer's */
    {"\xe2\x80", 0x8b, 0x8f, false}, /* U+200B to U+200F, joiners and marks of direction */
    {"\xe2\x80", 0xaa, 0xae, false}, /* U+202A to U+202E, changes of direction */
    {"\xe2\x80", 0xaf, 0xaf, true},  /* U+202F, narrow no-break */
    {"\xe2\x81", 0x9f, 0x9f, true},  /* U+205F, mathematical */
    {"\xe2\x81", 0xa0, 0xa0, false}, /* U+2060, word joiner */
    {"\xe3\x80", 0x80, 0x80, true},  /* U+3000, ideographic */
    {"\xef\xbb", 0xbf, 0xbf, false}, /* U+FEFF, byte order mark */
    {"", 0xa0, 0xa0, true},          /* Latin-1 */
    {"\xa1", 0xa1, 0xa1, true},      /* GBK */
    {"\x81", 0x40, 0x40, true},      /* Shift JIS */
};

static const odd_space *find_odd_space(const char *bytes, size_t size)
{
    for (size_t i = 0; size > 0 && (*bytes & 0x80) && i < COUNT_OF(odd_spaces); i++) {
        const odd_space *each = &odd_spaces[i];
        size_t lead = strlen(each->lead);
        if (lead >= size || memcmp(bytes, each->lead, lead) != 0)
            continue;
        unsigned char last = (unsigned char)bytes[lead];
        if (last >= each->lowest && last <= each->highest)
            return each;
    }
    return NULL;
}

size_t odd_space_length(const char *bytes, size_t size)
{
    const odd_space *found = find_odd_space(bytes, size);
    return found ? strlen(found->lead) + 1 : 0;
}

void text_append_plain(text *target, byte_span bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const char *next = (const char *)bytes.data + at;
        const odd_space *found = find_odd_space(next, bytes.size - at);
        if (found) {
            text_add(target, found->has_width ? " " : "");
            at += strlen(found->lead) + 1;
        } else {
            size_t length = larger(utf8_length(next, bytes.size - at), 1);
            text_append(target, next, length);
            at += length;
        }
    }
}

void blank_keeping_lines(char *start, const char *end)
{
    for (; start < end; start++)
        if (*start != '\n' && *start != '\r')
            *start = ' ';
}

/* CR CR LF, which converting a file twice leaves, is one line end. */
static const char *after_line_end(const char *cursor, const char *end)
{
    if (end - cursor >= 3 && memcmp(cursor, "\r\r\n", 3) == 0)
        return cursor + 3;
    if (end - cursor >= 2 && memcmp(cursor, "\r\n", 2) == 0)
        return cursor + 2;
    return cursor < end ? cursor + 1 : end;
}

bool span_next_line(byte_span whole, byte_span *line)
{
    if (whole.size == 0)
        return false;
    const char *start = whole.data;
    const char *end = start + whole.size;
    if (line->data)
        start = after_line_end((const char *)line->data + line->size, end);
    const char *cursor = start;
    while (cursor < end && *cursor != '\n' && *cursor != '\r')
        cursor++;
    *line = (byte_span){start, (size_t)(cursor - start)};
    return start < end;
}

byte_span span_line(byte_span whole, int number)
{
    byte_span line = {0};
    for (int i = 0; i < number; i++)
        if (!span_next_line(whole, &line))
            return (byte_span){0};
    return line;
}

bool are_same_but_for_spaces(const char *first, const char *second)
{
    for (;; first++, second++) {
        first += strspn(first, " \t");
        second += strspn(second, " \t");
        if (*first != *second || !*first)
            return *first == *second;
    }
}
