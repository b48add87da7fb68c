/* What a command is asked to do: filing settings in a request's fields, and writing them out. */
#include "options/request.h"

#include <inttypes.h>

typedef enum field_kind {
    FIELD_SWITCH,
    FIELD_TEXT,
    FIELD_VALUE,
    FIELD_LIST,
    FIELD_NAMED
} field_kind;

static const struct {
    size_t offset_bytes;
    field_kind kind;
} fields[OPTION_TOTAL] = {
    [OPTION_ARGUMENT] = {offsetof(command_request, launch.arguments), FIELD_NAMED},
    [OPTION_OPERAND] = {offsetof(command_request, operands), FIELD_LIST},
    [OPTION_PROGRAM_WORD] = {offsetof(command_request, program_words), FIELD_LIST},
    [OPTION_WHOLE_LAUNCH] = {offsetof(command_request, is_whole_launch), FIELD_SWITCH},
#define PLACE_OPTION(identifier, field, kind, ...)                                                 \
    [OPTION_##identifier] = {offsetof(command_request, field), FIELD_##kind},
    OPTIONS(PLACE_OPTION)
#undef PLACE_OPTION
};

static void replace_named(setting **link, setting *added)
{
    while (*link) {
        (*link)->is_overridden = string_equal((*link)->name, added->name);
        if ((*link)->is_overridden)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    *link = added;
}

static void fill_field(command_request *asked, setting *added)
{
    void *field = (char *)asked + fields[added->which].offset_bytes;
    setting *previous = asked->latest[added->which];
    asked->latest[added->which] = added;
    added->is_overridden = false;
    added->next = NULL;
    switch (fields[added->which].kind) {
    case FIELD_NAMED:
        replace_named(field, added);
        return;
    case FIELD_LIST:
        *(previous ? &previous->next : (setting **)field) = added;
        return;
    case FIELD_SWITCH:
        *(bool *)field = true;
        break;
    case FIELD_TEXT:
        *(const char **)field = added->value;
        break;
    case FIELD_VALUE:
        *(const setting **)field = added;
        break;
    }
    if (previous)
        previous->is_overridden = true;
}

static void fill_fields_again(command_request *asked)
{
    *asked = (command_request){
        .items = asked->items, .count = asked->count, .capacity = asked->capacity};
    for (size_t i = 0; i < asked->count; i++)
        fill_field(asked, &asked->items[i]);
}

/* The alternatives are the name of the option's value, as in cold|warm or NAME=sum|min|max. */
static int find_choice(const setting *given)
{
    const char *names =
        given->which < OPTION_ARGUMENT ? option_table[given->which].value_name : NULL;
    if (!names || !strchr(names, '|'))
        return NO_CHOICE;
    const char *equals = strchr(names, '=');
    const char *chosen = equals ? given->assigned : given->value;
    const char *each = equals ? equals + 1 : names;
    for (int choice = 0; *each; choice++) {
        size_t length = strcspn(each, "|");
        if (strlen(chosen) == length && strncmp(each, chosen, length) == 0)
            return choice;
        each += length + (each[length] == '|');
    }
    return NO_CHOICE;
}

static void free_setting(setting *freed)
{
    if (freed->later)
        request_free(freed->later);
    free(freed->later);
    free(freed->refusal);
    free(freed->value);
    free(freed->name);
}

/* The caller frees *copy, also on failure. */
static ww_status copy_setting(const setting *original, setting *copy)
{
    size_t name_length = strcspn(original->value, "=");
    *copy = *original;
    copy->value = strdup(original->value);
    copy->name = strndup(original->value, name_length);
    copy->refusal = original->refusal ? strdup(original->refusal) : NULL;
    copy->later = original->later ? calloc(1, sizeof *copy->later) : NULL;
    if (!copy->value || !copy->name || (original->refusal && !copy->refusal) ||
        (original->later && !copy->later))
        return FAIL_MEMORY();
    copy->assigned = copy->value + name_length + (copy->value[name_length] == '=');
    copy->choice = find_choice(copy);
    return original->later ? request_overlay(copy->later, original->later) : WW_OK;
}

ww_status request_add_setting(command_request *asked, const setting *added)
{
    size_t capacity = asked->capacity;
    setting copy;
    if (copy_setting(added, &copy) != WW_OK || LIST_PUSH(asked, copy) != WW_OK) {
        free_setting(&copy);
        return WW_ERROR_MEMORY;
    }
    if (asked->capacity == capacity)
        fill_field(asked, &asked->items[asked->count - 1]);
    else
        fill_fields_again(asked);
    return WW_OK;
}

ww_status request_add(command_request *asked, option which, const char *value)
{
    return request_add_setting(asked, &(setting){.which = which, .value = (char *)value});
}

ww_status request_add_text(command_request *asked, setting added, text *value)
{
    added.value = (char *)text_string(value);
    ww_status status = text_status(value);
    if (status == WW_OK)
        status = request_add_setting(asked, &added);
    text_free(value);
    return status;
}

ww_status request_add_format(command_request *asked, option which, const char *format, ...)
{
    text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    return request_add_text(asked, (setting){.which = which}, &value);
}

ww_status request_add_numbers(command_request *asked, setting added)
{
    char shown[3 * ELEMENT_TEXT_BYTES] = "";
    for (size_t i = 0; i < added.number_count; i++)
        string_format(shown + strlen(shown), ELEMENT_TEXT_BYTES, "%s%" PRIu64, i ? "," : "",
                      added.numbers[i]);
    added.value = shown;
    return request_add_setting(asked, &added);
}

ww_status request_add_number(command_request *asked, option which, uint64_t value)
{
    return request_add_numbers(asked,
                               (setting){.which = which, .number_count = 1, .numbers = {value}});
}

ww_status request_add_extents(command_request *asked, option block_or_grid,
                              const uint32_t extents[3])
{
    setting added = {.which = block_or_grid, .number_count = 1};
    for (size_t axis = 0; axis < 3; axis++) {
        added.numbers[axis] = larger(extents[axis], 1);
        if (extents[axis] > 1)
            added.number_count = axis + 1;
    }
    return request_add_numbers(asked, added);
}

ww_status request_overlay(command_request *asked, const command_request *over)
{
    for (size_t i = 0; i < over->count; i++)
        WW_TRY(request_add_setting(asked, &over->items[i]));
    return WW_OK;
}

void request_shorten_name(command_request *asked, setting *renamed, size_t length)
{
    const char *equals = renamed->value + strlen(renamed->name);
    memmove(renamed->value + length, equals, strlen(equals) + 1);
    renamed->assigned -= strlen(renamed->name) - length;
    renamed->name[length] = '\0';
    fill_fields_again(asked);
}

void request_free(command_request *asked)
{
    for (size_t i = 0; i < asked->count; i++)
        free_setting(&asked->items[i]);
    free(asked->items);
    *asked = (command_request){0};
}

const setting *setting_named(const setting *list, const char *name)
{
    while (list && !string_equal(list->name, name))
        list = list->next;
    return list;
}

bool setting_is_of_job(const setting *asked)
{
    if (asked->which >= OPTION_ARGUMENT)
        return true;
    unsigned places = option_table[asked->which].places;
    return (places & FOR_JOBS) == FOR_JOBS && (places & (IN_RECIPES | IN_ENTRIES));
}

ww_status setting_blame(const setting *cause, ww_status status)
{
    if (status == WW_OK || !cause)
        return status;
    const char *spelling =
        cause->which < OPTION_ARGUMENT ? option_table[cause->which].spelling : "";
    return FAIL(status, "%s%s%.200s%s: %s", spelling, *spelling ? " " : "", cause->value,
                cause->is_from_recipe ? " (in the recipe)" : "", ww_last_error());
}

void text_add_elements(text *list, array_view values)
{
    for (size_t i = 0; i < values.count; i++) {
        char shown[ELEMENT_TEXT_BYTES];
        element_format(values.type, element_get(values.type, values.data, i), shown);
        text_printf(list, "%s%s", i ? "," : "", shown);
    }
}

void text_add_shell_word(text *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=:,./@%";
    if (*word && word[strspn(word, plain)] == '\0') {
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

void request_write_program_words(const command_request *asked, text *command)
{
    if (asked->program_words)
        text_add(command, " --");
    for (const setting *each = asked->program_words; each; each = each->next)
        text_add_shell_word(command, each->value);
}

void request_write(const command_request *asked, text *command)
{
    for (size_t i = 0; i < asked->count; i++)
        if (!asked->items[i].is_from_recipe && asked->items[i].which != OPTION_PROGRAM_WORD)
            setting_write(&asked->items[i], command);
    request_write_program_words(asked, command);
}
