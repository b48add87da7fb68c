/* A launch's arguments, checked against the kernel's signature and packed. */
#include "runtime/arguments.h"

#include <string.h>

/* opaque[0] holds the kind in its low byte and a size above it; opaque[1] holds the value. */
typedef enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_ARRAY,
    ARGUMENT_POINTER,
    ARGUMENT_INT,
    ARGUMENT_UINT,
    ARGUMENT_FLOAT,
    ARGUMENT_BYTES
} argument_kind;

typedef union argument_value {
    uint64_t bits;
    int64_t integer;
    double real;
    const void *pointer;
} argument_value;

static ww_argument make_argument(argument_kind kind, size_t size_bytes, argument_value value)
{
    return (ww_argument){{kind | (uint64_t)size_bytes << 8, value.bits}};
}

ww_argument ww_argument_array(const ww_array *array)
{
    return make_argument(ARGUMENT_ARRAY, 0, (argument_value){.pointer = array});
}

ww_argument ww_argument_pointer(const void *device_pointer)
{
    return make_argument(ARGUMENT_POINTER, 0, (argument_value){.pointer = device_pointer});
}

ww_argument ww_argument_int(int64_t value)
{
    return make_argument(ARGUMENT_INT, 0, (argument_value){.integer = value});
}

ww_argument ww_argument_uint(uint64_t value)
{
    return make_argument(ARGUMENT_UINT, 0, (argument_value){.bits = value});
}

ww_argument ww_argument_float(double value)
{
    return make_argument(ARGUMENT_FLOAT, 0, (argument_value){.real = value});
}

ww_argument ww_argument_bytes(const void *data, size_t size_bytes)
{
    return make_argument(ARGUMENT_BYTES, size_bytes, (argument_value){.pointer = data});
}

static argument_kind kind_of(ww_argument argument)
{
    return argument.opaque[0] & 0xff;
}

const ww_array *argument_array(ww_argument argument)
{
    argument_value value = {.bits = argument.opaque[1]};
    return kind_of(argument) == ARGUMENT_ARRAY ? value.pointer : NULL;
}

bool argument_number(ww_argument argument, number *value)
{
    argument_value held = {.bits = argument.opaque[1]};
    argument_kind kind = kind_of(argument);
    if (kind == ARGUMENT_FLOAT)
        *value = held.real;
    else
        *value = kind == ARGUMENT_INT ? (number)held.integer : (number)held.bits;
    return kind == ARGUMENT_INT || kind == ARGUMENT_UINT || kind == ARGUMENT_FLOAT;
}

/* Completes the message, which says what was given, with what the kernel takes. */
static ww_status fail_argument(const ww_kernel *kernel, const parameter *wanted)
{
    text description = {0};
    parameter_describe(wanted, &description);
    set_error("%s() takes %s, but was given %s", kernel->signature.name, text_string(&description),
              ww_last_error());
    text_free(&description);
    return WW_ERROR_ARGUMENT;
}

static bool pack_pointer(const parameter *wanted, const void *pointer, void *slot)
{
    if (!wanted->is_pointer && !(wanted->is_untyped && wanted->size_bytes == sizeof pointer))
        return FAIL(false, "%s", pointer ? "an array or a pointer" : "a null pointer");
    memcpy(slot, &pointer, sizeof pointer);
    return true;
}

static bool points_to_void(const parameter *wanted)
{
    return wanted->lanes == 1 && wanted->struct_bytes == 0 && wanted->obstacle == 0;
}

/* Structs can be given as numbers only if those are what they hold, and pointers as integers. */
static bool suits_elements(const kernel_signature *signature, const parameter *wanted, ww_type type)
{
    if (type == WW_TYPE_BYTES || type == wanted->type)
        return true;
    if (wanted->type != WW_TYPE_BYTES)
        return false;
    if (type == WW_TYPE_UINT8 || !wanted->is_pointer || points_to_void(wanted))
        return true;
    if (wanted->struct_bytes == 0)
        return wanted->lanes == sizeof(void *) && (type == WW_TYPE_UINT64 || type == WW_TYPE_INT64);
    for (size_t i = 0; i < wanted->field_count; i++)
        if (type != signature->fields[wanted->first_field + i].type)
            return false;
    return wanted->field_count > 0;
}

static bool pack_array(const ww_kernel *kernel, const parameter *wanted, const ww_array *array,
                       void *slot)
{
    if (!array)
        return FAIL(false, "a NULL array");
    if (!device_is_same(array->device, kernel->device))
        return FAIL(false, "an array on another device");
    if (!suits_elements(&kernel->signature, wanted, array->type))
        return FAIL(false, "an array of %s%s", element_info(array->type)->name,
                    wanted->obstacle
                        ? "\n  the fields there are not known, so pass structs or bytes (uint8)"
                        : "");
    size_t alignment_bytes = parameter_pointee_alignment(wanted);
    if (!array->is_on_host && (uintptr_t)array->pointer % alignment_bytes != 0)
        return FAIL(false, "an array that does not start at a multiple of %zu bytes",
                    alignment_bytes);
    return pack_pointer(wanted, array->pointer, slot);
}

/* Where only the size is known, the argument's own kind is trusted. */
static ww_type type_by_size(size_t size_bytes, number value, bool is_float)
{
    for (ww_type type = WW_TYPE_INT8; (int)type < ELEMENT_TYPE_COUNT; type++)
        if (element_info(type)->size_bytes == size_bytes &&
            element_info(type)->is_float == is_float && element_fits(type, value))
            return type;
    return WW_TYPE_BYTES;
}

static bool pack_number(const parameter *wanted, number value, bool is_float, void *slot)
{
    ww_type type = wanted->type;
    if (wanted->is_untyped)
        type = type_by_size(wanted->size_bytes, value, is_float);
    if (wanted->is_pointer || wanted->lanes > 1 || type == WW_TYPE_BYTES)
        return FAIL(false, "the number %.20Lg", value);
    if (is_float && !element_info(type)->is_float)
        return FAIL(false, "the floating-point value %Lg", value);
    if (!element_fits(type, value))
        return FAIL(false, "%.20Lg, which does not fit", value);
    element_set(type, slot, 0, value);
    return true;
}

/* The usual case, kept clear of long double, whose conversions would show in a launch's cost. */
static bool pack_int32(const parameter *wanted, int64_t value, void *slot)
{
    if (wanted->type != WW_TYPE_INT32 || !parameter_is_integer(wanted) || value != (int32_t)value)
        return false;
    memcpy(slot, &(int32_t){(int32_t)value}, sizeof(int32_t));
    return true;
}

bool argument_pack_number(const parameter *wanted, ww_argument argument, void *slot)
{
    if (kind_of(argument) == ARGUMENT_INT && pack_int32(wanted, (int64_t)argument.opaque[1], slot))
        return true;
    number value;
    if (!argument_number(argument, &value))
        return FAIL(false, "something that is not a number");
    return pack_number(wanted, value, kind_of(argument) == ARGUMENT_FLOAT, slot);
}

static bool pack_argument(const ww_kernel *kernel, const parameter *wanted, ww_argument argument,
                          void *slot)
{
    argument_value value = {.bits = argument.opaque[1]};
    size_t size_bytes = argument.opaque[0] >> 8;
    switch (kind_of(argument)) {
    case ARGUMENT_ARRAY:
        return pack_array(kernel, wanted, value.pointer, slot);
    case ARGUMENT_POINTER:
        return pack_pointer(wanted, value.pointer, slot);
    case ARGUMENT_INT:
    case ARGUMENT_UINT:
    case ARGUMENT_FLOAT:
        return argument_pack_number(wanted, argument, slot);
    case ARGUMENT_BYTES:
        if (wanted->is_pointer)
            return FAIL(false, "a value of %zu bytes, which is no array", size_bytes);
        if (size_bytes != wanted->size_bytes || !value.pointer)
            return FAIL(false, "%zu bytes instead of %zu", value.pointer ? size_bytes : 0,
                        wanted->size_bytes);
        memcpy(slot, value.pointer, size_bytes);
        return true;
    default:
        return FAIL(false, "a value that no ww_argument_ function made");
    }
}

ww_status arguments_pack(const ww_kernel *kernel, const ww_argument *arguments, size_t count,
                         unsigned char *packed)
{
    const kernel_signature *signature = &kernel->signature;
    if (count != signature->parameter_count || (count > 0 && !arguments)) {
        text description = {0};
        signature_describe(signature, &description);
        set_error("%s takes %zu arguments, but was given %zu", text_string(&description),
                  signature->parameter_count, arguments ? count : 0);
        text_free(&description);
        return WW_ERROR_ARGUMENT;
    }
    for (size_t i = 0; i < count; i++) {
        const parameter *wanted = &signature->parameters[i];
        if (!pack_argument(kernel, wanted, arguments[i], packed + wanted->offset_bytes))
            return fail_argument(kernel, wanted);
    }
    return WW_OK;
}
