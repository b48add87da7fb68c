/* The rules by which the library and the command make a grid from size parameters. */
#include "source/sizes.h"

#include <string.h>

bool is_main_size_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *own = dot ? dot + 1 : name;
    return string_equal(own, "n") || string_equal(own, "N");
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
