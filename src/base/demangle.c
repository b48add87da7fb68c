/* C++ symbols as their authors wrote them, and shortened where that is too long to read. */
#include "base/demangle.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char *(*demangler)(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded on demand, so that C programs need not link the C++ runtime. */
static void load_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&demangler, &address, sizeof address);
}

static size_t length_before_parameters(const char *declaration)
{
    size_t length = strlen(declaration);
    if (!string_ends(declaration, ")"))
        return length;
    int depth = 0;
    do {
        length--;
        depth += (declaration[length] == ')') - (declaration[length] == '(');
    } while (depth > 0 && length > 0);
    return length;
}

bool demangle_declaration(const char *symbol, text *declaration)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char *demangled = NULL;
    if (string_starts(symbol, "_Z") && pthread_once(&once, load_demangler) == 0 && demangler)
        demangled = demangler(symbol, NULL, NULL, NULL);
    if (!demangled)
        return false;
    text_add(declaration, demangled);
    free(demangled);
    return true;
}

void demangle_function_name(const char *symbol, text *name)
{
    text declaration = {0};
    const char *start =
        demangle_declaration(symbol, &declaration) ? text_string(&declaration) : symbol;
    if (string_starts(start, "void "))
        start += strlen("void ");
    /* Numba's ABI tags hold its whole configuration. */
    const char *end = start + length_before_parameters(start);
    for (const char *tag; (tag = memmem(start, (size_t)(end - start), "[abi:", strlen("[abi:")));) {
        const char *close = memchr(tag, ']', (size_t)(end - tag));
        text_append(name, start, (size_t)(tag - start));
        start = close ? close + 1 : end;
    }
    text_append(name, start, (size_t)(end - start));
    text_free(&declaration);
}

enum { READABLE_LENGTH = 56 };

static const char *after_group(const char *opening)
{
    int depth = 0;
    do {
        depth += (*opening == '(' || *opening == '{') - (*opening == ')' || *opening == '}');
        opening++;
    } while (depth > 0 && *opening);
    return opening;
}

/* A lambda is best known by the function that it is in, so only that is kept of it. */
static const char *skip_noise(const char *rest)
{
    static const char *const noise[] = {"::operator() const", "::operator()() const",
                                        "::operator()", "(anonymous namespace)::"};
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        if (string_starts(rest, noise[i]))
            return rest + strlen(noise[i]);
    if (string_starts(rest, "::{"))
        return after_group(rest + strlen("::"));
    return *rest == '(' ? after_group(rest) : rest;
}

static void drop_last_word(text *name)
{
    while (name->size > 0 && (isalnum((unsigned char)name->data[name->size - 1]) ||
                              name->data[name->size - 1] == '_'))
        name->data[--name->size] = '\0';
}

/* Drops namespaces, and template arguments below `deepest`. Returns the depth that the name has. */
static int abridge(const char *name, int deepest, text *result)
{
    text_clear(result);
    int depth = 0;
    int full_depth = 0;
    while (*name) {
        const char *after_noise = skip_noise(name);
        if (after_noise != name) {
            name = after_noise;
        } else if (string_starts(name, "::") && depth <= deepest && name[-1] != '>') {
            drop_last_word(result);
            name += strlen("::");
        } else {
            depth -= *name == '>';
            if (depth <= deepest && !string_starts(name, " >"))
                text_append(result, name, 1);
            depth += *name == '<';
            if (*name++ == '<' && depth == deepest + 1)
                text_add(result, "…");
            full_depth = depth > full_depth ? depth : full_depth;
        }
    }
    return full_depth;
}

/* A template's arguments often say what it does, so they go last of all: the later ones first. */
void demangle_shorten(const char *name, text *result)
{
    text_add(result, name);
    if (result->size <= READABLE_LENGTH || *name == ':')
        return;
    int deepest = abridge(name, 1, result);
    for (; deepest >= 1; deepest--) {
        abridge(name, deepest, result);
        if (result->size <= READABLE_LENGTH)
            return;
    }
    const char *cut =
        result->size > READABLE_LENGTH ? strstr(result->data + READABLE_LENGTH, ", ") : NULL;
    if (cut) {
        result->size = (size_t)(cut - result->data);
        text_add(result, ", …>");
    }
}

void demangle_bare_name(const char *name, char *bare, size_t size)
{
    const char *end = name + strcspn(name, "<");
    const char *start = end;
    while (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    string_format(bare, size, "%.*s", (int)(end - start), start);
}
