/* Turning `<<< >>>` into calls. */
#include "program/build/launches.h"

#include "source/file_names.h"

/* The bracket that `close` closes, which is one of ) ] >. */
static token *find_opening(token *close)
{
    const char *open = token_is(close, ")") ? "(" : token_is(close, "]") ? "[" : "<";
    int depth = 0;
    token *word = close;
    for (; word->kind != TOKEN_END; word--) {
        if (word != close && *open == '<' && token_is(word, ")"))
            word = find_opening(word);
        else if (*open == '<' && word[-1].kind != TOKEN_END && token_is_doubled(word - 1, "<"))
            word--;
        else
            depth += (token_compare(word, close) == 0) - token_is(word, open);
        if (depth == 0 || word->kind == TOKEN_END)
            break;
    }
    return word;
}

static bool is_name(const token *word)
{
    return word->kind == TOKEN_WORD && !token_is_any(word, "return else do case if for while");
}

/* The first token of the expression that names the kernel, whose last is `word`; or NULL. */
static token *find_callee(token *word)
{
    while (word->kind != TOKEN_END) {
        if (token_is_any(word, ") ] >")) {
            token *open = find_opening(word);
            if (open->kind == TOKEN_END)
                return NULL;
            if (token_is(open, "(") && !is_name(open - 1) && !token_is_any(open - 1, "] >"))
                return open;
            word = open - 1;
            continue;
        }
        if (!is_name(word))
            return NULL;
        word -= token_is(word - 1, "template");
        if (!token_is_any(word - 1, ":: . ->"))
            return word;
        if (token_is(word - 1, "::") && !is_name(word - 2) && !token_is(word - 2, ">"))
            return word - 1;
        word -= 2;
    }
    return NULL;
}

static ww_status rewrite_launch(outline *file, token *open)
{
    token *callee = find_callee(open - 1);
    token *close = token_launch_closing(open);
    if (!callee || !close)
        return FAIL(WW_ERROR_COMPILE,
                    "%s:%d: this launch is not of the form kernel<<<grid, block>>>(arguments)",
                    open->file, open->line);
    text call = {0};
    text_add(&call, "(::ww::configure(");
    text_add_literal(&call, open->file);
    text_printf(&call, ", %d, ", callee->line);
    tokens_spell((token_range){open + 3, close}, &call);
    callee->before = string_list_add(&file->insertions, "%s), ", text_string(&call));
    text_free(&call);
    outline_remove(file, open, close + 3);
    outline_append(file, token_after_group(close + 3) - 1, ")");
    return WW_OK;
}

static ww_status refuse_device_launch(const outlined_function *function)
{
    const item *declaration = &function->declaration;
    for (const token *word = declaration->body; word < declaration->end; word++)
        if (token_opens_launch(word))
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "%s:%d: the CPU cannot run launches from inside a kernel (`%.*s`)",
                        word->file, word->line, (int)word[-1].length, word[-1].start);
    return WW_OK;
}

/* The side of a name that only kernels have, or only __device__ functions; else SIDE_BOTH. */
static code_side side_of_name(const outline *file, const token *word)
{
    const item_list *list = &file->slice.items;
    code_side side = SIDE_BOTH;
    for (size_t i = names_find(&list->names, word); names_match(&list->names, i, word); i++) {
        const item *declared = &list->items.items[list->names.items[i].item];
        if (declared->kind != ITEM_FUNCTION || item_is_marked(declared, "__host__ constexpr") ||
            !item_is_marked(declared, "__global__ __device__"))
            return SIDE_BOTH;
        side = item_is_marked(declared, "__global__") ? SIDE_KERNEL : SIDE_DEVICE;
    }
    return side;
}

/* Whether the name may mean something else in this function: tokens cannot tell which. */
static bool has_other_meaning(const outline *file, const item *function, const token *name)
{
    FOR_EACH (const token, word, file->slice.tokens.code) {
        if (word->kind != TOKEN_WORD || token_compare(word, name) != 0)
            continue;
        if (token_is_any(word - 1, ". -> struct class") ||
            ((is_name(word - 1) || token_is_any(word - 1, "* & >")) && !token_is(word + 1, "(")) ||
            (word > function->first && word < function->end && is_name(word - 1)))
            return true;
    }
    FOR_EACH (const outlined_function, other, file->functions)
        if (other->is_member && token_compare(other->declaration.name, name) == 0)
            return true;
    return expansion_system_may_declare(&file->source, name);
}

/* Either would run on the host, where nvcc refuses them. */
static ww_status refuse_host_calls(const outline *file, const item *function)
{
    for (const token *word = function->body; word < function->end; word++) {
        if (word->is_kept || word->kind != TOKEN_WORD || !token_is(word + 1, "(") ||
            token_is_any(word - 2, "decltype sizeof"))
            continue;
        code_side side = side_of_name(file, word);
        if (side == SIDE_BOTH || has_other_meaning(file, function, word))
            continue;
        return FAIL(WW_ERROR_COMPILE, "%s:%d: host code calls %s `%.*s`\n  %s", word->file,
                    word->line, side == SIDE_KERNEL ? "the kernel" : "the __device__ function",
                    (int)word->length, word->start,
                    side == SIDE_KERNEL ? "launch it, with <<<grid, block>>> after its name"
                                        : "mark it __host__ __device__");
    }
    return WW_OK;
}

ww_status rewrite_launches(outline *file)
{
    FOR_EACH (const outlined_function, each, file->functions) {
        if (!each->declaration.body || each->side == SIDE_BOTH)
            continue;
        /* A template may never be instantiated. */
        bool may_be_template = each->is_member || item_is_marked(&each->declaration, "template");
        if (each->side != SIDE_HOST)
            WW_TRY(refuse_device_launch(each));
        else if (file->slice.is_host_pass && !may_be_template)
            WW_TRY(refuse_host_calls(file, &each->declaration));
    }
    for (token *word = file->slice.tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (token_opens_launch(word) && !word->replacement)
            WW_TRY(rewrite_launch(file, word));
    return WW_OK;
}
