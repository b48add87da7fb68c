/* Reading parameters' types from a demangled declaration, such as `scale(float4 const*, int)`. */
#include "program/check/kernel_parameters.h"

#include "base/demangle.h"
#include "source/tokens.h"

#include <ctype.h>

static const struct {
    const char *names;
    size_t size_bytes;
} numbers[] = {{"char uchar bool", 1},
               {"short ushort __half __nv_bfloat16", 2},
               {"int uint float", 4},
               {"long ulong longlong ulonglong double", 8}};

static parameter_type read_type(token_range words)
{
    parameter_type type = {0};
    const token *star = words.end - 1;
    while (star > words.first && !token_is(star, "*"))
        star--;
    const token *name = star > words.first ? star - 1 : words.end - 1;
    for (; name > words.first && token_is_any(name, "const volatile"); name--)
        type.is_const |= token_is(name, "const");
    char lane[32];
    char last = name->start[name->length - 1];
    size_t lanes = isdigit((unsigned char)last) && name->start[0] != '_' ? (size_t)(last - '0') : 0;
    FORMAT(lane, "%.*s", (int)name->length - (lanes > 0), name->start);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (string_is_any(lane, numbers[i].names))
            type.item_bytes = numbers[i].size_bytes * larger(lanes, 1);
    type.vector_bytes = lanes == 2 || lanes == 4 ? type.item_bytes : 0;
    return type;
}

static ww_status read_declaration(const token_list *tokens, kernel_parameters *parameters)
{
    const token *open = NULL;
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END;
         word = token_is(word, "(") ? token_after_group(word) : word + 1)
        open = token_is(word, "(") ? word : open;
    parameters->has_structs = !open;
    for (token_range words = {0}; open && token_next_element(open, &words);) {
        parameter_type type = words.first < words.end ? read_type(words) : (parameter_type){0};
        parameters->has_structs |= type.item_bytes == 0;
        WW_TRY(LIST_PUSH(&parameters->types, type));
    }
    return WW_OK;
}

ww_status kernel_parameters_read(const char *symbol, kernel_parameters *parameters)
{
    *parameters = (kernel_parameters){.has_structs = true};
    text declaration = {0};
    token_list tokens = {0};
    ww_status status = WW_OK;
    if (demangle_declaration(symbol, &declaration) &&
        tokens_read(text_span(&declaration), symbol, &tokens) == WW_OK)
        status = read_declaration(&tokens, parameters);
    tokens_free(&tokens);
    text_free(&declaration);
    return status;
}
