/* The fixes that edit a few tokens of the source. */
#include "advice/fix_edits.h"

#include "advice/rules.h"

/* 0 stands for a bare pragma, which unrolls a loop of known length fully. */
static const int unroll_factors[] = {0, 4, 16};

static void note_line(fix_changes *changes, int line)
{
    if (changes->telling->line == 0)
        changes->telling->line = line;
}

static const token *code_start(const fix_changes *changes)
{
    return changes->slice->tokens.code.items + 1;
}

unsigned propose_restrict(fix_catalogue *catalogue)
{
    return launch_has_distinct_arrays(&catalogue->work->layout.launches[0]);
}

void add_restrict(fix_changes *changes)
{
    const item *kernel = changes->slice->entry;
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
        note_line(changes, word->line);
    }
    FORMAT(changes->telling->change, "add __restrict__ (arrays must not overlap)");
}

/* The first form has no demand, which lifts one that causes spills. Each later one asks for another
 * quarter of the threads that a multiprocessor can hold. */
unsigned propose_bounds(fix_catalogue *catalogue)
{
    (void)catalogue;
    return 1 + 4;
}

static int resident_threads(const fix_catalogue *catalogue, unsigned form)
{
    return catalogue->device->multiprocessor_threads * (int)(form - 1) / 4;
}

bool bounds_suit_registers(const fix_catalogue *catalogue, unsigned form, int registers)
{
    return form == 1 || resident_threads(catalogue, form) * registers > REGISTER_FILE;
}

/* With their brackets. Empty if the kernel has none. */
static token_range find_bounds(const item *kernel)
{
    for (const token *word = kernel->first; word < kernel->parameters; word++)
        if (token_is_any(word, "__launch_bounds__ __maxnreg__"))
            return (token_range){word, token_after_group(word + 1)};
    return (token_range){0};
}

static bool has_bounds_of_rewrite(const fix_changes *changes)
{
    token_range own = find_bounds(changes->slice->entry);
    token_range given = find_bounds(changes->catalogue->slice.entry);
    bool is_same = own.end - own.first == given.end - given.first;
    for (; is_same && own.first < own.end; own.first++, given.first++)
        is_same = token_compare(own.first, given.first) == 0;
    return !is_same;
}

void set_bounds(fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    const item *kernel = changes->slice->entry;
    if (has_bounds_of_rewrite(changes))
        return;
    size_t threads = shape_block_threads(&changes->shape);
    if (catalogue->has_own_launch || combination_has_rewrite(changes->chosen))
        threads = larger(threads, shape_block_threads(&catalogue->work->layout.launches[0].shape));
    size_t blocks = (size_t)resident_threads(catalogue, changes->chosen.forms[FIX_BOUNDS]) /
                    round_up(threads, WARP_THREADS);
    char bounds[64];
    FORMAT(bounds, "__launch_bounds__(%zu, %zu)", threads, larger(blocks, 1));

    token_range old = find_bounds(kernel);
    if (old.first) {
        edits_add(&changes->edits, old.first->start,
                  (size_t)(old.end[-1].start + 1 - old.first->start), "%s", bounds);
    } else {
        for (old.first = kernel->name; token_is(old.first - 1, "::");)
            old.first -= 2;
        edits_add(&changes->edits, old.first->start, 0, "%s ", bounds);
    }
    note_line(changes, old.first->line);
    FORMAT(changes->telling->change, "write %s", bounds);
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
    const token *old = pragma_before(changes->slice, loop);
    const char *indent = loop->start;
    while (indent[-1] == ' ' || indent[-1] == '\t')
        indent--;
    if (old) {
        /* The author's own choice stands, unless it forbids unrolling. A rewrite's always does. */
        token word = {0};
        while (token_next_word(old, &word) && !token_is(&word, "1")) {
        }
        if (word.length == 0 || combination_has_rewrite(changes->chosen))
            return;
        edits_add(&changes->edits, old->start, (size_t)(word.start + 1 - old->start), "#pragma %s",
                  words);
    } else if (indent[-1] == '\n') {
        edits_add(&changes->edits, indent, 0, "#pragma %s%s", words,
                  edits_line_end(&changes->edits));
    } else {
        edits_add(&changes->edits, loop->start, 0, "_Pragma(\"%s\") ", words);
    }
    note_line(changes, loop->line);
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
    FORMAT(changes->telling->change, "write #pragma %s", words);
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
    if (changes->telling->line == 0)
        FORMAT(changes->telling->change, "write %s%.*s%s", is_constant ? "(float)" : "",
               (int)word->length, word->start, is_constant ? "" : "f");
    else if (!string_ends(changes->telling->change, "like"))
        string_format(changes->telling->change + strlen(changes->telling->change), 16,
                      " and the like");
    note_line(changes, line);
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
    if (slice_find(changes->slice, name) && tokens_read(body, "", &tokens) == WW_OK)
        for (size_t i = 0; i < tokens.code.count; i++)
            narrow_literal(changes, &tokens.code.items[i], directive->line);
    tokens_free(&tokens);
}

void narrow_literals(fix_changes *changes)
{
    for (const token *word = code_start(changes); word->kind != TOKEN_END; word++)
        if (word->is_kept && !line_names_double(word))
            narrow_literal(changes, word, word->line);
    FOR_EACH (const token, directive, changes->slice->tokens.directives)
        narrow_macro(changes, directive);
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
        if (changes->telling->line == 0)
            FORMAT(changes->telling->change, "write %.*sf and the like", (int)word->length,
                   word->start);
        note_line(changes, word->line);
    }
}
