/* The front end's steps in order, and writing the slice out. */
#include "source/slice/slice.h"

#include "source/file_names.h"
#include "source/preprocess/diagnostics.h"
#include "source/repair.h"
#include "source/slice/kernels.h"

#include <string.h>

extern const char embedded_macros[];

static ww_status check_is_text(const source_input *input)
{
    if (input->contents.size > SOURCE_LIMIT_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "%s is larger than the limit of %d MiB", input->path,
                    SOURCE_LIMIT_BYTES >> 20);
    if (string_ends(input->path, ".ipynb"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a whole notebook\n  copy the kernel's cell into a .cu file, with or "
                    "without its magics",
                    input->path);
    if (input->contents.size > 0 && memchr(input->contents.data, '\0', input->contents.size))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s holds NUL bytes, so it is UTF-16 or not source text\n  save it as UTF-8",
                    input->path);
    return WW_OK;
}

static ww_status read_tokens(const source_input *input, int architecture, source_slice *slice)
{
    if (input->is_as_is)
        return tokens_read_repaired(input->contents, input->path, &slice->tokens);
    WW_TRY(source_repair(input->contents, input->path, &slice->repaired, &slice->source.warnings));
    source_input repaired = *input;
    repaired.contents = text_span(&slice->repaired);
    host_compiler compiler;
    slice->is_as_is = host_compiler_find(&compiler) != WW_OK;
    if (slice->is_as_is)
        return tokens_read(repaired.contents, input->path, &slice->tokens);
    WW_TRY(preprocess(&compiler, &repaired, architecture, &slice->source));
    return tokens_read(text_span(&slice->source.code), input->path, &slice->tokens);
}

/* Spaces in their place could cut an operator in two, so they are not repaired. */
static ww_status refuse_colour_codes(const token_list *tokens)
{
    for (const token *each = tokens->code.items + 1; each->kind != TOKEN_END; each++)
        if (*each->start == '\033')
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s:%d: the line holds a terminal's colour codes\n  save the source again "
                        "without colours",
                        each->file, each->line);
    return WW_OK;
}

ww_status slice_read(const source_input *input, int architecture, source_slice *slice)
{
    *slice = (source_slice){.is_as_is = input->is_as_is, .is_for_host = input->is_host_function};
    WW_TRY(check_is_text(input));
    WW_TRY(read_tokens(input, architecture, slice));
    WW_TRY(refuse_colour_codes(&slice->tokens));
    WW_TRY(items_split(&slice->tokens, &slice->items));
    items_link_specialisations(&slice->items);
    return WW_OK;
}

ww_status slice_reach(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_read(input, architecture, slice));
    WW_TRY(slice_choose_entry(input, slice));
    return slice_mark_reached(slice);
}

ww_status slice_create(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_reach(input, architecture, slice));
    WW_TRY(slice_review_conditions(input, slice));
    if (!slice->is_for_host)
        slice_settle_names(slice);
    return WW_OK;
}

void slice_free(source_slice *slice)
{
    items_free(&slice->items);
    tokens_free(&slice->tokens);
    preprocessed_free(&slice->source);
    text_free(&slice->repaired);
}

const token *slice_find(const source_slice *slice, const char *patterns)
{
    const token_array *code = &slice->tokens.code;
    for (size_t i = 0; i < code->count; i++)
        if (code->items[i].is_kept && token_is_any(&code->items[i], patterns))
            return &code->items[i];
    return NULL;
}

bool slice_arguments_contain(const source_slice *slice, const char *patterns)
{
    const char *arguments = slice->name + strcspn(slice->name, "<");
    token whole = {.start = arguments, .length = strlen(arguments)};
    for (token word = {0}; token_next_word(&whole, &word);)
        if (token_is_any(&word, patterns) && !items_declare(&slice->items, &word))
            return true;
    return false;
}

typedef struct writer {
    text *code;
    bool is_for_nvrtc;
    const char *file;
    int line;
    const token *previous;
} writer;

static void write_line_marker(const writer *out, int line, const char *file)
{
    text name = {0};
    if (out->is_for_nvrtc)
        file_name_write_for_nvrtc(file, &name);
    else
        text_add(&name, file);
    text_printf(out->code, "\n#line %d ", line);
    text_add_literal(out->code, text_string(&name));
    text_add(out->code, "\n");
    text_free(&name);
}

static void move_to(writer *out, const token *next)
{
    bool follows_closely =
        out->previous && out->previous->start + out->previous->length == next->start;
    bool needs_own_line =
        next->kind == TOKEN_DIRECTIVE || (out->previous && out->previous->kind == TOKEN_DIRECTIVE);
    if (next->file != out->file || next->line < out->line + needs_own_line) {
        write_line_marker(out, next->line > 0 ? next->line : 1, next->file);
        out->file = next->file;
        out->line = next->line;
    } else if (next->line == out->line && !follows_closely) {
        text_add(out->code, " ");
    }
    for (; out->line < next->line; out->line++)
        text_add(out->code, "\n");
}

static void write_token(writer *out, const token *next)
{
    if (!next->is_kept)
        return;
    move_to(out, next);
    if (next->before)
        text_add(out->code, next->before);
    if (next->replacement)
        text_add(out->code, next->replacement);
    else
        text_append(out->code, next->start, next->length);
    if (next->after)
        text_add(out->code, next->after);
    for (size_t i = 0; i < next->length; i++)
        out->line += next->start[i] == '\n';
    out->previous = next;
}

static void write_slice(const source_slice *slice, bool is_for_nvrtc, text *code)
{
    if (!slice->is_for_host)
        slice_write_library_parts(slice, code);
    if (slice->is_as_is)
        text_add(code, embedded_macros);
    writer out = {.code = code, .is_for_nvrtc = is_for_nvrtc};
    const token_array *directives = &slice->tokens.directives;
    size_t directive = 0;
    for (size_t i = 0; i < slice->tokens.code.count; i++) {
        const token *next = &slice->tokens.code.items[i];
        for (; directive < directives->count && directives->items[directive].start < next->start;
             directive++)
            write_token(&out, &directives->items[directive]);
        write_token(&out, next);
    }
    slice_write_renaming(slice, code);
    write_line_marker(&out, 1, GENERATED_FILE);
}

void slice_write(const source_slice *slice, text *code)
{
    write_slice(slice, false, code);
}

void slice_write_for_nvrtc(const source_slice *slice, text *code)
{
    write_slice(slice, true, code);
}
