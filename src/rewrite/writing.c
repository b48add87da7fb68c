/* Writing a rewrite's code. */
#include "rewrite/writing.h"

#include "source/edits.h"
#include "syntax/expressions.h"
#include "syntax/types.h"

#include <ctype.h>

enum { TEMPLATE_INDENT = 4 };

void write_bind(rewriter *state, const char *word, const char *value)
{
    APPEND(&state->space, &state->bindings, ((binding_of_name){word, value}));
}

void write_bind_number(rewriter *state, const char *word, long long value)
{
    write_bind(state, word, TEXT(state, "%lld", value));
}

static bool is_taken(const rewriter *state, const char *name)
{
    const source_slice *expanded = &state->subject->expanded;
    token word = {.start = name, .length = strlen(name)};
    for (const lexeme *each = state->kernel->first; each < state->kernel->end; each++)
        if (token_compare(&each->word, &word) == 0 && !lexeme_is(each - 1, ". ->"))
            return true;
    FOR_EACH (const binding_of_name, each, state->names)
        if (string_equal(each->value, name))
            return true;
    FOR_EACH (const token, directive, expanded->tokens.directives) {
        token macro;
        if (memmem(directive->start, directive->length, name, word.length) &&
            directive_names_macro(directive, &macro) && token_compare(&macro, &word) == 0)
            return true;
    }
    return names_contain(&expanded->items.names, &word) ||
           names_contain(&state->written.items.names, &word);
}

static const char *issue_name(rewriter *state, const char *wanted)
{
    const char *name = wanted;
    for (int attempt = 2; is_taken(state, name); attempt++)
        name = TEXT(state, "%s_%d", wanted, attempt);
    APPEND(&state->space, &state->names, ((binding_of_name){wanted, name}));
    return name;
}

const char *write_new_name(rewriter *state, const char *wanted)
{
    FOR_EACH (const binding_of_name, each, state->names)
        if (string_equal(each->name, wanted))
            return each->value;
    return issue_name(state, wanted);
}

const char *write_name_for_array(rewriter *state, const char *prefix, const node *array,
                                 const char *suffix)
{
    const parameter *slot = rewriter_slot_of(state, array);
    char *name = (char *)TEXT(state, "%s%s%s", prefix,
                              slot ? slot->name : write_name_of(state, array), suffix);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return issue_name(state, name);
}

const char *write_word(rewriter *state, const char *word)
{
    for (size_t i = state->bindings.count; i-- > 0;)
        if (string_equal(state->bindings.items[i].name, word))
            return state->bindings.items[i].value;
    write_bind(state, word, write_new_name(state, word));
    return write_word(state, word);
}

/* One level of the kernel's own indentation. */
static const char *indentation_unit(rewriter *state)
{
    const char *outer = spelling_indentation(&state->space, state->kernel->first);
    const char *inner = spelling_indentation(&state->space, state->body->mark + 1);
    return strlen(inner) > strlen(outer) ? inner + strlen(outer) : "    ";
}

static const char *fill_line(rewriter *state, const char *line, const char *end)
{
    const char *indentation = "";
    for (; strspn(line, " ") >= TEMPLATE_INDENT; line += TEMPLATE_INDENT)
        indentation = TEXT(state, "%s%s", indentation, indentation_unit(state));
    if (*line == '|') {
        size_t width = 1 + strspn(line + 1, " ");
        indentation = TEXT(state, "%s%*s", indentation, (int)width, "");
        line += width;
    }
    const char *filled = "";
    for (const char *mark; (mark = memchr(line, '$', (size_t)(end - line)));) {
        const char *after = mark + 1;
        while (isalnum((unsigned char)*after) || *after == '_')
            after++;
        const char *value =
            write_word(state, TEXT(state, "%.*s", (int)(after - mark - 1), mark + 1));
        filled = TEXT(state, "%s%.*s%s", filled, (int)(mark - line), line,
                      spelling_indent(&state->space, value, indentation));
        line = after;
    }
    filled = TEXT(state, "%s%.*s", filled, (int)(end - line), line);
    return *filled ? TEXT(state, "%s%s", indentation, filled) : "";
}

const char *write_section(rewriter *state, const char *template, const char *section)
{
    const char *heading = TEXT(state, "@ %s\n", section);
    const char *filled = "";
    for (const char *line = strstr(template, heading) + strlen(heading); *line && *line != '@';) {
        const char *end = strchr(line, '\n');
        bool is_blank = end == line && end[1] != '@';
        filled = is_blank ? TEXT(state, "%s\n", filled)
                          : write_lines(state, filled, fill_line(state, line, end));
        line = end + 1;
    }
    return filled;
}

void write_helper(rewriter *state, const char *template, const char *section)
{
    const char *helper = write_section(state, template, section);
    if (!state->helpers || !strstr(state->helpers, helper))
        state->helpers = TEXT(state, "%s%s\n\n", state->helpers ? state->helpers : "", helper);
}

const char *write_node(rewriter *state, const node *spelt, const replacement_list *changes)
{
    if (spelt->first->is_foreign)
        DECLINE(state, spelt, "part of what would change is in a function that it calls");
    return spelling_of_range(&state->space, spelt->first, spelt->end, changes);
}

const char *write_with_value(rewriter *state, const node *spelt, const node *variable,
                             const char *code)
{
    replacement_list changes = {0};
    FOR_EACH_NODE (each, spelt)
        if (each->variable == variable)
            write_replace(state, &changes, each, code);
    return write_node(state, spelt, &changes);
}

const char *write_operand(rewriter *state, const node *spelt, const char *beside)
{
    lexeme mark = {.word = {.start = beside, .length = strlen(beside)}};
    bool is_loose = spelt->kind == NODE_ASSIGN || spelt->kind == NODE_CHOICE ||
                    (spelt->kind == NODE_BINARY &&
                     (!expression_precedence(&mark) ||
                      expression_precedence(spelt->mark) <= expression_precedence(&mark)));
    return TEXT(state, is_loose ? "(%s)" : "%s", write_node(state, spelt, NULL));
}

const char *write_name_of(rewriter *state, const node *variable)
{
    return TEXT(state, "%.*s", WORD_OF(variable->mark));
}

const char *write_type_of(rewriter *state, const node *variable)
{
    if (variable->type.is_deduced)
        DECLINE(state, variable, "the type of `%.*s` is not written out", WORD_OF(variable->mark));
    const char *type = "";
    for (const lexeme *each = variable->type.first; each < variable->type.end; each++) {
        const token *word = each->alias.length > 0 ? &each->alias : &each->word;
        if (lexeme_is(each, TYPE_ATTRIBUTES))
            each = lexeme_after_group(each + 1) - 1;
        else if (!lexeme_is(each, TYPE_QUALIFIERS))
            type = write_joined(state, type, each->has_space_before ? " " : "",
                                TEXT(state, "%.*s", (int)word->length, word->start));
    }
    return type;
}

const char *write_type_of_access(rewriter *state, const memory_access *access)
{
    const parameter *slot = rewriter_slot_of(state, access->array);
    if (access->has_members && access->array->kind == NODE_VARIABLE &&
        access->place->kind == NODE_MEMBER && node_part(access->place, 0) == access->element)
        return TEXT(state, "decltype(%s->%.*s)", write_name_of(state, access->array),
                    WORD_OF(access->place->mark));
    if (access->has_members || access->index.is_unknown)
        return NULL;
    if (access->array->kind == NODE_VARIABLE)
        return write_type_of(state, access->array);
    return slot && slot->type != WW_TYPE_BYTES && slot->lanes == 1
               ? element_info(slot->type)->c_name
               : NULL;
}

const char *write_declaration(rewriter *state, const node *variable, const char *value)
{
    const lexeme *end = variable->value->first - lexeme_is(variable->value->first - 1, "=");
    return TEXT(state, lexeme_is(end, "=") ? "%s %s = %s;" : "%s %s%s;",
                spelling_of_range(&state->space, variable->type.first, variable->type.end, NULL),
                spelling_of_range(&state->space, variable->first, end, NULL), value);
}

bool code_has_name(const char *code, const node *variable)
{
    char name[NAME_BYTES];
    FORMAT(name, "%.*s", WORD_OF(variable->mark));
    return span_has_word(string_span(code), name);
}

const char *write_joined(rewriter *state, const char *first, const char *separator,
                         const char *second)
{
    return TEXT(state, "%s%s%s", first, *first && *second ? separator : "", second);
}

const char *write_lines(rewriter *state, const char *first, const char *second)
{
    return write_joined(state, first, "\n", second);
}

const char *write_block(rewriter *state, const char *header, const char *lines)
{
    const char *unit = indentation_unit(state);
    return TEXT(state, "%s\n%s%s\n}", write_joined(state, header, " ", "{"), unit,
                spelling_indent(&state->space, lines, unit));
}

void write_replace(rewriter *state, replacement_list *changes, const node *replaced,
                   const char *spelt)
{
    if (replaced->first->is_foreign)
        DECLINE(state, replaced, "part of what would change is in a function that it calls");
    APPEND(&state->space, changes, ((replacement){replaced->first, replaced->end, spelt, false}));
}

void write_replace_element(rewriter *state, replacement_list *changes, const node *element,
                           const char *spelt)
{
    while (element->parent->kind == NODE_GROUP && element->parent->first->is_from_macro)
        element = element->parent;
    write_replace(state, changes, element, spelt);
}

void write_replace_statement(rewriter *state, replacement_list *changes, const node *replaced,
                             const char *lines)
{
    bool stands_alone = replaced->parent->kind != NODE_BLOCK;
    write_replace(state, changes, replaced, stands_alone ? write_block(state, "", lines) : lines);
}

void write_remove(rewriter *state, replacement_list *changes, const node *removed)
{
    write_replace_statement(state, changes, removed,
                            spelling_of_comments(&state->space, removed->first, removed->end));
}

void write_remove_variable(rewriter *state, replacement_list *changes, const node *variable)
{
    const node *declaration = variable->parent;
    write_replace(state, changes, variable, "");
    const char *kept = "";
    FOR_EACH (node *, each, declaration->parts)
        if (!replacements_cover(changes, *each))
            kept = write_joined(state, kept, ", ", write_node(state, *each, changes));
    if (!*kept) {
        write_remove(state, changes, declaration);
        return;
    }
    replacement declarators = {node_part(declaration, 0)->first, declaration->end - 1, kept, true};
    APPEND(&state->space, changes, declarators);
}

void write_replace_body(rewriter *state, const char *lines)
{
    write_replace(state, &state->changes, state->body, write_block(state, "", lines));
}

replacement_list write_copy_changes(rewriter *state, const replacement_list *changes)
{
    replacement_list copy = {0};
    FOR_EACH (const replacement, each, *changes)
        APPEND(&state->space, &copy, *each);
    return copy;
}

static void add_with_line_ends(text *changed, const char *lines, const char *line_end)
{
    for (; *lines; lines++) {
        if (*lines == '\n')
            text_add(changed, line_end);
        else
            text_append(changed, lines, 1);
    }
}

/* Helpers go above the comment that belongs to the kernel. */
static const char *start_with_comment(const rewriter *state)
{
    const token *first = state->written.entry->first;
    const token_array *comments = &state->written.tokens.comments;
    const char *start = first->start;
    for (size_t i = comments->count; i-- > 0;) {
        const token *comment = &comments->items[i];
        if (comment->start > start)
            continue;
        const char *end = comment->start + comment->length;
        const char *line_end = memchr(end, '\n', (size_t)(start - end));
        if (end + strspn(end, " \t\r\n") != start || comment->line == first[-1].line || !line_end ||
            memchr(line_end + 1, '\n', (size_t)(start - line_end - 1)))
            break;
        start = comment->start;
    }
    return start;
}

void write_file(rewriter *state, byte_span source, text *changed)
{
    const node *kernel = state->kernel;
    const char *indentation = spelling_indentation(&state->space, kernel->first);
    const char *spelt =
        spelling_indent(&state->space, write_node(state, kernel, &state->changes), indentation);
    const char *helpers =
        spelling_indent(&state->space, state->helpers ? state->helpers : "", indentation);
    const char *line_end = edits_line_end(&(edit_list){.source = source});
    const char *file = source.data;
    const char *start = start_with_comment(state);
    const char *end = kernel->end[-1].end;
    text_append(changed, file, (size_t)(start - file));
    add_with_line_ends(changed, helpers, line_end);
    text_append(changed, start, (size_t)(kernel->first->start - start));
    add_with_line_ends(changed, spelt, line_end);
    text_append(changed, end, (size_t)(file + source.size - end));
}
