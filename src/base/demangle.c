/* C++ symbols as their authors wrote them. */
#include "base/demangle.h"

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
    text_append(name, start, length_before_parameters(start));
    text_free(&declaration);
}
