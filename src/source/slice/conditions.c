/* Conditions that a missing header may have been meant to decide. Such a header counts as empty, so
 * an `#if` on one of its macros would choose the kernel's code in silence. */
#include "source/slice/conditions.h"

#include "source/slice/written.h"

#include <string.h>

/* A compiler or a system defines these, and no project's header does. */
#define COMPILERS_NAMES                                                                            \
    "__CUDA* __NV* __HIP* __GNU* __clang* __INTEL* __PGI* __ICC _MSC_* __cplusplus __cpp_* "       \
    "__has_* __STDC* _OPENMP _OPENACC _WIN* WIN32 WIN64 _M_* __CYGWIN* __MINGW* __APPLE* "         \
    "__linux* "                                                                                    \
    "__unix* __ANDROID* __QNX* __x86* __i386* __aarch64* __arm* __ARM_* __powerpc* __AVX* __SSE*"

/* The directives from an `#if` to its `#endif`, as indices. */
typedef struct conditional {
    token_list *tokens;
    size_t first;
    size_t last;
    bool is_reached;
} conditional;

typedef struct review {
    source_slice *slice;
    written_source written;
    LIST(conditional) conditionals; /* an inner one before its outer one */
    text missing;                   /* the headers' names */
} review;

static ww_status find_conditionals(review *state, token_list *tokens)
{
    LIST(size_t) open = {0};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < tokens->directives.count; i++) {
        const token *directive = &tokens->directives.items[i];
        if (directive_is(directive, "if ifdef ifndef"))
            status = LIST_PUSH(&open, i);
        else if (directive_is(directive, "endif") && open.count > 0)
            status = LIST_PUSH(&state->conditionals,
                               ((conditional){tokens, open.items[--open.count], i, false}));
    }
    free(open.items);
    return status;
}

/* The first code token that starts after `place`, or the TOKEN_END. */
static const token *code_after(const token_list *tokens, const char *place)
{
    size_t low = 1;
    size_t high = tokens->code.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tokens->code.items[middle].start < place)
            low = middle + 1;
        else
            high = middle;
    }
    return &tokens->code.items[low];
}

static bool has_kept(const token_array *tokens)
{
    FOR_EACH (const token, each, *tokens)
        if (each->is_kept)
            return true;
    return false;
}

static bool includes_reached(const review *state, const token *directive)
{
    for (size_t i = 1; directive_is(directive, "include") && i < state->written.files.count; i++) {
        const token_list *header = &state->written.files.items[i].tokens;
        const char *name = basename(header->files.items[0]);
        if (memmem(directive->start, directive->length, name, strlen(name)) &&
            (has_kept(&header->code) || has_kept(&header->directives)))
            return true;
    }
    return false;
}

static bool holds_reached(const review *state, const conditional *span)
{
    const token *directives = span->tokens->directives.items;
    for (size_t i = span->first; i <= span->last; i++)
        if (directives[i].is_kept || includes_reached(state, &directives[i]))
            return true;
    const token *end = code_after(span->tokens, directives[span->last].start);
    for (const token *each = code_after(span->tokens, directives[span->first].start); each < end;
         each++)
        if (each->is_kept)
            return true;
    return false;
}

/* Steps from the `#if` through its own `#elif` lines; NULL after the last. */
static token *next_condition(const conditional *span, token *previous)
{
    token *directives = span->tokens->directives.items;
    if (!previous)
        return &directives[span->first];
    int depth = 0;
    for (token *each = previous + 1; each < &directives[span->last]; each++) {
        depth += directive_is(each, "if ifdef ifndef") - directive_is(each, "endif");
        if (depth == 0 && directive_is(each, "elif*"))
            return each;
    }
    return NULL;
}

/* A condition's macros have definitions, which other conditions may choose. */
static ww_status mark_conditionals(review *state)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH (conditional, span, state->conditionals) {
            if (span->is_reached || !holds_reached(state, span))
                continue;
            span->is_reached = has_grown = true;
            for (token *each = NULL; (each = next_condition(span, each));)
                WW_TRY(written_keep(&state->written, each));
        }
    }
    return WW_OK;
}

/* Where the preprocessor's output goes on after the condition. */
static const char *place_in_output(const source_slice *slice, const token *condition)
{
    const char *place = text_string(&slice->source.code) + slice->source.code.size;
    const token_array *const arrays[] = {&slice->tokens.code, &slice->tokens.directives};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        for (size_t j = 0; j < arrays[i]->count && arrays[i]->items[j].start < place; j++) {
            const token *each = &arrays[i]->items[j];
            if (each->line > condition->line && string_equal(each->file, condition->file))
                place = each->start;
        }
    }
    return place;
}

/* Whether a missing header, and no `#define` or `#undef` of the name, comes before the place. */
static bool is_in_doubt(const source_slice *slice, const token *name, const char *place)
{
    if (token_is_any(name, COMPILERS_NAMES) ||
        place < slice->source.code.data + slice->source.first_missing_offset)
        return false;
    const token_array *obeyed = &slice->tokens.directives;
    for (size_t i = 0; i < obeyed->count && obeyed->items[i].start < place; i++) {
        token word;
        if (directive_names_macro(&obeyed->items[i], &word) && token_compare(&word, name) == 0)
            return false;
    }
    return true;
}

/* The preprocessor has said which undefined names it took for 0. */
static ww_status refuse_values(const review *state, const source_input *input,
                               const token *condition)
{
    int last_line = condition->line;
    for (size_t i = 0; i < condition->length; i++)
        last_line += condition->start[i] == '\n';
    FOR_EACH (const undefined_use, use, state->slice->source.undefined) {
        const char *name = use->name;
        if (use->line < condition->line || use->line > last_line ||
            !string_equal(use->file, condition->file) ||
            !is_in_doubt(state->slice, &(token){.start = name, .length = strlen(name)},
                         place_in_output(state->slice, condition)))
            continue;
        return FAIL(WW_ERROR_COMPILE,
                    "%s does not compile\n%s:%d: this condition chooses the kernel's code by the "
                    "value of %s, which is undefined, and may be meant to come from %s\n"
                    "  give the missing header's folder with -I, or the value with -D %s=VALUE",
                    input->path, condition->file, condition->line, name,
                    text_string(&state->missing), name);
    }
    return WW_OK;
}

/* As a header's guard is, unlike a default value. */
static bool is_guard(const conditional *span, const token *condition, const token *name)
{
    token defined;
    byte_span body;
    if (!token_read_define(condition + 1, &defined, &body) || token_compare(&defined, name) != 0)
        return false;
    token value = {0};
    const char *end = span->tokens->directives.items[span->last].start;
    return !token_next_word(&(token){.start = body.data, .length = body.size}, &value) ||
           code_after(span->tokens, condition->start)->start < end;
}

static void warn_of_name(review *state, const token *condition, const token *name)
{
    text line = {0};
    text_printf(&line,
                "%s:%d" WARNING_MARK "%.*s counts as undefined here, which chooses the kernel's "
                "code, but it may be meant to come from %s; give the missing header's folder with "
                "-I\n",
                condition->file, condition->line, (int)name->length, name->start,
                text_string(&state->missing));
    text *warnings = &state->slice->source.warnings;
    if (!strstr(text_string(warnings), text_string(&line)))
        text_add(warnings, text_string(&line));
    text_free(&line);
}

static ww_status warn_of_tests(review *state, const conditional *span, const token *condition)
{
    token_list tokens;
    ww_status status = tokens_read((byte_span){condition->start + 1, condition->length - 1},
                                   condition->file, &tokens);
    for (size_t i = 1; status == WW_OK && i + 1 < tokens.code.count; i++) {
        const token *test = &tokens.code.items[i];
        const token *name = test + 1 + token_is(test + 1, "(");
        if (token_is_any(test, "ifdef ifndef elifdef elifndef defined") &&
            name->kind == TOKEN_WORD && !is_guard(span, condition, name) &&
            is_in_doubt(state->slice, name, place_in_output(state->slice, condition)))
            warn_of_name(state, condition, name);
    }
    tokens_free(&tokens);
    return status;
}

static ww_status review_conditionals(review *state, const source_input *input)
{
    WW_TRY(written_read(state->slice, input->path, DOUBT_IS_REACHED, &state->written));
    for (size_t i = 0; i < state->written.files.count; i++)
        WW_TRY(find_conditionals(state, &state->written.files.items[i].tokens));
    WW_TRY(mark_conditionals(state));
    FOR_EACH (const conditional, span, state->conditionals) {
        for (token *each = NULL; span->is_reached && (each = next_condition(span, each));) {
            WW_TRY(refuse_values(state, input, each));
            WW_TRY(warn_of_tests(state, span, each));
        }
    }
    return WW_OK;
}

ww_status slice_review_conditions(const source_input *input, source_slice *slice)
{
    const string_list *missing = &slice->source.missing_headers;
    if (missing->count == 0)
        return WW_OK;
    review state = {.slice = slice};
    for (size_t i = 0; i < missing->count; i++)
        text_join(&state.missing, " or ", missing->items[i]);
    ww_status status = review_conditionals(&state, input);
    text_free(&state.missing);
    free(state.conditionals.items);
    written_free(&state.written);
    return status;
}
