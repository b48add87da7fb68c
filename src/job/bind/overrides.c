/* --set NAME=VALUE, which is also how a tuned or swept name takes effect. */
#include "job/bind/overrides.h"

#include "job/import/compiled.h"
#include "options/expression.h"
#include "source/edits.h"
#include "source/repair.h"
#include "source/signature/from_tokens.h"

typedef struct translation {
    const command_request *options;
    command_request *extra;
    source_slice slice;         /* made without the names, so that they are still words in it */
    string_list argument_names; /* the parameters and variables of every launch */
    text later_kernels;         /* the names of those after the first */
    bool is_compiled;
    token_list original;
    edit_list edits;
} translation;

/* The other dimensions stay as they were written. */
static ww_status set_extent(translation *state, option which, int axis, const char *value)
{
    const asked_launch *set = &state->extra->launch;
    const asked_launch *given = &state->options->launch;
    const setting *current = which == OPTION_BLOCK ? set->block : set->grid;
    if (!current)
        current = which == OPTION_BLOCK ? given->block : given->grid;
    byte_span rest = current ? string_span(current->value) : (byte_span){0};
    text extents = {0};
    for (int i = 0; i <= axis || rest.data; i++) {
        byte_span extent = rest.data ? span_take_expression(&rest) : string_span("1");
        if (i == axis)
            extent = string_span(value);
        text_printf(&extents, "%s%.*s", i ? "," : "", (int)extent.size, (const char *)extent.data);
    }
    return request_add_text(state->extra, (setting){.which = which}, &extents);
}

/* Names the kernel with the set value in place of the name among its template arguments. */
static ww_status set_template_argument(const char *kernel, const setting *set,
                                       command_request *asked)
{
    edit_list edits = {.source = string_span(kernel)};
    token whole = {.start = kernel + strcspn(kernel, "<")};
    whole.length = strlen(whole.start);
    for (token word = {0}; token_next_word(&whole, &word);)
        if (token_is(&word, set->name))
            edits_add(&edits, word.start, word.length, "%s", set->assigned);
    text named = {0};
    named.failed = edits_apply(&edits, &named) != WW_OK;
    edits_free(&edits);
    return request_add_text(asked, (setting){.which = OPTION_KERNEL}, &named);
}

ww_status overrides_name_later_kernels(command_request *options)
{
    for (const setting *then = options->later_launches; then; then = then->next)
        for (const setting *set = options->sets; set && then->later; set = set->next)
            WW_TRY(set_template_argument(then->later->launch.kernel, set, then->later));
    return WW_OK;
}

/* What follows `#define NAME`; NULL for any other directive. */
static byte_span definition_of(const token *directive, const char *name)
{
    token macro;
    byte_span body;
    return token_read_define(directive, &macro, &body) && token_is(&macro, name) ? body
                                                                                 : (byte_span){0};
}

static void replace_defines(translation *state, const char *name, const char *value)
{
    for (size_t i = 0; i < state->original.directives.count; i++) {
        const token *directive = &state->original.directives.items[i];
        byte_span defined = definition_of(directive, name);
        if (!defined.data)
            continue;
        const char *body = defined.data;
        size_t length = defined.size;
        edits_add(&state->edits, body, length, " %s", value);
        /* Keep the line numbers of a definition that was continued. */
        for (size_t j = 0; j < length; j++)
            if (body[j] == '\n')
                edits_add(&state->edits, body + length, 0, "\n");
    }
}

static bool is_constant_declaration(const token *name)
{
    if (!token_is(name + 1, "=") || token_is(name + 2, "=") ||
        (name[-1].kind != TOKEN_WORD && !token_is_any(name - 1, ", {")))
        return false;
    const token *first = name - 1;
    while (first->kind != TOKEN_END && !token_is_any(first, "; } ( <") &&
           !(token_is(first, "{") && !tokens_contain(first - 2, first, "enum")))
        first--;
    return !token_is_any(first, "( <") && tokens_contain(first, name, "const constexpr enum");
}

/* The initialiser of the constant of that name that stands in the fewest braces, or NULL. */
static byte_span outermost_initialiser(const token_list *tokens, const char *name)
{
    byte_span found = {0};
    int found_depth = INT_MAX;
    int depth = 0;
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++) {
        depth += token_is(word, "{") - token_is(word, "}");
        if (depth >= found_depth || !token_is(word, name) || !is_constant_declaration(word))
            continue;
        const token *end = word + 2;
        while (end->kind != TOKEN_END && !token_is_any(end, "; , }"))
            end = token_is_any(end, "( [ {") ? token_after_group(end) : end + 1;
        found = (byte_span){word[2].start, (size_t)(end->start - word[2].start)};
        found_depth = depth;
    }
    return found;
}

static bool is_template_parameter(const token_list *tokens, const char *name)
{
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++) {
        if (!token_is(word, "template") || !token_is(word + 1, "<"))
            continue;
        const token *end = token_after_group(word + 1);
        for (; word + 1 < end; word++)
            if (word->kind == TOKEN_WORD && token_is(word + 1, name))
                return true;
    }
    return false;
}

void overrides_find_own_value(byte_span source, const char *name, text *value)
{
    token_list tokens;
    if (tokens_read_repaired(source, "", &tokens) == WW_OK) {
        byte_span found = outermost_initialiser(&tokens, name);
        for (size_t i = 0; !found.data && i < tokens.directives.count; i++)
            found = definition_of(&tokens.directives.items[i], name);
        /* Through the tokens, which leaves out comments and line ends. */
        token_list parts;
        if (tokens_read(found, "", &parts) == WW_OK) {
            const token *first = parts.code.items + 1;
            const token *last = parts.code.items + parts.code.count - 2;
            if (first <= last)
                text_append(value, first->start,
                            (size_t)(last->start + last->length - first->start));
        }
        tokens_free(&parts);
    }
    tokens_free(&tokens);
}

static bool code_mentions(const token_list *tokens, const char *name)
{
    for (size_t i = 0; i < tokens->directives.count; i++) {
        const token *directive = &tokens->directives.items[i];
        const char *comment = memmem(directive->start, directive->length, "//", 2);
        size_t length = comment ? (size_t)(comment - directive->start) : directive->length;
        if (span_has_word((byte_span){directive->start, length}, name))
            return true;
    }
    return tokens_contain(tokens->code.items, tokens->code.items + tokens->code.count, name);
}

static bool headers_mention(const translation *state, const char *name)
{
    bool is_found = false;
    const string_list *headers = &state->slice.source.user_headers;
    for (size_t i = 0; !is_found && i < headers->count; i++) {
        text contents = {0};
        is_found = file_read(headers->items[i], SOURCE_LIMIT_BYTES, &contents) == WW_OK &&
                   span_has_word(text_span(&contents), name);
        text_free(&contents);
    }
    return is_found;
}

static bool options_mention(const command_request *options, const char *name)
{
    for (size_t i = 0; i < options->count; i++) {
        const setting *each = &options->items[i];
        bool is_named = each->which == OPTION_ARGUMENT || each->which == OPTION_DEFINE;
        bool is_option =
            each->which < OPTION_ARGUMENT && each->which != OPTION_SET && setting_is_of_job(each);
        if ((is_named || is_option) &&
            span_has_word(string_span(is_named ? each->assigned : each->value), name))
            return true;
    }
    return false;
}

static ww_status set_in_code(translation *state, const setting *given)
{
    const char *name = given->name;
    const char *value = given->assigned;
    const char *substituted = state->extra->launch.kernel;
    const char *kernel = substituted ? substituted : state->options->launch.kernel;
    bool is_in_code = code_mentions(&state->original, name) || headers_mention(state, name);
    if (!is_in_code && !options_mention(state->options, name))
        return FAIL(WW_ERROR_ARGUMENT,
                    "nothing uses `%s`: it is not a launch dimension, a parameter, a template "
                    "argument, a macro or a constant of the file, or a name in an option",
                    name);
    bool is_argument = kernel && span_has_word(string_span(kernel), name);
    if (is_argument)
        WW_TRY(set_template_argument(kernel, given, state->extra));
    is_argument |= span_has_word(text_span(&state->later_kernels), name);
    replace_defines(state, name, value);
    /* Where the file declares the name itself, a macro of that name would break it. */
    byte_span initialiser = outermost_initialiser(&state->original, name);
    if (initialiser.data) {
        edits_add(&state->edits, initialiser.data, initialiser.size, "%s", value);
        return WW_OK;
    }
    if (is_template_parameter(&state->original, name))
        return is_argument ? WW_OK
                           : FAIL(WW_ERROR_ARGUMENT,
                                  "`%s` is a template parameter, so it takes effect only through "
                                  "the kernel's name, as in -k 'kernel<%s>'",
                                  name, name);
    return request_add(state->extra, OPTION_DEFINE, given->value);
}

static bool is_the_size(const translation *state, const char *name)
{
    if (!is_size_name(name))
        return false;
    for (size_t i = 0; !is_main_size_name(name) && i < state->argument_names.count; i++)
        if (is_main_size_name(state->argument_names.items[i]))
            return false;
    return true;
}

static ww_status translate(translation *state, const setting *given)
{
    static const struct {
        const char *name;
        option which;
        int axis; /* -1 for the whole option */
    } launch_names[] = {
        {"n", OPTION_COUNT, -1},      {"shared", OPTION_SHARED, -1}, {"block", OPTION_BLOCK, -1},
        {"block.x", OPTION_BLOCK, 0}, {"block.y", OPTION_BLOCK, 1},  {"block.z", OPTION_BLOCK, 2},
        {"grid", OPTION_GRID, -1},    {"grid.x", OPTION_GRID, 0},    {"grid.y", OPTION_GRID, 1},
        {"grid.z", OPTION_GRID, 2},
    };
    const char *name = given->name;
    char root[NAME_BYTES];
    FORMAT(root, "%.*s", (int)strcspn(name, state->is_compiled ? "._" : "."), name);
    if (string_list_has(&state->argument_names, root)) {
        /* A size that changes takes a fixed -n with it. */
        const setting *count = state->options->launch.count;
        if (is_the_size(state, name) && count && expression_is_constant(count->value))
            WW_TRY(request_add(state->extra, OPTION_COUNT, given->assigned));
        return request_add(state->extra, OPTION_ARGUMENT, given->value);
    }
    for (size_t i = 0; i < COUNT_OF(launch_names); i++) {
        if (!string_equal(name, launch_names[i].name))
            continue;
        if (launch_names[i].axis < 0)
            return request_add(state->extra, launch_names[i].which, given->assigned);
        return set_extent(state, launch_names[i].which, launch_names[i].axis, given->assigned);
    }
    if (string_equal(name, "iterations") && !code_mentions(&state->original, name))
        return request_add(state->extra, OPTION_ITERATIONS, given->assigned);
    return set_in_code(state, given);
}

/* A file that cannot be read without its macros is taken to have no such parameter. */
static void note_argument_names(translation *state, const source_input *input, source_slice *slice)
{
    kernel_signature *signature = calloc(1, sizeof *signature);
    if (slice_reach(input, NOMINAL_ARCHITECTURE, slice) == WW_OK && signature)
        signature_read_tokens(slice, signature);
    for (size_t i = 0; signature && i < signature->parameter_count; i++)
        string_list_add(&state->argument_names, "%s", signature->parameters[i].name);
    for (size_t i = 0; signature && i < signature->variable_count; i++)
        string_list_add(&state->argument_names, "%s", signature->variables[i].value.name);
    free(signature);
}

static void note_later_launch(translation *state, source_input input, const char *kernel)
{
    input.name = kernel;
    text_join(&state->later_kernels, " ", kernel);
    source_slice slice;
    note_argument_names(state, &input, &slice);
    slice_free(&slice);
}

ww_status overrides_translate(const source_input *input, const command_request *options,
                              command_request *extra, text *edited)
{
    translation *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->options = options;
    state->extra = extra;
    state->edits.source = input->contents;
    note_argument_names(state, input, &state->slice);
    state->is_compiled = path_is_compiled(input->path);
    for (int i = 0; state->is_compiled && i < MOST_PARAMETERS; i++)
        string_list_add(&state->argument_names, "arg%d", i);
    for (const setting *each = options->later_launches; each; each = each->next)
        if (each->later)
            note_later_launch(state, *input, each->later->launch.kernel);
    ww_status status = tokens_read_repaired(input->contents, input->path, &state->original);
    for (const setting *each = options->sets; status == WW_OK && each; each = each->next)
        status = translate(state, each);
    if (status == WW_OK)
        status = edits_apply(&state->edits, edited);
    edits_free(&state->edits);
    tokens_free(&state->original);
    slice_free(&state->slice);
    string_list_free(&state->argument_names);
    text_free(&state->later_kernels);
    free(state);
    return status;
}

bool setting_sets_shape(const setting *asked)
{
    return asked->which == OPTION_SET &&
           string_is_any(asked->name, "block block.* grid grid.* shared");
}

static bool has_set(const command_request *options, bool is_of_shape)
{
    for (const setting *each = options->sets; each; each = each->next)
        if (setting_sets_shape(each) == is_of_shape)
            return true;
    return false;
}

bool overrides_set_shape(const command_request *options)
{
    return has_set(options, true);
}

bool overrides_set_more_than_shape(const command_request *options)
{
    return has_set(options, false);
}
