/* Finding the declarations of local variables among the tokens. One that is not recognised only
 * goes unchecked. */
#include "backend/cpu/checked_locals.h"

#define ATTRIBUTE_WORDS "alignas __align__ __attribute__"

/* These start something else, or give a variable that is not the thread's own. */
#define OTHER_WORDS                                                                                \
    "return goto else do case default break continue new delete throw sizeof typedef using "       \
    "namespace static extern thread_local constexpr operator asm __shared__ __constant__ "         \
    "__device__"

/* Returns the token after a declarator's type, stars and name, or NULL if they are not that.
 * `words` counts the names in it. */
static token *skip_to_name_end(token *word, token **name, size_t *words)
{
    for (bool is_qualified = false;; word++) {
        while (token_is_any(word, ATTRIBUTE_WORDS) && token_is(word + 1, "("))
            word = token_after_group(word + 1);
        if (token_is_any(word, OTHER_WORDS))
            return NULL;
        if (token_is(word, "<") && token_after_group(word) > word + 1) {
            word = token_after_group(word) - 1;
        } else if (word->kind == TOKEN_WORD) {
            *name = is_qualified ? NULL : word;
            *words += !is_qualified && !token_is_any(word, "struct class union enum");
        } else if (!token_is_any(word, ":: *")) {
            return word;
        }
        is_qualified = token_is(word, "::");
    }
}

/* The comma or semicolon that ends a declarator. NULL where a `<` leaves that in doubt. */
static token *find_declarator_end(token *word)
{
    while (!token_is_any(word, ", ;")) {
        if (word->kind == TOKEN_END || token_is_any(word, ") }") ||
            (token_is(word, "<") && token_after_group(word) > word + 1))
            return NULL;
        word = token_is_any(word, "( [ {") ? token_after_group(word) : word + 1;
    }
    return word;
}

static token *find_statement_end(token *word)
{
    while (word->kind != TOKEN_END && !token_is_any(word, "; }"))
        word = token_is_any(word, "( [ {") ? token_after_group(word) : word + 1;
    return word;
}

static const token *find_mention(const token *name, const token *first, const token *end)
{
    for (const token *word = first; word < end && word->kind != TOKEN_END; word++)
        if (word->kind == TOKEN_WORD && token_compare(word, name) == 0)
            return word;
    return NULL;
}

/* Watching a variable slows each use of it, and `int i; for (i = 0; ...)` needs none. */
static bool is_assigned_at_once(const token *name, token *statement)
{
    while (statement->kind != TOKEN_END && !token_is(statement, "}")) {
        token *first = token_is(statement, "for") ? statement + 2 : statement;
        token *end = find_statement_end(first);
        if (token_compare(first, name) == 0 && token_is(first + 1, "=") &&
            !token_is(first + 2, "="))
            return !find_mention(name, first + 1, end);
        if (token_is_any(statement, "for if while do switch goto {") ||
            find_mention(name, statement, end))
            return false;
        statement = token_is(end, ";") ? end + 1 : end;
    }
    return false;
}

/* In the head of a `for` no statement can follow, so each call is one more declarator there.
 * Elsewhere that would be an initialiser, which a `case` or a `goto` may not jump over. */
static void declare_in_statement(token *first, bool is_in_for, string_list *kept)
{
    token *last = find_statement_end(first);
    if (first->kind != TOKEN_WORD || !token_is(last, ";"))
        return;
    text calls = {0};
    size_t words = 0;
    for (token *word = first; word && word < last; word = word ? word + 1 : NULL) {
        token *name = NULL;
        word = skip_to_name_end(word, &name, &words);
        if (!word || !name || words < 2)
            break;
        while (token_is(word, "["))
            word = token_after_group(word);
        bool is_unset = token_is_any(word, ", ;") && !find_mention(name, word, last) &&
                        (is_in_for || !is_assigned_at_once(name, last + 1));
        int length = (int)name->length;
        if (is_unset && is_in_for)
            text_printf(&calls, ", *ww_unset_%.*s = ", length, name->start);
        if (is_unset)
            text_printf(&calls, "ww::declare(%.*s, \"%.*s\")%s", length, name->start, length,
                        name->start, is_in_for ? "" : ";");
        word = token_is_any(word, ", ; = ( {") ? find_declarator_end(word) : NULL;
    }
    if (calls.size > 0) {
        string_list_add(kept, "%s", text_string(&calls));
        if (!kept->failed)
            *(is_in_for ? &last->before : &last->after) = kept->items[kept->count - 1];
    }
    text_free(&calls);
}

/* Whether statements follow this brace, and not members, enumerators or initialisers. */
static bool opens_statements(const token *brace, const token *last_parenthesis, bool is_in_code)
{
    if (token_is(brace - 1, ")"))
        return !token_is_any(last_parenthesis - 1, ATTRIBUTE_WORDS " decltype");
    return token_is_any(brace - 1, "else do const noexcept mutable") ||
           (is_in_code && token_is_any(brace - 1, "; { } :"));
}

/* Goes through the bracket that `word` is just inside, and returns the token that closes it. */
static token *visit_group(token *word, bool is_in_code, string_list *kept)
{
    const token *last_parenthesis = word;
    for (; word->kind != TOKEN_END && !token_is_any(word, ") }"); word++) {
        if (word->is_kept && is_in_code && token_is_any(word - 1, "; { }"))
            declare_in_statement(word, false, kept);
        if (word->is_kept && token_is(word, "for") && token_is(word + 1, "("))
            declare_in_statement(word + 2, true, kept);
        if (token_is(word, "(")) {
            last_parenthesis = word;
            word = visit_group(word + 1, false, kept);
        } else if (token_is(word, "{")) {
            word =
                visit_group(word + 1, opens_statements(word, last_parenthesis, is_in_code), kept);
        }
        if (word->kind == TOKEN_END)
            break;
    }
    return word;
}

void checked_locals_declare(source_slice *slice, string_list *kept)
{
    visit_group(slice->tokens.code.items + 1, false, kept);
}
