/* The parameters of a captured kernel that has no source. Which of them are pointers is known, and
 * types are judged from the values. A wrong type changes only how a value is shown and compared. */
#include "job/import/capture_types.h"

#include <math.h>
#include <string.h>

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
