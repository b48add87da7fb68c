/* The fixes, their table, and applying a combination of its rows. */
#include "advice/fixes.h"

#include "advice/rules.h"
#include "job/import/compiled.h"

/* Other launch shapes that could do the same work. Whether they do is seen from the output. */
static const uint32_t flat_blocks[][2] = {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}};
static const uint32_t tiled_blocks[][2] = {{8, 8},  {16, 16}, {32, 4}, {32, 8},
                                           {8, 32}, {4, 32},  {128, 1}};

/* Shared memory that was sized for the given block would overflow, and perhaps without a trace. */
static bool may_grow(const fix_catalogue *catalogue)
{
    const kernel_traits *traits = &catalogue->work->images[0]->signature.traits;
    const setting *shared = catalogue->options->launch.shared;
    return !traits->uses_static_shared &&
           (!traits->uses_dynamic_shared ||
            (shared && span_has_word(string_span(shared->value), "block")));
}

/* At the same number of threads in each dimension, rounded up to whole blocks. */
static bool reshape(const fix_catalogue *catalogue, const uint32_t block[2], launch_shape *shape)
{
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    *shape = *given;
    for (int axis = 0; axis < 2; axis++) {
        uint64_t threads = (uint64_t)given->grid[axis] * given->block[axis];
        uint64_t blocks = divide_up(threads, block[axis]);
        if (blocks > (uint64_t)catalogue->device->max_grid[axis] || block[axis] >= 2 * threads ||
            (block[axis] > given->block[axis] && !may_grow(catalogue)))
            return false;
        shape->block[axis] = block[axis];
        shape->grid[axis] = (uint32_t)blocks;
    }
    int bound = catalogue->work->images[0]->signature.max_block_threads;
    return memcmp(shape->block, given->block, sizeof given->block) != 0 &&
           shape_block_threads(shape) <=
               (uint64_t)(bound ? bound : catalogue->device->max_block_threads);
}

static unsigned propose_shapes(fix_catalogue *catalogue)
{
    launch_shape *shapes = catalogue->shapes;
    const kernel_traits *traits = &catalogue->work->images[0]->signature.traits;
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    bool is_tiled = given->block[1] > 1 || given->grid[1] > 1;
    unsigned count = 0;
    /* A kernel that never asks for its block's size has assumed one. */
    if (traits->reads_block_size) {
        size_t block_count = is_tiled ? COUNT_OF(tiled_blocks) : COUNT_OF(flat_blocks);
        for (size_t i = 0; i < block_count; i++)
            count +=
                reshape(catalogue, is_tiled ? tiled_blocks[i] : flat_blocks[i], &shapes[count]);
    }
    /* One that asks for the grid's size may stride over it, and so suit a larger one. */
    for (uint32_t each = 4; traits->reads_grid_size && !is_tiled && each <= 32; each *= 8) {
        shapes[count] = *given;
        shapes[count].grid[0] = each * (uint32_t)catalogue->device->multiprocessors;
        uint32_t usual = default_block_threads(&catalogue->work->images[0]->signature);
        if (traits->reads_block_size && may_grow(catalogue) && given->block[0] < usual)
            shapes[count].block[0] = usual;
        count += shapes[count].grid[0] > 2 * (uint64_t)given->grid[0];
    }
    return count;
}

static void write_extents(const uint32_t extents[3], text *words)
{
    for (int axis = 0; axis < (extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1); axis++)
        text_printf(words, "%s%u", axis ? "," : "", extents[axis]);
}

static ww_status change_shape(fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    const launch_shape *shape = &changes->shape;
    text launch = {0};
    write_extents(shape->grid, &launch);
    text_add(&launch, " x ");
    write_extents(shape->block, &launch);
    FORMAT(changes->told.change, "launch %s", text_string(&launch));
    text_free(&launch);

    WW_TRY(request_add_extents(&changes->options, OPTION_BLOCK, shape->block));
    /* A grid that follows the length should go on doing so. */
    bool has_more_threads = shape->block[0] == catalogue->work->layout.launches[0].shape.block[0];
    if (has_more_threads || catalogue->options->launch.grid)
        return request_add_extents(&changes->options, OPTION_GRID, shape->grid);
    return WW_OK;
}

/* 0 stands for a bare pragma, which unrolls a loop of known length fully. */
static const int unroll_factors[] = {0, 4, 16};

static void note_line(fix_changes *changes, int line)
{
    if (changes->told.line == 0)
        changes->told.line = line;
}

static const token *code_start(const fix_changes *changes)
{
    return changes->catalogue->slice.tokens.code.items + 1;
}

static unsigned propose_restrict(fix_catalogue *catalogue)
{
    return launch_has_distinct_arrays(&catalogue->work->layout.launches[0]);
}

static void add_restrict(fix_changes *changes)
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
        note_line(changes, word->line);
    }
    FORMAT(changes->told.change, "add __restrict__ (arrays must not overlap)");
}

/* First with no demand, which lifts one that causes spills; then with each that needs fewer
 * registers than the kernel has now. */
static unsigned propose_bounds(fix_catalogue *catalogue)
{
    unsigned count = 1;
    for (int quarters = 1; quarters <= 4; quarters++) {
        int threads = catalogue->device->multiprocessor_threads * quarters / 4;
        if (threads * catalogue->registers > REGISTER_FILE)
            catalogue->resident_threads[count++] = threads;
    }
    return count;
}

static void set_bounds(fix_changes *changes)
{
    const item *kernel = changes->catalogue->slice.entry;
    int threads = (int)shape_block_threads(&changes->shape);
    if (changes->catalogue->has_own_launch)
        threads =
            (int)larger((size_t)threads,
                        shape_block_threads(&changes->catalogue->work->layout.launches[0].shape));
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
    note_line(changes, old->line);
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
    note_line(changes, loop->line);
}

static unsigned propose_unrolling(fix_catalogue *catalogue)
{
    (void)catalogue;
    return COUNT_OF(unroll_factors);
}

static void unroll_loops(fix_changes *changes)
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
static unsigned propose_narrowing(fix_catalogue *catalogue)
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
    if (slice_find(&changes->catalogue->slice, name) && tokens_read(body, "", &tokens) == WW_OK)
        for (size_t i = 0; i < tokens.code.count; i++)
            narrow_literal(changes, &tokens.code.items[i], directive->line);
    tokens_free(&tokens);
}

static void narrow_literals(fix_changes *changes)
{
    for (const token *word = code_start(changes); word->kind != TOKEN_END; word++)
        if (word->is_kept && !line_names_double(word))
            narrow_literal(changes, word, word->line);
    FOR_EACH (const token, directive, changes->catalogue->slice.tokens.directives)
        narrow_macro(changes, directive);
}

static void narrow_functions(fix_changes *changes)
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
        note_line(changes, word->line);
    }
}

static unsigned propose_fast_math(fix_catalogue *catalogue)
{
    return !path_is_compiled(catalogue->source.path) && !catalogue->options->fast_math;
}

static ww_status add_fast_math(fix_changes *changes)
{
    FORMAT(changes->told.change, "--fast-math");
    return request_add(&changes->options, OPTION_FAST_MATH, "");
}

const fix_info fix_table[FIX_COUNT] = {
    [FIX_SHAPE] = {"shape", "tiny-block partial-warp tiny-grid",
                   "another launch shape suits the GPU better", FIX_KEEPS_BYTES, true,
                   propose_shapes, NULL, change_shape},
    [FIX_RESTRICT] = {"restrict", "memory-in-loop", "the compiler must assume that arrays overlap",
                      FIX_KEEPS_BYTES, false, propose_restrict, add_restrict, NULL},
    [FIX_BOUNDS] = {"launch-bounds", "register-spill low-occupancy",
                    "another number of registers suits it better", FIX_KEEPS_BYTES, true,
                    propose_bounds, set_bounds, NULL},
    [FIX_UNROLL] = {"unroll", "local-array", "the loop does little in each step", FIX_KEEPS_BYTES,
                    true, propose_unrolling, unroll_loops, NULL},
    [FIX_LITERALS] = {"float-literals", "double-in-float", "a literal is a double", FIX_ROUNDS,
                      false, propose_narrowing, narrow_literals, NULL},
    [FIX_FUNCTIONS] = {"float-functions", "double-in-float", "a maths function works on doubles",
                       FIX_ROUNDS, false, propose_narrowing, narrow_functions, NULL},
    [FIX_FAST_MATH] = {"fast-math", "", "division and maths functions are exact, and slow",
                       FIX_APPROXIMATES, false, propose_fast_math, NULL, add_fast_math},
};

static fix_changes start_changes(const fix_catalogue *catalogue, combination chosen)
{
    unsigned form = chosen.forms[FIX_SHAPE];
    return (fix_changes){.catalogue = catalogue,
                         .chosen = chosen,
                         .shape = form ? catalogue->shapes[form - 1]
                                       : catalogue->work->layout.launches[0].shape,
                         .edits = {.source = catalogue->source.contents}};
}

static ww_status make_fix(const fix_info *row, fix_changes *changes)
{
    changes->told = (fix_description){0};
    if (row->edit)
        row->edit(changes);
    return row->add_options ? row->add_options(changes) : WW_OK;
}

ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, fix_changes *changes)
{
    *changes = start_changes(catalogue, chosen);
    for (fix which = 0; which < FIX_COUNT; which++)
        if (chosen.forms[which])
            WW_TRY(make_fix(&fix_table[which], changes));
    return WW_OK;
}

void fix_changes_free(fix_changes *changes)
{
    edits_free(&changes->edits);
    request_free(&changes->options);
}

fix_description fixes_describe(const fix_catalogue *catalogue, combination chosen, fix which)
{
    fix_changes changes = start_changes(catalogue, chosen);
    make_fix(&fix_table[which], &changes);
    fix_changes_free(&changes);
    return changes.told;
}

static void slice_kernel(fix_catalogue *catalogue)
{
    source_input original = catalogue->source;
    original.is_as_is = true;
    /* Only the name as given tells overloads apart. */
    if (!original.name || !strchr(original.name, '('))
        original.name = catalogue->work->images[0]->signature.name;
    if (slice_create(&original, NOMINAL_ARCHITECTURE, &catalogue->slice) != WW_OK)
        catalogue->slice.entry = NULL;
}

void fixes_find(fix_catalogue *catalogue)
{
    if (!path_is_compiled(catalogue->source.path))
        slice_kernel(catalogue);
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination alone = {0};
        alone.forms[which] = 1;
        catalogue->form_counts[which] = fix_table[which].propose(catalogue);
        if (fix_table[which].edit &&
            (!catalogue->slice.entry || fixes_describe(catalogue, alone, which).line == 0))
            catalogue->form_counts[which] = 0;
    }
}

void fixes_free(fix_catalogue *catalogue)
{
    slice_free(&catalogue->slice);
}
