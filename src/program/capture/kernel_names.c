/* The names of launched kernels, as -k takes them. */
#include "program/capture/kernel_names.h"

#include "base/demangle.h"
#include "source/tokens.h"

void kernel_name_write(const char *symbol, bool with_parameters, text *name)
{
    static const char unnamed[] = "(anonymous namespace)::";
    text whole = {0};
    if (!with_parameters || !demangle_declaration(symbol, &whole))
        demangle_function_name(symbol, &whole);
    const char *rest = text_string(&whole);
    rest += string_starts(rest, "void ") ? strlen("void ") : 0;
    for (const char *found; (found = strstr(rest, unnamed)); rest = found + strlen(unnamed))
        text_append(name, rest, (size_t)(found - rest));
    text_add(name, rest);
    text_free(&whole);
}

/* Without what people and the demangler write differently. */
typedef struct name_parts {
    text name, arguments, parameters;
} name_parts;

static void split_name(const char *whole, name_parts *parts)
{
    token_list tokens = {0};
    text *part = &parts->name;
    const token *arguments_end = NULL;
    bool is_read = tokens_read(string_span(whole), "", &tokens) == WW_OK;
    for (const token *each = tokens.code.items + is_read; is_read && each->kind != TOKEN_END;
         each++) {
        if (part == &parts->name && token_is(each, "<")) {
            part = &parts->arguments;
            arguments_end = token_after_group(each);
        } else if (each == arguments_end || (part == &parts->name && token_is(each, "("))) {
            part = &parts->parameters;
        }
        size_t length = each->length;
        while (each->kind == TOKEN_NUMBER && length > 1 && strchr("uUlL", each->start[length - 1]))
            length--;
        bool is_implied = token_is(each, "int") && token_is_any(each - 1, "unsigned long short");
        if (!is_implied && !token_is_any(each, "const __restrict*"))
            text_append(part, each->start, length);
    }
    tokens_free(&tokens);
}

static void free_parts(name_parts *parts)
{
    text_free(&parts->name);
    text_free(&parts->arguments);
    text_free(&parts->parameters);
}

static bool name_fits(const char *wanted, const char *name)
{
    wanted += string_starts(wanted, "::") ? strlen("::") : 0;
    return string_equal(name, wanted) ||
           (string_ends(name, wanted) && name[strlen(name) - strlen(wanted) - 1] == ':');
}

/* Later arguments may be left to their defaults. */
static bool arguments_fit(const text *wanted, const text *arguments)
{
    if (wanted->size <= strlen("<>"))
        return true;
    size_t length = wanted->size - 1;
    return arguments->size > length && strncmp(wanted->data, arguments->data, length) == 0 &&
           strchr(",>", arguments->data[length]);
}

bool kernel_name_fits(const char *word, const char *symbol)
{
    if (!*word)
        return true;
    text declaration = {0};
    name_parts wanted = {0};
    name_parts own = {0};
    kernel_name_write(symbol, true, &declaration);
    split_name(word, &wanted);
    split_name(text_string(&declaration), &own);
    bool fits = name_fits(text_string(&wanted.name), text_string(&own.name)) &&
                arguments_fit(&wanted.arguments, &own.arguments) &&
                (wanted.parameters.size == 0 || own.parameters.size == 0 ||
                 string_equal(wanted.parameters.data, own.parameters.data));
    free_parts(&own);
    free_parts(&wanted);
    text_free(&declaration);
    return fits;
}
