/* The fixes that edit a few tokens of the source. */
#include "advice/source_fixes.h"

#include "advice/code_rules.h"

/* 0 stands for a bare pragma, which unrolls a loop of known length fully. */
static const int unroll_factors[] = {0, 4, 16};

static void note_line(fix_changes *changes, const token *place)
{
    if (changes->told.line == 0)
        changes->told.line = place->line;
}

static const token *code_start(const fix_changes *changes)
{
    return changes->catalogue->slice.tokens.code.items + 1;
}

unsigned propose_restrict(fix_catalogue *catalogue)
{
    return launch_has_distinct_arrays(&catalogue->work->layout.launches[0]);
}

void add_restrict(fix_changes *changes)
{
    const item *kernel = changes->catalogue->slice.entry;
    const kernel_signature *signature = &changes->catalogue->work->images[0]->signature;
    const token *end = token_after_group(kernel->parameters);
    for (const token *word = kernel->parameters + 1; word < end; word++) {
        char name[PARAMETER_NAME_BYTES];
        FORMAT(name, "%.*s", (int)word->length, word->start);
        const parameter *pointer = signature_find(signature, name);
        if (!pointer || !pointer->is_pointer || tokens_contain(word - 2, word, "__restrict*"))
            continue;
        const token *after = token_is(word + 1, "[") ? token_after_group(word + 1) : word + 1;
        if (!token_is_any(after, ", ) ="))
            continue;
        /* `float x[]` is a pointer too. */
        bool is_array = after != word + 1;
        size_t length = is_array ? (size_t)(after[-1].start + 1 - word->start) : word->length;
        edits_add(&changes->edits, word->start, length, "%s__restrict__ %s", is_array ? "*" : "",
                  name);
        note_line(changes, word);
    }
    FORMAT(changes->told.change, "add __restrict__ (arrays must not overlap)");
}

/* First with no demand, which lifts one that causes spills; then with each that needs fewer
 * registers than the kernel has now. */
unsigned propose_bounds(fix_catalogue *catalogue)
{
    unsigned count = 1;
    for (int quarters = 1; quarters <= 4; quarters++) {
        int threads = catalogue->device->multiprocessor_threads * quarters / 4;
        if (threads * catalogue->registers > REGISTER_FILE)
            catalogue->resident_threads[count++] = threads;
    }
    return count;
}

void set_bounds(fix_changes *changes)
{
    const item *kernel = changes->catalogue->slice.entry;
    int threads = (int)shape_block_threads(&changes->shape);
    int blocks = changes->catalogue->resident_threads[changes->chosen.forms[FIX_BOUNDS] - 1] /
                 (int)round_up((size_t)threads, WARP_THREADS);
    char bounds[64];
    FORMAT(bounds, "__launch_bounds__(%d, %d)", threads, blocks > 1 ? blocks : 1);

    const token *old = kernel->first;
    while (old < kernel->parameters && !token_is_any(old, "__launch_bounds__ __maxnreg__"))
        old++;
    if (old < kernel->parameters) {
        const token *close = token_after_group(old + 1) - 1;
        edits_add(&changes->edits, old->start, (size_t)(close->start + 1 - old->start), "%s",
                  bounds);
    } else {
        for (old = kernel->name; token_is(old - 1, "::");)
            old -= 2;
        edits_add(&changes->edits, old->start, 0, "%s ", bounds);
    }
    note_line(changes, old);
    FORMAT(changes->told.change, "write %s", bounds);
}

static const token *end_of_statement(const token *first)
{
    while (first->kind != TOKEN_END && !token_is_any(first, "; {"))
        first = token_is(first, "(") ? token_after_group(first) : first + 1;
    return token_is(first, "{") ? token_after_group(first) : first;
}

static const token *pragma_before(const source_slice *slice, const token *loop)
{
    FOR_EACH (const token, directive, slice->tokens.directives) {
        if (directive->start > loop[-1].start && directive->start < loop->start &&
            memmem(directive->start, directive->length, "unroll", strlen("unroll")))
            return directive;
    }
    return NULL;
}

static void unroll_loop(fix_changes *changes, const token *loop, const char *words)
{
    const token *old = pragma_before(&changes->catalogue->slice, loop);
    const char *indent = loop->start;
    while (indent[-1] == ' ' || indent[-1] == '\t')
        indent--;
    if (old) {
        /* The author's own choice stands, unless it forbids unrolling. */
        token word = {0};
        while (token_next_word(old, &word) && !token_is(&word, "1")) {
        }
        if (word.length == 0)
            return;
        edits_add(&changes->edits, old->start, (size_t)(word.start + 1 - old->start), "#pragma %s",
                  words);
    } else if (indent[-1] == '\n') {
        edits_add(&changes->edits, indent, 0, "#pragma %s%s", words,
                  edits_line_end(&changes->edits));
    } else {
        edits_add(&changes->edits, loop->start, 0, "_Pragma(\"%s\") ", words);
    }
    note_line(changes, loop);
}

unsigned propose_unrolling(fix_catalogue *catalogue)
{
    (void)catalogue;
    return COUNT_OF(unroll_factors);
}

void unroll_loops(fix_changes *changes)
{
    int factor = unroll_factors[changes->chosen.forms[FIX_UNROLL] - 1];
    char words[32] = "unroll";
    if (factor > 0)
        FORMAT(words, "unroll %d", factor);
    for (const token *word = code_start(changes); word->kind != TOKEN_END; word++)
        if (word->is_kept && token_is(word, "for") &&
            !tokens_contain(word + 1, end_of_statement(word), "for while"))
            unroll_loop(changes, word, words);
    FORMAT(changes->told.change, "write #pragma %s", words);
}

/* A job with arrays of doubles means its doubles. */
unsigned propose_narrowing(fix_catalogue *catalogue)
{
    const job_layout *layout = &catalogue->work->layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].type == WW_TYPE_FLOAT64)
            return 0;
    return 1;
}

static bool line_names_double(const token *word)
{
    const token *first = word;
    while (first[-1].kind != TOKEN_END && first[-1].line == word->line)
        first--;
    return tokens_contain(first, word, "double");
}

static void narrow_literal(fix_changes *changes, const token *word, int line)
{
    bool is_constant = token_is_any(word, "M_PI* M_E M_LN* M_LOG* M_SQRT* M_1_PI M_2_PI");
    if (!is_constant && !token_is_double_literal(word))
        return;
    if (is_constant)
        edits_add(&changes->edits, word->start, 0, "(float)");
    else
        edits_add(&changes->edits, word->start + word->length, 0, "f");
    if (changes->told.line == 0)
        FORMAT(changes->told.change, "write %s%.*s%s", is_constant ? "(float)" : "",
               (int)word->length, word->start, is_constant ? "" : "f");
    else if (!string_ends(changes->told.change, "like"))
        string_format(changes->told.change + strlen(changes->told.change), 16, " and the like");
    note_line(changes, &(token){.line = line});
}

static void narrow_macro(fix_changes *changes, const token *directive)
{
    token macro;
    byte_span body;
    if (!token_read_define(directive, &macro, &body))
        return;
    char name[NAME_BYTES];
    FORMAT(name, "%.*s", (int)macro.length, macro.start);
    /* Host code and other kernels must keep their precision, and no trial would show its loss. */
    for (const token *use = code_start(changes); use->kind != TOKEN_END; use++)
        if (!use->is_kept && token_is(use, name))
            return;
    token_list tokens = {0};
    if (slice_find(&changes->catalogue->slice, name) && tokens_read(body, "", &tokens) == WW_OK)
        for (size_t i = 0; i < tokens.code.count; i++)
            narrow_literal(changes, &tokens.code.items[i], directive->line);
    tokens_free(&tokens);
}

void narrow_literals(fix_changes *changes)
{
    for (const token *word = code_start(changes); word->kind != TOKEN_END; word++)
        if (word->is_kept && !line_names_double(word))
            narrow_literal(changes, word, word->line);
    const token_array *directives = &changes->catalogue->slice.tokens.directives;
    for (size_t i = 0; i < directives->count; i++)
        narrow_macro(changes, &directives->items[i]);
}

void narrow_functions(fix_changes *changes)
{
    for (const token *word = code_start(changes); word->kind != TOKEN_END; word++) {
        if (!word->is_kept || !token_is(word + 1, "(") || token_is_any(word - 1, ". -> ::") ||
            line_names_double(word) ||
            !token_is_any(word,
                          "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 expm1 log "
                          "log2 log10 log1p pow sqrt rsqrt cbrt hypot erf erfc fmod fmin fmax"))
            continue;
        edits_add(&changes->edits, word->start + word->length, 0, "f");
        if (changes->told.line == 0)
            FORMAT(changes->told.change, "write %.*sf and the like", (int)word->length,
                   word->start);
        note_line(changes, word);
    }
}
