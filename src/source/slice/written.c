/* Carrying a slice's marks back to the text before preprocessing, line by line. */
#include "source/slice/written.h"

#include <string.h>

/* The preprocessed tokens of one line. */
typedef token_range line_run;

typedef enum token_role {
    ROLE_FRAME, /* of a namespace */
    ROLE_UNREACHED,
    ROLE_STARTS_REACHED,
    ROLE_REACHED
} token_role;

typedef struct marking {
    written_source *written;
    unsigned char *roles; /* of each preprocessed token */
    LIST(line_run) runs;  /* by file and line */
} marking;

static token_role role_of(const marking *state, const token *expanded)
{
    return state->roles[expanded - state->written->slice->tokens.code.items];
}

static bool is_reached(const marking *state, const token *expanded)
{
    return role_of(state, expanded) >= ROLE_STARTS_REACHED;
}

/* The slice goes by names, so it may keep a host constant for the sake of a local variable. */
static bool is_only_a_namesake(const item_list *list, const item *variable)
{
    if (variable->kind != ITEM_VARIABLE || item_is_marked(variable, "__device__ __constant__"))
        return false;
    bool has_namesake = false;
    FOR_EACH (const item, user, list->items) {
        for (const token *word = user->first;
             user != variable && user->first->is_kept && word < user->end; word++) {
            if (token_compare(word, variable->name) != 0 || token_is_any(word - 1, ". ->"))
                continue;
            if (token_is(word - 1, "::") || !item_declares_inside(user, word))
                return false;
            has_namesake = true;
            break;
        }
    }
    return has_namesake;
}

static void assign_roles(marking *state)
{
    const source_slice *slice = state->written->slice;
    FOR_EACH (const item, each, slice->items.items) {
        bool counts = each->first->is_kept && (state->written->doubt == DOUBT_IS_REACHED ||
                                               !is_only_a_namesake(&slice->items, each));
        for (const token *part = each->first; part < each->end; part++) {
            token_role reached = part == each->first ? ROLE_STARTS_REACHED : ROLE_REACHED;
            state->roles[part - slice->tokens.code.items] =
                counts && part->is_kept ? reached : ROLE_UNREACHED;
        }
    }
}

static int compare_places(const token *first, const token *second)
{
    int order = first->file == second->file ? 0 : strcmp(first->file, second->file);
    return order != 0 ? order : (first->line > second->line) - (first->line < second->line);
}

static int compare_runs(const void *first, const void *second)
{
    return compare_places(((const line_run *)first)->first, ((const line_run *)second)->first);
}

static ww_status index_runs(marking *state)
{
    const token *cursor = state->written->slice->tokens.code.items + 1;
    while (cursor->kind != TOKEN_END) {
        line_run run = {cursor, cursor};
        while (run.end->kind != TOKEN_END && compare_places(run.first, run.end) == 0)
            run.end++;
        WW_TRY(LIST_PUSH(&state->runs, run));
        cursor = run.end;
    }
    if (state->runs.count > 0)
        qsort(state->runs.items, state->runs.count, sizeof(line_run), compare_runs);
    return WW_OK;
}

/* The run of the token's line or else the next in its file, or NULL. */
static const line_run *find_run(const marking *state, const token *place)
{
    size_t low = 0;
    size_t high = state->runs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_places(state->runs.items[middle].first, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const line_run *run = low < state->runs.count ? &state->runs.items[low] : NULL;
    return run && string_equal(run->first->file, place->file) ? run : NULL;
}

static bool is_span_reached(const marking *state, const token *first, const token *end)
{
    bool has_reached = false;
    bool has_unreached = false;
    for (; first < end; first++) {
        has_reached |= is_reached(state, first);
        has_unreached |= role_of(state, first) == ROLE_UNREACHED;
    }
    return has_reached && (!has_unreached || state->written->doubt == DOUBT_IS_REACHED);
}

/* Whether a line with no code of its own lies within a declaration that is reached. */
static bool is_inside(const marking *state, const line_run *next)
{
    return next && role_of(state, next->first) == ROLE_REACHED &&
           is_reached(state, next->first - 1);
}

/* A line may hold several declarations. Its tokens are paired from both ends, up to any macro. */
static void mark_shared_line(const marking *state, line_run run, token *first, token *end)
{
    for (; first < end && run.first < run.end && token_compare(first, run.first) == 0; first++)
        first->is_kept = is_reached(state, run.first++);
    for (; first < end && run.first < run.end && token_compare(end - 1, run.end - 1) == 0; end--)
        end[-1].is_kept = is_reached(state, --run.end);
    bool is_rest_reached = is_span_reached(state, run.first, run.end);
    for (; first < end; first++)
        first->is_kept = is_rest_reached;
}

/* A macro expands on its first line, though its arguments may go on. */
static void mark_code(const marking *state, token_list *tokens)
{
    int open_count = 0;
    for (token *first = tokens->code.items + 1, *end; first->kind != TOKEN_END; first = end) {
        for (end = first; end->kind != TOKEN_END && compare_places(first, end) == 0;)
            end++;
        const line_run *run = find_run(state, first);
        bool has_code = run && run->first->line == first->line;
        bool is_kept = has_code ? is_span_reached(state, run->first, run->end)
                                : is_inside(state, run) || (open_count > 0 && first[-1].is_kept);
        open_count = has_code ? 0 : open_count;
        for (token *each = first; each < end; each++) {
            each->is_kept = is_kept;
            open_count += token_is(each, "(") - token_is(each, ")");
        }
        if (has_code && !is_kept)
            mark_shared_line(state, *run, first, end);
    }
}

static void mark_comments(const marking *state, token_list *tokens)
{
    FOR_EACH (token, comment, tokens->comments) {
        const line_run *run = find_run(state, comment);
        if (!run || run->first->line != comment->line)
            comment->is_kept = is_inside(state, run);
        else if (is_span_reached(state, run->first, run->end))
            comment->is_kept = !memchr(comment->start, '\n', comment->length) ||
                               role_of(state, run->end) == ROLE_REACHED;
    }
}

/* Whether the preprocessor obeyed the definition before the slice's last token. */
static bool took_effect(const source_slice *slice, const token *directive)
{
    const token *last = slice->entry->end - 1;
    FOR_EACH (const item, each, slice->items.items)
        if (each->first->is_kept)
            last = each->end - 1;
    const token_array *obeyed = &slice->tokens.directives;
    for (size_t i = 0; i < obeyed->count && obeyed->items[i].start < last->start; i++)
        if (compare_places(&obeyed->items[i], directive) == 0)
            return true;
    return false;
}

typedef LIST(const token *) token_queue;

static ww_status keep_definitions(written_source *written, const token *word, token_queue *pending)
{
    const name_index *names = &written->macro_names;
    for (size_t i = names_find(names, word); names_match(names, i, word); i++) {
        token *directive = written->macros.items[names->items[i].item].directive;
        if (directive->is_kept)
            continue;
        directive->is_kept =
            written->doubt == DOUBT_IS_REACHED || took_effect(written->slice, directive);
        if (directive->is_kept)
            WW_TRY(LIST_PUSH(pending, directive));
    }
    return WW_OK;
}

/* A directive's comments and strings name no macro. */
static ww_status follow_words(written_source *written, byte_span words, token_queue *pending)
{
    token_list tokens;
    ww_status status = tokens_read(words, "", &tokens);
    for (size_t i = 0; status == WW_OK && i < tokens.code.count; i++)
        if (tokens.code.items[i].kind == TOKEN_WORD)
            status = keep_definitions(written, &tokens.code.items[i], pending);
    tokens_free(&tokens);
    return status;
}

/* Empties and frees the queue. */
static ww_status follow_pending(written_source *written, token_queue *pending, ww_status status)
{
    while (status == WW_OK && pending->count > 0) {
        const token *directive = pending->items[--pending->count];
        status = follow_words(written, (byte_span){directive->start + 1, directive->length - 1},
                              pending);
    }
    free(pending->items);
    return status;
}

ww_status written_keep(written_source *written, token *directive)
{
    token_queue pending = {0};
    directive->is_kept = true;
    return follow_pending(written, &pending, LIST_PUSH(&pending, directive));
}

static ww_status mark_file(const marking *state, token_list *tokens, token_queue *pending)
{
    mark_code(state, tokens);
    mark_comments(state, tokens);
    FOR_EACH (token, directive, tokens->directives) {
        if (directive->is_kept || !is_inside(state, find_run(state, directive)))
            continue;
        directive->is_kept = true;
        WW_TRY(LIST_PUSH(pending, directive));
    }
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && word->kind == TOKEN_WORD)
            WW_TRY(keep_definitions(state->written, word, pending));
    return WW_OK;
}

static ww_status add_file(written_source *written, const char *path, const text *own_text)
{
    WW_TRY(LIST_PUSH(&written->files, (written_file){0}));
    written_file *file = &written->files.items[written->files.count - 1];
    if (own_text)
        text_append(&file->contents, own_text->data, own_text->size);
    else
        WW_TRY(file_read(path, EXPANSION_LIMIT_BYTES, &file->contents));
    WW_TRY(tokens_read(text_span(&file->contents), path, &file->tokens));
    for (size_t i = 0; i < file->tokens.directives.count; i++) {
        written_macro macro = {.directive = &file->tokens.directives.items[i]};
        if (directive_names_macro(macro.directive, &macro.name))
            WW_TRY(LIST_PUSH(&written->macros, macro));
    }
    return WW_OK;
}

/* A header goes by the name that the preprocessed tokens have for it. */
static ww_status read_files(written_source *written, const char *path)
{
    const source_slice *slice = written->slice;
    WW_TRY(add_file(written, path, &slice->repaired));
    const string_list *names = &slice->tokens.files;
    for (size_t i = 0; i < slice->source.user_headers.count; i++) {
        size_t found = 1;
        while (found < names->count &&
               !(string_equal(basename(names->items[found]),
                              basename(slice->source.user_headers.items[i])) &&
                 file_is_same(names->items[found], slice->source.user_headers.items[i])))
            found++;
        if (found < names->count)
            WW_TRY(add_file(written, names->items[found], NULL));
    }
    for (size_t i = 0; i < written->macros.count; i++)
        WW_TRY(
            LIST_PUSH(&written->macro_names, ((declared_name){&written->macros.items[i].name, i})));
    names_sort(&written->macro_names);
    return WW_OK;
}

ww_status written_read(const source_slice *slice, const char *path, written_doubt doubt,
                       written_source *written)
{
    *written = (written_source){.slice = slice, .doubt = doubt};
    WW_TRY(read_files(written, path));
    marking state = {.written = written, .roles = calloc(slice->tokens.code.count, 1)};
    if (!state.roles)
        return FAIL_MEMORY();
    assign_roles(&state);
    token_queue pending = {0};
    ww_status status = index_runs(&state);
    for (size_t i = 0; status == WW_OK && i < written->files.count; i++)
        status = mark_file(&state, &written->files.items[i].tokens, &pending);
    if (status == WW_OK)
        status = follow_words(written, string_span(slice->name), &pending);
    free(state.runs.items);
    free(state.roles);
    return follow_pending(written, &pending, status);
}

void written_free(written_source *written)
{
    FOR_EACH (written_file, file, written->files) {
        tokens_free(&file->tokens);
        text_free(&file->contents);
    }
    free(written->files.items);
    free(written->macros.items);
    free(written->macro_names.items);
}
