/* Preprocessing a .cu file with the real headers, and telling the user's code from theirs. */
#include "program/build/expansion.h"

#include "base/process.h"
#include "program/build/refusals.h"
#include "source/file_names.h"
#include "source/source.h"
#include "source/spaces.h"

#include <ctype.h>

#define SYSTEM_MARK "\n#pragma ww_system\n"
/* It ends before_source.h. */
#define PRELUDE_MARK "#pragma ww_prelude"

enum { DEEPEST_INCLUDE = 256 };

void expansion_add_arguments(const build_settings *settings, const source_file *source,
                             expansion_purpose purpose, string_list *arguments)
{
    string_list_add(arguments, "%s", settings->compiler.path);
    string_list_extend(arguments, string_list_view(&settings->host_options));
    settings_add_cuda_language(settings, arguments);
    host_compiler_add(arguments, "-D__CUDACC__ -D__NVCC__ -include warpwatch/before_source.h");
    host_compiler_add(arguments, settings->is_relocatable ? "-D__CUDACC_RDC__" : "");
    settings_add_preprocessing(settings, arguments);
    if (purpose == FOR_DEVICE_PASS) {
        string_list_add(arguments, "-D__CUDA_ARCH__=%zu0",
                        larger(settings->architecture, CPU_ARCHITECTURE));
        host_compiler_add(arguments, "-U_FORTIFY_SOURCE -w");
    } else if (purpose == FOR_HOST_KEY) {
        host_compiler_add(arguments, "-D__LINE__=0 -w");
    } else {
        string_list_extend(arguments, string_list_view(&settings->dependency_options));
    }
    char folder[PATH_MAX];
    file_folder(source->path, folder);
    if (source->contents.data)
        string_list_add(arguments, "-iquote%s", folder);
    string_list_add(arguments, "%s", source->contents.data ? "-" : source->path);
}

/* As in `# 12 "file" 1 3`, where 1 enters a file, 2 returns to it, and 3 is a system's. */
typedef struct line_marker {
    int line;
    text file;
    bool enters;
    bool returns;
    bool is_system;
} line_marker;

static bool read_marker(byte_span line, line_marker *marker)
{
    const char *start = line.data;
    if (line.size < 5 || start[0] != '#' || start[1] != ' ' || !isdigit((unsigned char)start[2]))
        return false;
    const char *open = memchr(start, '"', line.size);
    const char *close = memrchr(start, '"', line.size);
    if (open == close)
        return false;
    size_t rest = line.size - (size_t)(close - start);
    marker->line = (int)strtol(start + 2, NULL, 10);
    marker->enters = memchr(close, '1', rest);
    marker->returns = memchr(close, '2', rest);
    marker->is_system = memchr(close, '3', rest);
    text_clear(&marker->file);
    text_add_decoded_literal(&marker->file, (byte_span){open + 1, (size_t)(close - open)});
    return true;
}

/* The rest of a path that lies in the folder, or NULL. */
static const char *path_within(const char *path, const char *folder)
{
    if (!string_starts(path, folder))
        return NULL;
    path += strlen(folder);
    return *path == '/' ? path + 1 : string_ends(folder, "/") ? path : NULL;
}

typedef struct splitter {
    const build_settings *settings;
    expansion *made;
    bool is_system[DEEPEST_INCLUDE + 1];
    size_t depth;
    const char *part_start;
    text file; /* where the user's code has got to */
    int line;
} splitter;

/* Our own .cuh files have kernels, and so count as the user's. */
static ww_status enter_file(splitter *state, const line_marker *marker)
{
    const char *path = text_string(&marker->file);
    const char *own = path_within(path, state->settings->toolkit);
    bool is_system = own ? !string_ends(own, ".cuh") : marker->is_system;
    for (size_t i = 0; i < state->settings->system_folders.count; i++)
        is_system &= own || !path_within(path, state->settings->system_folders.items[i]);
    if (own)
        string_list_add(&state->made->toolkit_headers, "%s", own + strlen("include/"));
    else if (!state->is_system[state->depth])
        WW_TRY(refuse_foreign_header(path, text_string(&state->file), state->line));
    if (state->depth == DEEPEST_INCLUDE)
        return FAIL(WW_ERROR_COMPILE, "%s: includes are nested more than %d deep", path,
                    DEEPEST_INCLUDE);
    state->is_system[++state->depth] = is_system;
    return WW_OK;
}

static ww_status end_part(splitter *state, const char *end, bool is_system)
{
    byte_span part = {state->part_start, (size_t)(end - state->part_start)};
    state->part_start = end;
    if (!is_system) {
        text_append(&state->made->user, part.data, part.size);
        return WW_OK;
    }
    text_add(&state->made->user, SYSTEM_MARK);
    return LIST_PUSH(&state->made->system_parts, part);
}

static ww_status follow_marker(splitter *state, const line_marker *marker, const char *place)
{
    bool was_system = state->is_system[state->depth];
    if (marker->enters)
        WW_TRY(enter_file(state, marker));
    else if (marker->returns && state->depth > 0)
        state->depth--;
    state->line = marker->line;
    text_clear(&state->file);
    text_add(&state->file, text_string(&marker->file));
    return was_system == state->is_system[state->depth] ? WW_OK
                                                        : end_part(state, place, was_system);
}

static ww_status split(const build_settings *settings, expansion *made)
{
    const char *whole = text_string(&made->whole);
    splitter state = {.settings = settings, .made = made, .part_start = whole};
    line_marker marker = {0};
    ww_status status = WW_OK;
    text_add(&made->user, "\n");
    for (byte_span line = {0}; status == WW_OK && span_next_line(text_span(&made->whole), &line);) {
        if (read_marker(line, &marker))
            status = follow_marker(&state, &marker, line.data);
        else
            state.line++;
    }
    if (status == WW_OK)
        status = end_part(&state, whole + made->whole.size, state.is_system[state.depth]);
    text_free(&marker.file);
    text_free(&state.file);
    return status == WW_OK ? text_status(&made->user) : status;
}

ww_status expansion_make(const build_settings *settings, const source_file *source,
                         expansion_purpose purpose, expansion *made)
{
    *made = (expansion){0};
    text input = {0};
    if (source->contents.data) {
        size_t mark = utf8_mark_size(source->contents.data, source->contents.size);
        text_add(&input, "#line 1 ");
        text_add_literal(&input, source->path);
        text_add(&input, "\n");
        text_append(&input, (const char *)source->contents.data + mark,
                    source->contents.size - mark);
    }
    string_list arguments = {0};
    expansion_add_arguments(settings, source, purpose, &arguments);
    string_list_add(&arguments, "-E");
    process_result result;
    ww_status status = process_run(&arguments, text_span(&input), &result);
    made->whole = result.output;
    made->warnings = result.errors;
    text_free(&result.extra);
    text_free(&input);
    string_list_free(&arguments);
    WW_TRY(status);
    WW_TRY(split(settings, made));
    return result.succeeded ? WW_OK : refuse_source(source->path, text_string(&made->warnings));
}

void expansion_free(expansion *made)
{
    text_free(&made->whole);
    text_free(&made->user);
    free(made->system_parts.items);
    string_list_free(&made->toolkit_headers);
    text_free(&made->warnings);
}

bool expansion_system_may_declare(const expansion *made, const token *function)
{
    FOR_EACH (const byte_span, part, made->system_parts) {
        token whole = {.start = part->data, .length = part->size};
        for (token word = {0}; token_next_word(&whole, &word);) {
            const char *after = word.start + word.length;
            if (token_compare(&word, function) == 0 && after[strspn(after, " \n")] == '(')
                return true;
        }
    }
    return false;
}

static const char *write_token(const token *next, const char *written, text *user)
{
    if (!next->before && !next->replacement && !next->after)
        return written;
    text_append(user, written, (size_t)(next->start - written));
    text_add(user, next->before ? next->before : "");
    if (next->replacement)
        text_add(user, next->replacement);
    else
        text_append(user, next->start, next->length);
    text_add(user, next->after ? next->after : "");
    return next->start + next->length;
}

void expansion_write_user(const expansion *made, const token_list *tokens, text *user)
{
    const char *written = made->user.data;
    const token_array *directives = &tokens->directives;
    size_t directive = 0;
    FOR_EACH (const token, next, tokens->code) {
        for (; directive < directives->count && directives->items[directive].start < next->start;
             directive++)
            written = write_token(&directives->items[directive], written, user);
        written = write_token(next, written, user);
    }
    text_append(user, written, made->user.size - (size_t)(written - made->user.data));
}

/* Returns whether the prelude has its place in this part. */
static bool write_system_part(byte_span part, const text *prelude, text *code)
{
    const char *start = part.data;
    const char *mark = memmem(start, part.size, PRELUDE_MARK, strlen(PRELUDE_MARK));
    if (mark) {
        text_append(code, start, (size_t)(mark - start));
        text_append(code, prelude->data, prelude->size);
        start = mark + strlen(PRELUDE_MARK);
    }
    text_append(code, start, part.size - (size_t)(start - (const char *)part.data));
    return mark != NULL;
}

/* The first markers name the file and the current folder, and have no code under them. */
static const char *skip_first_markers(const char *user)
{
    const char *built_in = strstr(user, " \"<built-in>\"");
    const char *line_end = built_in ? memrchr(user, '\n', (size_t)(built_in - user)) : NULL;
    return line_end ? line_end : user;
}

size_t expansion_write_whole(const expansion *made, const text *user, const text *prelude,
                             const text *own, text *code)
{
    size_t common_bytes = 0;
    const char *rest = skip_first_markers(text_string(user));
    FOR_EACH (const byte_span, part, made->system_parts) {
        const char *mark = strstr(rest, SYSTEM_MARK);
        if (!mark)
            break;
        text_append(code, rest, (size_t)(mark - rest));
        rest = mark + strlen(SYSTEM_MARK);
        if (!write_system_part(*part, prelude, code))
            continue;
        /* The next line returns to the command line, where the later markers expect to be. */
        size_t marker_bytes = strcspn(rest, "\n");
        text_printf(code, "%.*s\n", (int)marker_bytes, rest);
        rest += marker_bytes;
        common_bytes = code->size;
        text_printf(code, "%s# 1 \"<command-line>\"", text_string(own));
    }
    text_add(code, rest);
    return common_bytes;
}
