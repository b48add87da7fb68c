/* The rules by which the library and the command find a kernel's size among its parameters. */
#include "source/signature/sizes.h"

#include <string.h>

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
