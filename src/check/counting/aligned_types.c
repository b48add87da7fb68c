/* Looking for vectors and aligned structs in the text that one kernel uses. */
#include "check/counting/aligned_types.h"

#include "base/list.h"
#include "base/result.h"

typedef struct defined_function {
    const token *name;
    token_range words;
    bool is_reached;
} defined_function;

typedef LIST(defined_function) function_list;

typedef struct spelling {
    char text[256];
} spelling;

/* An alignment counts where it is a type's, and not a variable's. */
static bool has_aligned_type(const token *first, const token *end)
{
    for (const token *word = first; word < end; word++)
        if (token_is_any(word, "struct union class") &&
            token_is_any(word + 1, "__align__ alignas __attribute__"))
            return true;
    return tokens_contain(first, end,
                          "float2 float4 double2 int2 int4 uint2 uint4 short2 short4 ushort2 "
                          "ushort4 char2 char4 uchar2 uchar4 longlong2 ulonglong2");
}

/* The body of the function whose parameters begin here, or NULL. */
static const token *find_body(const token *open)
{
    if (!token_is(open, "(") || token_is_any(open - 1, "__align__ alignas __attribute__"))
        return NULL;
    const token *body = token_after_group(open);
    while (token_is_any(body, "const noexcept"))
        body++;
    return token_is(body, "{") ? body : NULL;
}

/* Stops, and returns true, at an aligned type outside them. */
static bool list_functions(const token *first, function_list *functions)
{
    for (const token *word = first; word->kind != TOKEN_END;) {
        const token *body = find_body(word);
        if (body) {
            defined_function found = {word - 1, {first, token_after_group(body)}, false};
            if (LIST_PUSH(functions, found) != WW_OK)
                return true;
            first = word = found.words.end;
        } else if (token_is_any(word++, "; { }")) {
            if (has_aligned_type(first, word))
                return true;
            first = word;
        }
    }
    return false;
}

static spelling spell(const token *word)
{
    spelling spelled;
    FORMAT(spelled.text, "%.*s", (int)word->length, word->start);
    return spelled;
}

/* `names` is a set, which grows. */
static bool reaches_aligned_type(function_list *functions, json_t *names)
{
    for (size_t known = 0; known < json_object_size(names);) {
        known = json_object_size(names);
        FOR_EACH (defined_function, each, *functions) {
            if (each->is_reached || !json_object_get(names, spell(each->name).text))
                continue;
            each->is_reached = true;
            if (has_aligned_type(each->words.first, each->words.end))
                return true;
            for (const token *word = each->words.first; word < each->words.end; word++)
                if (word->kind == TOKEN_WORD)
                    json_object_set_new_nocheck(names, spell(word).text, json_true());
        }
    }
    return false;
}

bool kernel_names_aligned_types(const token_list *tokens, const char *kernel)
{
    const token *first = tokens->code.items + 1;
    bool is_named = has_aligned_type(first, tokens->code.items + tokens->code.count - 1);
    if (!is_named || !kernel)
        return is_named;
    const char *colon = strrchr(kernel, ':');
    json_t *names = json_pack("{s:b}", colon ? colon + 1 : kernel, true);
    function_list functions = {0};
    is_named = list_functions(first, &functions) || reaches_aligned_type(&functions, names);
    free(functions.items);
    json_decref(names);
    return is_named;
}
