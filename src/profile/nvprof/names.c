/* Kernels' signatures in NVIDIA's spelling, from those of the C++ library's demangler. */
#include "profile/nvprof/names.h"

#include "base/demangle.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "-0123456789"

static const char *const respellings[][2] = {
    {"unsigned long long", "__int64"},
    {"long long", "__int64"},
    {"signed char", "char"},
    {"const*", "const *"},
    {"volatile*", "volatile *"},
    {"true", "bool=1"},
    {"false", "bool=0"},
};

static const char *const literal_types[][2] = {{"", "int"},       {"u", "unsigned int"},
                                               {"l", "long"},     {"ul", "unsigned long"},
                                               {"ll", "__int64"}, {"ull", "__int64"}};

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Each of these appends what `rest` starts with, if that is its kind, and returns the length. */
static size_t respell_word(const char *rest, text *name)
{
    for (size_t i = 0; i < COUNT_OF(respellings); i++) {
        size_t length = strlen(respellings[i][0]);
        if (string_starts(rest, respellings[i][0]) && !is_in_word(rest[length])) {
            text_add(name, respellings[i][1]);
            return length;
        }
    }
    return 0;
}

/* 32u becomes unsigned int=32. */
static size_t respell_literal(const char *rest, text *name)
{
    size_t digits = strspn(rest, DIGITS);
    size_t length = digits + strspn(rest + digits, "ul");
    for (size_t i = 0; digits > 0 && i < COUNT_OF(literal_types); i++) {
        if (strlen(literal_types[i][0]) == length - digits &&
            string_starts(rest + digits, literal_types[i][0])) {
            text_printf(name, "%s=%.*s", literal_types[i][1], (int)digits, rest);
            return length;
        }
    }
    return 0;
}

/* (Colour)1 becomes Colour=1. */
static size_t respell_cast(const char *rest, text *name)
{
    size_t close = strcspn(rest, ")");
    size_t digits = *rest == '(' && rest[close] ? strspn(rest + close + 1, DIGITS) : 0;
    if (digits == 0)
        return 0;
    text_printf(name, "%.*s=%.*s", (int)close - 1, rest + 1, (int)digits, rest + close + 1);
    return close + 1 + digits;
}

static void respell(const char *declaration, text *name)
{
    for (const char *rest = declaration; *rest;) {
        char before = rest > declaration ? rest[-1] : '\0';
        bool starts_argument = before == '<' || (rest > declaration + 1 && rest[-2] == ',');
        size_t length = is_in_word(before) ? 0 : respell_word(rest, name);
        if (length == 0 && starts_argument)
            length = *rest == '(' ? respell_cast(rest, name) : respell_literal(rest, name);
        if (length == 0 && before == '(' && string_equal(rest, ")"))
            text_add(name, "void");
        if (length == 0 && !(before == '>' && string_starts(rest, " >")))
            text_append(name, rest, 1);
        rest += length > 0 ? length : 1;
    }
}

const char *nvprof_kernel_name(const nvprof_report *report, const char *symbol)
{
    const char *known = json_string_value(json_object_get(report->kernel_names, symbol));
    if (known)
        return known;
    const char *choice = report->options->demangling;
    text declaration = {0};
    text name = {0};
    if (!(choice && string_equal(choice, "off")) && demangle_declaration(symbol, &declaration))
        respell(text_string(&declaration), &name);
    else
        text_add(&name, symbol);
    json_t *value = result_string(text_string(&name));
    text_free(&declaration);
    text_free(&name);
    bool is_kept = json_object_set_new_nocheck(report->kernel_names, symbol, value) == 0;
    return is_kept ? json_string_value(value) : symbol;
}
