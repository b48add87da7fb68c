/* Reading the lines of a program's source. */
#include "profile/store/site_text.h"

#include "base/file.h"
#include "base/list.h"
#include "base/secrets.h"
#include "options/expression.h"
#include "profile/record/site_format.h"
#include "source/source.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

enum { LONGEST_QUOTE_BYTES = 200, SHORTEST_KEY_BYTES = 20 };

int64_t site_file_written_ns(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? site_written_ns(&facts) : INT64_MAX;
}

/* A relative path is from a folder that was not recorded, so it could name another file here. */
static bool find_line(site_file *last, site_place place, byte_span *found)
{
    if (*place.path != '/' || place.line <= 0 || site_file_written_ns(place.path) > place.newest_ns)
        return false;
    if (!string_equal(place.path, last->path)) {
        FORMAT(last->path, "%s", place.path);
        text_clear(&last->contents);
        file_read(place.path, SOURCE_LIMIT_BYTES, &last->contents);
    }
    byte_span rest = string_span(text_string(&last->contents));
    for (; place.line > 0 && rest.data; place.line--)
        *found = span_take(&rest, '\n');
    return place.line == 0;
}

/* Code can tie a value to its name in too many ways to find it. So a line is suspect if it has a
 * string or a comment, and also a secret's name, a long run of letters and digits, or a URL. */
static bool may_hold_secret(const char *line)
{
    bool has_free_text = strpbrk(line, "\"'#") || strstr(line, "//") || strstr(line, "/*");
    for (const char *word = line; has_free_text && *word;) {
        size_t length = strspn(word, LETTERS_AND_DIGITS);
        if ((length >= SHORTEST_KEY_BYTES && strcspn(word, DIGITS) < length) ||
            name_is_secret((byte_span){word, length}))
            return true;
        word += larger(length, 1);
    }
    return strstr(line, "://");
}

json_t *site_quote_line(site_file *last, site_place place)
{
    byte_span found = {0};
    if (!find_line(last, place, &found))
        return json_null();
    const char *start = found.data;
    const char *end = start + found.size;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    text whole = {0};
    text masked = {0};
    text_append(&whole, start, (size_t)(end - start));
    secrets_mask_text(text_string(&whole), &masked);
    json_t *quoted = may_hold_secret(text_string(&whole))
                         ? json_null()
                         : result_printf("%.*s", LONGEST_QUOTE_BYTES, text_string(&masked));
    text_free(&whole);
    text_free(&masked);
    return quoted;
}

bool site_heads_kernel(site_file *last, site_place place)
{
    static const char mark[] = "__global__";
    byte_span found = {0};
    if (!find_line(last, place, &found))
        return false;
    const char *end = (const char *)found.data + strcspn(found.data, "{\n");
    const char *start = end;
    while (start > text_string(&last->contents) && !strchr(";{}", start[-1]))
        start--;
    return memmem(start, (size_t)(end - start), mark, strlen(mark));
}
