/* Writing a rewrite's code: from the kernel's own text, and from templates.
 *
 * A template has sections, each after a line `@ name`. In them `$word` stands for what that word is
 * bound to. One that is not bound becomes a name which the kernel does not use. A line is left out
 * if it holds nothing but an empty value. Four spaces are a level of the kernel's own indentation,
 * and a `|` starts spaces that only align a line with the one before. */
#pragma once

#include "rewrite/rewriter.h"

void write_bind(rewriter *state, const char *word, const char *value);
void write_bind_number(rewriter *state, const char *word, long long value);

/* What `$word` gives. */
const char *write_word(rewriter *state, const char *word);

/* A name like this one that neither the kernel nor the file has, and the same one each time. */
const char *write_new_name(rewriter *state, const char *wanted);

/* The same, but a different one each time, for something of an array. */
const char *write_name_for_array(rewriter *state, const char *prefix, const node *array,
                                 const char *suffix);

const char *write_section(rewriter *state, const char *template, const char *section);

/* Puts a section before the kernel. */
void write_helper(rewriter *state, const char *template, const char *section);

/* `changes` may be NULL. */
const char *write_node(rewriter *state, const node *spelt, const replacement_list *changes);

/* The same with that code in place of each name of a variable. */
const char *write_with_value(rewriter *state, const node *spelt, const node *variable,
                             const char *code);

/* The same in brackets, unless it binds at least as tightly as those operators do. */
const char *write_operand(rewriter *state, const node *spelt, const char *beside);

const char *write_name_of(rewriter *state, const node *variable);

/* A variable's type without its qualifiers; for a pointer or an array, its elements'. */
const char *write_type_of(rewriter *state, const node *variable);

/* The type of what an access reads or writes, or NULL if it cannot be named. */
const char *write_type_of_access(rewriter *state, const memory_access *access);

/* As in `const float *row = value;`. */
const char *write_declaration(rewriter *state, const node *variable, const char *value);

bool code_has_name(const char *code, const node *variable);

/* The two with that between them, unless one is empty. */
const char *write_joined(rewriter *state, const char *first, const char *separator,
                         const char *second);
const char *write_lines(rewriter *state, const char *first, const char *second);

/* `header` and then the lines in braces. */
const char *write_block(rewriter *state, const char *header, const char *lines);

void write_replace(rewriter *state, replacement_list *changes, const node *replaced,
                   const char *spelt);

/* The same for an element, with the brackets that a macro puts round it. */
void write_replace_element(rewriter *state, replacement_list *changes, const node *element,
                           const char *spelt);

/* The same for a statement, with braces if several lines would not stand in its place. */
void write_replace_statement(rewriter *state, replacement_list *changes, const node *replaced,
                             const char *lines);

/* Takes a statement out, and leaves its comments. */
void write_remove(rewriter *state, replacement_list *changes, const node *removed);

/* Takes a variable's declarator out, or its whole statement. */
void write_remove_variable(rewriter *state, replacement_list *changes, const node *variable);

void write_replace_body(rewriter *state, const char *lines);

replacement_list write_copy_changes(rewriter *state, const replacement_list *changes);

/* Appends the whole file, with the changes and the helpers. */
void write_file(rewriter *state, byte_span source, text *changed);
