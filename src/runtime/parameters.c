/* The public functions that describe a kernel and its parameters. */
#include "runtime/runtime.h"

const char *ww_kernel_warnings(const ww_kernel *kernel)
{
    return text_string(&kernel->warnings);
}

const char *ww_kernel_name(const ww_kernel *kernel)
{
    return kernel->signature.name;
}

size_t ww_kernel_parameter_count(const ww_kernel *kernel)
{
    return kernel->signature.parameter_count;
}

const char *ww_kernel_parameter_name(const ww_kernel *kernel, size_t index)
{
    const kernel_signature *signature = &kernel->signature;
    return index < signature->parameter_count ? signature->parameters[index].name : NULL;
}

ww_type ww_kernel_parameter_type(const ww_kernel *kernel, size_t index)
{
    const kernel_signature *signature = &kernel->signature;
    return index < signature->parameter_count ? signature->parameters[index].type : WW_TYPE_BYTES;
}

size_t ww_kernel_parameter_size(const ww_kernel *kernel, size_t index)
{
    if (index >= kernel->signature.parameter_count)
        return 0;
    const parameter *asked = &kernel->signature.parameters[index];
    if (asked->is_untyped)
        return 0;
    if (!asked->is_pointer)
        return asked->size_bytes;
    /* A pointer to void has one lane of one byte. */
    if (asked->type == WW_TYPE_BYTES && asked->lanes == 1)
        return asked->struct_bytes;
    return asked->lanes * element_info(asked->type)->size_bytes;
}

static ww_type type_among(const parameter *members, size_t count, size_t offset_bytes)
{
    for (const parameter *member = members; member < members + count; member++)
        if (!member->is_pointer && offset_bytes - member->offset_bytes < member->size_bytes)
            return member->type;
    return WW_TYPE_BYTES;
}

ww_type ww_kernel_parameter_type_at(const ww_kernel *kernel, size_t index, size_t offset_bytes)
{
    if (offset_bytes >= ww_kernel_parameter_size(kernel, index))
        return WW_TYPE_BYTES;
    const kernel_signature *signature = &kernel->signature;
    const parameter *asked = &signature->parameters[index];
    if (asked->type != WW_TYPE_BYTES)
        return asked->type;
    if (!asked->is_pointer)
        return type_among(signature->slots, signature->slot_count,
                          asked->offset_bytes + offset_bytes);
    if (asked->struct_bytes == 0)
        return WW_TYPE_BYTES;
    return type_among(signature->fields + asked->first_field, asked->field_count,
                      offset_bytes % asked->struct_bytes);
}
