/* The look-ups that a request's fields replace. */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

#include "options/parser.h"

typedef command_request settings;
#define settings_parse request_parse
#define settings_add_format request_add_format
#define settings_extend request_overlay
#define settings_free request_free
#define settings_write_typed request_write
ww_status settings_add(settings *all, option which, const char *value, bool is_from_recipe);

/* The one in force, or NULL. */
const setting *settings_find(const settings *all, option which);
const char *settings_value(const settings *all, option which);

/* For settings of the form NAME or NAME=VALUE. */
const setting *settings_find_named(const settings *all, option which, const char *name);
/* Whether no later setting of the same option has the same name. */
bool settings_is_in_force(const settings *all, const setting *named);
/* What follows the `=`; "" if there is none. */
const char *setting_assigned(const setting *named);
/* Copies what precedes the `=`. */
void setting_name(const setting *named, char *name, size_t size);

/* Steps through those of one option. Start with NULL. */
const setting *settings_next(const settings *all, option which, const setting *previous);

#endif
