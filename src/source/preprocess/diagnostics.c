/* Compilers' messages, retold with the user's own file, line and text. */
#include "source/preprocess/diagnostics.h"

#include "source/file_names.h"
#include "source/preprocess/remedies.h"
#include "source/spaces.h"
#include "source/tokens.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 8, LONGEST_QUOTE = 200 };

typedef struct diagnostic {
    char file[PATH_MAX];
    int line;
    bool is_error;
    bool is_note;
    char message[1024];
} diagnostic;

/* NVRTC writes `file(12): error: text`, and host compilers `file:12:5: error: text`. */
static bool next_diagnostic(const char **log, diagnostic *found)
{
    enum { WHOLE, FILE_NAME, PLACE, SEVERITY = 4, MESSAGE = 6, GROUPS };
    regex_t pattern;
    if (regcomp(&pattern,
                "^(.*[^0-9]|[^:]*)(\\([0-9]+\\)|:[0-9]+(:[0-9]+)?): "
                "(error|fatal error|catastrophic error|warning|note)( #[0-9A-Z-]+)?: (.*)$",
                REG_EXTENDED | REG_NEWLINE) != 0)
        return false;
    regmatch_t groups[GROUPS];
    const char *start = *log;
    bool is_found = regexec(&pattern, start, GROUPS, groups, 0) == 0;
    regfree(&pattern);
    if (!is_found)
        return false;
    FORMAT(found->file, "%.*s", groups[FILE_NAME].rm_eo - groups[FILE_NAME].rm_so,
           start + groups[FILE_NAME].rm_so);
    file_name_restore(found->file);
    FORMAT(found->message, "%.*s", groups[MESSAGE].rm_eo - groups[MESSAGE].rm_so,
           start + groups[MESSAGE].rm_so);
    found->line = (int)strtol(start + groups[PLACE].rm_so + 1, NULL, 10);
    found->is_note = string_starts(start + groups[SEVERITY].rm_so, "note");
    found->is_error = !found->is_note && !string_starts(start + groups[SEVERITY].rm_so, "warning");
    *log = start + groups[WHOLE].rm_eo;
    return true;
}

static void quote_line(const source_input *input, const diagnostic *found, text *message,
                       string_list *remedies)
{
    text header = {0};
    byte_span contents = input->contents;
    if (!string_equal(found->file, input->path)) {
        file_read(found->file, SOURCE_LIMIT_BYTES, &header);
        contents = text_span(&header);
    }
    byte_span line = span_line(contents, found->line);
    if (line.data) {
        text_printf(message, "\n%5d | %.*s", found->line, (int)smaller(line.size, LONGEST_QUOTE),
                    (const char *)line.data);
        remedies_add(contents, line, found->message, remedies);
    }
    text_free(&header);
}

ww_status diagnostics_fail(const source_input *input, const char *log)
{
    text message = {0};
    string_list remedies = {0};
    diagnostic found;
    int shown = 0;
    for (const char *cursor = log; shown < MOST_ERRORS && next_diagnostic(&cursor, &found);) {
        if (!found.is_error)
            continue;
        /* Errors in generated code follow from any earlier error. */
        if (!string_equal(found.file, GENERATED_FILE) &&
            !string_equal(found.file, "__nv_name_map")) {
            text_printf(&message, "\n%s:%d: %s", found.file, found.line, found.message);
            quote_line(input, &found, &message, &remedies);
        } else if (shown == 0) {
            text_printf(&message, "\n%s: %s", input->name ? input->name : "kernel", found.message);
        }
        shown++;
    }
    if (shown == 0)
        text_printf(&message, "\n%.*s", (int)strlen(log) - string_ends(log, "\n"), log);
    remedies_add_for_log(log, &remedies);
    for (size_t i = 0; i < remedies.count; i++)
        text_printf(&message, "\n  %s", remedies.items[i]);
    string_list_free(&remedies);
    set_error("%s does not compile%s", input->path, text_string(&message));
    text_free(&message);
    return WW_ERROR_COMPILE;
}

/* A message about a macro starts with its name, in quotes that depend on the locale. */
static token quoted_name(const diagnostic *found)
{
    token name = {.start = found->message};
    while (*name.start && !isalpha((unsigned char)*name.start) && *name.start != '_')
        name.start++;
    while (isalnum((unsigned char)name.start[name.length]) || name.start[name.length] == '_')
        name.length++;
    return name;
}

static void note_override(const source_input *input, const diagnostic *found, text *warnings)
{
    token name = quoted_name(found);
    for (const char *const *define = input->defines; define && *define; define++) {
        size_t length = strcspn(*define, "=");
        if (name.length == length && strncmp(name.start, *define, length) == 0)
            text_printf(warnings, "%s:%d " OVERRIDDEN_FORMAT, found->file, found->line, (int)length,
                        *define);
    }
}

void diagnostics_list_surprises(const source_input *input, const char *log, text *warnings)
{
    diagnostic found;
    while (next_diagnostic(&log, &found)) {
        if (string_starts(found.message, "multi-line"))
            text_printf(warnings,
                        "%s:%d: this comment ends in a backslash, so it swallows the next line\n",
                        found.file, found.line);
        if (strstr(found.message, "redefined") && !strstr(found.file, "/source.cu"))
            note_override(input, &found, warnings);
    }
}

bool diagnostics_read_warning(byte_span remark, source_warning *warning)
{
    const char *start = remark.data;
    const char *mark = memmem(start, remark.size, WARNING_MARK, strlen(WARNING_MARK));
    const char *colon = mark ? memrchr(start, ':', (size_t)(mark - start)) : NULL;
    if (!colon)
        return false;
    FORMAT(warning->file, "%.*s", (int)(colon - start), start);
    warning->line = (int)strtol(colon + 1, NULL, 10);
    mark += strlen(WARNING_MARK);
    warning->message = (byte_span){mark, remark.size - (size_t)(mark - start)};
    return true;
}

ww_status diagnostics_list_undefined(const char *log, undefined_list *uses)
{
    undefined_use use = {0};
    for (diagnostic found; next_diagnostic(&log, &found);) {
        token name = quoted_name(&found);
        if (!found.is_note)
            FORMAT(use.name, "%.*s", strstr(found.message, "-Wundef") ? (int)name.length : 0,
                   name.start);
        FORMAT(use.file, "%s", found.file);
        use.line = found.line;
        if (*use.name)
            WW_TRY(LIST_PUSH(uses, use));
    }
    return WW_OK;
}

ww_status diagnostics_check_static_shared(size_t size_bytes)
{
    enum { MOST_BYTES = 48 << 10 };
    if (size_bytes <= MOST_BYTES)
        return WW_OK;
    return FAIL(WW_ERROR_COMPILE,
                "the kernel has %zu bytes of static shared memory, and CUDA allows %d\n"
                "  for more, declare it extern __shared__ and give its size with --shared",
                size_bytes, MOST_BYTES);
}
