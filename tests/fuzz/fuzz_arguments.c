/* A line of words, read as a command line and as a recipe, down to its expressions and fills. */
#include "data/fill.h"
#include "fuzz.h"
#include "job/bind/space.h"
#include "options/parser.h"
#include "options/recipe.h"

enum { FILL_COUNT = 5 };

static ww_status name_length(void *context, const char *name, number *value)
{
    (void)context;
    *value = string_span(name).size;
    return WW_OK;
}

static void read_value(const char *written, ww_type type)
{
    const name_scope names = {name_length, NULL};
    number value;
    if (succeeded(expression_element(string_span(written), type, &names, &value)))
        MUST_HOLD(element_fits(type, value));

    byte_span rest = string_span(written);
    fill parsed;
    if (succeeded(fill_parse(span_take(&rest, '@'), type, FILL_COUNT, 100, &names, &parsed))) {
        any_element elements[FILL_COUNT];
        fill_write(&parsed, 1, elements, FILL_COUNT);
    }
    uint64_t count;
    if (rest.data && succeeded(expression_count(rest, DIVIDE_UP, &names, UINT32_MAX, &count)))
        MUST_HOLD(count <= UINT32_MAX);
}

static void read_settings(const command_request *words, ww_type type)
{
    for (size_t i = 0; i < words->count; i++) {
        const setting *each = &words->items[i];
        read_value(each->which == OPTION_ARGUMENT ? each->assigned : each->value, type);
    }
    space tried = {0};
    if (words->tried && succeeded(space_read(words, OPTION_TRY, &tried)))
        MUST_HOLD(tried.allowed_count <= tried.size);
    space_free(&tried);
    text command = {0};
    request_write(words, &command);
    text_free(&command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    string_list words = {0};
    command_request typed = {0};
    if (succeeded(words_split((byte_span){data, size}, &words)))
        succeeded(request_parse(&typed, string_list_view(&words), FOR_JOBS));

    text source = {0};
    text_add(&source, "// warpwatch: ");
    text_append(&source, data, size);
    command_request merged = {0};
    bool has_recipe = succeeded(recipe_merge("fuzz.cu", text_span(&source), &typed, &merged));
    read_settings(has_recipe ? &merged : &typed, type_for_size(size));

    request_free(&merged);
    text_free(&source);
    request_free(&typed);
    string_list_free(&words);
    return 0;
}
