/* Sorting words into settings. Recipes use the same words, and so the same parser. */
#include "options/settings.h"

#include <ctype.h>
#include <string.h>

const option_info option_table[OPTION_ARGUMENT] = {
#define DESCRIBE_OPTION(identifier, ...) {__VA_ARGS__},
    OPTIONS(DESCRIBE_OPTION)
#undef DESCRIBE_OPTION
};

ww_status settings_add(settings *all, option which, const char *value, bool is_from_recipe)
{
    WW_TRY(LIST_PUSH(all, ((setting){.which = which, .is_from_recipe = is_from_recipe})));
    all->items[all->count - 1].value = strdup(value);
    if (all->items[all->count - 1].value)
        return WW_OK;
    all->count--;
    return FAIL_MEMORY();
}

ww_status settings_add_format(settings *all, option which, const char *format, ...)
{
    text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    ww_status status = text_status(&value);
    if (status == WW_OK)
        status = settings_add(all, which, text_string(&value), false);
    text_free(&value);
    return status;
}

ww_status settings_extend(settings *all, const settings *more)
{
    for (size_t i = 0; i < more->count; i++) {
        WW_TRY(settings_add(all, more->items[i].which, more->items[i].value,
                            more->items[i].is_from_recipe));
        all->items[all->count - 1].held = more->items[i].held;
    }
    return WW_OK;
}

bool setting_is_of_job(const setting *asked)
{
    if (asked->which >= OPTION_ARGUMENT)
        return true;
    unsigned places = option_table[asked->which].places;
    return (places & FOR_JOBS) == FOR_JOBS && (places & (IN_RECIPES | IN_ENTRIES));
}

void settings_free(settings *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].value);
    free(all->items);
    *all = (settings){0};
}

/* *attached gets the value in `-DNAME` or `--block=64`, or NULL. */
static bool spells(const option_info *info, const char *word, const char **attached)
{
    if (!string_starts(word, info->spelling))
        return false;
    const char *rest = word + strlen(info->spelling);
    bool is_long = info->spelling[1] == '-';
    *attached = *rest == '\0' ? NULL : rest + (*rest == '=');
    return *rest == '\0' || *rest == '=' || !is_long;
}

static ww_status fail_unknown(const char *word, unsigned place)
{
    char name[64];
    FORMAT(name, "%.*s", (int)strcspn(word, "="), word);
    string_list spellings = {0};
    for (size_t i = 0; i < COUNT_OF(option_table); i++)
        if (option_table[i].places & place)
            string_list_add(&spellings, "%s", option_table[i].spelling);
    const char *nearest = strlen(name) > 2 ? string_nearest(name, &spellings) : NULL;
    if (nearest)
        set_error("unknown option %s; did you mean %s?", name, nearest);
    else
        set_error("unknown option %s; --help lists the options", name);
    string_list_free(&spellings);
    return WW_ERROR_ARGUMENT;
}

static ww_status parse_option(settings *all, const char *const **cursor, unsigned place)
{
    const char *word = string_equal(**cursor, "-h") ? "--help" : **cursor;
    for (option which = 0; which < OPTION_ARGUMENT; which++) {
        const option_info *info = &option_table[which];
        const char *value;
        if (!spells(info, word, &value))
            continue;
        if (!(info->places & place))
            return FAIL(WW_ERROR_ARGUMENT, "%s %s", info->spelling,
                        place == IN_RECIPES   ? "is for the command line only"
                        : place == IN_ENTRIES ? "is for all entries, so it goes outside them"
                                              : "is not an option of this command");
        if (value && !info->value_name)
            return FAIL(WW_ERROR_ARGUMENT, "%s takes no value", info->spelling);
        if (!value && info->value_name)
            value = *++*cursor;
        if (info->value_name && (!value || !*value ||
                                 (string_starts(info->value_name, "NAME=") && !strchr(value, '='))))
            return FAIL(WW_ERROR_ARGUMENT, "%s needs %s", info->spelling, info->value_name);
        return settings_add(all, which, value ? value : "", place == IN_RECIPES);
    }
    return fail_unknown(word, place);
}

static bool is_assignment(const char *word)
{
    const char *cursor = word;
    while (isalnum((unsigned char)*cursor) || (*cursor & 0x80) ||
           (*cursor && strchr("_:.", *cursor)))
        cursor++;
    return cursor > word && *cursor == '=';
}

ww_status settings_parse(settings *all, const char *const *words, unsigned place)
{
    bool takes_options = true;
    for (; *words; words++) {
        const char *word = *words;
        if (takes_options && string_equal(word, "--"))
            takes_options = false;
        else if (takes_options && word[0] == '-' && word[1] != '\0')
            WW_TRY(parse_option(all, &words, place));
        else if (place == FOR_PROFILE) {
            /* What follows a program's name is the program's. */
            takes_options &= settings_find(all, OPTION_INPUT) != NULL;
            WW_TRY(settings_add(all, OPTION_OPERAND, word, false));
        } else if (is_assignment(word))
            WW_TRY(settings_add(all, OPTION_ARGUMENT, word, place == IN_RECIPES));
        else if (place == IN_RECIPES)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` is neither an option nor NAME=VALUE", word);
        else
            WW_TRY(settings_add(all, OPTION_OPERAND, word, false));
    }
    return WW_OK;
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

void text_add_shell_word(text *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=:,./@%";
    if (word[strspn(word, plain)] == '\0') {
        text_printf(command, " %s", word);
        return;
    }
    text_add(command, " '");
    for (; *word; word++)
        text_append(command, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(command, "'");
}

void setting_write(const setting *written, text *command)
{
    if (written->which < OPTION_ARGUMENT)
        text_add_shell_word(command, option_table[written->which].spelling);
    if (*written->value)
        text_add_shell_word(command, written->value);
}

void settings_write_typed(const settings *all, text *command)
{
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[i].is_from_recipe)
            setting_write(&all->items[i], command);
}
