/* Fixes: the changes to a job's source and words that might make it faster. */
#include "advice/fixes.h"

#include "advice/rules.h"
#include "job/import/compiled.h"

#include <string.h>

enum { REGISTER_FILE = 65536 };

/* 0 stands for a bare pragma, which unrolls a loop of known length fully. */
static const int unroll_factors[] = {0, 4, 16};

/* One fix being made: where its edits go, and what to tell the user. */
typedef struct making {
    const fix_catalogue *catalogue;
    combination chosen;
    edit_list *edits;
    fix_description told;
} making;

static void note_line(making *work, const token *place)
{
    if (work->told.line == 0)
        work->told.line = place->line;
}

static const token *code_start(const making *work)
{
    return work->catalogue->slice.tokens.code.items + 1;
}

static launch_shape chosen_shape(const fix_catalogue *catalogue, combination chosen)
{
    unsigned form = chosen.forms[FIX_SHAPE];
    return form ? catalogue->shapes[form - 1] : catalogue->target.work->layout.launches[0].shape;
}

static void write_extents(const uint32_t extents[3], text *words)
{
    for (int axis = 0; axis < (extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1); axis++)
        text_printf(words, "%s%u", axis ? "," : "", extents[axis]);
}

static void change_shape(making *work)
{
    launch_shape shape = chosen_shape(work->catalogue, work->chosen);
    text launch = {0};
    write_extents(shape.grid, &launch);
    text_add(&launch, " x ");
    write_extents(shape.block, &launch);
    FORMAT(work->told.change, "launch %s", text_string(&launch));
    text_free(&launch);
}

static void add_restrict(making *work)
{
    const item *kernel = work->catalogue->slice.entry;
    const kernel_signature *signature = &work->catalogue->target.work->images[0]->signature;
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
        edits_add(work->edits, word->start, length, "%s__restrict__ %s", is_array ? "*" : "", name);
        note_line(work, word);
    }
    FORMAT(work->told.change, "add __restrict__ (arrays must not overlap)");
}

static void set_bounds(making *work)
{
    const item *kernel = work->catalogue->slice.entry;
    launch_shape shape = chosen_shape(work->catalogue, work->chosen);
    int threads = (int)shape_block_threads(&shape);
    int blocks = work->catalogue->resident_threads[work->chosen.forms[FIX_BOUNDS] - 1] /
                 (int)round_up((size_t)threads, WARP_THREADS);
    char bounds[64];
    FORMAT(bounds, "__launch_bounds__(%d, %d)", threads, blocks > 1 ? blocks : 1);

    const token *old = kernel->first;
    while (old < kernel->parameters && !token_is_any(old, "__launch_bounds__ __maxnreg__"))
        old++;
    if (old < kernel->parameters) {
        const token *close = token_after_group(old + 1) - 1;
        edits_add(work->edits, old->start, (size_t)(close->start + 1 - old->start), "%s", bounds);
    } else {
        for (old = kernel->name; token_is(old - 1, "::");)
            old -= 2;
        edits_add(work->edits, old->start, 0, "%s ", bounds);
    }
    note_line(work, old);
    FORMAT(work->told.change, "write %s", bounds);
}

static const token *end_of_statement(const token *first)
{
    while (first->kind != TOKEN_END && !token_is_any(first, "; {"))
        first = token_is(first, "(") ? token_after_group(first) : first + 1;
    return token_is(first, "{") ? token_after_group(first) : first;
}

static const token *pragma_before(const source_slice *slice, const token *loop)
{
    for (size_t i = 0; i < slice->tokens.directives.count; i++) {
        const token *directive = &slice->tokens.directives.items[i];
        if (directive->start > loop[-1].start && directive->start < loop->start &&
            memmem(directive->start, directive->length, "unroll", strlen("unroll")))
            return directive;
    }
    return NULL;
}

static void unroll_loop(making *work, const token *loop, const char *words)
{
    const token *old = pragma_before(&work->catalogue->slice, loop);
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
        edits_add(work->edits, old->start, (size_t)(word.start + 1 - old->start), "#pragma %s",
                  words);
    } else if (indent[-1] == '\n') {
        edits_add(work->edits, indent, 0, "#pragma %s%s", words, edits_line_end(work->edits));
    } else {
        edits_add(work->edits, loop->start, 0, "_Pragma(\"%s\") ", words);
    }
    note_line(work, loop);
}

static void unroll(making *work)
{
    int factor = unroll_factors[work->chosen.forms[FIX_UNROLL] - 1];
    char words[32] = "unroll";
    if (factor > 0)
        FORMAT(words, "unroll %d", factor);
    for (const token *word = code_start(work); word->kind != TOKEN_END; word++)
        if (word->is_kept && token_is(word, "for") &&
            !tokens_contain(word + 1, end_of_statement(word), "for while"))
            unroll_loop(work, word, words);
    FORMAT(work->told.change, "write #pragma %s", words);
}

static bool line_names_double(const token *word)
{
    const token *first = word;
    while (first[-1].kind != TOKEN_END && first[-1].line == word->line)
        first--;
    return tokens_contain(first, word, "double");
}

static void narrow_literal(making *work, const token *word, int line)
{
    bool is_constant = token_is_any(word, "M_PI* M_E M_LN* M_LOG* M_SQRT* M_1_PI M_2_PI");
    if (!is_constant && !token_is_double_literal(word))
        return;
    if (is_constant)
        edits_add(work->edits, word->start, 0, "(float)");
    else
        edits_add(work->edits, word->start + word->length, 0, "f");
    if (work->told.line == 0)
        FORMAT(work->told.change, "write %s%.*s%s", is_constant ? "(float)" : "", (int)word->length,
               word->start, is_constant ? "" : "f");
    else if (!string_ends(work->told.change, "like"))
        string_format(work->told.change + strlen(work->told.change), 16, " and the like");
    note_line(work, &(token){.line = line});
}

static void narrow_macro(making *work, const token *directive)
{
    token macro;
    byte_span body;
    if (!token_read_define(directive, &macro, &body))
        return;
    char name[NAME_BYTES];
    FORMAT(name, "%.*s", (int)macro.length, macro.start);
    /* Host code and other kernels must keep their precision, and no trial would show its loss. */
    for (const token *use = code_start(work); use->kind != TOKEN_END; use++)
        if (!use->is_kept && token_is(use, name))
            return;
    token_list tokens = {0};
    if (slice_find(&work->catalogue->slice, name) && tokens_read(body, "", &tokens) == WW_OK)
        for (size_t i = 0; i < tokens.code.count; i++)
            narrow_literal(work, &tokens.code.items[i], directive->line);
    tokens_free(&tokens);
}

static void narrow_literals(making *work)
{
    for (const token *word = code_start(work); word->kind != TOKEN_END; word++)
        if (word->is_kept && !line_names_double(word))
            narrow_literal(work, word, word->line);
    const token_array *directives = &work->catalogue->slice.tokens.directives;
    for (size_t i = 0; i < directives->count; i++)
        narrow_macro(work, &directives->items[i]);
}

static void narrow_functions(making *work)
{
    for (const token *word = code_start(work); word->kind != TOKEN_END; word++) {
        if (!word->is_kept || !token_is(word + 1, "(") || token_is_any(word - 1, ". -> ::") ||
            line_names_double(word) ||
            !token_is_any(word,
                          "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 expm1 log "
                          "log2 log10 log1p pow sqrt rsqrt cbrt hypot erf erfc fmod fmin fmax"))
            continue;
        edits_add(work->edits, word->start + word->length, 0, "f");
        if (work->told.line == 0)
            FORMAT(work->told.change, "write %.*sf and the like", (int)word->length, word->start);
        note_line(work, word);
    }
}

static void use_fast_math(making *work)
{
    FORMAT(work->told.change, "--fast-math");
}

static const struct {
    void (*make)(making *work);
    bool edits_source;
    fix_description told;
} table[FIX_COUNT] = {
    [FIX_SHAPE] = {change_shape,
                   false,
                   {"shape", "tiny-block partial-warp tiny-grid",
                    "another launch shape suits the GPU better", "", 0}},
    [FIX_RESTRICT] = {add_restrict,
                      true,
                      {"restrict", "memory-in-loop", "the compiler must assume that arrays overlap",
                       "", 0}},
    [FIX_BOUNDS] = {set_bounds,
                    true,
                    {"launch-bounds", "register-spill low-occupancy",
                     "another number of registers suits it better", "", 0}},
    [FIX_UNROLL] = {unroll,
                    true,
                    {"unroll", "local-array", "the loop does little in each step", "", 0}},
    [FIX_LITERALS] = {narrow_literals,
                      true,
                      {"float-literals", "double-in-float", "a literal is a double", "", 0}},
    [FIX_FUNCTIONS] = {narrow_functions,
                       true,
                       {"float-functions", "double-in-float", "a maths function works on doubles",
                        "", 0}},
    [FIX_FAST_MATH] = {use_fast_math,
                       false,
                       {"fast-math", "", "division and maths functions are exact, and slow", "",
                        0}},
};

static fix_description make(const fix_catalogue *catalogue, combination chosen, fix which,
                            edit_list *edits)
{
    making work = {catalogue, chosen, edits, table[which].told};
    table[which].make(&work);
    return work.told;
}

fix_description fixes_describe(const fix_catalogue *catalogue, combination chosen, fix which)
{
    edit_list edits = {.source = catalogue->target.source.contents};
    fix_description told = make(catalogue, chosen, which, &edits);
    edits_free(&edits);
    return told;
}

static ww_status add_extents(option which, const uint32_t extents[3], settings *extra)
{
    text words = {0};
    write_extents(extents, &words);
    ww_status status = settings_add(extra, which, text_string(&words), false);
    text_free(&words);
    return status;
}

ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, edit_list *edits,
                      settings *extra)
{
    for (fix which = 0; which < FIX_COUNT; which++)
        if (chosen.forms[which])
            make(catalogue, chosen, which, edits);
    if (chosen.forms[FIX_SHAPE]) {
        launch_shape shape = chosen_shape(catalogue, chosen);
        WW_TRY(add_extents(OPTION_BLOCK, shape.block, extra));
        /* A grid that follows the length should go on doing so. */
        bool has_more_threads =
            shape.block[0] == catalogue->target.work->layout.launches[0].shape.block[0];
        if (has_more_threads || settings_find(catalogue->target.words, OPTION_GRID))
            WW_TRY(add_extents(OPTION_GRID, shape.grid, extra));
    }
    return chosen.forms[FIX_FAST_MATH] ? settings_add(extra, OPTION_FAST_MATH, "", false) : WW_OK;
}

/* First with no demand, which lifts one that causes spills; then with each that needs fewer
 * registers than the kernel has now. */
static unsigned propose_bounds(fix_catalogue *catalogue)
{
    const fix_target *target = &catalogue->target;
    unsigned count = 1;
    for (int quarters = 1; quarters <= 4; quarters++) {
        int threads = target->device->multiprocessor_threads * quarters / 4;
        if (threads * target->registers > REGISTER_FILE)
            catalogue->resident_threads[count++] = threads;
    }
    return count;
}

static bool has_arrays_of(const job_layout *layout, ww_type type)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].type == type)
            return true;
    return false;
}

void fixes_find(fix_target target, fix_catalogue *catalogue)
{
    *catalogue = (fix_catalogue){.target = target};
    const job_layout *layout = &target.work->layout;
    bool is_single = !has_arrays_of(layout, WW_TYPE_FLOAT64);
    unsigned *counts = catalogue->form_counts;
    counts[FIX_SHAPE] = shapes_propose(&target, catalogue->shapes);
    if (path_is_compiled(target.source.path))
        return;
    counts[FIX_RESTRICT] = launch_has_distinct_arrays(&layout->launches[0]);
    counts[FIX_BOUNDS] = propose_bounds(catalogue);
    counts[FIX_UNROLL] = COUNT_OF(unroll_factors);
    counts[FIX_LITERALS] = counts[FIX_FUNCTIONS] = is_single;
    counts[FIX_FAST_MATH] = !settings_find(target.words, OPTION_FAST_MATH);

    source_input original = target.source;
    original.is_as_is = true;
    /* Only the name as given tells overloads apart. */
    if (!original.name || !strchr(original.name, '('))
        original.name = target.work->images[0]->signature.name;
    if (slice_create(&original, NOMINAL_ARCHITECTURE, &catalogue->slice) != WW_OK)
        catalogue->slice.entry = NULL;
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination alone = combination_with((combination){0}, which, 1);
        if (table[which].edits_source &&
            (!catalogue->slice.entry || fixes_describe(catalogue, alone, which).line == 0))
            counts[which] = 0;
    }
}

void fixes_free(fix_catalogue *catalogue)
{
    slice_free(&catalogue->slice);
}
