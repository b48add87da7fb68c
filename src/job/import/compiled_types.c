/* The types that arguments such as `arg0:f32=uniform` give to the parameters of compiled code. */
#include "job/import/compiled_types.h"

#include "job/bind/array_source.h"

#include <string.h>

static const char *const short_names[ELEMENT_TYPE_COUNT] = {
    [WW_TYPE_BOOL] = "bool",   [WW_TYPE_INT8] = "i8",       [WW_TYPE_UINT8] = "u8",
    [WW_TYPE_INT16] = "i16",   [WW_TYPE_UINT16] = "u16",    [WW_TYPE_INT32] = "i32",
    [WW_TYPE_UINT32] = "u32",  [WW_TYPE_INT64] = "i64",     [WW_TYPE_UINT64] = "u64",
    [WW_TYPE_FLOAT16] = "f16", [WW_TYPE_BFLOAT16] = "bf16", [WW_TYPE_FLOAT32] = "f32",
    [WW_TYPE_FLOAT64] = "f64"};

/* WW_TYPE_BYTES for an unknown name. */
static ww_type type_named(const char *name)
{
    for (ww_type type = WW_TYPE_BOOL; type <= WW_TYPE_FLOAT64; type++)
        if (string_equal(name, short_names[type]))
            return type;
    return element_type_named(name);
}

static ww_status take_types(command_request *options)
{
    FOR_EACH (setting, each, *options) {
        const char *colon = strchr(each->name, ':');
        if (each->which != OPTION_ARGUMENT || !colon)
            continue;
        each->declared_type = type_named(colon + 1);
        if (each->declared_type == WW_TYPE_BYTES)
            return setting_blame(each, FAIL(WW_ERROR_ARGUMENT,
                                            "the types are f16, bf16, f32, f64, i8 to i64, u8 to "
                                            "u64, and bool"));
        request_shorten_name(options, each, (size_t)(colon - each->name));
    }
    return WW_OK;
}

/* A type outlasts the value that it came with. */
static void find_declared_type(const command_request *options, parameter *typed)
{
    FOR_EACH (const setting, each, *options)
        if (each->declared_type != WW_TYPE_BYTES && string_equal(each->name, typed->name))
            typed->type = each->declared_type;
}

/* Eight bytes are a pointer, unless they are given one number of that size. */
static bool is_array(const parameter *typed, const char *value, const kernel_signature *signature)
{
    if (typed->size_bytes != sizeof(void *))
        return false;
    byte_span rest = string_span(value);
    return element_info(typed->type)->size_bytes != sizeof(void *) || strpbrk(value, ",:@") ||
           fill_is_named(rest) || array_source_is_file(value) || signature_find(signature, value);
}

static ww_status apply_type(const setting *given, kernel_signature *signature, parameter *typed)
{

    if (!given || typed->type == WW_TYPE_BYTES) {
        text description = {0};
        signature_describe(signature, &description);
        set_error(
            "compiled code does not say what `%s` is, so give its type and value, as in %s:%s\n"
            "  %s",
            typed->name, typed->name,
            typed->size_bytes == sizeof(void *) ? "f32=uniform" : "i32=1000",
            text_string(&description));
        text_free(&description);
        return WW_ERROR_ARGUMENT;
    }
    size_t element_bytes = element_info(typed->type)->size_bytes;
    typed->is_pointer = typed->is_passed_on = is_array(typed, given->assigned, signature);
    if (!typed->is_pointer && typed->size_bytes % element_bytes != 0)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "`%s` takes %zu bytes, and %s has %zu",
                                         typed->name, typed->size_bytes,
                                         element_info(typed->type)->name, element_bytes));
    typed->lanes = typed->is_pointer ? 1 : typed->size_bytes / element_bytes;
    return WW_OK;
}

ww_status compiled_read_types(command_request *own, const command_request *of_job,
                              kernel_signature *signature)
{
    WW_TRY(take_types(own));
    for (size_t i = 0; i < signature->slot_count; i++) {
        parameter *typed = &signature->slots[i];
        find_declared_type(of_job, typed);
        find_declared_type(own, typed);
        const setting *given = setting_named(own->launch.arguments, typed->name);
        if (!given)
            given = setting_named(of_job->launch.arguments, typed->name);
        WW_TRY(apply_type(given, signature, typed));
        typed->is_untyped = false;
        signature->parameters[i] = *typed;
    }
    return WW_OK;
}
