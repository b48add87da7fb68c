/* --set NAME=VALUE, which is also how a tuned or swept name takes effect. */
#pragma once

#include "options/request.h"
#include "source/source.h"

/* Turns each --set into what the name means in this file: a launch dimension, a parameter, a
 * template argument, a macro, or the file's own #define or constant. Appends the settings to
 * `extra`, and the source as it then reads to `edited`. Refuses a name that nothing uses. */
ww_status overrides_translate(const source_input *input, const command_request *options,
                              command_request *extra, text *edited);

/* Puts the values into the template arguments of each --then's kernel. */
ww_status overrides_name_later_kernels(command_request *options);

/* Appends the value that the file itself first gives a macro or a constant, if it gives one. */
void overrides_find_own_value(byte_span source, const char *name, text *value);

/* Whether it is a --set of the launch shape. Such a one keeps main()'s data and number of threads,
 * and so is no launch of the user's. */
bool setting_sets_shape(const setting *asked);

/* Whether any --set is, and whether any is not. */
bool overrides_set_shape(const command_request *options);
bool overrides_set_more_than_shape(const command_request *options);
