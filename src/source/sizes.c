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

void size_choice_add_array(size_choice *choice, const parameter *array, size_t items)
{
    if (array->is_written && items > choice->output_items) {
        choice->output = array;
        choice->output_items = items;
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

ww_status size_choice_check_covers(const size_choice *choice, const kernel_signature *signature,
                                   const unsigned char *packed)
{
    size_t items = choice->output_items;
    if (choice->largest_value <= 0 || choice->largest_value >= items)
        return WW_OK;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const parameter *other = &signature->parameters[i];
        if (!parameter_is_integer(other) || string_equal(other->name, choice->largest->name))
            continue;
        number value = element_get(other->type, packed + other->offset_bytes, 0);
        if (value == items || value * choice->largest_value == items)
            return FAIL(WW_ERROR_ARGUMENT,
                        "`%s` is %.20Lg, but `%s` suggests that %s() works on all %zu items of "
                        "`%s`, so it needs a grid",
                        choice->largest->name, choice->largest_value, other->name, signature->name,
                        items, choice->output->name);
    }
    return WW_OK;
}
