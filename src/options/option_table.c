/* Every option, as the parser and the help see it. */
#include "options/option_table.h"

#include <stddef.h>

const option_info option_table[OPTION_ARGUMENT] = {
#define DESCRIBE_OPTION(identifier, field, kind, ...) {__VA_ARGS__},
    OPTIONS(DESCRIBE_OPTION)
#undef DESCRIBE_OPTION
};
