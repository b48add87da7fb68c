/* A space of configurations: the values given to --try or --sweep, less those that --where rules
 * out. A configuration is a number whose digits pick each name's value. */
#pragma once

#include "options/request.h"

#include <stdint.h>

enum { MOST_AXES = 32, MOST_CONFIGURATIONS = 1000000 };

typedef struct axis {
    char name[64];
    string_list values;
    size_t stride; /* what one step along it adds to a configuration */
} axis;

/* Zeroed is empty. */
typedef struct space {
    size_t axis_count;
    axis axes[MOST_AXES];
    size_t size;      /* of the whole product */
    bool *is_allowed; /* for each configuration */
    size_t allowed_count;
} space;

/* Reads `varied`, which is the options' --try or --sweep, and every --where. The caller frees
 * *read, also on failure. */
ww_status space_read(const command_request *options, const setting *varied, space *read);
void space_free(space *freed);

static inline size_t space_position(const space *asked, size_t configuration, size_t axis_index)
{
    const axis *along = &asked->axes[axis_index];
    return configuration / along->stride % along->values.count;
}

const char *space_value(const space *asked, size_t configuration, size_t axis_index);

/* Appends a --set for each name. */
ww_status space_add_settings(const space *asked, size_t configuration, command_request *options);
