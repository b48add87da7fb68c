/* Numbers in text. */
#include "data/data.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    host_array array = {.type = type_for_size(size)};
    if (succeeded(text_data_parse((byte_span){data, size}, "fuzz.csv", &array))) {
        const array_shape *shape = &array.shape;
        MUST_HOLD(array.count > 0 && array.count <= size);
        MUST_HOLD(shape->rank == 0 || array.count == shape->extents[0] * shape->extents[1]);
        MUST_HOLD(array.bytes.size == array.count * element_info(array.type)->size_bytes);
    }
    text_free(&array.bytes);
    return 0;
}
