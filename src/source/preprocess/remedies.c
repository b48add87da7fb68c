/* What to do about a compiler's error. */
#include "source/preprocess/remedies.h"

#include "source/items.h"
#include "source/repair.h"

#include <string.h>

/* Text in the line that marks a bad copy or a launch. */
static const struct {
    const char *marks[8];
    const char *remedy;
} telltales[] = {
    {{"&lt;", "&gt;", "&amp;", "&quot;", "&nbsp;"},
     "the line holds HTML's escapes: write < for &lt;, > for &gt; and & for &amp;"},
    {{"“", "”", "‘", "’", "–", "−"}, "the line holds curly quotes or dashes: retype them in ASCII"},
    {{"；", "，", "（", "）"}, "the line holds full-width punctuation: retype it in ASCII"},
    {{"thrust::"}, "Thrust needs the host's headers: use CUB, libcu++ or cuComplex.h in a kernel"},
    {{"<<<"}, "a kernel cannot launch another here: run them in turn, with --then"},
};

static void add_once(string_list *remedies, const char *remedy)
{
    if (*remedy && !string_list_has(remedies, remedy))
        string_list_add(remedies, "%s", remedy);
}

/* The first quoted word, in the ways of NVRTC, g++ and clang to say that it is unknown. */
static bool find_unknown_name(const char *message, char name[NAME_BYTES])
{
    static const char *const phrases[] = {"is undefined",          "was not declared",
                                          "undeclared identifier", "does not name a type",
                                          "has not been declared", "unknown type name"};
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *quote = message + strcspn(message, "\"'\xe2");
    const char *start = quote + strcspn(quote, letters);
    string_format(name, NAME_BYTES, "%.*s", (int)strspn(start, letters), start);
    for (size_t i = 0; *name && i < COUNT_OF(phrases); i++)
        if (strstr(message, phrases[i]))
            return true;
    return false;
}

static const item *find_declaration(const item_list *list, const char *name)
{
    for (size_t i = 0; i < list->names.count; i++)
        if (token_is(list->names.items[i].name, name))
            return &list->items.items[list->names.items[i].item];
    return NULL;
}

static bool is_called(const token_list *tokens, const char *name)
{
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++)
        if (token_is(word, name) && token_is_any(word + 1, "( ::"))
            return true;
    return false;
}

/* An unknown type makes the name that it declares unknown too. */
static bool is_local(const item_list *list, const token *word)
{
    FOR_EACH (const item, each, list->items)
        if (item_is_marked(each, "__global__ __device__") && item_declares_inside(each, word))
            return true;
    return false;
}

static void explain_declared(const item *declaration, const char *name, text *remedy)
{
    if (item_is_marked(declaration, "__device__ __constant__ __global__ constexpr"))
        return;
    if (item_is_marked(declaration, "texture surface"))
        text_printf(remedy,
                    "`%s` is a texture or surface reference, which CUDA 12 removed: pass the data "
                    "as an array",
                    name);
    else if (declaration->kind == ITEM_FUNCTION)
        text_printf(remedy, "`%s` is a host function: mark it __host__ __device__", name);
    else if (declaration->kind == ITEM_VARIABLE)
        text_printf(remedy, "`%s` is a host variable: mark it __device__, or make it a parameter",
                    name);
}

static void explain_unknown(byte_span file, const char *name, text *remedy)
{
    token word = {.start = name, .length = strlen(name)};
    if (string_is_any(name, "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all")) {
        text_printf(remedy,
                    "today's GPUs have no %s: write %s_sync(0xffffffff, ...), where the mask names "
                    "the lanes that take part",
                    name, name);
        return;
    }
    token_list tokens;
    item_list list = {0};
    if (tokens_read_repaired(file, "", &tokens) == WW_OK && items_split(&tokens, &list) == WW_OK) {
        const item *declaration = find_declaration(&list, name);
        if (declaration)
            explain_declared(declaration, name, remedy);
        else if (!is_called(&tokens, name) && !is_local(&list, &word) && !string_starts(name, "__"))
            text_printf(remedy, "if the build defines `%s`, add -D %s=VALUE", name, name);
    }
    items_free(&list);
    tokens_free(&tokens);
}

static const char *find_telltale(byte_span line)
{
    const char *comment = memmem(line.data, line.size, "//", 2);
    size_t size = comment ? (size_t)(comment - (const char *)line.data) : line.size;
    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        for (const char *const *mark = telltales[i].marks; *mark; mark++)
            if (memmem(line.data, size, *mark, strlen(*mark)))
                return telltales[i].remedy;
    return NULL;
}

void remedies_add_for_log(const char *log, string_list *remedies)
{
    if (strstr(log, "without '.sync'"))
        add_once(remedies,
                 "today's GPUs have no __ballot, __any or __all: write __ballot_sync(0xffffffff, "
                 "...) and so on, where the mask names the lanes that take part");
    if (strstr(log, "extern function '_Z5powif") || strstr(log, "extern function '_Z4powi") ||
        strstr(log, "extern function '_Z6__dp4a") || strstr(log, "extern function '_Z9__dp2a"))
        add_once(remedies, "early releases of NVRTC 12 lack __dp4a, __dp2a and pow() with an "
                           "integer exponent: use CUDA 12.4 or later (CUDA_HOME)");
    else if (strstr(log, "Unresolved extern function"))
        add_once(remedies,
                 "a function is declared but not defined: #include the file that defines it");
}

void remedies_add(byte_span file, byte_span line, const char *message, string_list *remedies)
{
    text remedy = {0};
    char name[NAME_BYTES];
    const char *known = find_telltale(line);
    if (known)
        text_add(&remedy, known);
    else if (find_unknown_name(message, name))
        explain_unknown(file, name, &remedy);
    add_once(remedies, text_string(&remedy));
    text_free(&remedy);
}
