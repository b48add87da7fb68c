/* Choosing a kernel among the symbols of compiled code. */
#include "source/signature/signature.h"
#include "base/demangle.h"

#include <string.h>

/* Equal but for spaces, which demanglers place as they like. */
static bool same_name(const char *first, const char *second)
{
    for (;; first++, second++) {
        first += strspn(first, " ");
        second += strspn(second, " ");
        if (*first != *second || !*first)
            return *first == *second;
    }
}

ww_status signature_choose_symbol(const string_list *symbols, const char *name,
                                  kernel_signature *signature)
{
    text listed = {0};
    size_t match_count = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        text readable = {0};
        demangle_function_name(symbols->items[i], &readable);
        text_join(&listed, ", ", text_string(&readable));
        if (!name || string_equal(name, symbols->items[i]) ||
            same_name(name, text_string(&readable))) {
            match_count++;
            FORMAT(signature->symbol, "%s", symbols->items[i]);
            FORMAT(signature->name, "%s", text_string(&readable));
        }
        text_free(&readable);
    }
    ww_status status = WW_OK;
    if (!name && match_count > 1)
        status = FAIL(WW_ERROR_ARGUMENT, "the image has %zu kernels, so name one: %s", match_count,
                      text_string(&listed));
    else if (match_count != 1)
        status = FAIL(WW_ERROR_ARGUMENT, "`%s` fits %zu of the image's kernels; it has %s",
                      name ? name : "any name", match_count,
                      symbols->count ? text_string(&listed) : "none");
    text_free(&listed);
    return status;
}
