/* Fuzz targets for arrays: .npy files, numbers in text, and expressions and fills. */
#include "data/fill.h"
#include "data/npy.h"
#include "data/text_data.h"
#include "fuzz.h"

enum { FILL_COUNT = 5 };

void fuzz_npy(byte_span input)
{
    host_array array = {0};
    if (succeeded(npy_has_fields(input) ? npy_parse_field(input, "fuzz.npy", "inner.x", &array)
                                        : npy_parse(input, "fuzz.npy", &array))) {
        size_t product = 1;
        for (size_t axis = 0; axis < array.shape.rank; axis++)
            product *= array.shape.extents[axis];
        MUST_HOLD(array.count == product);
        MUST_HOLD(array.bytes.size == array.count * element_info(array.type)->size_bytes);
        MUST_HOLD(array.bytes.size < input.size);
    }
    text_free(&array.bytes);
}

void fuzz_text_data(byte_span input)
{
    host_array array = {.type = type_for_size(input.size)};
    if (succeeded(text_data_parse(input, "fuzz.csv", &array))) {
        const array_shape *shape = &array.shape;
        MUST_HOLD(array.count > 0 && array.count <= input.size);
        MUST_HOLD(shape->rank == 0 || array.count == shape->extents[0] * shape->extents[1]);
        MUST_HOLD(array.bytes.size == array.count * element_info(array.type)->size_bytes);
    }
    text_free(&array.bytes);
}

static ww_status name_length(void *context, const char *name, number *value)
{
    (void)context;
    *value = string_span(name).size;
    return WW_OK;
}

static void read_value(byte_span written, ww_type type)
{
    const name_scope names = {name_length, NULL};
    number value;
    if (succeeded(expression_element(written, type, &names, &value)))
        MUST_HOLD(element_fits(type, value));
    uint64_t count;
    if (succeeded(expression_count(written, DIVIDE_UP, &names, UINT32_MAX, &count)))
        MUST_HOLD(count <= UINT32_MAX);
    fill parsed;
    if (succeeded(fill_parse(written, type, FILL_COUNT, 100, &names, &parsed))) {
        any_element elements[FILL_COUNT];
        fill_write(&parsed, 1, elements, FILL_COUNT);
    }
}

/* One on each line. */
void fuzz_values(byte_span input)
{
    for (byte_span rest = string_span(input.data); rest.data;) {
        byte_span line = span_take(&rest, '\n');
        read_value(line, type_for_size(input.size));
    }
}
