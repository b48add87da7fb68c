/* Compilers' messages, retold with the user's own file, line and text, and what to do about them.
 */
#include "source/preprocess/diagnostics.h"

#include "source/file_names.h"
#include "source/items.h"
#include "source/repair.h"
#include "source/spaces.h"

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

/* Text in the line that marks a bad copy or a launch. */
static const struct {
    const char *marks[8];
    const char *remedy;
} telltales[] = {
    {{"&lt;", "&gt;", "&amp;", "&quot;", "&nbsp;"},
     "the line holds HTML's escapes: write < for &lt;, > for &gt; and & for &amp;"},
    {{"“", "”", "‘", "’", "–", "−"}, "the line holds curly quotes or dashes: retype them in ASCII"},
    {{"；", "，", "（", "）"}, "the line holds full-width punctuation: retype it in ASCII"},
    {{"thrust::"}, "Thrust needs the host's headers: use CUB, libcu++ or cuComplex.h in a kernel"},
    {{"<<<"}, "a kernel cannot launch another here: run them in turn, with --then"},
};

static void add_once(string_list *remedies, const char *remedy)
{
    if (*remedy && !string_list_has(remedies, remedy))
        string_list_add(remedies, "%s", remedy);
}

/* The first quoted word, in the ways of NVRTC, g++ and clang to say that it is unknown. */
static bool find_unknown_name(const char *message, char name[NAME_BYTES])
{
    static const char *const phrases[] = {"is undefined",          "was not declared",
                                          "undeclared identifier", "does not name a type",
                                          "has not been declared", "unknown type name"};
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *quote = message + strcspn(message, "\"'\xe2");
    const char *start = quote + strcspn(quote, letters);
    string_format(name, NAME_BYTES, "%.*s", (int)strspn(start, letters), start);
    for (size_t i = 0; *name && i < COUNT_OF(phrases); i++)
        if (strstr(message, phrases[i]))
            return true;
    return false;
}

static const item *find_declaration(const item_list *list, const char *name)
{
    for (size_t i = 0; i < list->names.count; i++)
        if (token_is(list->names.items[i].name, name))
            return &list->items.items[list->names.items[i].item];
    return NULL;
}

static bool is_called(const token_list *tokens, const char *name)
{
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++)
        if (token_is(word, name) && token_is_any(word + 1, "( ::"))
            return true;
    return false;
}

/* An unknown type makes the name that it declares unknown too. */
static bool is_local(const item_list *list, const token *word)
{
    FOR_EACH (const item, each, list->items)
        if (item_is_marked(each, "__global__ __device__") && item_declares_inside(each, word))
            return true;
    return false;
}

static void explain_declared(const item *declaration, const char *name, text *remedy)
{
    if (item_is_marked(declaration, "__device__ __constant__ __global__ constexpr"))
        return;
    if (item_is_marked(declaration, "texture surface"))
        text_printf(remedy,
                    "`%s` is a texture or surface reference, which CUDA 12 removed: pass the data "
                    "as an array",
                    name);
    else if (declaration->kind == ITEM_FUNCTION)
        text_printf(remedy, "`%s` is a host function: mark it __host__ __device__", name);
    else if (declaration->kind == ITEM_VARIABLE)
        text_printf(remedy, "`%s` is a host variable: mark it __device__, or make it a parameter",
                    name);
}

static void explain_unknown(byte_span file, const char *name, text *remedy)
{
    token word = {.start = name, .length = strlen(name)};
    if (string_is_any(name, "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all")) {
        text_printf(remedy,
                    "today's GPUs have no %s: write %s_sync(0xffffffff, ...), where the mask names "
                    "the lanes that take part",
                    name, name);
        return;
    }
    token_list tokens;
    item_list list = {0};
    if (tokens_read_repaired(file, "", &tokens) == WW_OK && items_split(&tokens, &list) == WW_OK) {
        const item *declaration = find_declaration(&list, name);
        if (declaration)
            explain_declared(declaration, name, remedy);
        else if (!is_called(&tokens, name) && !is_local(&list, &word) && !string_starts(name, "__"))
            text_printf(remedy, "if the build defines `%s`, add -D %s=VALUE", name, name);
    }
    items_free(&list);
    tokens_free(&tokens);
}

static const char *find_telltale(byte_span line)
{
    const char *comment = memmem(line.data, line.size, "//", 2);
    size_t size = comment ? (size_t)(comment - (const char *)line.data) : line.size;
    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        for (const char *const *mark = telltales[i].marks; *mark; mark++)
            if (memmem(line.data, size, *mark, strlen(*mark)))
                return telltales[i].remedy;
    return NULL;
}

/* For a log that names no line, such as the assembler's. */
static void remedies_add_for_log(const char *log, string_list *remedies)
{
    if (strstr(log, "without '.sync'"))
        add_once(remedies,
                 "today's GPUs have no __ballot, __any or __all: write __ballot_sync(0xffffffff, "
                 "...) and so on, where the mask names the lanes that take part");
    if (strstr(log, "extern function '_Z5powif") || strstr(log, "extern function '_Z4powi") ||
        strstr(log, "extern function '_Z6__dp4a") || strstr(log, "extern function '_Z9__dp2a"))
        add_once(remedies, "early releases of NVRTC 12 lack __dp4a, __dp2a and pow() with an "
                           "integer exponent: use CUDA 12.4 or later (CUDA_HOME)");
    else if (strstr(log, "Unresolved extern function"))
        add_once(remedies,
                 "a function is declared but not defined: #include the file that defines it");
}

/* Adds what would mend the error, unless it is listed already or nothing is known. `file` is the
 * text that the error is in, and `line` its line there. */
static void remedies_add(byte_span file, byte_span line, const char *message, string_list *remedies)
{
    text remedy = {0};
    char name[NAME_BYTES];
    const char *known = find_telltale(line);
    if (known)
        text_add(&remedy, known);
    else if (find_unknown_name(message, name))
        explain_unknown(file, name, &remedy);
    add_once(remedies, text_string(&remedy));
    text_free(&remedy);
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
