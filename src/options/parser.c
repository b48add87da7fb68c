/* Reading words into a request. Recipes use the command line's words, and so its parser. */
#include "options/parser.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

ww_status words_split(byte_span line, string_list *words)
{
    const char *bytes = line.data;
    text word = {0};
    char quote = '\0';
    bool is_in_word = false;
    for (size_t i = 0; i <= line.size; i++) {
        if (i == line.size || (!quote && isspace((unsigned char)bytes[i]))) {
            if (is_in_word)
                string_list_add(words, "%s", text_string(&word));
            text_clear(&word);
            is_in_word = false;
            continue;
        }
        is_in_word = true;
        if (quote && bytes[i] == quote)
            quote = '\0';
        else if (!quote && (bytes[i] == '\'' || bytes[i] == '"'))
            quote = bytes[i];
        else
            text_append(&word, &bytes[i], 1);
    }
    text_free(&word);
    return quote ? FAIL(WW_ERROR_ARGUMENT, "a %c is not closed", quote) : string_list_status(words);
}

static ww_status check_suits_later_launch(const setting *word)
{
    switch (word->which) {
    case OPTION_ARGUMENT:
    case OPTION_COUNT:
    case OPTION_BLOCK:
    case OPTION_GRID:
    case OPTION_SHARED:
        return WW_OK;
    case OPTION_OPERAND:
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is neither an option nor NAME=VALUE", word->value);
    default:
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is for the whole job, so it goes outside --then, which takes -n, --block, "
                    "--grid and --shared",
                    option_table[word->which].spelling);
    }
}

static ww_status parse_later_launch(const setting *then, command_request *later)
{
    /* A kernel's template arguments and parameter types may hold spaces. */
    const char *written = then->value + strspn(then->value, " ");
    size_t length = 0;
    for (int depth = 0; written[length] && (depth > 0 || written[length] != ' '); length++)
        depth += (strchr("<(", written[length]) != NULL) - (strchr(">)", written[length]) != NULL);
    if (length == 0 || written[0] == '-' || memchr(written, '=', length))
        return FAIL(WW_ERROR_ARGUMENT, "it must start with a kernel's name");

    WW_TRY(request_parse_line(later, string_span(written + length), FOR_JOBS));
    for (size_t i = 0; i < later->count; i++) {
        later->items[i].is_from_recipe = then->is_from_recipe;
        WW_TRY(check_suits_later_launch(&later->items[i]));
    }
    return request_add_format(later, OPTION_KERNEL, "%.*s", (int)length, written);
}

static ww_status add(command_request *asked, option which, const char *value, unsigned place)
{
    setting added = {.which = which, .is_from_recipe = place == IN_RECIPES, .value = (char *)value};
    command_request later = {0};
    if (which == OPTION_THEN && parse_later_launch(&added, &later) == WW_OK)
        added.later = &later;
    else if (which == OPTION_THEN)
        added.refusal = (char *)ww_last_error();
    ww_status status = request_add_setting(asked, &added);
    request_free(&later);
    return status;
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

static ww_status parse_option(command_request *asked, const char *const **cursor, unsigned place)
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
        return add(asked, which, value ? value : "", place);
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

static ww_status add_program_words(command_request *asked, const char *const *words)
{
    for (; *words; words++)
        WW_TRY(request_add(asked, OPTION_PROGRAM_WORD, *words));
    return WW_OK;
}

ww_status request_parse(command_request *asked, const char *const *words, unsigned place)
{
    bool takes_options = true;
    for (; *words; words++) {
        const char *word = *words;
        if (string_equal(word, "--") && (place & FOR_JOBS) && asked->operands)
            return add_program_words(asked, words + 1);
        if (takes_options && string_equal(word, "--"))
            takes_options = false;
        else if (takes_options && word[0] == '-' && word[1] != '\0')
            WW_TRY(parse_option(asked, &words, place));
        else if (place == FOR_PROFILE) {
            /* What follows a program's name is the program's. */
            takes_options &= asked->saved_profiles != NULL;
            WW_TRY(request_add(asked, OPTION_OPERAND, word));
        } else if (is_assignment(word))
            WW_TRY(add(asked, OPTION_ARGUMENT, word, place));
        else if (place == IN_RECIPES)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` is neither an option nor NAME=VALUE", word);
        else
            WW_TRY(request_add(asked, OPTION_OPERAND, word));
    }
    return WW_OK;
}

ww_status request_parse_line(command_request *asked, byte_span line, unsigned place)
{
    string_list words = {0};
    ww_status status = words_split(line, &words);
    if (status == WW_OK)
        status = request_parse(asked, string_list_view(&words), place);
    string_list_free(&words);
    return status;
}

/* A path may hold spaces and colons, so it is the longest start of the entry that exists. */
static size_t measure_path(const char *written)
{
    for (size_t length = strlen(written); length > 0; length--) {
        char path[PATH_MAX];
        bool can_end = written[length] == '\0' || strchr(": \t", written[length]);
        if (can_end && FORMAT(path, "%.*s", (int)length, written) && access(path, F_OK) == 0)
            return length;
    }
    /* There is none, and the message should name the one that was meant. */
    size_t before_options =
        strstr(written, " -") ? (size_t)(strstr(written, " -") - written) : strlen(written);
    for (const char *ending = written; (ending = strstr(ending, ".cu")); ending++) {
        size_t length = (size_t)(ending - written) + strlen(".cu");
        if (length <= before_options && (!written[length] || strchr(": \t", written[length])))
            return length;
    }
    return strcspn(written, ": \t");
}

/* Template arguments may hold spaces. */
static size_t measure_kernel(const char *name)
{
    size_t length = 0;
    for (int depth = 0; name[length] && (depth > 0 || !strchr(" \t", name[length])); length++)
        depth += (name[length] == '<') - (name[length] == '>');
    return length;
}

ww_status request_parse_entry(const char *written, command_request *own)
{
    size_t length = measure_path(written);
    WW_TRY(request_add_format(own, OPTION_OPERAND, "%.*s", (int)length, written));
    const char *rest = written + length;
    if (*rest == ':') {
        length = measure_kernel(++rest);
        WW_TRY(request_add_format(own, OPTION_KERNEL, "%.*s", (int)length, rest));
        rest += length;
    }
    return request_parse_line(own, string_span(rest), IN_ENTRIES);
}
