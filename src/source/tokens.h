/* Cutting C++ text into tokens. Text is bytes, and only size and depth can be errors. */
#pragma once

#include "base/file.h"
#include "base/list.h"

enum { MOST_TOKENS = 2000000, DEEPEST_BRACKETS = 256 };

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,      /* one character of punctuation, or `::` or `->` */
    TOKEN_DIRECTIVE, /* a whole preprocessor line */
    TOKEN_COMMENT
} token_kind;

typedef struct token {
    token_kind kind;
    int line;
    const char *file; /* owned by the token list */
    const char *start;
    size_t length;
    /* Set by the slicer. */
    bool is_kept;
    const char *before;
    const char *replacement;
    const char *after;
} token;

typedef LIST(token) token_array;

/* Points into the text, which must outlive it. `code` has a TOKEN_END before its first token and
 * after its last, so a neighbour can always be read. Line markers are applied, not listed. */
typedef struct token_list {
    token_array code;
    token_array directives;
    token_array comments;
    string_list files;
} token_list;

ww_status tokens_read(byte_span contents, const char *path, token_list *tokens);
void tokens_free(token_list *tokens);

/* A pattern that ends in `*` after other characters matches by prefix. */
bool token_is(const token *candidate, const char *pattern);
/* `patterns` is separated by spaces. */
bool token_is_any(const token *candidate, const char *patterns);
bool string_is_any(const char *string, const char *patterns);
int token_compare(const token *first, const token *second);

/* Each mark of an operator is a token. Whether the same mark follows at once, as in `<<`. */
bool token_is_doubled(const token *mark, const char *patterns);
/* Whether `=`, `+=`, `<<=`, `++` or their like starts here. */
bool token_starts_assignment(const token *mark);

/* Whether the `<<<` of a launch starts here. */
bool token_opens_launch(const token *mark);
/* The first mark of the `>>>` that closes it and that arguments follow, or NULL. */
token *token_launch_closing(const token *open);

/* The token after the bracket that closes `open`, one of ( [ { <, or the TOKEN_END. */
token *token_after_group(const token *open);

/* The first token from `cursor` on that matches `enders`, or the TOKEN_END. The groups that
 * `openers` start are passed over. */
token *token_seek(const token *cursor, const char *enders, const char *openers);

typedef struct token_range {
    const token *first;
    const token *end;
} token_range;

/* Steps through what commas separate inside the brackets at `open`. Start with *element zeroed. */
bool token_next_element(const token *open, token_range *element);

/* Whether a space before it reads well: where the source has one, but not just inside brackets. */
bool token_follows_space(const token *next);
/* Appends the tokens on one line. */
void tokens_spell(token_range range, text *spelt);

/* Whether a token in [first, end) matches one of the patterns. */
bool tokens_contain(const token *first, const token *end, const char *patterns);

/* Steps through the words of a directive or any other text. Start with *word zeroed. */
bool token_next_word(const token *whole, token *word);

bool span_has_word(byte_span bytes, const char *word);

bool directive_is(const token *directive, const char *words);
/* Whether it is a #define or an #undef, and of which name. */
bool directive_names_macro(const token *directive, token *name);
/* Splits a #define into its name and all that follows it. False for any other directive. */
bool token_read_define(const token *directive, token *name, byte_span *body);
