/* NumPy's .npy files. */
#include "data/data.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    host_array array;
    if (succeeded(npy_parse((byte_span){data, size}, "fuzz.npy", &array))) {
        size_t product = 1;
        for (size_t axis = 0; axis < array.shape.rank; axis++)
            product *= array.shape.extents[axis];
        MUST_HOLD(array.count == product);
        MUST_HOLD(array.bytes.size == array.count * element_info(array.type)->size_bytes);
        MUST_HOLD(array.bytes.size < size);
    }
    text_free(&array.bytes);
    return 0;
}
