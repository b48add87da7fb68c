/* Finding the declarations of local variables among the tokens. One that is not recognised only
 * goes unchecked. */
#include "backend/cpu/compile/checked_locals.h"

#define ATTRIBUTE_WORDS "alignas __align__ __attribute__ __declspec"
#define TYPE_WORDS "struct class union enum"

/* These start something else, or give a variable that is not the thread's own. */
#define OTHER_WORDS                                                                                \
    "return goto else do case default break continue new delete throw sizeof typedef using "       \
    "namespace static extern thread_local constexpr operator asm __shared__ __constant__ "         \
    "__device__"

static token *skip_attributes(token *word)
{
    while ((token_is_any(word, ATTRIBUTE_WORDS) && token_is(word + 1, "(")) ||
           (token_is(word, "[") && token_is(word + 1, "[")))
        word = token_after_group(token_is(word, "[") ? word : word + 1);
    return word;
}

static bool opens_angles(const token *word)
{
    return token_is(word, "<") && token_after_group(word) > word + 1;
}

/* Returns the token after a declarator's type, stars and name, or NULL if they are not that.
 * `words` counts the names in it. */
static token *skip_to_name_end(token *word, token **name, size_t *words)
{
    for (bool is_qualified = false;; word++) {
        word = skip_attributes(word);
        if (token_is_any(word, OTHER_WORDS))
            return NULL;
        if (opens_angles(word)) {
            word = token_after_group(word) - 1;
        } else if (token_is_any(word, "decltype struct union") && token_is_any(word + 1, "( {")) {
            word = token_after_group(word + 1) - 1;
            ++*words;
        } else if (word->kind == TOKEN_WORD) {
            *name = is_qualified ? NULL : word;
            *words += !is_qualified && !token_is_any(word, TYPE_WORDS);
        } else if (!token_is_any(word, ":: *")) {
            return word;
        }
        is_qualified = token_is(word, "::");
    }
}

/* The comma or semicolon that ends a declarator. NULL where a comma between `<` and `>` leaves that
 * in doubt. */
static token *find_declarator_end(token *word)
{
    while (!token_is_any(word, ", ;")) {
        if (word->kind == TOKEN_END || token_is_any(word, ") }") ||
            (opens_angles(word) && tokens_contain(word, token_after_group(word), ",")))
            return NULL;
        word = token_is_any(word, "( [ {") ? token_after_group(word) : word + 1;
    }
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
        token *end = token_seek(first, "; }", "( [ {");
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
    first = skip_attributes(first);
    token *last = token_seek(first, "; }", "( [ {");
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
    if (calls.size > 0)
        *(is_in_for ? &last->before : &last->after) =
            string_list_add(kept, "%s", text_string(&calls));
    text_free(&calls);
}

/* Whether the brace after these tokens holds members, enumerators or a namespace's items. Any other
 * holds statements, or initialisers, which have no semicolons to be taken for those. */
static bool opens_members(token *head, const token *brace)
{
    bool is_type = brace[-1].kind == TOKEN_STRING;
    for (token *word = skip_attributes(head); word < brace; word = skip_attributes(word)) {
        if (is_type && token_is_any(word, ": <") && !opens_angles(word))
            return true;
        is_type = token_is_any(word, TYPE_WORDS " namespace") || (is_type && !token_is(word, "("));
        word = token_is_any(word, "( [ <") ? token_after_group(word) : word + 1;
    }
    return is_type;
}

/* The colon of `case 1:`, `default:` or `name:`, in the statement that starts at `head`. */
static bool ends_label(const token *head, const token *word)
{
    return token_is(word, ":") && (token_is(head, "case") || word == head + 1);
}

/* Marks the struct whose members start at `word` if it has a constructor `Name() {}`. */
static void mark_empty_constructor(const token *head, token *word, string_list *kept)
{
    const token *brace = word - 1;
    for (; word->kind != TOKEN_END && !token_is(word, "}");
         word = token_is_any(word, "( {") ? token_after_group(word) : word + 1) {
        bool is_empty = word->kind == TOKEN_WORD && !token_is_any(word - 1, "~ void") &&
                        token_is(word + 1, "(") && token_is(word + 2, ")") &&
                        token_is(word + 3, "{") && token_is(word + 4, "}");
        const token *name = is_empty ? find_mention(word, head, brace) : NULL;
        if (!name || !token_is_any(name + 1, "{ : final") ||
            tokens_contain(head, brace, "namespace"))
            continue;
        word[4].after = string_list_add(kept, " typedef %.*s ww_leaves_members_unset;",
                                        (int)name->length, name->start);
        return;
    }
}

/* Goes through the bracket that `word` is just inside, and returns the token that closes it. */
static token *visit_group(token *word, bool is_in_code, string_list *kept)
{
    for (token *head = word; word->kind != TOKEN_END && !token_is_any(word, ") }"); word++) {
        if (word->is_kept && is_in_code && word == head)
            declare_in_statement(word, false, kept);
        if (word->is_kept && token_is(word, "for") && token_is(word + 1, "("))
            declare_in_statement(word + 2, true, kept);
        bool opens_type = token_is(word, "{") && opens_members(head, word);
        if (word->is_kept && opens_type)
            mark_empty_constructor(head, word + 1, kept);
        if (token_is_any(word, "( {"))
            word = visit_group(word + 1, token_is(word, "{") && !opens_type, kept);
        if (word->kind == TOKEN_END)
            break;
        /* Declarators may follow a type's members. */
        if (token_is(word, ";") || (token_is(word, "}") && !(opens_type && is_in_code)) ||
            ends_label(head, word))
            head = word + 1;
    }
    return word;
}

void checked_locals_declare(source_slice *slice, string_list *kept)
{
    visit_group(slice->tokens.code.items + 1, false, kept);
}
