/* The look-ups that a request's fields replace. */
#include "options/settings.h"

#include <string.h>

ww_status settings_add(settings *all, option which, const char *value, bool is_from_recipe)
{
    setting added = {.which = which, .is_from_recipe = is_from_recipe, .value = (char *)value};
    return request_add_setting(all, &added);
}

const setting *settings_next(const settings *all, option which, const setting *previous)
{
    for (size_t i = previous ? (size_t)(previous - all->items) + 1 : 0; i < all->count; i++)
        if (all->items[i].which == which)
            return &all->items[i];
    return NULL;
}

const setting *settings_find_named(const settings *all, option which, const char *name)
{
    for (size_t i = all->count; i > 0; i--) {
        const setting *candidate = &all->items[i - 1];
        if (candidate->which == which &&
            (!name || (string_starts(candidate->value, name) &&
                       strcspn(candidate->value, "=") == strlen(name))))
            return candidate;
    }
    return NULL;
}

const setting *settings_find(const settings *all, option which)
{
    return settings_find_named(all, which, NULL);
}

const char *settings_value(const settings *all, option which)
{
    const setting *found = settings_find(all, which);
    return found ? found->value : NULL;
}

bool settings_is_in_force(const settings *all, const setting *named)
{
    char name[256];
    setting_name(named, name, sizeof name);
    const setting *last = settings_find_named(all, named->which, name);
    return !last || last == named;
}

const char *setting_assigned(const setting *named)
{
    const char *equals = strchr(named->value, '=');
    return equals ? equals + 1 : "";
}

void setting_name(const setting *named, char *name, size_t size)
{
    string_format(name, size, "%.*s", (int)strcspn(named->value, "="), named->value);
}
