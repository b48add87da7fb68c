/* Finding things in a signature, choosing its symbol and its size, and describing it. */
#include "source/signature/signature.h"

#include "base/demangle.h"
#include "source/spaces.h"

#include <string.h>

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
            are_same_but_for_spaces(name, text_string(&readable))) {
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

const parameter *signature_find(const kernel_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->slot_count; i++)
        if (string_equal(signature->slots[i].name, name))
            return &signature->slots[i];
    for (size_t i = 0; i < signature->parameter_count; i++)
        if (string_equal(signature->parameters[i].name, name))
            return &signature->parameters[i];
    return NULL;
}

const device_variable *signature_find_variable(const kernel_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->variable_count; i++)
        if (string_equal(signature->variables[i].value.name, name))
            return &signature->variables[i];
    return NULL;
}

const parameter *signature_counterpart(const kernel_signature *leader,
                                       const kernel_signature *follower, size_t index)
{
    const parameter *named = signature_find(leader, follower->slots[index].name);
    if (named || index >= leader->slot_count)
        return named;
    const parameter *placed = &leader->slots[index];
    return signature_find(follower, placed->name) ? NULL : placed;
}

void parameter_describe(const parameter *described, text *description)
{
    if (described->is_untyped) {
        text_printf(description, "%s (%zu bytes)", described->name, described->size_bytes);
        return;
    }
    text_add(description, described->is_const ? "const " : "");
    if (described->type == WW_TYPE_BYTES && described->lanes > 1)
        text_printf(description, "<%zu bytes>", described->lanes);
    else if (described->lanes > 1)
        text_printf(description, "%s[%zu]", element_info(described->type)->c_name,
                    described->lanes);
    else
        text_add(description, element_info(described->type)->c_name);
    text_printf(description, " %s%s", described->is_pointer ? "*" : "", described->name);
}

void signature_describe(const kernel_signature *signature, text *description)
{
    text_printf(description, "%s(", signature->name);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        text_add(description, i ? ", " : "");
        parameter_describe(&signature->parameters[i], description);
    }
    text_add(description, ")");
}

bool is_size_name(const char *name)
{
    return string_is_any(name, "n N size count len");
}

bool is_main_size_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return string_is_any(dot ? dot + 1 : name, "n N");
}

bool signature_is_size(const kernel_signature *signature, const parameter *scalar)
{
    const char *dot = strrchr(scalar->name, '.');
    for (size_t i = 0; dot && i < signature->parameter_count; i++) {
        const parameter *other = &signature->parameters[i];
        if (parameter_is_integer(other) && is_size_name(other->name))
            return false;
    }
    return parameter_is_integer(scalar) && is_size_name(dot ? dot + 1 : scalar->name);
}

void size_choice_add(size_choice *choice, const parameter *size, number value)
{
    if (!choice->largest || value > choice->largest_value ||
        (value == choice->largest_value && is_main_size_name(size->name))) {
        choice->largest = size;
        choice->largest_value = value;
    }
    if (!choice->least || value < choice->least_value) {
        choice->least = size;
        choice->least_value = value;
    }
}

ww_status size_choice_check(const size_choice *choice, const kernel_signature *signature)
{
    if (choice->largest_value <= 0 || choice->largest_value == choice->least_value ||
        is_main_size_name(choice->largest->name))
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "`%s` is %.20Lg and `%s` is %.20Lg, and either could be the size of %s(), so it "
                "needs a grid",
                choice->largest->name, choice->largest_value, choice->least->name,
                choice->least_value, signature->name);
}
