/* What a build for the checker adds to the kernel's text. */
#include "backend/cpu/compile/checked_locals.h"
#include "backend/cpu/function.h"
#include "source/file_names.h"

static bool declares_variable(const token *word)
{
    for (; word->kind != TOKEN_END && !token_is_any(word, "; = [ {"); word++)
        if (token_is_any(word, "( ) operator __shared__ extern"))
            return false;
    return true;
}

/* The image's symbols give a shared array's size, and through these its elements' too. */
static void note_item_sizes(token *word, string_list *kept)
{
    text notes = {0};
    while (word->kind != TOKEN_END && !token_is(word, ";")) {
        if (word->kind == TOKEN_WORD && token_is(word + 1, "["))
            text_printf(&notes,
                        " __attribute__((used)) static thread_local char " CPU_ITEM_PREFIX
                        "%.*s[ww::item_bytes<decltype(%.*s)>];",
                        (int)word->length, word->start, (int)word->length, word->start);
        word = token_is_any(word, "( [ < {") ? token_after_group(word) : word + 1;
    }
    string_list_add(kept, "%s", text_string(&notes));
    if (word->kind != TOKEN_END && !kept->failed)
        word->after = kept->items[kept->count - 1];
    text_free(&notes);
}

void cpu_rewrite_for_checker(source_slice *slice, string_list *kept)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (word->is_kept && token_is(word, "__shared__"))
            note_item_sizes(word, kept);
        if (token_is(word, "return") && token_is(word + 1, ";"))
            word->after = " ww::leave()";
        if (token_is_any(word, "__device__ __constant__ __managed__") && !token_is(word - 1, "]") &&
            declares_variable(word))
            word->after = " WW_APART";
    }
    checked_locals_declare(slice, kept);
}

static void write_dynamic_shared_name(const source_slice *slice, text *code)
{
    const token *word = slice->tokens.code.items + 1;
    while (word->kind != TOKEN_END && !(word->is_kept && token_declares_dynamic_shared(word)))
        word++;
    while (word->kind != TOKEN_END && !token_is(word + 1, "["))
        word++;
    if (word->kind != TOKEN_END)
        text_printf(code,
                    "extern \"C\" WW_EXPORT const char " CPU_DYNAMIC_SHARED_NAME "[] = \"%.*s\";\n",
                    (int)word->length, word->start);
}

void cpu_write_checked_slice(const source_slice *slice, text *code)
{
    text written = {0};
    slice_write(slice, &written);
    text_add(code, text_string(&written));
    text_add(code, "extern \"C\" WW_EXPORT const char " CPU_CHECKED_CODE_NAME "[] = ");
    text_add_literal(code, text_string(&written));
    text_add(code, ";\n");
    write_dynamic_shared_name(slice, code);
    text_free(&written);
}
