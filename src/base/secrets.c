/* Hiding the values of arguments that are named like a token, a key, a secret or a password. */
#include "base/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define BLANKS " \t\n"

/* For a name in lower case, with no digits, and a `-` before each word and after the last. A token
 * or a key is also a thing that programs count and size, so it must be what the name ends with. */
static const char secret_pattern[] =
    "@(*@(secret?(s)|password?(s)|passwd|passphrase|credential?(s)|-pwd)-*|"
    "*@(token|-?(api|access|auth|secret|private|license|ssh|aes)key|api?(-)keys|-pass)-"
    "?(@(value|string|str|hex|b|base|data|id)-))";

static bool starts_word(const char *letter)
{
    bool follows_capital = isupper((unsigned char)letter[-1]);
    return isupper((unsigned char)*letter) &&
           (!follows_capital || islower((unsigned char)letter[1]));
}

bool name_is_secret(byte_span name)
{
    text copy = {0};
    text words = {0};
    text_add(&copy, "-");
    text_append(&copy, name.data, name.size);
    text_add(&copy, "-");
    text_add(&words, "-");
    const char *letter = text_string(&copy) + !copy.failed;
    letter += string_starts(letter, "-D") ? 2 : 0;
    for (; *letter && !words.failed; letter++) {
        bool is_letter = isalpha((unsigned char)*letter);
        if ((!is_letter || starts_word(letter)) && words.data[words.size - 1] != '-')
            text_add(&words, "-");
        if (is_letter)
            text_append(&words, &(char){(char)tolower((unsigned char)*letter)}, 1);
    }
    bool is_secret = fnmatch(secret_pattern, text_string(&words), FNM_EXTMATCH) == 0;
    text_free(&words);
    text_free(&copy);
    return is_secret;
}

static size_t name_length(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.", name[length])))
        length++;
    return length;
}

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

static bool is_option(const char *word)
{
    return string_starts(word, "--") && isalpha((unsigned char)word[2]);
}

/* Where the value starts, if the name has one; else NULL. */
static const char *find_value(const char *name, size_t length)
{
    const char *rest = name + length;
    const char *next = rest + strspn(rest, BLANKS);
    if (*rest == '=')
        return rest[1] == '=' && isspace((unsigned char)rest[2]) ? NULL : rest + 1;
    if (is_quote(*rest) && rest[1] == ':')
        return rest + 2 + strspn(rest + 2, BLANKS);
    return *name == '-' && next > rest && !is_option(next) ? next : NULL;
}

/* `opening` stands before the name, and may be a quote that goes round both. */
static const char *end_of_value(const char *value, char opening)
{
    char quote = is_quote(*value) ? *value : value[-1] == '=' && is_quote(opening) ? opening : '\0';
    const char *close = quote && *value ? strchr(value + 1, quote) : NULL;
    return close ? close + is_quote(*value) : value + strcspn(value, BLANKS);
}

void secrets_mask_text(const char *given, text *masked)
{
    for (const char *cursor = given; *cursor;) {
        size_t length = name_length(cursor);
        const char *value = length > 0 ? find_value(cursor, length) : NULL;
        if (!value || !name_is_secret((byte_span){cursor, length})) {
            text_append(masked, cursor, length + (length == 0));
            cursor += length + (length == 0);
            continue;
        }
        const char *end = end_of_value(value, cursor > given ? cursor[-1] : '\0');
        text_append(masked, cursor, (size_t)(value - cursor));
        text_add(masked, end > value ? SECRET_MASK : "");
        cursor = end;
    }
}

void secrets_mask_words(const char *const *words, text *masked)
{
    bool follows_secret = false;
    for (const char *const *word = words; *word; word++) {
        size_t length = name_length(*word);
        bool is_secret = name_is_secret((byte_span){*word, length});
        text_add(masked, word > words ? " " : "");
        if (follows_secret && !is_option(*word))
            text_add(masked, SECRET_MASK);
        else if (is_secret && (*word)[length] == '=')
            text_printf(masked, "%.*s=" SECRET_MASK, (int)length, *word);
        else
            secrets_mask_text(*word, masked);
        follows_secret = is_secret && **word == '-' && (*word)[length] == '\0';
    }
}
