/* Reading a public options struct, which starts with its own size. */
#include "base/options_struct.h"

#include "base/list.h"

#include <string.h>

enum { LARGEST_PLAUSIBLE_BYTES = 4096 };

ww_status options_struct_read(const void *given, const char *type_name, void *known,
                              size_t known_bytes)
{
    if (given && *(const size_t *)given == known_bytes) {
        memcpy(known, given, known_bytes);
        return WW_OK;
    }
    memset(known, 0, known_bytes);
    if (!given)
        return WW_OK;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > LARGEST_PLAUSIBLE_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the options' `size` is %zu: set it to sizeof(%s)", size,
                    type_name);
    for (size_t i = known_bytes; i < size; i++)
        if (((const char *)given)[i] != 0)
            return FAIL(WW_ERROR_UNSUPPORTED, "%s sets a field that warpwatch %s does not have",
                        type_name, ww_version());
    memcpy(known, given, smaller(size, known_bytes));
    return WW_OK;
}
