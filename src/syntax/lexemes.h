/* A declaration's tokens as the parser takes them: with whole operators, with the user's macros
 * expanded, and each with the place where it is written. */
#pragma once

#include "source/slice/source_slice.h"
#include "syntax/workspace.h"

typedef struct lexeme {
    token word;        /* a #pragma is one too */
    token alias;       /* the macro that stands for just this word; its length is 0 for none */
    const char *start; /* of one from a macro, these two are those of the macro's whole use */
    const char *end;   /* a statement's last one reaches over a comment on the rest of its line */
    bool is_from_macro;
    bool has_space_before;
    bool is_foreign; /* it is not in the kernel, and so cannot be changed */
} lexeme;

/* The kernel of `written`, which is sliced as it is, under the macros that it has in `expanded`.
 * A TOKEN_END stands before the first and after the last. */
const lexeme *lexemes_of_kernel(workspace *space, const source_slice *written,
                                const source_slice *expanded);

/* The same for an item of a preprocessed slice. */
const lexeme *lexemes_of_item(workspace *space, const item *declaration);

/* `patterns` is as for token_is_any(). */
static inline bool lexeme_is(const lexeme *candidate, const char *patterns)
{
    return token_is_any(&candidate->word, patterns);
}

/* The one after the bracket that closes `open`, one of ( [ { <, or NULL if none does. */
const lexeme *lexeme_after_group(const lexeme *open);

/* For "%.*s". */
#define WORD_OF(lexeme) (int)(lexeme)->word.length, (lexeme)->word.start
