/* Types for the parameters of compiled code: from arguments such as `arg0:f32=uniform`, or from a
 * capture. */
#include "job/import/compiled_types.h"

#include "job/bind/array_source.h"

#include <math.h>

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

/* Of a captured kernel, it is known which parameters are pointers, and types are judged from the
 * values. A wrong type changes only how a value is shown and compared. */
enum { SAMPLED_BYTES = 4096 };

/* The share of the values that are not zero which have an everyday size. Integers read as floats
 * are minute or NaN, and the low half of a double is anything. -1 if all are zero. */
static double everyday_share(ww_type type, const void *data, size_t size_bytes)
{
    size_t element_bytes = element_info(type)->size_bytes;
    size_t count = 0;
    size_t everyday_count = 0;
    for (size_t at = 0; at + element_bytes <= smaller(size_bytes, SAMPLED_BYTES);
         at += element_bytes) {
        any_element element;
        memcpy(&element, (const char *)data + at, element_bytes);
        number size = fabsl(element_get(type, &element, 0));
        number limit = type == WW_TYPE_FLOAT32 ? 0x1p40L : 0x1p120L;
        count += size != 0;
        everyday_count += (size > 1 / limit && size < limit) || isinf(size);
    }
    return count ? (double)everyday_count / (double)count : -1;
}

static ww_type judge_type(const kernel_signature *signature, const void *data, size_t size_bytes)
{
    const double nearly_all = 0.95;
    if (size_bytes % sizeof(float) != 0)
        return WW_TYPE_UINT8;
    if (everyday_share(WW_TYPE_FLOAT32, data, size_bytes) > nearly_all)
        return WW_TYPE_FLOAT32;
    bool may_be_wide = signature->traits.computes_in_double && size_bytes % sizeof(double) == 0;
    if (may_be_wide && everyday_share(WW_TYPE_FLOAT64, data, size_bytes) > nearly_all)
        return WW_TYPE_FLOAT64;
    return WW_TYPE_INT32;
}

static void type_pointer(const capture *given, const captured_pointer *pointer,
                         const kernel_signature *signature, parameter *slot)
{
    const char *contents = capture_after(given, pointer->allocation) + pointer->offset_bytes;
    slot->is_pointer = slot->is_passed_on = true;
    slot->type = pointer->offset_bytes % sizeof(float) == 0
                     ? judge_type(signature, contents, capture_array_bytes(given, pointer))
                     : WW_TYPE_UINT8;
}

static void type_scalar(const void *bytes, parameter *slot)
{
    bool is_wide = slot->size_bytes == sizeof(double);
    ww_type real = is_wide ? WW_TYPE_FLOAT64 : WW_TYPE_FLOAT32;
    if (!is_wide && slot->size_bytes != sizeof(float)) {
        slot->type = WW_TYPE_UINT8;
        slot->lanes = slot->size_bytes;
    } else if (everyday_share(real, bytes, slot->size_bytes) > 0) {
        slot->type = real;
    } else {
        slot->type = is_wide ? WW_TYPE_INT64 : WW_TYPE_INT32;
    }
}

/* A struct becomes its pointers and the runs of bytes between them, such as `arg1_8`. */
static void add_slots(const capture *given, size_t index, kernel_signature *signature)
{
    parameter *whole = &signature->parameters[index];
    const unsigned char *bytes = given->launch.bytes + given->launch.parameters[index].offset_bytes;
    for (size_t at = 0, end; at < whole->size_bytes; at = end) {
        const captured_pointer *pointer = capture_pointer_at(given, index, at);
        end = at + (pointer ? sizeof(void *) : 1);
        while (!pointer && end < whole->size_bytes && !capture_pointer_at(given, index, end))
            end++;
        parameter *slot = &signature->slots[signature->slot_count++];
        *slot = (parameter){
            .lanes = 1, .offset_bytes = whole->offset_bytes + at, .size_bytes = end - at};
        if (pointer)
            type_pointer(given, pointer, signature, slot);
        else
            type_scalar(bytes + at, slot);
        bool is_whole = slot->size_bytes == whole->size_bytes;
        FORMAT(slot->name, is_whole ? "arg%zu" : "arg%zu_%zu", index, at);
        if (is_whole)
            *whole = *slot;
    }
}

ww_status capture_type_parameters(const capture *given, kernel_signature *signature)
{
    _Static_assert(MOST_SLOTS >= 3 * MOST_PARAMETERS, "each pointer may split a parameter");
    WW_TRY(capture_check_parameters(given, signature));
    signature->slot_count = 0;
    for (size_t i = 0; i < signature->parameter_count; i++)
        add_slots(given, i, signature);
    signature->traits.uses_dynamic_shared = given->launch.shape.shared_bytes > 0;
    return WW_OK;
}
